// Takes a shaft through the hierarchy.

import { reserve } from '../arrays.kernel';
import { add, dotFour, lower, mul, splat, sub, upper } from '../vector.kernel';
import { aimHull, exits, meetsHull } from './hull.kernel';
import {
  firstChild,
  laneBits,
  NODE_CHILDREN,
  NODE_GREATEST,
  NODE_LEAST,
  NODE_SLABS,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { overlooks } from './overlook.kernel';
import {
  BLOCKED,
  CROWDED,
  converging,
  far,
  holdsPane,
  near,
  nearHalfSize,
  occludersEnd,
  sift,
  span,
  startList,
  verdict,
} from './shaft.kernel';
import { ALL, MAX_LISTED } from './shaft-list.kernel';
import { bvh } from './tables.kernel';
import { clearVeil, settleVeil, takeVeil, veilLeaves } from './veil.kernel';

/** A veil of more leaves than this takes longer than rays would. */
const MAX_VEIL = 256;

const stack = reserve<u64>(1024);
let waiting: i32 = 0;
let veiling: bool = false;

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

/** Bit 8 k is set if the shaft may meet child k of the node. */
function childrenMet(node: usize): i64 {
  const met = meetsHull(node);
  if (!met || !load<i32>(node, NODE_SLABS)) return met;
  const slabs = bvh.slabs.address(load<i32>(node, NODE_SLABS));
  return met & laneBits(meetsSlabs(slabs), meetsSlabs(slabs + 16));
}

/** Takes the shaft to the root of the hierarchy. */
export function startSearch(withVeil: bool): void {
  veiling = withVeil;
  clearVeil();
  const growth = sub(far.halfSize, mul(nearHalfSize, splat(converging)));
  aimHull(sub(near.center, nearHalfSize), add(near.center, nearHalfSize), sub(span, growth), add(span, growth));
  stack[0] = 0;
  waiting = 1;
}

/** Whether the veil may end within the shaft, at a triangle of the list. */
function isVeilTorn(): bool {
  return veilLeaves > 0 && holdsPane;
}

/** What the rest of the scene puts in the shaft, in a list that begins at `start`. It pauses past `most` leaves, or at a tear. */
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
    } else if (sift(~reference, veiling ? takeVeil(~reference) : ALL)) return BLOCKED;
    else if (occludersEnd - start > most || veilLeaves > MAX_VEIL || isVeilTorn()) {
      waiting = top;
      return CROWDED;
    }
  }
  settleVeil();
  return verdict(start);
}

/** Whether a search that has paused has more than so many leaves still before it, by their boxes alone. */
export function hasMoreAhead(most: i32): bool {
  for (let first = waiting - 1; first >= 0 && most >= 0; first--) {
    let top = waiting;
    stack[top++] = stack[first];
    while (top > waiting && most >= 0) {
      const reference = stack[--top] as i32;
      most -= (reference < 0) as i32;
      if (reference < 0) continue;
      const node = bvh.nodes.address(reference);
      for (let met = childrenMet(node); met; met &= met - 1) stack[top++] = firstChild(node, met);
    }
  }
  return most < 0;
}

/** What the shaft holds, of the whole scene, besides its `veil`. Its list begins at `start`. */
export function searchShaft(start: i32): i32 {
  startSearch(true);
  const holds = continueSearch(start, MAX_LISTED);
  if (holds !== CROWDED || !isVeilTorn()) return holds;
  startSearch(false);
  return continueSearch(start, MAX_LISTED);
}
