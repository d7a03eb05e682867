import { type Data, jobs, NEIGHBOURS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { allocateTree, buildTree } from '../../compute/rays/bvh.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';

export type Neighbours = Data['neighbours'];

export type Shapes = Data['shapes'];

/** Cells, and how they lie among each other. */
export type Neighbourhood = { patches: Patches; neighbours: Neighbours; shapes: Shapes };

export async function findNeighbours(
  kernel: Kernel,
  sampled: SampledScene,
  patches: Patches,
  levels: Float32Array,
): Promise<Neighbourhood> {
  const { arena } = kernel;
  const [affinities, weights, fits] = [0, 1, 2].map(() => arena.array(Float32Array, NEIGHBOURS * patches.count));
  const [counts, cells] = [1, NEIGHBOURS].map((size) => arena.array(Int32Array, size * patches.count));
  const neighbours = { counts, cells, affinities, weights, fits };
  const shapes = { across: arena.vectors(patches.count), down: arena.vectors(patches.count), levels };
  await arena.scope(async () => {
    const sight = { hidden: arena.array(Int32Array, patches.count) };
    const ground = { points: arena.vectors(patches.count), planes: arena.vectors(patches.count) };
    const data = { ...sampled, patches, neighbours, shapes, ground, sight, tree: allocateTree(arena, patches.count) };
    await jobs.shapeCell(kernel, patches.count, data);
    await buildTree(kernel, data.tree);
    await jobs.listNeighbours(kernel, patches.count, data);
    await jobs.sightNeighbours(kernel, patches.count, data);
    await jobs.dropHiddenNeighbours(kernel, patches.count, data);
    await jobs.weighNeighbours(kernel, patches.count, data);
  });
  return { patches, neighbours, shapes };
}
