// The see-through surfaces that one ray has met. Faces that coincide are one pane, as opaque as the most opaque of
// them; so are two triangles that the ray meets along their shared edge.

import { reserve } from '../arrays.kernel';
import { dot, lower, mul, splat } from '../vector.kernel';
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

/** @inline */
export function hasPanes(): bool {
  return count > 0;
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
