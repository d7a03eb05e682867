// Tests one ray against the triangles of a leaf.
//
// The test is that of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection": in a frame where the ray
// runs along z, the two triangles of an edge compute the same products for it, so no ray slips between them.
// traverse.wgsl has the GPU's own form of this file.

import { reserve } from '../arrays.kernel';
import { add, mul, splat, sub, xOf, yOf, zOf } from '../vector.kernel';
import { LEAF_CORNER, LEAF_TRIANGLES } from './node.kernel';
import { forgetPanes } from './panes.kernel';

// The thread's lanes, as vectors: the ray in its own frame, what the last leaf test found, and room for the walk.
export const ORIGIN = 0;
export const DIRECTION = 16;
const SHEAR = 32;
export const DISTANCES = 48;
export const WEIGHTS_U = 64;
export const WEIGHTS_V = 80;
export const DETERMINANTS = 96;
export const INVERSE = 112;
export const ENTRIES = 128;
export const lanes = reserve<u8>(ENTRIES + 32).slot(0);
/** Where the ray's x, y and z axes lie within a leaf's corner. */
let axisX: usize = 0;
let axisY: usize = 0;
let axisZ: usize = 0;

/** @inline */
export function laneVector(vector: i32): v128 {
  return v128.load(lanes + vector);
}

export function lane(vector: i32, index: usize): f32 {
  return load<f32>(lanes + vector + index * 4);
}

/** Starts a ray. @inline */
export function aim(origin: v128, direction: v128): void {
  forgetPanes();
  v128.store(lanes, origin, ORIGIN);
  v128.store(lanes, direction, DIRECTION);
  const size = f32x4.abs(direction);
  // V8 compiles a `select` to a branch, which would be guessed wrong half of the time here.
  const z = ((2 - ((yOf(size) > zOf(size)) as i32)) & (((xOf(size) > max(yOf(size), zOf(size))) as i32) - 1)) as usize;
  const major = lane(DIRECTION, z);
  const first = (1 << (z as i32)) & 3;
  const second = (1 << first) & 3;
  const swap = (first ^ second) & (reinterpret<i32>(major) >> 31);
  const x = (first ^ swap) as usize;
  const y = (second ^ swap) as usize;
  v128.store(lanes, f32x4.div(f32x4(lane(DIRECTION, x), lane(DIRECTION, y), 1, 0), splat(major)), SHEAR);
  axisX = x * 16;
  axisY = y * 16;
  axisZ = z * 16;
}

/** A bit for each of the leaf's triangles that the ray meets within `reach`. @inline */
export function testLeaf(leaf: usize, reach: v128): i32 {
  const xs = leaf + axisX;
  const ys = leaf + axisY;
  const zs = leaf + axisZ;
  const ox = v128.load32_splat(lanes + (axisX >> 2), ORIGIN);
  const oy = v128.load32_splat(lanes + (axisY >> 2), ORIGIN);
  const oz = v128.load32_splat(lanes + (axisZ >> 2), ORIGIN);
  const shearX = v128.load32_splat(lanes, SHEAR);
  const shearY = v128.load32_splat(lanes, SHEAR + 4);
  const az = sub(v128.load(zs), oz);
  const bz = sub(v128.load(zs, LEAF_CORNER), oz);
  const cz = sub(v128.load(zs, 2 * LEAF_CORNER), oz);
  const ax = sub(sub(v128.load(xs), ox), mul(shearX, az));
  const ay = sub(sub(v128.load(ys), oy), mul(shearY, az));
  const bx = sub(sub(v128.load(xs, LEAF_CORNER), ox), mul(shearX, bz));
  const by = sub(sub(v128.load(ys, LEAF_CORNER), oy), mul(shearY, bz));
  const cx = sub(sub(v128.load(xs, 2 * LEAF_CORNER), ox), mul(shearX, cz));
  const cy = sub(sub(v128.load(ys, 2 * LEAF_CORNER), oy), mul(shearY, cz));
  const a = sub(mul(cx, by), mul(cy, bx));
  const b = sub(mul(ax, cy), mul(ay, cx));
  const c = sub(mul(bx, ay), mul(by, ax));
  const zero = splat(0);
  const front = v128.and(f32x4.ge(a, zero), v128.and(f32x4.ge(b, zero), f32x4.ge(c, zero)));
  const back = v128.and(f32x4.le(a, zero), v128.and(f32x4.le(b, zero), f32x4.le(c, zero)));
  const inside = v128.or(front, back);
  if (!v128.any_true(inside)) return 0;
  const determinant = add(a, add(b, c));
  const depth = mul(add(mul(a, az), add(mul(b, bz), mul(c, cz))), v128.load32_splat(lanes, SHEAR + 8));
  const distance = f32x4.div(depth, determinant);
  v128.store(lanes, distance, DISTANCES);
  v128.store(lanes, b, WEIGHTS_U);
  v128.store(lanes, c, WEIGHTS_V);
  v128.store(lanes, determinant, DETERMINANTS);
  return i32x4.bitmask(v128.and(inside, v128.and(f32x4.gt(distance, zero), f32x4.lt(distance, reach))));
}

/** The number of one of a leaf's triangles, with its `SEE_THROUGH` bit. @inline */
export function entryOf(leaf: usize, slot: usize): i32 {
  return load<i32>(leaf + slot * 4, LEAF_TRIANGLES);
}
