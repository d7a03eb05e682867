// Lists the triangles that may lie in a box, and between two parallel planes.

import { reserve } from '../arrays.kernel';
import { add, dot, dotFour, lower, mul, scale, splat, sub, upper, xOf, yOf } from '../vector.kernel';
import { rootAround } from './focus.kernel';
import {
  firstChild,
  LEAF_CORNER,
  LEAF_TRIANGLES,
  laneBits,
  leafAt,
  meetsBox,
  NODE_AXIS,
  NODE_HIGH,
  NODE_SLABS,
  NODE_WIDTH,
  SEE_THROUGH,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { heightOver, isInPieces, pieces } from './pieces.kernel';
import { bvh } from './tables.kernel';

/** The nodes and leaves that are still to be opened. No hierarchy is deeper than 64. */
const pending = reserve<i32>(64 * NODE_WIDTH);
/** The box's low and high corners, the planes' normal, and their least and greatest offsets along it. */
const query = reserve<v128>(4);
/** The same for the tree of a triangle that is in pieces. */
const pendingPieces = reserve<i32>(1 << 14);
let pendingCount = 0;
let pendingPieceCount = 0;
let leaf: usize = 0;
/** A bit for each of its triangles that is still to be given. */
let slots = 0;

/** Starts a query for what reaches into a box, and between `bottom` and `top` above the plane through `point`. */
export function findOverlaps(low: v128, high: v128, point: v128, normal: v128, bottom: f32, top: f32): void {
  query[0] = low;
  query[1] = high;
  query[2] = normal;
  query[3] = add(splat(dot(point, normal)), f32x4(bottom, top, 0, 0));
  pending[0] = rootAround(low, high);
  pendingCount = 1;
  pendingPieceCount = 0;
  slots = 0;
}

/** The least (`side` 0) or greatest (1) that an axis adds to the heights of four boxes. @inline */
function heightAlong(boxes: usize, axis: i32, side: i32): v128 {
  const slope = load<f32>(query.address(2) + 4 * axis);
  return mul(v128.load(boxes + axis * NODE_AXIS + (((slope < 0) as i32) ^ side) * NODE_HIGH), splat(slope));
}

/** Which of four of a node's boxes meet the query. @inline */
function meets(boxes: usize): v128 {
  const inside = meetsBox(boxes, query.address(0));
  const bottom = add(heightAlong(boxes, 0, 0), add(heightAlong(boxes, 1, 0), heightAlong(boxes, 2, 0)));
  const top = add(heightAlong(boxes, 0, 1), add(heightAlong(boxes, 1, 1), heightAlong(boxes, 2, 1)));
  return v128.and(inside, v128.and(f32x4.ge(top, splat(xOf(query[3]))), f32x4.le(bottom, splat(yOf(query[3])))));
}

/** Which of four children's slabs meet the query's box. */
function meetsSlabs(first: usize): v128 {
  const middle = scale(add(query[0], query[1]), 0.5);
  const halfSize = sub(query[1], middle);
  let inside = i32x4.splat(-1);
  for (let slab = first; slab < first + 3 * SLAB_BYTES; slab += SLAB_BYTES) {
    const xs = v128.load(slab);
    const ys = v128.load(slab, 32);
    const zs = v128.load(slab, 64);
    const offset = dotFour(middle, xs, ys, zs);
    const gap = upper(sub(v128.load(slab, SLAB_LOW), offset), sub(offset, v128.load(slab, SLAB_HIGH)));
    inside = v128.and(inside, f32x4.le(gap, dotFour(halfSize, f32x4.abs(xs), f32x4.abs(ys), f32x4.abs(zs))));
  }
  return inside;
}

/** A bit for each triangle of the open leaf that meets the query. An unused lane has NaN, and so meets nothing. */
function testLeaf(): i32 {
  let inside = i32x4.splat(-1);
  let a = splat(0);
  let b = a;
  let c = a;
  for (let axis = 0; axis < 3; axis++) {
    const at = query.address(0) + 4 * axis;
    const first = v128.load(leaf + 16 * axis);
    const second = v128.load(leaf + 16 * axis, LEAF_CORNER);
    const third = v128.load(leaf + 16 * axis, 2 * LEAF_CORNER);
    inside = v128.and(inside, f32x4.le(lower(first, lower(second, third)), v128.load32_splat(at, 16)));
    inside = v128.and(inside, f32x4.ge(upper(first, upper(second, third)), v128.load32_splat(at)));
    const slope = v128.load32_splat(at, 32);
    a = add(a, mul(first, slope));
    b = add(b, mul(second, slope));
    c = add(c, mul(third, slope));
  }
  const rises = f32x4.ge(upper(a, upper(b, c)), splat(xOf(query[3])));
  return i32x4.bitmask(v128.and(inside, v128.and(rises, f32x4.le(lower(a, lower(b, c)), splat(yOf(query[3]))))));
}

function nextInLeaves(): i32 {
  while (!slots) {
    if (pendingCount === 0) return -1;
    const reference = pending[--pendingCount];
    if (reference < 0) {
      leaf = leafAt(~reference);
      slots = testLeaf();
      continue;
    }
    const node = bvh.nodes.address(reference);
    let hits = laneBits(meets(node), meets(node + 16));
    if (hits && load<i32>(node, NODE_SLABS)) {
      const slabs = bvh.slabs.address(load<i32>(node, NODE_SLABS));
      hits &= laneBits(meetsSlabs(slabs), meetsSlabs(slabs + 16));
    }
    for (; hits; hits &= hits - 1) pending[pendingCount++] = firstChild(node, hits);
  }
  const slot = ctz(slots);
  slots &= slots - 1;
  return load<i32>(leaf + 4 * slot, LEAF_TRIANGLES) & ~SEE_THROUGH;
}

/** The query's next triangle, or -1 after the last. Some that only lie near it come too. */
export function nextOverlap(): i32 {
  while (true) {
    if (pendingPieceCount === 0) {
      const triangle = nextInLeaves();
      if (triangle < 0 || !isInPieces(triangle)) return triangle;
      pendingPieces[pendingPieceCount++] = pieces.roots[triangle];
    }
    const node = pendingPieces[--pendingPieceCount];
    if (node < 0) return ~node;
    const height = heightOver(node, mul(add(query[0], query[1]), splat(0.5)));
    const reach = dot(sub(query[1], query[0]), f32x4.abs(pieces.planes[node])) / 2;
    if (height <= reach) pendingPieces[pendingPieceCount++] = pieces.children[2 * node];
    if (height >= -reach) pendingPieces[pendingPieceCount++] = pieces.children[2 * node + 1];
  }
}

/** Passes over the other pieces of the triangle that the last one was cut from. */
export function skipPieces(): void {
  pendingPieceCount = 0;
}
