import { SharedPool } from '../../compute/shared.js';
import type { BakedMesh, BakedSurface } from '../../model/bake.js';

/** Meshes are joined up to this many vertices. */
const BATCH_VERTICES = 30_000;

function areAlike(a: BakedMesh, b: BakedMesh): boolean {
  const sameColumns = a.uvSets.length === b.uvSets.length && !a.colors === !b.colors && !a.tangents === !b.tangents;
  return sameColumns && a.atlas === b.atlas && a.back === b.back;
}

function join(meshes: BakedMesh[], vertices: number, pool: SharedPool): BakedMesh {
  const { sourceVertices: _vertices, blends: _blends, ...first } = meshes[0];
  if (vertices > BATCH_VERTICES) return first;
  const column = (of: (mesh: BakedMesh) => Float32Array | undefined): Float32Array => {
    const parts = meshes.map((mesh) => of(mesh) as Float32Array);
    const joined = pool.array(
      Float32Array,
      parts.reduce((sum, { length }) => sum + length, 0),
    );
    for (let i = 0, at = 0; i < parts.length; at += parts[i++].length) joined.set(parts[i], at);
    return joined;
  };
  const indices = pool.array(
    Uint32Array,
    meshes.reduce((sum, mesh) => sum + mesh.indices.length, 0),
  );
  for (let i = 0, at = 0, base = 0; i < meshes.length; base += meshes[i++].positions.length / 3) {
    const own = meshes[i].indices;
    for (let k = 0; k < own.length; k++) indices[at++] = base + own[k];
  }
  return {
    ...first,
    positions: column(({ positions }) => positions),
    normals: column(({ normals }) => normals),
    lightmapUvs: column(({ lightmapUvs }) => lightmapUvs),
    indices,
    uvSets: first.uvSets.map((_, set) => column(({ uvSets }) => uvSets[set])),
    colors: first.colors && column(({ colors }) => colors),
    tangents: first.tangents && column(({ tangents }) => tangents),
  };
}

/** The surfaces' meshes in their order, with runs of small ones joined. Each takes time to send to a worker. */
export function batchMeshes(surfaces: readonly BakedSurface[]): { mesh: BakedMesh; material: number }[] {
  const runs: { meshes: BakedMesh[]; material: number; vertices: number }[] = [];
  for (const { meshes, material } of surfaces) {
    for (const mesh of meshes) {
      const [run, vertices] = [runs.at(-1), mesh.positions.length / 3];
      if (run?.material === material && run.vertices + vertices <= BATCH_VERTICES && areAlike(run.meshes[0], mesh)) {
        run.meshes.push(mesh);
        run.vertices += vertices;
      } else runs.push({ meshes: [mesh], material, vertices });
    }
  }
  const pool = new SharedPool();
  return runs.map(({ meshes, material, vertices }) => ({ mesh: join(meshes, vertices, pool), material }));
}
