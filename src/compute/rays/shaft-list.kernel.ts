// How a shaft's list is kept: its leaves, what is still in doubt of each triangle, and the planes that settle that.

import { reserve } from '../arrays.kernel';
import { splat } from '../vector.kernel';
import { laneBits } from './node.kernel';

/** Past this many leaves in a list, rays are quicker through the hierarchy. */
export const MAX_LISTED = 12;
/** A stack of lists of leaves. */
export const occluders = reserve<i32>(8 * MAX_LISTED);
/** For each triangle of those leaves, a lane that says what a ray must test, or 0 if no ray meets it. */
export const doubts = reserve<v128>(8 * MAX_LISTED);
// Bits of such a lane. The first three are for the edges that end at each corner.
/** The triangle's plane may pass through the near box, or the far one. */
export const AT_START = 8;
export const AT_END = 16;
/** Rays may go in at its front, or its back. */
export const AT_FRONT = 32;
export const AT_BACK = 64;
/** Everything in doubt. */
export const ALL = i32x4(-1, -1, -1, -1);

/** One edge of a leaf's triangles, or their own planes. All is measured from the centre of the near box. */
@unmanaged
export class Sides {
  /**
   * The normal and the offset of the plane through the edge and the centre of the far box. Rays that go in at the
   * front keep behind it.
   */
  x: v128;
  y: v128;
  z: v128;
  value: v128;
  /** The edge, and its middle crossed with it: its Plücker coordinates. */
  edgeX: v128;
  edgeY: v128;
  edgeZ: v128;
  momentX: v128;
  momentY: v128;
  momentZ: v128;
}

/** For `sidesOf`: the triangles' own planes, after their three edges. Rays that go in at the front start behind these. */
export const OWN_PLANE = 3;
const sides = reserve<u8>(4 * 8 * MAX_LISTED * offsetof<Sides>());

/** For a leaf of a list. Only those that its `doubts` name are set. The two triangles of an edge get opposite signs. @inline */
export function sidesOf(at: i32, side: i32): Sides {
  return changetype<Sides>(sides.slot((4 * at + side) * offsetof<Sides>()));
}

export function hasBit(lanes: v128, bit: i32): v128 {
  return i32x4.ne(v128.and(lanes, i32x4.splat(bit)), splat(0));
}

/**
 * From a leaf's `doubts`: bit 8 k is set if rays may go in at the front of triangle k, and bit 8 (k + 4) for its back.
 * @inline
 */
export function waysOf(doubt: v128): i64 {
  return laneBits(hasBit(doubt, AT_FRONT), hasBit(doubt, AT_BACK));
}

/** Of the first bit that `waysOf` has: the offset of its triangle's lane. @inline */
export function laneOfWay(ways: i64): i32 {
  return ((ctz(ways) as i32) >> 1) & 12;
}

/** Likewise: what multiplies its `Sides`, so that the rays that meet it lie before them. @inline */
export function signOfWay(ways: i64): f32 {
  const back = (ctz(ways) as i32) >> 5;
  return 2 * (back as f32) - 1;
}
