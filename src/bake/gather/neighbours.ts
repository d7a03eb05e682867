import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { allocateTree, buildTree } from '../../compute/rays/bvh.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';

export type Neighbours = Data['neighbours'];

export type Shapes = Data['shapes'];

/** Cells, and how they lie among each other. */
export type Neighbourhood = { patches: Patches; neighbours: Neighbours; shapes: Shapes };

const CAPACITY = 24;

export async function findNeighbours(
  kernel: Kernel,
  sampled: SampledScene,
  patches: Patches,
  levels: Float32Array,
): Promise<Neighbourhood> {
  const { arena } = kernel;
  const neighbours = {
    capacity: CAPACITY,
    counts: arena.array(Int32Array, patches.count),
    cells: arena.array(Int32Array, CAPACITY * patches.count),
    affinities: arena.array(Float32Array, CAPACITY * patches.count),
    weights: arena.array(Float32Array, CAPACITY * patches.count),
  };
  const shapes = { across: arena.vectors(patches.count), down: arena.vectors(patches.count), levels };
  await arena.scope(async () => {
    const data = { ...sampled, patches, neighbours, shapes, tree: allocateTree(arena, patches.count) };
    await jobs.shapeCell(kernel, patches.count, data);
    await buildTree(kernel, data.tree);
    await jobs.findNeighbours(kernel, patches.count, data);
  });
  return { patches, neighbours, shapes };
}
