// A ray's record, and its test against the triangles of a leaf.
//
// The test is that of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection": in a frame where the ray
// runs along z, the two triangles of an edge compute the same products for it, so no ray slips between them.
// traverse.wgsl has the GPU's own form of this file.

import { add, allX, allY, allZ, dots, inverseOf, mul, splat, sub, withW, xOf, yOf, zOf } from '../vector.kernel';
import { HIGH_SIDES, LEAF_CORNER, LEAF_TRIANGLES, LOW_SIDES, laneBits } from './node.kernel';
import { bvh } from './tables.kernel';

// The vectors of a ray's record. The first are given; those from `DISTANCES` on are what its last leaf test found.
export const ORIGIN = 0;
export const DIRECTION = 16;
/** With `REACH` in its fourth lane. */
export const INVERSE = 32;
/** A byte for each axis: where its near planes lie in a node. Then, where the ray's own axes lie in a leaf's corner. */
export const SIDES = 48;
const AXES = 52;
/** The direction and the origin, along the ray's own axes. */
const SHEAR = 64;
const START = 80;
export const DISTANCES = 96;
export const WEIGHTS_U = 112;
export const WEIGHTS_V = 128;
export const DETERMINANTS = 144;
/** The nearest hit so far: its face, or -1; its distance; and the weights of its second and third corners. */
export const HIT = 160;
export const RAY_BYTES = 176;
/** The distance past which nothing matters to the ray any more. */
export const REACH = INVERSE + 12;

const LANE_OF_BYTE = i32x4(0, 0x01010101, 0x02020202, 0x03030303);
const BYTE_IN_LANE = i32x4.splat(0x03020100);

/** The record of the ray in hand. */
let lanes: usize = 0;

/** @inline */
export function takeRay(ray: usize): void {
  lanes = ray;
}

/** @inline */
export function laneVector(vector: i32): v128 {
  return v128.load(lanes + vector);
}

/** As a ray's record holds it. @inline */
export function hitOf(face: i32, distance: f32, u: f32, v: f32): v128 {
  return f32x4(reinterpret<f32>(face), distance, u, v);
}

/** @inline */
export function faceOf(hit: v128): i32 {
  return reinterpret<i32>(xOf(hit));
}

/** @inline */
export function heldFace(): i32 {
  return load<i32>(lanes, HIT);
}

/** Keeps a hit as the nearest so far. Only what is nearer, or ties with it, is then within reach. @inline */
export function holdHit(face: i32, distance: f32, u: f32, v: f32): void {
  v128.store(lanes, hitOf(face, distance, u, v), HIT);
  store<f32>(lanes, min(distance + bvh.tieReach, load<f32>(lanes, REACH)), REACH);
}

export function lane(vector: i32, index: usize): f32 {
  return load<f32>(lanes + vector + index * 4);
}

/** Fills a ray's record. @inline */
export function aim(ray: usize, origin: v128, direction: v128, limit: f32): void {
  const size = f32x4.abs(direction);
  const inverse = inverseOf(direction);
  const signs = i32x4.shr_s(inverse, 31);
  const words = i16x8.narrow_i32x4_s(signs, signs);
  const negative = i32x4.extract_lane(i8x16.narrow_i16x8_s(words, words), 0);
  // V8 compiles a `select` to a branch, which would be guessed wrong half of the time here.
  const z = (2 - ((yOf(size) > zOf(size)) as i32)) & (((xOf(size) > max(yOf(size), zOf(size))) as i32) - 1);
  const first = (1 << z) & 3;
  const second = (1 << first) & 3;
  const swap = (first ^ second) & (negative >> (8 * z));
  const axes = (first ^ swap) | ((second ^ swap) << 8) | (z << 16);
  const order = i8x16.add(v128.swizzle(i32x4.splat(4 * axes), LANE_OF_BYTE), BYTE_IN_LANE);
  const along = f32x4.replace_lane(v128.swizzle(direction, order), 2, 1);
  const sides = LOW_SIDES + (negative & (HIGH_SIDES - LOW_SIDES));
  v128.store(ray, origin, ORIGIN);
  v128.store(ray, direction, DIRECTION);
  v128.store(ray, withW(inverse, limit), INVERSE);
  store<u64>(ray, ((axes as u64) << 36) | (sides as u64), SIDES);
  v128.store(ray, mul(along, allZ(v128.swizzle(inverse, order))), SHEAR);
  v128.store(ray, v128.swizzle(origin, order), START);
  store<i32>(ray, -1, HIT);
}

/** Bit 8 k is set if the ray meets the leaf's triangle k within its reach. `stepDown` tells of `alone`. @inline */
export function testLeaf(ray: usize, leaf: usize, alone: bool): i32 {
  const axes = load<u32>(ray, AXES);
  const xs = leaf + (axes & 255);
  const ys = leaf + ((axes >> 8) & 255);
  const zs = leaf + (axes >> 16);
  const start = v128.load(ray, START);
  const shear = v128.load(ray, SHEAR);
  const ox = allX(start);
  const oy = allY(start);
  const oz = allZ(start);
  const shearX = allX(shear);
  const shearY = allY(shear);
  const az = sub(v128.load(zs), oz);
  const bz = sub(v128.load(zs + LEAF_CORNER), oz);
  const cz = sub(v128.load(zs + 2 * LEAF_CORNER), oz);
  const ax = sub(sub(v128.load(xs), ox), mul(shearX, az));
  const ay = sub(sub(v128.load(ys), oy), mul(shearY, az));
  const bx = sub(sub(v128.load(xs + LEAF_CORNER), ox), mul(shearX, bz));
  const by = sub(sub(v128.load(ys + LEAF_CORNER), oy), mul(shearY, bz));
  const cx = sub(sub(v128.load(xs + 2 * LEAF_CORNER), ox), mul(shearX, cz));
  const cy = sub(sub(v128.load(ys + 2 * LEAF_CORNER), oy), mul(shearY, cz));
  const a = sub(mul(cx, by), mul(cy, bx));
  const b = sub(mul(ax, cy), mul(ay, cx));
  const c = sub(mul(bx, ay), mul(by, ax));
  const zero = splat(0);
  const front = v128.and(f32x4.ge(a, zero), v128.and(f32x4.ge(b, zero), f32x4.ge(c, zero)));
  const back = v128.and(f32x4.le(a, zero), v128.and(f32x4.le(b, zero), f32x4.le(c, zero)));
  if (alone && !v128.any_true(v128.or(front, back))) return 0;
  const determinant = add(a, add(b, c));
  const distance = f32x4.div(mul(dots(a, b, c, az, bz, cz), allZ(shear)), determinant);
  const within = v128.and(f32x4.gt(distance, zero), f32x4.lt(distance, v128.load32_splat(ray, REACH)));
  const met = v128.and(v128.or(front, back), within);
  v128.store(ray, distance, DISTANCES);
  v128.store(ray, b, WEIGHTS_U);
  v128.store(ray, c, WEIGHTS_V);
  v128.store(ray, determinant, DETERMINANTS);
  return laneBits(met, met) as i32;
}

/** The number of one of a leaf's triangles, with its `SEE_THROUGH` bit. @inline */
export function entryOf(leaf: usize, slot: usize): i32 {
  return load<i32>(leaf + slot * 4, LEAF_TRIANGLES);
}
