import type { Atlas, BakedMesh } from '../../model/bake.js';
import { scale, subtract, vectorAt } from '../../model/geometry/vector.js';
import { decodeDirection, tiltGain } from '../../model/maps.js';
import type { NormalMap } from '../../read/gltf/normal-map.js';
import { readAtlas } from './read-atlas.js';
import { type FilteredTexture, TextureSampler } from './texture-sampler.js';

export type FilteredNormalMap = FilteredTexture & Pick<NormalMap, 'strength'>;

/** A corner's numbers: its normal, its tangent with that one's handedness, and its lightmap UV. */
const [NORMAL, TANGENT, HANDEDNESS, UV, SIZE] = [0, 3, 6, 7, 9];

/** Reads a normal map on one triangle at a time. As in glTF, red runs along the tangent and green up the image. */
export class Bumps {
  readonly #mesh: BakedMesh;
  readonly #map: FilteredNormalMap;
  readonly #sampler: TextureSampler;
  #edges: Float64Array = new Float64Array(9);
  readonly #corners = new Float64Array(3 * SIZE);
  /** At a pixel: the corners' mix, the normal that the map gives, and the direction of the light. */
  readonly #frame = new Float64Array(SIZE);
  readonly #mapped = new Float64Array(3);
  readonly #direction = new Float64Array(3);

  constructor(mesh: BakedMesh, map: FilteredNormalMap) {
    this.#mesh = mesh;
    this.#map = map;
    this.#sampler = new TextureSampler(map);
  }

  load(edges: Float64Array, first: number): void {
    const { indices, normals, tangents, uvSets, lightmapUvs } = this.#mesh;
    this.#edges = edges;
    this.#sampler.load(edges, uvSets, indices, first);
    const derived = tangents ? [] : this.#deriveTangent(first);
    for (let k = 0; k < 3; k++) {
      const vertex = indices[first + k];
      this.#corners.set(vectorAt(normals, vertex), SIZE * k + NORMAL);
      this.#corners.set(tangents?.subarray(4 * vertex, 4 * vertex + 4) ?? derived, SIZE * k + TANGENT);
      this.#corners.set(lightmapUvs.subarray(2 * vertex, 2 * vertex + 2), SIZE * k + UV);
    }
  }

  /** Makes `light`, the irradiance at the pixel about (x, y), that on the normal which the map gives there. */
  tilt(
    light: Float64Array,
    atlas: Pick<Atlas, 'width' | 'height'>,
    directions: Uint8Array,
    x: number,
    y: number,
  ): void {
    const frame = this.#frame;
    this.#mixCorners(x, y);
    this.#mapNormal(x, y);
    readAtlas(atlas, directions, frame[UV] * atlas.width, frame[UV + 1] * atlas.height, this.#direction);
    decodeDirection(this.#direction);
    const gain = tiltGain(this.#direction, frame, this.#mapped);
    // It is NaN where a file's tangents or UVs are.
    if (gain >= 0) for (let c = 0; c < 3; c++) light[c] *= gain;
  }

  /** Sets the frame, with its normal and tangent of unit length and at right angles. */
  #mixCorners(x: number, y: number): void {
    const edges = this.#edges;
    const corners = this.#corners;
    const frame = this.#frame;
    const w0 = edges[0] * x + edges[1] * y + edges[2];
    const w1 = edges[3] * x + edges[4] * y + edges[5];
    const w2 = edges[6] * x + edges[7] * y + edges[8];
    const perSum = 1 / (w0 + w1 + w2);
    for (let i = 0; i < SIZE; i++)
      frame[i] = (w0 * corners[i] + w1 * corners[SIZE + i] + w2 * corners[2 * SIZE + i]) * perSum;
    normalizeAt(frame, NORMAL);
    let lean = 0;
    for (let k = 0; k < 3; k++) lean += frame[NORMAL + k] * frame[TANGENT + k];
    for (let k = 0; k < 3; k++) frame[TANGENT + k] -= lean * frame[NORMAL + k];
    normalizeAt(frame, TANGENT);
  }

  #mapNormal(x: number, y: number): void {
    const frame = this.#frame;
    this.#sampler.read(x, y, 1);
    const { value } = this.#sampler;
    const along = (2 * value[0] - 1) * this.#map.strength;
    const up = (2 * value[1] - 1) * this.#map.strength * Math.sign(frame[HANDEDNESS]);
    for (let k = 0; k < 3; k++) {
      const next = (k + 1) % 3;
      const last = (k + 2) % 3;
      const bitangent = frame[NORMAL + next] * frame[TANGENT + last] - frame[NORMAL + last] * frame[TANGENT + next];
      this.#mapped[k] = along * frame[TANGENT + k] + up * bitangent + (2 * value[2] - 1) * frame[NORMAL + k];
    }
    normalizeAt(this.#mapped, 0);
  }

  /** The way in which the map's u grows over a triangle, and 1 unless the map is mirrored there. */
  #deriveTangent(first: number): number[] {
    const { indices, positions, uvSets } = this.#mesh;
    const { transform: t, uvSet } = this.#map;
    const uvs: Float32Array | undefined = uvSets[uvSet];
    const [one, other] = [1, 2].map((corner) => {
      const [from, to] = [indices[first], indices[first + corner]];
      const [u, v] = [0, 1].map((axis) => (uvs ? uvs[2 * to + axis] - uvs[2 * from + axis] : 0));
      const edge = subtract(vectorAt(positions, to), vectorAt(positions, from));
      return { edge, u: t[0] * u + t[2] * v, v: t[1] * u + t[3] * v };
    });
    const winding = Math.sign(one.u * other.v - other.u * one.v);
    return [...scale(subtract(scale(one.edge, other.v), scale(other.edge, one.v)), winding), -winding];
  }
}

/** A zero vector stays zero. */
function normalizeAt(values: Float64Array, at: number): void {
  const size = Math.sqrt(values[at] ** 2 + values[at + 1] ** 2 + values[at + 2] ** 2) || 1;
  for (let k = at; k < at + 3; k++) values[k] /= size;
}
