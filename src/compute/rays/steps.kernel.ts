// The steps of a ray through the hierarchy, nearest child first. They need no branch, so the steps of many rays can overlap.
//
// A ray has a stack of frames, one for each node with children that still wait. A frame holds a key for each child,
// and then the node. A key is the bits of the distance at which the ray enters, with the child's slot in the last three.
// A step gives the reference to visit next, or 0 if the ray must go back; and below that, its first free frame.

import { reserve } from '../arrays.kernel';
import { allX, allY, allZ, dotFour, lower, mul, splat, sub, upper } from '../vector.kernel';
import { DIRECTION, INVERSE, ORIGIN, REACH, SIDES } from './intersect.kernel';
import {
  firstChild,
  HIGH_SIDES,
  LOW_SIDES,
  laneBits,
  NODE_CHILDREN,
  NODE_SLABS,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { bvh } from './tables.kernel';

/** The most rays that may be under way at once: a power of two. @shared */
export const WAVE = 128;
export const FRAME_BYTES = 64;
/** The key of a child that the ray misses, or has been to. */
export const NO_KEY = -1;
export const SLOT_BITS = 7;
const FRAME_NODE = 32;
/** More than the hierarchy has levels. */
export const MAX_FRAMES = 64;

const frames = reserve<u8>(MAX_FRAMES * WAVE * FRAME_BYTES);
const FIRST_SLOTS = i32x4(0, 1, 2, 3);
const LAST_SLOTS = i32x4(4, 5, 6, 7);

/** @inline */
export function stepTo(reference: i32, frame: i32): u64 {
  return ((reference as u64) << 32) | (frame as u32 as u64);
}

/** @inline */
export function referenceOf(step: u64): i32 {
  return (step >> 32) as i32;
}

/** @inline */
export function frameOf(step: u64): i32 {
  return step as i32;
}

/** @inline */
export function setFrame(frame: i32, node: i32, first: v128, second: v128): void {
  const at = frames.slot(frame);
  v128.store(at, first);
  v128.store(at + 16, second);
  store<i32>(at + FRAME_NODE, node);
}

/** How far along the ray four planes lie. @inline */
function along(planes: usize, origin: v128, inverse: v128): v128 {
  return mul(sub(v128.load(planes), origin), inverse);
}

/** The keys of the four children whose lanes lie `half` bytes into a node's rows. `near` is the ray's `SIDES`. @inline */
function keysOf(node: usize, half: usize, origin: v128, inverse: v128, near: u32): v128 {
  const far = LOW_SIDES + HIGH_SIDES - near;
  const nearX = along(node + (near & 255) + half, allX(origin), allX(inverse));
  const nearY = along(node + ((near >> 8) & 255) + half, allY(origin), allY(inverse));
  const nearZ = along(node + (near >> 16) + half, allZ(origin), allZ(inverse));
  const farX = along(node + (far & 255) + half, allX(origin), allX(inverse));
  const farY = along(node + ((far >> 8) & 255) + half, allY(origin), allY(inverse));
  const farZ = along(node + (far >> 16) + half, allZ(origin), allZ(inverse));
  // Floats that are not negative order as integers do, and integer min and max are single instructions.
  const entry = i32x4.max_s(i32x4.max_s(nearX, nearY), i32x4.max_s(nearZ, i32x4.splat(0)));
  const exit = i32x4.min_s(i32x4.min_s(farX, farY), i32x4.min_s(farZ, i32x4.shuffle(inverse, inverse, 3, 3, 3, 3)));
  const keys = v128.or(v128.andnot(entry, i32x4.splat(SLOT_BITS)), half ? LAST_SLOTS : FIRST_SLOTS);
  return v128.or(keys, i32x4.gt_s(entry, exit));
}

/** The `laneBits` of the children that have a key. @inline */
function bitsOf(first: v128, second: v128): i64 {
  return laneBits(i32x4.gt_s(first, i32x4.splat(NO_KEY)), i32x4.gt_s(second, i32x4.splat(NO_KEY)));
}

/** Which of four children's slabs the ray misses. @inline */
function missesSlabs(ray: usize, first: usize): v128 {
  let entry = splat(0);
  let exit = v128.load32_splat(ray, REACH);
  for (let slab = first; slab < first + 3 * SLAB_BYTES; slab += SLAB_BYTES) {
    const xs = v128.load(slab);
    const ys = v128.load(slab, 32);
    const zs = v128.load(slab, 64);
    const start = dotFour(v128.load(ray, ORIGIN), xs, ys, zs);
    const inverse = f32x4.div(splat(1), dotFour(v128.load(ray, DIRECTION), xs, ys, zs));
    const low = along(slab + SLAB_LOW, start, inverse);
    const high = along(slab + SLAB_HIGH, start, inverse);
    entry = upper(entry, lower(low, high));
    exit = lower(exit, upper(low, high));
  }
  return v128.not(f32x4.le(entry, exit));
}

/** Steps to the child with the least key, if that is at most `last`, and keeps a frame if another is. @inline */
function takeNearest(node: i32, first: v128, second: v128, last: u32, frame: i32, stride: i32): u64 {
  let least = i32x4.min_u(first, second);
  least = i32x4.min_u(least, i32x4.shuffle(least, least, 2, 3, 0, 1));
  least = i32x4.min_u(least, i32x4.shuffle(least, least, 1, 0, 3, 2));
  first = v128.or(first, i32x4.eq(first, least));
  second = v128.or(second, i32x4.eq(second, least));
  setFrame(frame, node, first, second);
  const waits = v128.any_true(i32x4.le_u(i32x4.min_u(first, second), i32x4.splat(last)));
  const key = i32x4.extract_lane(least, 0) as u32;
  const child = load<i32>(bvh.nodes.address(node) + NODE_CHILDREN + 4 * (key & SLOT_BITS));
  return stepTo(child & -((key <= last) as i32), frame + stride * (waits as i32));
}

/** The `laneBits` of the children that a ray meets, for one that takes them in any order. @inline */
export function childrenMet(ray: usize, node: usize, origin: v128, inverse: v128, sides: u32): i64 {
  const bits = bitsOf(keysOf(node, 0, origin, inverse, sides), keysOf(node, 16, origin, inverse, sides));
  const slabs = load<i32>(node + NODE_SLABS);
  if (!slabs) return bits;
  return bits & ~laneBits(missesSlabs(ray, bvh.slabs.address(slabs)), missesSlabs(ray, bvh.slabs.address(slabs) + 16));
}

/**
 * Tests the children of a step's node. The ray's frames lie `stride` apart. A ray that is `alone` has no other to
 * overlap with, and so does better with branches.
 * @inline
 */
export function stepDown(ray: usize, step: u64, stride: i32, alone: bool): u64 {
  const node = bvh.nodes.address(referenceOf(step));
  const origin = v128.load(ray, ORIGIN);
  const inverse = v128.load(ray, INVERSE);
  const sides = load<u32>(ray, SIDES);
  let first = keysOf(node, 0, origin, inverse, sides);
  let second = keysOf(node, 16, origin, inverse, sides);
  const slabs = load<i32>(node + NODE_SLABS);
  if (slabs) {
    first = v128.or(first, missesSlabs(ray, bvh.slabs.address(slabs)));
    second = v128.or(second, missesSlabs(ray, bvh.slabs.address(slabs) + 16));
  }
  if (alone) {
    const hits = bitsOf(first, second);
    if (!hits) return stepTo(0, frameOf(step));
    if (!(hits & (hits - 1))) return stepTo(firstChild(node, hits), frameOf(step));
  }
  return takeNearest(referenceOf(step), first, second, i32.MAX_VALUE, frameOf(step), stride);
}

/** Goes on with the ray's top frame, which it must have. @inline */
export function stepBack(ray: usize, step: u64, stride: i32): u64 {
  const frame = frameOf(step) - stride;
  const at = frames.address(frame);
  const last = load<u32>(ray + REACH) | SLOT_BITS;
  return takeNearest(load<i32>(at + FRAME_NODE), v128.load(at), v128.load(at + 16), last, frame, stride);
}
