import type { Material } from '../../model/material.js';
import type { Arena } from '../arena.js';
import { type Data, jobs, LEAF_BYTES, LEAF_SIZE, NODE_BYTES, OWN_NODES, SLAB_BYTES } from '../boundary.js';
import type { Kernel } from '../kernel.js';
import { findHoles } from './holes.js';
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
export function allocateTree(arena: Arena, size: number): Tree {
  return {
    size,
    boxes: arena.vectors(2 * size),
    leafRanges: arena.array(Int32Array, 2 * size),
    branches: arena.array(Int32Array, size + 4),
    nodes: arena.array(Uint8Array, NODE_BYTES * (Math.ceil(size / 4) + 1)),
    counts: arena.array(Int32Array, 4),
  };
}

export async function buildTree(kernel: Kernel, tree: Tree): Promise<void> {
  tree.branches[3] = tree.size;
  tree.counts[2] = 1;
  for (let first = 0, end = 1; first < end; [first, end] = [end, tree.counts[2]])
    await jobs.buildBranch(kernel, end - first, { tree, growing: { first } });
}

/** The nodes of a tree over the triangles, with room for the threads' own; and the triangles of its leaves. */
function sortTriangles(
  kernel: Kernel,
  geometry: Geometry,
): Promise<Pick<Tree, 'nodes' | 'counts'> & { triangles: Int32Array }> {
  const { arena } = kernel;
  const { count } = geometry.triangles;
  return arena.compact(async () => {
    const tree = allocateTree(arena, count);
    await jobs.boundTriangle(kernel, count, { ...geometry, tree });
    await buildTree(kernel, tree);
    const { counts } = tree;
    const leafLists = { triangles: arena.array(Int32Array, LEAF_SIZE * counts[1]) };
    await jobs.listLeaf(kernel, counts[1], { tree, leafLists });
    const nodes = arena.array(Uint8Array, NODE_BYTES * (counts[0] + 1 + OWN_NODES * kernel.workers.limit));
    nodes.set(tree.nodes.subarray(0, NODE_BYTES * (counts[0] + 1)));
    return { nodes, counts, ...leafLists };
  });
}

/** It fills `triangles.planes` and `triangles.holes` too. */
export async function buildBvh(kernel: Kernel, geometry: Geometry): Promise<World> {
  const { arena } = kernel;
  await findHoles(kernel, geometry);
  const { triangles, ...tree } = await sortTriangles(kernel, geometry);
  const [nodeCount, leafCount] = [tree.counts[0] + 1, tree.counts[1]];
  const plain = {
    nodes: tree.nodes,
    ownStart: NODE_BYTES * nodeCount,
    leaves: arena.array(Uint8Array, LEAF_BYTES * leafCount),
    leafCount,
    tieReach: 8e-6 * geometry.triangles.radius,
  };
  await jobs.fillLeaf(kernel, leafCount, { ...geometry, leafLists: { triangles }, bvh: plain });
  await jobs.judgeNode(kernel, nodeCount, { ...geometry, tree, bvh: plain });
  const bvh = { ...plain, slabs: arena.array(Uint8Array, 3 * SLAB_BYTES * (tree.counts[3] + 1)) };
  await jobs.fillSlabs(kernel, tree.counts[3] && nodeCount, { ...geometry, bvh });
  const [roots, children] = [arena.array(Int32Array, 0), arena.array(Int32Array, 0)];
  return { ...geometry, bvh, pieces: { count: 0, roots, planes: arena.vectors(0), children } };
}

/** Makes meshes ready for rays, in one step. */
export function buildWorld(kernel: Kernel, parts: readonly Part[], materials: readonly Material[]): Promise<World> {
  return buildBvh(kernel, loadGeometry(kernel.arena, parts, materials));
}
