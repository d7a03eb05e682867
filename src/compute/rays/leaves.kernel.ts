// The triangles' side of the hierarchy: their boxes going in, and their leaves coming out.

import { Ints } from '../arrays.kernel';
import {
  add,
  clamp,
  cross,
  dot,
  largest,
  length,
  lower,
  mix,
  normalize,
  splat,
  sub,
  upper,
  withW,
} from '../vector.kernel';
import { halfArea, itemAt, setBox } from './build.kernel';
import { LEAF_BYTES, LEAF_CORNER, LEAF_SIZE, LEAF_TRIANGLES, SEE_THROUGH } from './node.kernel';
import { cornerOf, isPorous } from './surface.kernel';
import { bvh, tree, triangles } from './tables.kernel';

declare namespace renumbering {
  const numbers: Ints;
}

/** A long, thin triangle at an angle goes into the hierarchy as several slices, whose boxes are far smaller than its own. */
declare namespace slices {
  /** For each triangle, how many it would like; and then where its boxes start, with one more for the end. */
  const first: Ints;
}

/** A triangle is sliced until its boxes have no more than about this many times its own area. */
const WASTE: f32 = 8;
const MAX_SLICES: f32 = 64;
/** No slice is made shorter than this share of the scene's radius, since so small a box meets few rays anyway. */
const SHORTEST: f32 = 0.01;

/** @job For each triangle: its plane, and the slices that it would like. */
export function measureTriangle(triangle: i32): void {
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
  const waste = halfArea(low, high) / (size * size * length(span) * 0.5);
  slices.first[triangle] = clamp(min(waste / WASTE, size / (SHORTEST * triangles.radius)), 1, MAX_SLICES) as i32;
}

/** @job For each triangle: the boxes of its slices, widened so that rounding cannot make a ray miss them. */
export function boundTriangle(triangle: i32): void {
  let a = cornerOf(triangle, 0);
  let b = cornerOf(triangle, 1);
  let apex = cornerOf(triangle, 2);
  const first = slices.first[triangle];
  const count = slices.first[triangle + 1] - first;
  const margin = splat(triangles.radius * (count > 1 ? 1e-6 : 5e-7));
  if (count === 1) {
    setBox(first, triangle, sub(lower(a, lower(b, apex)), margin), add(upper(a, upper(b, apex)), margin));
    return;
  }
  // Slices lie across the longest side, from a to b.
  for (let turn = 0; turn < 2 && length(sub(b, a)) < max(length(sub(apex, a)), length(sub(apex, b))); turn++) {
    const held = a;
    a = b;
    b = apex;
    apex = held;
  }
  const peak = clamp(dot(sub(apex, a), sub(b, a)) / dot(sub(b, a), sub(b, a)), 0, 1);
  let near = a;
  let nearTop = peak > 0 ? a : apex;
  for (let slice = 0; slice < count; slice++) {
    const start = (slice as f32) / (count as f32);
    const end = ((slice + 1) as f32) / (count as f32);
    const far = mix(a, b, end);
    const farTop = end <= peak ? mix(a, apex, end / peak) : mix(apex, b, (end - peak) / (1 - peak));
    const top = start <= peak && peak <= end ? apex : far;
    const low = lower(lower(near, nearTop), lower(top, lower(far, farTop)));
    const high = upper(upper(near, nearTop), upper(top, upper(far, farTop)));
    setBox(first + slice, triangle, sub(low, margin), add(high, margin));
    near = far;
    nearTop = farTop;
  }
}

/** @job For each leaf. Unused lanes hold NaN, which no ray hits. */
export function fillLeaf(leaf: i32): void {
  for (let slot = 0; slot < LEAF_SIZE; slot++) {
    const place = tree.leafRanges[2 * leaf] + slot;
    const used = place < tree.leafRanges[2 * leaf + 1];
    const triangle = used ? itemAt(place) : 0;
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
