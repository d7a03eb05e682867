import type { BakedMesh } from '../../model/bake.js';
import { scale, subtract, vectorAt } from '../../model/geometry/vector.js';
import type { NormalMap } from '../../read/gltf/normal-map.js';
import { type FilteredTexture, TextureSampler } from './mipmaps.js';

export type FilteredNormalMap = FilteredTexture & Pick<NormalMap, 'strength'>;

/** Reads a normal map on one triangle at a time. As in glTF, red runs along the tangent and green up the image. */
export class Bumps {
  /** After `read`: the mesh's own unit normal, and the one that the map gives. */
  readonly own = new Float64Array(3);
  readonly mapped = new Float64Array(3);
  readonly #mesh: BakedMesh;
  readonly #map: FilteredNormalMap;
  readonly #sampler: TextureSampler;
  /** For each corner: its normal, and its tangent with that one's handedness. */
  readonly #corners = new Float64Array(21);
  readonly #frame = new Float64Array(7);

  constructor(mesh: BakedMesh, map: FilteredNormalMap) {
    this.#mesh = mesh;
    this.#map = map;
    this.#sampler = new TextureSampler(map);
  }

  load(edges: Float64Array, first: number): void {
    const { indices, normals, tangents, uvSets } = this.#mesh;
    this.#sampler.load(edges, uvSets, indices, first);
    const derived = tangents ? [] : this.#deriveTangent(first);
    for (let k = 0; k < 3; k++) {
      const vertex = indices[first + k];
      this.#corners.set(vectorAt(normals, vertex), 7 * k);
      this.#corners.set(tangents?.subarray(4 * vertex, 4 * vertex + 4) ?? derived, 7 * k + 3);
    }
  }

  /** At the pixel about (x, y), where the corners have these weights. */
  read(x: number, y: number, weights: Float64Array): void {
    const [corners, frame, { own, mapped }] = [this.#corners, this.#frame, this];
    for (let i = 0; i < 7; i++)
      frame[i] = weights[0] * corners[i] + weights[1] * corners[7 + i] + weights[2] * corners[14 + i];
    normalizeAt(frame, 0);
    const lean = frame[0] * frame[3] + frame[1] * frame[4] + frame[2] * frame[5];
    for (let k = 0; k < 3; k++) frame[3 + k] -= lean * frame[k];
    normalizeAt(frame, 3);
    this.#sampler.read(x, y, 1);
    const { value } = this.#sampler;
    const along = (2 * value[0] - 1) * this.#map.strength;
    const up = (2 * value[1] - 1) * this.#map.strength * Math.sign(frame[6]);
    for (let k = 0; k < 3; k++) {
      const [next, last] = [(k + 1) % 3, (k + 2) % 3];
      const bitangent = frame[next] * frame[3 + last] - frame[last] * frame[3 + next];
      own[k] = frame[k];
      mapped[k] = along * frame[3 + k] + up * bitangent + (2 * value[2] - 1) * frame[k];
    }
    normalizeAt(mapped, 0);
    if (Number.isNaN(mapped[0] + mapped[1] + mapped[2])) mapped.set(own);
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
