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

/** Pages that stay unused cost nothing. */
function allocateNodes(arena: Arena, size: number, spare = 0): Pick<Tree, 'nodes' | 'counts'> {
  return {
    nodes: arena.array(Uint8Array, NODE_BYTES * (Math.ceil(size / 4) + 1 + spare)),
    counts: arena.array(Int32Array, 4),
  };
}

function allocateBoxes(arena: Arena, size: number): Omit<Tree, 'nodes' | 'counts'> {
  return {
    size,
    boxes: arena.vectors(2 * size),
    leafRanges: arena.array(Int32Array, 2 * size),
    branches: arena.vectors(Math.ceil(size / 4)),
  };
}

/** Room for a tree of `size` items, whose boxes a job must then set. */
export function allocateTree(arena: Arena, size: number): Tree {
  return { ...allocateBoxes(arena, size), ...allocateNodes(arena, size) };
}

export async function buildTree(kernel: Kernel, tree: Tree): Promise<void> {
  await jobs.buildTrunk(kernel, 1, { tree });
  await jobs.buildBranch(kernel, tree.counts[2], { tree });
}

/** Builds the nodes of a tree over the triangles, and returns the triangles of its leaves. Only the nodes stay in the arena. */
function sortTriangles(kernel: Kernel, geometry: Geometry, kept: Pick<Tree, 'nodes' | 'counts'>): Promise<Int32Array> {
  const { arena } = kernel;
  const { count } = geometry.triangles;
  return arena.scope(async () => {
    const tree = { ...allocateBoxes(arena, count), ...kept };
    await jobs.boundTriangle(kernel, count, { ...geometry, tree });
    await buildTree(kernel, tree);
    const leafLists = { triangles: arena.array(Int32Array, LEAF_SIZE * tree.counts[1]) };
    await jobs.listLeaf(kernel, tree.counts[1], { tree, leafLists });
    return leafLists.triangles.slice();
  });
}

/** It fills `triangles.planes` and `triangles.holes` too. */
export async function buildBvh(kernel: Kernel, geometry: Geometry): Promise<World> {
  const { arena } = kernel;
  await findHoles(kernel, geometry);
  const tree = allocateNodes(arena, geometry.triangles.count, OWN_NODES * kernel.workers.limit);
  const triangles = await sortTriangles(kernel, geometry, tree);
  const [nodeCount, leafCount] = [tree.counts[0] + 1, tree.counts[1]];
  const plain = {
    nodes: tree.nodes,
    ownStart: NODE_BYTES * nodeCount,
    leaves: arena.array(Uint8Array, LEAF_BYTES * leafCount),
    leafCount,
    tieReach: 8e-6 * geometry.triangles.radius,
  };
  await arena.scope(() =>
    jobs.fillLeaf(kernel, leafCount, {
      ...geometry,
      leafLists: { triangles: arena.copy(Int32Array, triangles) },
      bvh: plain,
    }),
  );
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
