import potpack from 'potpack';
import { sharedArray, sharedCopy } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import type { Atlas, Bake, BakedMesh, Lighting } from '../../model/bake.js';
import { type Mesh, unweld } from '../../model/geometry/mesh.js';
import { turnOver } from '../../model/geometry/transform.js';
import { cross, length, subtract } from '../../model/geometry/vector.js';
import type { DynamicSurface } from '../../model/scene.js';
import { batchMeshes } from './batches.js';
import { cornersOf, directionOf, FILL_SQUARES } from './fill-squares.js';

/** Samples along a triangle's side: one for each few texels of the bake, within these bounds. */
const TEXELS_APART = 4;
const MAX_SAMPLES = 12;
/** Fewer do not repay a thread's compiling the code for itself. */
const TEXELS_PER_THREAD = 100_000;

/** A triangle's square of texels. */
interface Square {
  triangle: number;
  uvs: Float32Array;
  x: number;
  y: number;
  w: number;
  h: number;
}

/** Dynamic surfaces, and their atlas. */
interface Lit extends Pick<Bake, 'surfaces'> {
  atlas: Atlas;
  texels: Float32Array;
}

/** Metering, each picture and each tracer need it, and it takes a second for a large character. */
const litBefore = new WeakMap<DynamicSurface[], Pick<Lighting, 'probes'> & { lit: Promise<Lit> }>();

/** The bake with its dynamic surfaces at rest among the others, lit in an atlas of their own that has no tiles. */
export async function withDynamicLit(bake: Bake, workers: Workers): Promise<Bake> {
  const { dynamic, lighting } = bake;
  if (!dynamic?.length) return bake;
  const known = litBefore.get(dynamic);
  const lighted = known && known.probes === lighting.probes ? known.lit : lightDynamic(bake, dynamic, workers);
  litBefore.set(dynamic, { probes: lighting.probes, lit: lighted });
  // A picture that was stopped must not fail the next.
  lighted.catch(() => litBefore.delete(dynamic));
  const lit = await lighted;
  return {
    ...bake,
    dynamic: undefined,
    surfaces: [...bake.surfaces, ...lit.surfaces],
    atlases: [...bake.atlases, lit.atlas],
    lighting: { ...lighting, atlases: [...lighting.atlases, lit.texels] },
  };
}

async function lightDynamic(bake: Bake, dynamic: DynamicSurface[], workers: Workers): Promise<Lit> {
  const squares: Square[] = [];
  const surfaces = dynamic.map(({ id, names, material, mesh: front }) => {
    const sides = bake.materials[material].twoSided ? [front, turnOver(front)] : [front];
    const meshes = sides.map((side, back): BakedMesh => {
      const mesh = withNormals(unweld(side));
      const uvs = sharedArray(Float32Array, 2 * mesh.indices.length);
      for (let triangle = 0; 3 * triangle < mesh.indices.length; triangle++) {
        const [a, b, c] = cornersOf(mesh.positions, triangle);
        const reach = Math.max(length(subtract(b, a)), length(subtract(c, a))) / bake.settings.texelSize;
        const size = Math.min(MAX_SAMPLES, 2 + Math.floor(reach / TEXELS_APART));
        squares.push({ triangle, uvs, x: 0, y: 0, w: size, h: size });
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
  const { w: width, h: height } = potpack(squares);
  for (const { triangle, uvs, x, y, w } of squares) {
    const [u, v] = [(x + 0.5) / width, (y + 0.5) / height];
    uvs.set([u, v, u + (w - 1) / width, v, u, v + (w - 1) / height], 6 * triangle);
  }
  const atlas = { width, height, previewOnly: true, tileMap: new Int32Array(0) };
  const texels = sharedArray(Float32Array, 3 * width * height);
  const { probes, origin } = bake;
  const light = bake.lighting.probes;
  if (probes && light) {
    const meshes = batchMeshes(surfaces).map(({ mesh }) => mesh);
    const parts = Math.min(workers.threads, Math.ceil((width * height) / TEXELS_PER_THREAD));
    const job = { probes, light, origin, meshes, atlas, texels, parts };
    await Promise.all(Array.from({ length: parts }, (_, part) => workers.run(FILL_SQUARES, { ...job, part })));
  }
  return { surfaces, atlas, texels };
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
