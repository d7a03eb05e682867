// Most of a short ray's work is to come down from the root. Rays that stay within one small box start from a node of
// the thread's own, whose children are all of the hierarchy that reaches into that box.

import { reserve, thread } from '../arrays.kernel';
import { addScaled, allAtMost, lower, upper } from '../vector.kernel';
import {
  laneBits,
  meetsBox,
  NODE_AXIS,
  NODE_BYTES,
  NODE_CHILDREN,
  NODE_HIGH,
  NODE_SLABS,
  NODE_WIDTH,
  OWN_NODES,
} from './node.kernel';
import { bvh } from './tables.kernel';

/** The box's low and high corners. */
const box = reserve<v128>(2);
/** The thread's node, or 0 while it has no focus. */
let root: i32 = 0;

/** The reference of one of the thread's own nodes. */
export function ownNode(index: i32): i32 {
  return bvh.ownStart + (thread.index * OWN_NODES + index) * NODE_BYTES;
}

export function copyChild(from: usize, to: usize): void {
  for (let row = 0; row <= NODE_CHILDREN; row += NODE_AXIS) store<i32>(to + row, load<i32>(from + row));
}

export function clearChild(child: usize): void {
  for (let row = 0; row < NODE_HIGH; row += NODE_AXIS) {
    store<f32>(child + row, Infinity);
    store<f32>(child + row, -Infinity, NODE_HIGH);
  }
}

/** Speeds up the rays within a box, until `unfocus`. It changes nothing that they find. */
export function focusOn(low: v128, high: v128): void {
  root = 0;
  const own = ownNode(0);
  const node = bvh.nodes.slot(own);
  box[0] = low;
  box[1] = high;
  store<i32>(node, 0, NODE_CHILDREN);
  let count = 1;
  for (let slot = 0; slot < count; slot++) {
    const reference = load<i32>(node + 4 * slot, NODE_CHILDREN);
    if (reference < 0) continue;
    const inner = bvh.nodes.address(reference);
    let met = laneBits(meetsBox(inner, box.address(0)), meetsBox(inner + 16, box.address(0)));
    const found = popcnt(met) as i32;
    if (count - 1 + found > NODE_WIDTH || (found > 1 && load<i32>(inner, NODE_SLABS))) {
      if (reference === 0) return;
      continue;
    }
    copyChild(node + 4 * --count, node + 4 * slot--);
    for (; met; met &= met - 1) copyChild(inner + ((ctz(met) >> 1) as usize), node + 4 * count++);
  }
  for (; count < NODE_WIDTH; count++) clearChild(node + 4 * count);
  root = own;
}

/** An item that focuses must call this before it ends. */
export function unfocus(): void {
  root = 0;
}

/** The node that a search within a box starts from. @inline */
export function rootAround(low: v128, high: v128): i32 {
  return root !== 0 && allAtMost(box[0], low) && allAtMost(high, box[1]) ? root : 0;
}

/** The node that a ray starts from. @inline */
export function rootFor(origin: v128, direction: v128, limit: f32): i32 {
  if (root === 0) return 0;
  const end = addScaled(origin, direction, min<f32>(limit, 1e30));
  return rootAround(lower(origin, end), upper(origin, end));
}
