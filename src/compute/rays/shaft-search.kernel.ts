// Takes a shaft through the hierarchy.

import { reserve } from '../arrays.kernel';
import { add, dotFour, lower, mul, splat, sub, upper } from '../vector.kernel';
import {
  laneBits,
  NODE_AXIS,
  NODE_CHILDREN,
  NODE_GREATEST,
  NODE_HIGH,
  NODE_LEAST,
  NODE_SLABS,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { overlooks } from './overlook.kernel';
import {
  ALL,
  BLOCKED,
  CROWDED,
  converging,
  far,
  MAX_LISTED,
  near,
  nearHalfSize,
  occludersEnd,
  sift,
  span,
  startList,
  verdict,
} from './shaft.kernel';
import { bvh } from './tables.kernel';

const stack = reserve<u64>(512);
let waiting: i32 = 0;
/** For the low side of the shaft along each axis and then the high side: where it starts, and 1 over how it moves. */
const sides = reserve<v128>(4);

/** How far along the shaft it leaves each child of the last node. */
const exits = reserve<i32>(8);

function setSide(index: i32, start: v128, motion: v128): void {
  const tiny = splat(1e-20);
  sides[index] = start;
  sides[2 + index] = f32x4.div(splat(1), v128.bitselect(tiny, motion, f32x4.lt(f32x4.abs(motion), tiny)));
}

/** Which of four children's slabs the shaft meets. */
function meetsSlabs(first: usize): v128 {
  let entry = splat(0);
  let exit = splat(1);
  for (let slab = first; slab < first + 3 * SLAB_BYTES; slab += SLAB_BYTES) {
    const xs = v128.load(slab);
    const ys = v128.load(slab, 32);
    const zs = v128.load(slab, 64);
    const start = dotFour(near.center, xs, ys, zs);
    const motion = dotFour(span, xs, ys, zs);
    const reach = near.reachFour(xs, ys, zs);
    const growth = sub(far.reachFour(xs, ys, zs), mul(reach, splat(converging)));
    for (let side = 0; side < 2; side++) {
      // How far one side of the shaft reaches past the slab's opposite side, which must not be negative.
      const overlap = add(reach, side ? sub(v128.load(slab, SLAB_HIGH), start) : sub(start, v128.load(slab, SLAB_LOW)));
      const slope = side ? sub(growth, motion) : add(growth, motion);
      const time = f32x4.div(f32x4.neg(overlap), slope);
      const falling = i32x4.lt_s(slope, splat(0));
      entry = upper(entry, v128.andnot(time, falling));
      exit = lower(exit, v128.bitselect(time, exit, falling));
    }
  }
  return f32x4.le(entry, exit);
}

/** Bit 8 k is set if the hull of the shaft's two axis-aligned boxes meets child k of the node. */
function childrenMet(node: usize): i64 {
  let entry = splat(0);
  let nextEntry = splat(0);
  let exit = splat(1);
  let nextExit = splat(1);
  for (let i = 0; i < 6; i++) {
    // The shaft's low side must stay below a child's high side, and its high side above the child's low side.
    const side = sides.address(i & 1) + 4 * (i >> 1);
    const planes = node + (i >> 1) * NODE_AXIS + (i & 1 ? 0 : NODE_HIGH);
    const start = v128.load32_splat(side);
    const inverse = v128.load32_splat(side, 32);
    const time = mul(sub(v128.load(planes), start), inverse);
    const nextTime = mul(sub(v128.load(planes, 16), start), inverse);
    if (load<u32>(side, 32) >> 31 === ((i & 1) as u32)) {
      exit = i32x4.min_s(exit, time);
      nextExit = i32x4.min_s(nextExit, nextTime);
    } else {
      entry = i32x4.max_s(entry, time);
      nextEntry = i32x4.max_s(nextEntry, nextTime);
    }
  }
  v128.store(exits.slot(0), exit);
  v128.store(exits.slot(4), nextExit);
  const met = laneBits(i32x4.le_s(entry, exit), i32x4.le_s(nextEntry, nextExit));
  if (!met || !load<i32>(node, NODE_SLABS)) return met;
  const slabs = bvh.slabs.address(load<i32>(node, NODE_SLABS));
  return met & laneBits(meetsSlabs(slabs), meetsSlabs(slabs + 16));
}

/** Takes the shaft to the root of the hierarchy. */
export function startSearch(): void {
  const growth = sub(far.halfSize, mul(nearHalfSize, splat(converging)));
  setSide(0, sub(near.center, nearHalfSize), sub(span, growth));
  setSide(1, add(near.center, nearHalfSize), add(span, growth));
  stack[0] = 0;
  waiting = 1;
}

/** What the rest of the scene puts in the shaft, in a list that begins at `start`. It pauses past `most` leaves. */
export function continueSearch(start: i32, most: i32): i32 {
  startList(start);
  for (let top = waiting; top > 0; ) {
    const reference = stack[--top] as i32;
    if (reference >= 0) {
      const node = bvh.nodes.address(reference);
      if (overlooks(load<i32>(node, NODE_LEAST), load<i32>(node, NODE_GREATEST))) continue;
      // Toward a lamp the shaft narrows, and one triangle is likeliest to block it. So that end comes first.
      for (let met = childrenMet(node), first = top; met; met &= met - 1) {
        const slot = (ctz(met) >> 3) as i32;
        const item = ((exits[slot] as u64) << 32) | (load<u32>(node + 4 * slot, NODE_CHILDREN) as u64);
        let at = top++;
        for (; at > first && stack[at - 1] >> 32 > item >> 32; at--) stack[at] = stack[at - 1];
        stack[at] = item;
      }
    } else if (sift(~reference, ALL)) return BLOCKED;
    else if (occludersEnd - start > most) {
      waiting = top;
      return CROWDED;
    }
  }
  return verdict(start);
}

/** What the shaft holds, of the whole scene. Its list begins at `start`. */
export function searchShaft(start: i32): i32 {
  startSearch();
  return continueSearch(start, MAX_LISTED);
}
