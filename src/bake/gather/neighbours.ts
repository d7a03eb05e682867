import type { Kernel } from '../../compute/kernel.js';
import { allocateTree, buildTree } from '../../compute/rays/bvh.js';
import type { Patches } from '../atlas/patches.js';
import type { Surfaces } from '../atlas/texels.js';

/** For each cell, the cells that it shares rays with. It is the first of them itself. */
export interface Neighbours {
  /** Room for each cell. */
  capacity: number;
  counts: Int32Array;
  cells: Int32Array;
  /** How much the two lie on one smooth surface, and that times their closeness. */
  affinities: Float32Array;
  weights: Float32Array;
}

/** Each cell's two axes, as vectors: a direction over a length, and that length. */
export interface Shapes {
  across: Float32Array;
  down: Float32Array;
}

/** Cells, and how they lie among each other. */
export type Neighbourhood = { patches: Patches; neighbours: Neighbours; shapes: Shapes };

const CAPACITY = 24;

export async function findNeighbours(kernel: Kernel, surfaces: Surfaces, patches: Patches): Promise<Neighbourhood> {
  const { arena } = kernel;
  const neighbours = {
    capacity: CAPACITY,
    counts: arena.array(Int32Array, patches.count),
    cells: arena.array(Int32Array, CAPACITY * patches.count),
    affinities: arena.array(Float32Array, CAPACITY * patches.count),
    weights: arena.array(Float32Array, CAPACITY * patches.count),
  };
  const shapes = { across: arena.vectors(patches.count), down: arena.vectors(patches.count) };
  const free = arena.mark();
  const data = { ...surfaces, patches, neighbours, shapes, tree: allocateTree(arena, patches.count) };
  await kernel.run('shapeCell', patches.count, data);
  await buildTree(kernel, data.tree);
  await kernel.run('findNeighbours', patches.count, data);
  free();
  return { patches, neighbours, shapes };
}
