// The hull of two boxes along the world's axes, and the children of a node that it meets.

import { reserve } from '../arrays.kernel';
import { inverseOf, mul, splat, sub } from '../vector.kernel';
import { laneBits, NODE_AXIS, NODE_HIGH } from './node.kernel';

/** For the low side of the hull along each axis and then the high side: where it starts, and 1 over how it moves. */
const sides = reserve<v128>(4);

/** How far along the hull it leaves each child of the last node. */
export const exits = reserve<i32>(8);

function setSide(index: i32, start: v128, motion: v128): void {
  sides[index] = start;
  sides[2 + index] = inverseOf(motion);
}

/** It starts as the box from `low` to `high`, and those corners move so far. */
export function aimHull(low: v128, high: v128, lowMotion: v128, highMotion: v128): void {
  setSide(0, low, lowMotion);
  setSide(1, high, highMotion);
}

/** Bit 8 k is set if the hull meets child k of the node. */
export function meetsHull(node: usize): i64 {
  let entry = splat(0);
  let nextEntry = splat(0);
  let exit = splat(1);
  let nextExit = splat(1);
  for (let i = 0; i < 6; i++) {
    // The hull's low side must stay below a child's high side, and its high side above the child's low side.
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
  return laneBits(i32x4.le_s(entry, exit), i32x4.le_s(nextEntry, nextExit));
}
