// The two ray queries: the nearest hit, and how much light gets through.
//
// Triangles are tested as in Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection": in a frame where the ray
// runs along z, the two triangles of an edge compute the same products for it, so no ray slips between them.
// traverse.wgsl has the GPU's own `aim`, `testLeaf` and `traverse`.

import { reserve } from '../arrays.kernel';
import { hash, toUnit } from '../sampling.kernel';
import { add, dot, dotFour, lower, mul, scale, splat, sub, sum, upper, xOf, yOf, zOf } from '../vector.kernel';
import { rootFor } from './focus.kernel';
import {
  LEAF_BYTES,
  LEAF_CORNER,
  LEAF_TRIANGLES,
  laneBits,
  NODE_AXIS,
  NODE_CHILDREN,
  NODE_HIGH,
  NODE_SLABS,
  SEE_THROUGH,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { stackShells } from './outlook.kernel';
import { findPane, forgetPanes, paneValues, tintPane, tintWithin } from './panes.kernel';
import { findPiece, isInPieces, pieceU, pieceV } from './pieces.kernel';
import { hasTrait, marginOf, opacityAt, TINTS, tintAt } from './surface.kernel';
import { bvh, materials, triangles } from './tables.kernel';

/** Pass as `chance` to have a ray stop at glass and cut-outs too. */
export const SOLID: u32 = 0;

// The result of `nearestHit`.
export let hitTriangle: i32 = -1;
export let hitBack: bool = false;
export let hitDistance: f32 = 0;
export let hitU: f32 = 0;
export let hitV: f32 = 0;
/** What multiplies a `transmittance` above 0 in each channel. */
export let passedHue: v128 = splat(1);

// The thread's lanes, as vectors: the ray in its own frame, then what the last leaf test found.
const ORIGIN = 0;
const DIRECTION = 16;
const SHEAR = 32;
const DISTANCES = 48;
const WEIGHTS_U = 64;
const WEIGHTS_V = 80;
const DETERMINANTS = 96;
const INVERSE = 112;
const ENTRIES = 128;
const lanes = reserve<u8>(ENTRIES + 32).slot(0);
/** Children that wait for their turn: up to seven from each level of the hierarchy. */
const stack = reserve<u64>(512);
/** Where the ray's x, y and z axes lie within a leaf's corner. */
let axisX: usize = 0;
let axisY: usize = 0;
let axisZ: usize = 0;
/** The distance at which a front and a back last coincided. */
let pairedAt: f32 = -1;
/** The leaf that stopped the last shadow ray. Neighbouring rays tend to stop there too. */
export let lastBlocker: i32 = -1;

/** @inline */
function laneVector(vector: i32): v128 {
  return v128.load(lanes + vector);
}

function lane(vector: i32, index: usize): f32 {
  return load<f32>(lanes + vector + index * 4);
}

/** How far along the ray four planes lie. */
function along(planes: usize, origin: v128, inverse: v128): v128 {
  return mul(sub(v128.load(planes), origin), inverse);
}

// Floats that are not negative order as integers do, and integer min and max are single instructions.
function latest(x: v128, y: v128, z: v128): v128 {
  return i32x4.max_s(i32x4.max_s(x, y), i32x4.max_s(z, i32x4.splat(0)));
}

function earliest(x: v128, y: v128, z: v128, reach: v128): v128 {
  return i32x4.min_s(i32x4.min_s(x, y), i32x4.min_s(z, reach));
}

/** Which of four children's slabs the ray meets within `reach`. @inline */
function meetsSlabs(first: usize, reach: v128): v128 {
  let entry = splat(0);
  let exit = reach;
  for (let slab = first; slab < first + 3 * SLAB_BYTES; slab += SLAB_BYTES) {
    const xs = v128.load(slab);
    const ys = v128.load(slab, 32);
    const zs = v128.load(slab, 64);
    const start = dotFour(v128.load(lanes, ORIGIN), xs, ys, zs);
    const inverse = f32x4.div(splat(1), dotFour(v128.load(lanes, DIRECTION), xs, ys, zs));
    const low = along(slab + SLAB_LOW, start, inverse);
    const high = along(slab + SLAB_HIGH, start, inverse);
    entry = upper(entry, lower(low, high));
    exit = lower(exit, upper(low, high));
  }
  return f32x4.le(entry, exit);
}

/** Bit 8 k is set if the ray meets the slabs of child k. */
function crossSlabs(start: i32, reach: v128): i64 {
  const slabs = bvh.slabs.address(start);
  return laneBits(meetsSlabs(slabs, reach), meetsSlabs(slabs + 16, reach));
}

/** @inline */
function aim(origin: v128, direction: v128): void {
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
function testLeaf(leaf: usize, reach: v128): i32 {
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

/** The piece of a triangle that the ray meets. The ray stops just short, so that at a wall's foot it keeps to its side. */
function pieceAt(triangle: i32, distance: f32): i32 {
  const short = distance - 4 * marginOf(triangle);
  return findPiece(triangle, add(laneVector(ORIGIN), mul(laneVector(DIRECTION), splat(short))));
}

/** The opacity at a see-through hit. Its pane takes its tint, in case the ray passes. */
function opacityOf(triangle: i32, slot: usize, paneValue: f32): f32 {
  const whole = !isInPieces(triangle);
  const piece = whole ? triangle : pieceAt(triangle, lane(DISTANCES, slot));
  const u = whole ? lane(WEIGHTS_U, slot) / lane(DETERMINANTS, slot) : pieceU;
  const v = whole ? lane(WEIGHTS_V, slot) / lane(DETERMINANTS, slot) : pieceV;
  if (hasTrait(piece, TINTS)) tintPane(paneOf(triangle, slot, paneValue), tintAt(piece, u, v));
  return opacityAt(piece, u, v);
}

function paneOf(triangle: i32, slot: usize, value: f32): i32 {
  return findPane(triangle, laneVector(DIRECTION), lane(DISTANCES, slot), value);
}

/** Whether a ray passes a see-through hit, by a draw that all the faces there share. */
function passesBy(chance: u32, triangle: i32, slot: usize): bool {
  const draw = toUnit(hash(chance + triangle));
  const opacity = opacityOf(triangle, slot, draw);
  if (opacity === 0 || opacity === 1) return opacity === 0;
  return paneValues[paneOf(triangle, slot, draw)] >= opacity;
}

/**
 * Whether a hit at about the same distance should replace the one held. Among faces that coincide, a front beats
 * a back and then the later triangle wins, so that rounding never decides.
 */
function winsTie(triangle: i32, back: bool, distance: f32): bool {
  const plane = triangles.planes[triangle];
  const gap = abs((distance - hitDistance) * dot(plane, laneVector(DIRECTION)));
  const parallel = abs(dot(plane, triangles.planes[hitTriangle])) > 0.9999;
  if (!parallel || gap > max(marginOf(triangle), marginOf(hitTriangle)) / 2) return distance < hitDistance;
  pairedAt = back === hitBack ? pairedAt : distance;
  return back === hitBack ? triangle > hitTriangle : hitBack;
}

/** @inline */
function entryOf(leaf: usize, slot: usize): i32 {
  return load<i32>(leaf + slot * 4, LEAF_TRIANGLES);
}

/** Takes the nearest of the hits that `testLeaf` found. @inline */
function acceptHits(leaf: usize, hits: i32, chance: u32): void {
  for (; hits; hits &= hits - 1) {
    const slot = ctz(hits) as usize;
    const entry = entryOf(leaf, slot);
    const triangle = entry & ~SEE_THROUGH;
    const distance = lane(DISTANCES, slot);
    const determinant = lane(DETERMINANTS, slot);
    if (hitTriangle >= 0 && distance > hitDistance - bvh.tieReach) {
      if (!winsTie(triangle, determinant < 0, distance)) continue;
    }
    if (entry !== triangle && chance !== SOLID && passesBy(chance, triangle, slot)) continue;
    hitTriangle = triangle;
    hitBack = determinant < 0;
    hitDistance = distance;
    hitU = lane(WEIGHTS_U, slot) / determinant;
    hitV = lane(WEIGHTS_V, slot) / determinant;
  }
}

/** The share of light that passes all the hits that `testLeaf` found. @inline */
function passHits(leaf: usize, hits: i32): f32 {
  let share: f32 = 1;
  for (; hits; hits &= hits - 1) {
    const slot = ctz(hits) as usize;
    const entry = entryOf(leaf, slot);
    if (!(entry & SEE_THROUGH)) return 0;
    const passed: f32 = 1 - opacityOf(entry & ~SEE_THROUGH, slot, 1);
    if (passed === 1) continue;
    if (passed === 0) return 0;
    const pane = paneOf(entry & ~SEE_THROUGH, slot, 1);
    share *= min<f32>(1, passed / paneValues[pane]);
    paneValues[pane] = min(paneValues[pane], passed);
  }
  return share;
}

/**
 * The one traversal. The type parameter only picks the query at compile time: `i32` for the nearest hit, visiting
 * nearer children first, and `f32` for the share of light that gets through, in any order.
 */
function traverse<Query>(origin: v128, direction: v128, limit: f32, chance: u32): f32 {
  const shadow = isFloat<Query>();
  const nodes = bvh.nodes.address(0);
  const tiny = splat(1e-20);
  const inverse = f32x4.div(splat(1), v128.bitselect(tiny, direction, f32x4.lt(f32x4.abs(direction), tiny)));
  // Loaded, as V8 would move a shuffle into the loop and repeat it there.
  v128.store(lanes, inverse, INVERSE);
  const ix = v128.load32_splat(lanes, INVERSE);
  const iy = v128.load32_splat(lanes, INVERSE + 4);
  const iz = v128.load32_splat(lanes, INVERSE + 8);
  const ox = v128.load32_splat(lanes, ORIGIN);
  const oy = v128.load32_splat(lanes, ORIGIN + 4);
  const oz = v128.load32_splat(lanes, ORIGIN + 8);
  const sides = v128.and(i32x4.shr_s(inverse, 31), i32x4.splat(NODE_HIGH));
  const nearX: usize = i32x4.extract_lane(sides, 0);
  const nearY: usize = i32x4.extract_lane(sides, 1) + NODE_AXIS;
  const nearZ: usize = i32x4.extract_lane(sides, 2) + 2 * NODE_AXIS;
  const farX = NODE_HIGH - nearX;
  const farY = NODE_HIGH + 2 * NODE_AXIS - nearY;
  const farZ = NODE_HIGH + 4 * NODE_AXIS - nearZ;
  const bottom = stack.slot(0);
  const shells = stackShells(origin, direction, bottom);
  let top = bottom + 8 * max(0, shells - 1);
  let reach = splat(limit);
  let share: f32 = 1;
  let reference = shells ? load<i32>(top) : rootFor(origin, direction, limit);
  while (share > 0) {
    while (reference >= 0) {
      const node = nodes + reference;
      const next = node + 16;
      const entry = latest(along(node + nearX, ox, ix), along(node + nearY, oy, iy), along(node + nearZ, oz, iz));
      const exit = earliest(along(node + farX, ox, ix), along(node + farY, oy, iy), along(node + farZ, oz, iz), reach);
      const nextEntry = latest(along(next + nearX, ox, ix), along(next + nearY, oy, iy), along(next + nearZ, oz, iz));
      const nextExit = earliest(
        along(next + farX, ox, ix),
        along(next + farY, oy, iy),
        along(next + farZ, oz, iz),
        reach,
      );
      let hits = laneBits(i32x4.le_s(entry, exit), i32x4.le_s(nextEntry, nextExit));
      if (load<i32>(node, NODE_SLABS)) hits &= crossSlabs(load<i32>(node, NODE_SLABS), reach);
      if (!hits) break;
      let slot = (ctz(hits) >> 3) as usize;
      reference = load<i32>(node + slot * 4, NODE_CHILDREN);
      hits &= hits - 1;
      if (!hits) continue;
      v128.store(lanes, entry, ENTRIES);
      v128.store(lanes, nextEntry, ENTRIES + 16);
      // A stack item is a child's entry distance above its reference, so items order by distance.
      let nearest = ((load<u32>(lanes + slot * 4, ENTRIES) as u64) << 32) | (reference as u32 as u64);
      const first = top;
      do {
        slot = (ctz(hits) >> 3) as usize;
        hits &= hits - 1;
        const other =
          ((load<u32>(lanes + slot * 4, ENTRIES) as u64) << 32) | (load<u32>(node + slot * 4, NODE_CHILDREN) as u64);
        const swap = (other ^ nearest) & (((((other >> 32) - (nearest >> 32)) as i64) >> 63) as u64);
        const farther = other ^ swap;
        nearest ^= swap;
        let place = top;
        if (!shadow) {
          for (; place > first && load<u64>(place - 8) >> 32 < farther >> 32; place -= 8) {
            store<u64>(place, load<u64>(place - 8));
          }
        }
        assert(top <= stack.slot(511));
        store<u64>(place, farther);
        top += 8;
      } while (hits);
      reference = nearest as i32;
    }
    if (reference < 0) {
      const leaf = bvh.leaves.address(~reference * LEAF_BYTES);
      const hits = testLeaf(leaf, reach);
      if (hits && shadow) {
        share *= passHits(leaf, hits);
        if (share === 0) lastBlocker = ~reference;
      } else if (hits) {
        acceptHits(leaf, hits, chance);
        if (hitTriangle >= 0) reach = splat(min(limit, hitDistance + bvh.tieReach));
      }
    }
    do {
      if (top === bottom) return share;
      top -= 8;
    } while (!shadow && load<f32>(top, 4) > xOf(reach));
    reference = load<i32>(top);
  }
  return 0;
}

/**
 * Finds the nearest surface along a unit direction within `limit`, and leaves it in the `hit` variables.
 * With a random `chance`, the ray passes glass and cut-outs as often as light does.
 */
export function nearestHit(origin: v128, direction: v128, limit: f32, chance: u32): bool {
  hitTriangle = -1;
  pairedAt = -Infinity;
  aim(origin, direction);
  traverse<i32>(origin, direction, limit, chance);
  if (hitTriangle < 0) return false;
  if (isInPieces(hitTriangle)) {
    hitTriangle = pieceAt(hitTriangle, hitDistance);
    hitU = pieceU;
    hitV = pieceV;
  }
  return true;
}

/** Whether the last hit is a front with a back against it, as on a double sheet or where two solids touch. */
export function hitIsPaired(): bool {
  return abs(hitDistance - pairedAt) <= bvh.tieReach;
}

/** The share of light that gets along a unit direction as far as `limit`, as the mean of its channels. */
export function transmittance(origin: v128, direction: v128, limit: f32): f32 {
  aim(origin, direction);
  if (lastBlocker >= 0) {
    const leaf = bvh.leaves.address(lastBlocker * LEAF_BYTES);
    if (passHits(leaf, testLeaf(leaf, splat(limit))) === 0) return 0;
    lastBlocker = -1;
    forgetPanes();
  }
  return tintShare(traverse<f32>(origin, direction, limit, SOLID), limit);
}

/** Takes the colour of the panes into the share of light that passed them. @inline */
function tintShare(share: f32, limit: f32): f32 {
  if (!(materials.optics & TINTS) || share === 0) return share;
  const tint = tintWithin(limit);
  const mean = sum(tint) / 3;
  passedHue = mean > 0 ? scale(tint, 1 / mean) : splat(1);
  return share * mean;
}

/** Makes `lastBlocker` depend only on the rays that follow, and not on what the thread did before. */
export function forgetBlocker(): void {
  lastBlocker = -1;
}

/** The share of light that gets from a point to the end of a span. */
export function transmittanceAlong(origin: v128, span: v128): f32 {
  const distance = sqrt(dot(span, span));
  return distance > 0 ? transmittance(origin, mul(span, splat(1 / distance)), distance) : 1;
}

export function transmittanceBetween(from: v128, to: v128): f32 {
  return transmittanceAlong(from, sub(to, from));
}
