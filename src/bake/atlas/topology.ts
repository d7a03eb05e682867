import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { allocateDictionary } from './collect.js';
import { groupBy } from './groups.js';
import type { Units } from './units.js';

type Meshes = Geometry & { units: Units };

export type Components = Data['components'];

/** Finds the vertices that lie at one position: within each unit, or else in the whole scene. */
export async function weld(kernel: Kernel, meshes: Meshes, byUnit: boolean): Promise<Data['welding']> {
  const count = meshes.vertices.positions.length / 4;
  const welding = { byUnit: Number(byUnit), points: kernel.arena.array(Int32Array, count).fill(-1) };
  await kernel.arena.scope(() =>
    jobs.weldTriangle(kernel, meshes.triangles.count, {
      ...meshes,
      welding,
      dictionary: allocateDictionary(kernel, count),
    }),
  );
  return welding;
}

export async function findComponents(kernel: Kernel, meshes: Meshes): Promise<Components> {
  const { arena } = kernel;
  const triangleCount = meshes.triangles.count;
  const ofTriangle = arena.array(Int32Array, triangleCount);
  const count = await arena.scope(async () => {
    const welding = await weld(kernel, meshes, true);
    const numbers = arena.array(Int32Array, welding.points.length);
    const joining = { triangleCount, numbers, count: arena.array(Int32Array, 1) };
    const data = { ...meshes, welding, joining, components: { ofTriangle } };
    await jobs.joinCorners(kernel, triangleCount, data);
    await jobs.findRoot(kernel, triangleCount, data);
    await jobs.numberComponents(kernel, 1, data);
    return joining.count[0];
  });
  const components = {
    ...(await groupBy(kernel, ofTriangle, count)),
    count,
    ofTriangle,
    boxes: arena.vectors(2 * count),
  };
  await jobs.boundComponent(kernel, count, { ...meshes, components });
  return components;
}

export async function pairEdges(kernel: Kernel, meshes: Meshes & { components: Components }): Promise<Data['edges']> {
  const { arena } = kernel;
  const { count } = meshes.triangles;
  const edges = { opposites: arena.array(Int32Array, 3 * count) };
  await arena.scope(async () => {
    const welding = await weld(kernel, meshes, true);
    const size = 2 ** Math.ceil(Math.log2(3 * count));
    const buckets = { mask: size - 1, heads: arena.array(Int32Array, size), links: arena.array(Int32Array, 3 * count) };
    await jobs.bucketEdges(kernel, count, { ...meshes, welding, buckets });
    await jobs.pairEdges(kernel, count, { ...meshes, welding, buckets, edges });
  });
  return edges;
}
