import type { Material } from '../../model/material.js';
import type { Arena } from '../arena.js';
import { type Data, jobs, LEAF_BYTES, NODE_BYTES, SHELLS, SLAB_BYTES } from '../boundary.js';
import type { Kernel } from '../kernel.js';
import { type MaterialTable, type TextureTable, tabulateMaterials } from './materials.js';
import { flatten, type Part, type Triangles, type Vertices } from './triangles.js';

export type Tree = Data['tree'];

export type Bvh = Data['bvh'] & { leafCount: number };

/** The scene's surfaces as the kernel reads them. */
export type Geometry = { vertices: Vertices; triangles: Triangles; materials: MaterialTable; textures: TextureTable };

/** All that a job needs to trace rays. */
export type World = Geometry & { bvh: Bvh; pieces: Data['pieces'] };

export function loadGeometry(arena: Arena, parts: readonly Part[], materials: readonly Material[]): Geometry {
  return { ...flatten(arena, parts, materials), ...tabulateMaterials(arena, materials) };
}

/** Room for a tree of `size` items, whose boxes a job must then set. Pages that stay unused cost nothing. */
export function allocateTree(arena: Arena, size: number, spareNodes = 0): Tree {
  return {
    size,
    boxes: arena.vectors(2 * size),
    nodes: arena.array(Uint8Array, NODE_BYTES * (Math.ceil(size / 4) + 1 + spareNodes)),
    leafRanges: arena.array(Int32Array, 2 * size),
    branches: arena.vectors(Math.ceil(size / 4)),
    counts: arena.array(Int32Array, 4),
  };
}

export async function buildTree(kernel: Kernel, tree: Tree): Promise<void> {
  await jobs.buildTrunk(kernel, 1, { tree });
  await jobs.buildBranch(kernel, tree.counts[2], { tree });
}

/** It fills `triangles.planes` too. */
export async function buildBvh(kernel: Kernel, geometry: Geometry): Promise<World> {
  const { count } = geometry.triangles;
  const tree = allocateTree(kernel.arena, count, (1 + SHELLS) * kernel.workers.limit);
  await jobs.boundTriangle(kernel, count, { ...geometry, tree });
  await buildTree(kernel, tree);
  const leaves = kernel.arena.array(Uint8Array, LEAF_BYTES * tree.counts[1]);
  const plain = {
    nodes: tree.nodes,
    ownStart: NODE_BYTES * (tree.counts[0] + 1),
    leaves,
    leafCount: tree.counts[1],
    tieReach: 8e-6 * geometry.triangles.radius,
  };
  await jobs.fillLeaf(kernel, tree.counts[1], { ...geometry, tree, bvh: plain });
  await jobs.judgeNode(kernel, tree.counts[0] + 1, { ...geometry, tree, bvh: plain });
  const bvh = { ...plain, slabs: kernel.arena.array(Uint8Array, 3 * SLAB_BYTES * (tree.counts[3] + 1)) };
  await jobs.fillSlabs(kernel, tree.counts[3] && tree.counts[0] + 1, { ...geometry, bvh });
  const [roots, children] = [kernel.arena.array(Int32Array, 0), kernel.arena.array(Int32Array, 0)];
  return { ...geometry, bvh, pieces: { count: 0, roots, planes: kernel.arena.vectors(0), children } };
}

/** Makes meshes ready for rays, in one step. */
export function buildWorld(kernel: Kernel, parts: readonly Part[], materials: readonly Material[]): Promise<World> {
  return buildBvh(kernel, loadGeometry(kernel.arena, parts, materials));
}
