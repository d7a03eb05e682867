import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { World } from '../../compute/rays/bvh.js';
import { flatten, THINNEST, thicknessOf } from '../../compute/rays/triangles.js';
import type { Blend, Mesh } from '../../model/geometry/mesh.js';
import { add, cross, dot, subtract } from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import { blendVertices } from './blend-vertices.js';
import type { Cutter, Partition, Polygon } from './cutter.js';

/** A surface's mesh, and the index of its material. */
export interface MeshPart {
  mesh: Mesh;
  material: number;
}

/** A scene after some cuts. */
export interface CutWorld {
  parts: MeshPart[];
  world: World;
  /** The triangle that each is a piece of, and the first piece of each of those. */
  parents: Int32Array;
  firstPieces: Int32Array;
}

/** The trees of `pieces.kernel.ts`, while they grow. */
interface Forest {
  planes: number[];
  children: number[];
  /** For each piece so far. */
  parents: number[];
}

/** Of the corners of a triangle, at a point of it. */
function weightsOf(cutter: Cutter, triangle: Polygon, point: number): number[] {
  const from = cutter.positionOf(point);
  const a = subtract(cutter.positionOf(triangle[0]), from);
  const b = subtract(cutter.positionOf(triangle[1]), from);
  const c = subtract(cutter.positionOf(triangle[2]), from);
  const spans = [cross(b, c), cross(c, a), cross(a, b)];
  const whole = add(add(spans[0], spans[1]), spans[2]);
  return spans.map((span) => dot(span, whole) / dot(whole, whole));
}

const rounded = new Float32Array(9);

/** Adds a partition to the forest, less any piece too thin to be loaded, and returns its reference there. */
function plant(
  forest: Forest,
  cutter: Cutter,
  part: Partition,
  addPiece: (piece: Polygon) => number,
): number | undefined {
  if (Array.isArray(part)) {
    for (let at = 0; at < 9; at++) rounded[at] = cutter.positionOf(part[(at / 3) | 0])[at % 3];
    return thicknessOf(rounded, 0, 3, 6) > 2 * THINNEST ? ~addPiece(part) : undefined;
  }
  const below = plant(forest, cutter, part.below, addPiece);
  const above = plant(forest, cutter, part.above, addPiece);
  if (below === undefined || above === undefined) return below ?? above;
  const { normal, offset } = part.plane;
  forest.planes.push(normal[0], normal[1], normal[2], offset);
  return forest.children.push(below, above) / 2 - 1;
}

/** Makes a cutter's cuts in the meshes that a world was loaded from. The new world takes over the old one's hierarchy. */
export async function applyCuts(
  kernel: Kernel,
  cutter: Cutter,
  before: Pick<CutWorld, 'parts' | 'world'>,
  materials: readonly Material[],
): Promise<CutWorld> {
  const { arena } = kernel;
  const { triangles: old, pieces: trees } = before.world;
  const forest: Forest = { planes: [...trees.planes], children: [...trees.children], parents: [] };
  const firstPieces = arena.array(Int32Array, old.count);
  /** What takes each triangle's place: a node, or the complement of a piece. */
  const references = new Int32Array(old.count);
  const parts = before.parts.map(({ mesh, material }, surface): MeshPart => {
    const blends: Blend[] = [];
    const indices: number[] = [];
    const vertexOf = (corner: number): number => old.indices[corner] - old.firstVertex[surface];
    const plantTriangle = (triangle: number, partition: Partition): number | undefined => {
      const whole = cutter.polygonOf(triangle);
      const parents = whole.map((_, corner) => vertexOf(3 * triangle + corner));
      const vertices = new Map<number, number>();
      for (let corner = 0; corner < 3; corner++) vertices.set(whole[corner], parents[corner]);
      return plant(forest, cutter, partition, (piece) => {
        for (const point of piece) {
          if (!vertices.has(point)) {
            vertices.set(point, mesh.positions.length / 3 + blends.length);
            const position = add(cutter.positionOf(point), old.origin);
            blends.push({ parents, weights: weightsOf(cutter, whole, point), position });
          }
          indices.push(vertices.get(point) as number);
        }
        return forest.parents.push(triangle) - 1;
      });
    };
    for (let triangle = old.firstTriangle[surface]; triangle < old.firstTriangle[surface + 1]; triangle++) {
      firstPieces[triangle] = forest.parents.length;
      const partition = cutter.piecesOf(triangle);
      const reference = partition && plantTriangle(triangle, partition);
      references[triangle] = reference ?? ~(forest.parents.push(triangle) - 1);
      if (reference === undefined)
        indices.push(vertexOf(3 * triangle), vertexOf(3 * triangle + 1), vertexOf(3 * triangle + 2));
    }
    return { mesh: blends.length > 0 ? blendVertices(mesh, blends, indices) : mesh, material };
  });

  const { vertices, triangles } = flatten(arena, parts, materials, old);
  const parents = Int32Array.from(forest.parents);
  if (triangles.count !== parents.length) throw new Error('a piece of a triangle was lost');
  for (let at = 0; at < 4 * parents.length; at++) triangles.planes[at] = old.planes[4 * parents[at >> 2] + (at & 3)];
  const pieces = {
    count: forest.children.length / 2,
    roots: arena.array(Int32Array, triangles.count).fill(-1),
    planes: arena.copy(Float32Array, forest.planes),
    children: arena.copy(Int32Array, forest.children),
  };
  trees.children.forEach((child, at) => {
    if (child < 0) pieces.children[at] = references[~child];
  });
  for (let triangle = 0; triangle < old.count; triangle++) {
    pieces.roots[firstPieces[triangle]] =
      trees.roots[triangle] >= 0 ? trees.roots[triangle] : Math.max(-1, references[triangle]);
  }
  const { bvh } = before.world;
  await jobs.renumberLeaf(kernel, bvh.leafCount, { bvh, renumbering: { numbers: firstPieces } });
  return { parts, world: { ...before.world, vertices, triangles, pieces }, parents, firstPieces };
}
