import potpack from 'potpack';
import { sharedArray, sharedCopy } from '../../compute/shared.js';
import type { Atlas, Bake, BakedMesh, Lighting } from '../../model/bake.js';
import { type Mesh, unweld } from '../../model/geometry/mesh.js';
import { turnOver } from '../../model/geometry/transform.js';
import {
  add,
  cross,
  dot,
  length,
  normalize,
  scale,
  subtract,
  type Vector,
  vectorAt,
} from '../../model/geometry/vector.js';
import { sampleProbes } from '../../model/probes.js';
import type { DynamicSurface } from '../../model/scene.js';

/** Samples along a triangle's side: one for each few texels of the bake, within these bounds. */
const TEXELS_APART = 4;
const MAX_SAMPLES = 12;

/** A triangle's square of texels. Its corners lie at the middles of three corner texels. */
interface Cell {
  mesh: Mesh;
  triangle: number;
  uvs: Float32Array;
  x: number;
  y: number;
  w: number;
  h: number;
}

/** Dynamic surfaces, and their atlas as these probes light it. */
interface Lit extends Pick<Bake, 'surfaces'>, Pick<Lighting, 'probes'> {
  atlas: Atlas;
  texels: Float32Array;
}

/** Metering, each picture and each tracer need it, and it takes a second for a large character. */
const litBefore = new WeakMap<DynamicSurface[], Lit>();

/** The bake with its dynamic surfaces at rest among the others, lit in an atlas of their own that has no tiles. */
export function withDynamicLit(bake: Bake): Bake {
  const { dynamic, lighting } = bake;
  if (!dynamic?.length) return bake;
  const known = litBefore.get(dynamic);
  const lit = known && known.probes === lighting.probes ? known : lightDynamic(bake, dynamic);
  litBefore.set(dynamic, lit);
  return {
    ...bake,
    dynamic: undefined,
    surfaces: [...bake.surfaces, ...lit.surfaces],
    atlases: [...bake.atlases, lit.atlas],
    lighting: { ...lighting, atlases: [...lighting.atlases, lit.texels] },
  };
}

function lightDynamic(bake: Bake, dynamic: DynamicSurface[]): Lit {
  const cells: Cell[] = [];
  const surfaces = dynamic.map(({ id, names, material, mesh: front }) => {
    const sides = bake.materials[material].twoSided ? [front, turnOver(front)] : [front];
    const meshes = sides.map((side, back): BakedMesh => {
      const mesh = withNormals(unweld(side));
      const uvs = sharedArray(Float32Array, 2 * mesh.indices.length);
      for (let triangle = 0; 3 * triangle < mesh.indices.length; triangle++) {
        const [a, b, c] = cornersOf(mesh.positions, triangle);
        const reach = Math.max(length(subtract(b, a)), length(subtract(c, a))) / bake.settings.texelSize;
        const size = Math.min(MAX_SAMPLES, 2 + Math.floor(reach / TEXELS_APART));
        cells.push({ mesh, triangle, uvs, x: 0, y: 0, w: size, h: size });
      }
      return {
        atlas: bake.atlases.length,
        back: back === 1,
        positions: sharedCopy(
          Float32Array,
          mesh.positions.map((value, i) => value - bake.origin[i % 3]),
        ),
        normals: sharedCopy(Float32Array, mesh.normals as Float32Array),
        lightmapUvs: uvs,
        indices: sharedCopy(Uint32Array, mesh.indices),
        uvSets: mesh.uvSets.map((values) => sharedCopy(Float32Array, values)),
        colors: mesh.colors && sharedCopy(Float32Array, mesh.colors),
      };
    });
    return { id, names, material, lightmap: false, meshes, firstTile: 0, tileCount: 0 };
  });
  const { w: width, h: height } = potpack(cells);
  const atlas = { width, height, previewOnly: true, tileMap: new Int32Array(0) };
  const texels = sharedArray(Float32Array, 3 * width * height);
  for (const cell of cells) fill(bake, cell, atlas, texels);
  return { probes: bake.lighting.probes, surfaces, atlas, texels };
}

function cornersOf(values: ArrayLike<number>, triangle: number): Vector[] {
  return [0, 1, 2].map((corner) => vectorAt(values, 3 * triangle + corner));
}

function withNormals(mesh: Mesh): Mesh {
  if (mesh.normals) return mesh;
  const normals = new Float32Array(mesh.positions.length);
  for (let triangle = 0; 9 * triangle < normals.length; triangle++) {
    const [a, b, c] = cornersOf(mesh.positions, triangle);
    const normal = directionOf(cross(subtract(b, a), subtract(c, a)));
    normals.set([...normal, ...normal, ...normal], 9 * triangle);
  }
  return { ...mesh, normals };
}

function directionOf(vector: Vector): Vector {
  return dot(vector, vector) > 0 ? normalize(vector) : [0, 1, 0];
}

function fill(
  bake: Bake,
  { mesh, triangle, uvs, x: left, y: top, w: size }: Cell,
  { width, height }: Atlas,
  texels: Float32Array,
): void {
  const last = size - 1;
  const [u, v] = [(left + 0.5) / width, (top + 0.5) / height];
  uvs.set([u, v, u + last / width, v, u, v + last / height], 6 * triangle);
  if (!bake.probes) return;
  const [positions, normals] = [mesh.positions, mesh.normals as Float32Array].map((values) =>
    cornersOf(values, triangle),
  );
  for (let y = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      const at = 3 * ((top + y) * width + left + x);
      const mix = ([a, b, c]: Vector[]): Vector =>
        add(scale(a, 1 - (x + y) / last), add(scale(b, x / last), scale(c, y / last)));
      if (x + y <= last) texels.set(sampleProbes(bake, mix(positions), directionOf(mix(normals))), at);
      // Past the long side, the light goes on in a plane, so that bilinear lookups within are linear.
      else
        for (let c = at; c < at + 3; c++) texels[c] = texels[c - 3] + texels[c - 3 * width] - texels[c - 3 * width - 3];
    }
  }
}
