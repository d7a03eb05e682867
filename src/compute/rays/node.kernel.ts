// The layout of the 8-wide bounding volume hierarchy.
//
// A node holds its children's boxes, one lane each in two vectors: low x, y, z, then high x, y, z; then their references.
// A reference is a node's address in `nodes`, or the bitwise complement of a leaf's number. The root is node 0.
// Then comes the address in `slabs` of its children's slabs, or 0: for each of three, the normal's x, y, z, low and high.
// Last come the least and the greatest number of the triangles below it, once `spanTriangles` has run.
// A triangle leaf holds up to four triangles, one lane each: x, y, z of each corner in turn; then their numbers.

import { vector } from '../vector.kernel';
import { bvh } from './tables.kernel';

export const NODE_WIDTH: i32 = 8;
/** @shared */
export const NODE_BYTES: i32 = 256;
export const NODE_AXIS: i32 = 32;
export const NODE_HIGH: i32 = 96;
/** Where the low planes lie, and the high ones: a byte for each axis. */
export const LOW_SIDES: i32 = 0x020100 * NODE_AXIS;
export const HIGH_SIDES: i32 = LOW_SIDES + 0x010101 * NODE_HIGH;
export const NODE_CHILDREN: i32 = 192;
export const NODE_SLABS: i32 = 224;
export const NODE_LEAST: i32 = 228;
export const NODE_GREATEST: i32 = 232;

/** The most that an outlook has. @shared */
export const SHELLS: i32 = 6;
/** After the tree's nodes, each thread has one for its focus, one for its outlook, and one for each shell of that. @shared */
export const OWN_NODES: i32 = 2 + SHELLS;

/** @shared */
export const SLAB_BYTES: i32 = 160;
export const SLAB_LOW: i32 = 96;
export const SLAB_HIGH: i32 = 128;

/** @shared */
export const LEAF_SIZE: i32 = 4;
/** @shared */
export const LEAF_BYTES: i32 = 160;
export const LEAF_CORNER: i32 = 48;
export const LEAF_TRIANGLES: i32 = 144;

/** Set on a leaf's triangle number if light may pass through some of that triangle. */
export const SEE_THROUGH: i32 = 1 << 30;

/** @inline */
export function leafAt(leaf: i32): usize {
  return bvh.leaves.address(leaf * LEAF_BYTES);
}

/** Which of a leaf's triangles are `SEE_THROUGH`. @inline */
export function seeThroughIn(leaf: usize): v128 {
  return i32x4.ge_s(v128.load(leaf, LEAF_TRIANGLES), i32x4.splat(SEE_THROUGH));
}

/** One lane of three vectors in a row. */
export function laneOf(address: usize): v128 {
  return vector(load<f32>(address), load<f32>(address, 16), load<f32>(address, 32));
}

/** The reverse of `laneOf`. */
export function storeLanes(address: usize, value: v128): void {
  v128.store32_lane(address, value, 0);
  v128.store32_lane(address + 16, value, 1);
  v128.store32_lane(address + 32, value, 2);
}

/** Bit 8 k is set if lane k of the two masks is. On Arm, this is much quicker than `bitmask`. */
export function laneBits(first: v128, second: v128): i64 {
  const words = i16x8.narrow_i32x4_s(first, second);
  return i64x2.extract_lane(i8x16.abs(i8x16.narrow_i16x8_s(words, words)), 0);
}

/** @inline */
function meetsAlong(planes: usize, corners: usize): v128 {
  const starts = f32x4.le(v128.load(planes), v128.load32_splat(corners, 16));
  return v128.and(starts, f32x4.ge(v128.load(planes, NODE_HIGH), v128.load32_splat(corners)));
}

/** Which of four of a node's boxes meet the box whose low and high corners are the vectors at `corners`. @inline */
export function meetsBox(boxes: usize, corners: usize): v128 {
  const flat = v128.and(meetsAlong(boxes, corners), meetsAlong(boxes + NODE_AXIS, corners + 4));
  return v128.and(flat, meetsAlong(boxes + 2 * NODE_AXIS, corners + 8));
}

/** The reference of the first child that `laneBits` has a bit for. @inline */
export function firstChild(node: usize, bits: i64): i32 {
  return load<i32>(node + ((ctz(bits) >> 1) as usize), NODE_CHILDREN);
}
