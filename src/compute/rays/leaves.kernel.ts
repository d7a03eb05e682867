// The triangles' side of the hierarchy: their boxes going in, and their leaves coming out.

import { Ints } from '../arrays.kernel';
import { add, cross, largest, length, lower, normalize, splat, sub, upper, withW } from '../vector.kernel';
import { itemAt, setBox } from './build.kernel';
import { entryOf } from './intersect.kernel';
import {
  LEAF_BYTES,
  LEAF_CORNER,
  LEAF_SIZE,
  LEAF_TRIANGLES,
  leafAt,
  NODE_CHILDREN,
  NODE_GREATEST,
  NODE_LEAST,
  NODE_WIDTH,
  SEE_THROUGH,
} from './node.kernel';
import { cornerOf, isPorous } from './surface.kernel';
import { bvh, tree, triangles } from './tables.kernel';

declare namespace leafLists {
  /** For each lane of each leaf, or -1. */
  const triangles: Ints;
}

declare namespace renumbering {
  const numbers: Ints;
}

/** @job For each triangle: its plane, and its box, widened so that rounding cannot make a ray miss it. */
export function boundTriangle(triangle: i32): void {
  const a = cornerOf(triangle, 0);
  const b = cornerOf(triangle, 1);
  const c = cornerOf(triangle, 2);
  const low = lower(a, lower(b, c));
  const high = upper(a, upper(b, c));
  const size = largest(sub(high, low));
  const span = cross(f32x4.div(sub(b, a), splat(size)), f32x4.div(sub(c, a), splat(size)));
  // Rounding grows with the coordinates, and along a sliver with its aspect ratio.
  const rounding = max(largest(upper(f32x4.abs(low), f32x4.abs(high))), triangles.radius / 64) * 1.5e-6;
  triangles.planes[triangle] = withW(normalize(span), rounding + size * min<f32>(1e-4, 2e-7 / length(span)));
  const margin = splat(triangles.radius * 5e-7);
  setBox(triangle, triangle, sub(low, margin), add(high, margin));
}

/** @job For each leaf. */
export function listLeaf(leaf: i32): void {
  for (let slot = 0; slot < LEAF_SIZE; slot++) {
    const place = tree.leafRanges[2 * leaf] + slot;
    leafLists.triangles[LEAF_SIZE * leaf + slot] = place < tree.leafRanges[2 * leaf + 1] ? itemAt(place) : -1;
  }
}

/** @job For each leaf. Unused lanes hold NaN, which no ray hits, and the first lane's number. */
export function fillLeaf(leaf: i32): void {
  for (let slot = 0; slot < LEAF_SIZE; slot++) {
    const used = leafLists.triangles[LEAF_SIZE * leaf + slot] >= 0;
    const triangle = leafLists.triangles[LEAF_SIZE * leaf + (used ? slot : 0)];
    const lane = bvh.leaves.slot(leaf * LEAF_BYTES + slot * 4);
    for (let corner = 0; corner < 3; corner++) {
      const point = used ? cornerOf(triangle, corner) : splat(NaN);
      v128.store32_lane(lane + corner * LEAF_CORNER, point, 0);
      v128.store32_lane(lane + corner * LEAF_CORNER + 16, point, 1);
      v128.store32_lane(lane + corner * LEAF_CORNER + 32, point, 2);
    }
    store<i32>(lane, isPorous(triangle) ? triangle | SEE_THROUGH : triangle, LEAF_TRIANGLES);
  }
}

/** @job For each leaf: gives its triangles their new numbers. */
export function renumberLeaf(leaf: i32): void {
  for (let slot = 0; slot < LEAF_SIZE; slot++) {
    const lane = bvh.leaves.slot(leaf * LEAF_BYTES + slot * 4);
    const entry = load<i32>(lane, LEAF_TRIANGLES);
    store<i32>(lane, renumbering.numbers[entry & ~SEE_THROUGH] | (entry & SEE_THROUGH), LEAF_TRIANGLES);
  }
}

/** Sets the least and the greatest triangle below a node. One that is see-through counts as very great. */
function spanNode(reference: i32): void {
  const node = bvh.nodes.slot(reference);
  let least = i32.MAX_VALUE;
  let greatest = 0;
  for (let slot = 0; slot < NODE_WIDTH; slot++) {
    const child = load<i32>(node + 4 * slot, NODE_CHILDREN);
    if (child > 0) {
      spanNode(child);
      least = min(least, load<i32>(bvh.nodes.address(child), NODE_LEAST));
      greatest = max(greatest, load<i32>(bvh.nodes.address(child), NODE_GREATEST));
    }
    for (let lane = 0; child < 0 && lane < LEAF_SIZE; lane++) {
      const triangle = entryOf(leafAt(~child), lane) & ~SEE_THROUGH;
      least = min(least, triangle);
      greatest = max(greatest, triangle);
    }
  }
  store<i32>(node, least, NODE_LEAST);
  store<i32>(node, greatest, NODE_GREATEST);
}

/** @job Once, before any shaft overlooks a body. */
export function spanTriangles(_: i32): void {
  spanNode(0);
}
