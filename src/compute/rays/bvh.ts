import type { Material } from '../../model/material.js';
import type { Arena } from '../arena.js';
import type { Kernel } from '../kernel.js';
import { type MaterialTable, type TextureTable, tabulateMaterials } from './materials.js';
import { flatten, type Part, type Triangles, type Vertices } from './triangles.js';

/** An 8-wide bounding volume hierarchy over boxes. `kernel/trace/node.ts` gives the layout. */
export interface Tree {
  size: number;
  /** Two vectors an item, which the build reorders. */
  boxes: Float32Array;
  nodes: Uint8Array;
  /** The start and end of each leaf's boxes. */
  leafRanges: Int32Array;
  /** Subtrees that threads build side by side. */
  branches: Float32Array;
  /** Of nodes below the root, leaves and branches. */
  counts: Int32Array;
}

/** The hierarchy over the scene's triangles. */
export interface Bvh {
  nodes: Uint8Array;
  leaves: Uint8Array;
  /** Hits closer together than this along a ray may be faces that coincide. */
  tieReach: number;
}

/** The scene's surfaces as the kernel reads them. */
export type Geometry = { vertices: Vertices; triangles: Triangles; materials: MaterialTable; textures: TextureTable };

/** All that a job needs to trace rays. */
export type World = Geometry & { bvh: Bvh };

const NODE_BYTES = 256;
const LEAF_BYTES = 160;

export function loadGeometry(arena: Arena, parts: readonly Part[], materials: readonly Material[]): Geometry {
  return { ...flatten(arena, parts, materials), ...tabulateMaterials(arena, materials) };
}

/** Room for a tree of `size` items, whose boxes a job must then set. Pages that stay unused cost nothing. */
export function allocateTree(arena: Arena, size: number): Tree {
  return {
    size,
    boxes: arena.vectors(2 * size),
    nodes: arena.array(Uint8Array, NODE_BYTES * (Math.ceil(size / 4) + 1)),
    leafRanges: arena.array(Int32Array, 2 * size),
    branches: arena.vectors(Math.ceil(size / 4)),
    counts: arena.array(Int32Array, 3),
  };
}

export async function buildTree(kernel: Kernel, tree: Tree): Promise<void> {
  await kernel.run('buildTrunk', 1, { tree });
  await kernel.run('buildBranch', tree.counts[2], { tree });
}

/** Fills `triangles.planes`, and returns the triangles' boxes for `buildBvh`. */
export async function boundTriangles(kernel: Kernel, geometry: Geometry): Promise<Tree> {
  const tree = allocateTree(kernel.arena, geometry.triangles.count);
  await kernel.run('boundTriangle', tree.size, { ...geometry, tree });
  return tree;
}

export async function buildBvh(kernel: Kernel, geometry: Geometry, tree: Tree): Promise<World> {
  await buildTree(kernel, tree);
  const leaves = kernel.arena.array(Uint8Array, LEAF_BYTES * tree.counts[1]);
  const bvh = { nodes: tree.nodes, leaves, tieReach: 8e-6 * geometry.triangles.radius };
  await kernel.run('fillLeaf', tree.counts[1], { ...geometry, tree, bvh });
  return { ...geometry, bvh };
}

/** Makes meshes ready for rays, in one step. */
export async function buildWorld(
  kernel: Kernel,
  parts: readonly Part[],
  materials: readonly Material[],
): Promise<World> {
  const geometry = loadGeometry(kernel.arena, parts, materials);
  return buildBvh(kernel, geometry, await boundTriangles(kernel, geometry));
}
