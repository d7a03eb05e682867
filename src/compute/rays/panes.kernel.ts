// The see-through surfaces that one ray has met. Faces that coincide are one pane, as opaque as the most opaque of
// them; so are two triangles that the ray meets along their shared edge.

import { reserve } from '../arrays.kernel';
import { dot, lower, mul, splat } from '../vector.kernel';
import { WAVE } from './steps.kernel';
import { marginOf } from './surface.kernel';
import { triangles } from './tables.kernel';

/** Past this many, each face counts by itself. */
const MAX_PANES = 32;
const distances = reserve<f32>(MAX_PANES + 1);
/** What the query keeps for each pane. */
export const paneValues = reserve<f32>(MAX_PANES + 1);
const tints = reserve<v128>(MAX_PANES + 1);
let count: i32 = 0;

export function forgetPanes(): void {
  count = 0;
}

/** Rays that go through the hierarchy together take turns, and each has a shelf for its panes between those. */
const SHELF_BYTES = 32 * MAX_PANES;
const shelves = reserve<u8>(WAVE * SHELF_BYTES);
const shelfCounts = reserve<u8>(WAVE);

export function clearShelves(): void {
  memory.fill(shelfCounts.slot(0), 0, WAVE);
}

/** @inline */
export function shelvePanes(ray: i32): void {
  shelfCounts[ray] = count as u8;
  for (let pane = 0, at = shelves.slot(ray * SHELF_BYTES); pane < count; pane++, at += 32) {
    v128.store(at, tints[pane]);
    store<f32>(at, distances[pane], 16);
    store<f32>(at, paneValues[pane], 20);
  }
}

/** @inline */
export function fetchPanes(ray: i32): void {
  count = shelfCounts[ray];
  for (let pane = 0, at = shelves.slot(ray * SHELF_BYTES); pane < count; pane++, at += 32) {
    tints[pane] = v128.load(at);
    distances[pane] = load<f32>(at, 16);
    paneValues[pane] = load<f32>(at, 20);
  }
}

/** The number of the pane at a hit. A new one starts with `value`. */
export function findPane(triangle: i32, direction: v128, distance: f32, value: f32): i32 {
  const slope = abs(dot(triangles.planes[triangle], direction));
  const gap = max(marginOf(triangle), 1e-6 * distance);
  for (let pane = 0; pane < count; pane++) if (abs(distances[pane] - distance) * slope <= gap) return pane;
  const pane = count;
  count = min(pane + 1, MAX_PANES);
  distances[pane] = distance;
  paneValues[pane] = value;
  tints[pane] = splat(1);
  return pane;
}

export function tintPane(pane: i32, tint: v128): void {
  tints[pane] = lower(tints[pane], tint);
}

/** The colour of all the panes that the last ray passed within this distance. */
export function tintWithin(distance: f32): v128 {
  let tint = splat(1);
  for (let pane = 0; pane < count; pane++) if (distances[pane] < distance) tint = mul(tint, tints[pane]);
  return tint;
}
