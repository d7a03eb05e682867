// Triangles that were cut into pieces after the hierarchy was built. Rays still meet them whole, which is quicker and
// stays watertight; a tree of planes then tells which piece a ray has met.
import { Ints, Vectors } from '../arrays.kernel';
import { clamp, cross, dot, sub, wOf } from '../vector.kernel';
import { cornerOf } from './surface.kernel';

export declare namespace pieces {
  /** Of the trees' nodes. With none, `roots` is empty. */
  const count: i32;
  /** For the triangle that a leaf names, which is its first piece: its tree's root, or -1 if it is whole. */
  const roots: Ints;
  /** For each node: a unit normal, and the plane's offset along it. */
  const planes: Vectors;
  /** What lies below and above each node's plane: a node, or the bitwise complement of a piece. */
  const children: Ints;
}

/** The weights of the second and third corners of the piece that was last found. */
export let pieceU: f32 = 0;
export let pieceV: f32 = 0;

export function isInPieces(triangle: i32): bool {
  return pieces.count > 0 && pieces.roots[triangle] >= 0;
}

export function heightOver(node: i32, point: v128): f32 {
  return dot(pieces.planes[node], point) - wOf(pieces.planes[node]);
}

/** What lies on the point's side of a node's plane. @inline */
export function childToward(node: i32, point: v128): i32 {
  return pieces.children[2 * node + ((heightOver(node, point) > 0) as i32)];
}

/** Sets `pieceU` and `pieceV`. @inline */
export function placeOnPiece(piece: i32, point: v128): void {
  const corner = cornerOf(piece, 0);
  const first = sub(cornerOf(piece, 1), corner);
  const second = sub(cornerOf(piece, 2), corner);
  const span = cross(first, second);
  const offset = sub(point, corner);
  const squared = max<f32>(dot(span, span), 1e-36);
  pieceU = clamp(dot(cross(offset, second), span) / squared, 0, 1);
  pieceV = clamp(dot(cross(first, offset), span) / squared, 0, 1 - pieceU);
}

/** The piece of a leaf's triangle that a point lies on or over. */
export function findPiece(triangle: i32, point: v128): i32 {
  let node = pieces.roots[triangle];
  while (node >= 0) node = childToward(node, point);
  placeOnPiece(~node, point);
  return ~node;
}
