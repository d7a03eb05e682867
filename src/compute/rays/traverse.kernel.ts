// The walk of the hierarchy, and its two queries: the nearest hit, and how much light gets through.
// traverse.wgsl has the GPU's own `traverse` and `transmittance`.

import { reserve } from '../arrays.kernel';
import { dot, dotFour, lower, mul, splat, sub, upper, xOf } from '../vector.kernel';
import { rootFor } from './focus.kernel';
import { acceptHits, forgetHit, hitDistance, hitTriangle, passHits, SOLID, settleHit, tintShare } from './hit.kernel';
import { aim, DIRECTION, ENTRIES, INVERSE, lanes, ORIGIN, testLeaf } from './intersect.kernel';
import {
  LEAF_BYTES,
  laneBits,
  NODE_AXIS,
  NODE_CHILDREN,
  NODE_HIGH,
  NODE_SLABS,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { stackShells } from './outlook.kernel';
import { forgetPanes } from './panes.kernel';
import { bvh } from './tables.kernel';

/** Children that wait for their turn: up to seven from each level of the hierarchy. */
const stack = reserve<u64>(512);
/** The leaf that stopped the last shadow ray. Neighbouring rays tend to stop there too. */
export let lastBlocker: i32 = -1;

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
 * Finds the nearest surface along a unit direction within `limit`, and leaves it in the variables of hit.kernel.ts.
 * With a random `chance`, the ray passes glass and cut-outs as often as light does.
 */
export function nearestHit(origin: v128, direction: v128, limit: f32, chance: u32): bool {
  forgetHit();
  aim(origin, direction);
  traverse<i32>(origin, direction, limit, chance);
  return settleHit();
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
