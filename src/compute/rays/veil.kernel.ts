// A veil is the part of a mesh of plain glass that a shaft passes clean through, as through the globe around a bulb.
// Unless the shaft also meets its rim or its outline, every ray crosses it equally often. So its triangles need no
// listing, however many they are, and one ray says what it lets through.

import { reserve } from '../arrays.kernel';
import { dot, length, scale, splat, sub, withW, wOf } from '../vector.kernel';
import { passedHue, passHits, tintShare } from './hit.kernel';
import { aim, entryOf, RAY_BYTES, takeRay, testLeaf } from './intersect.kernel';
import { laneBits, laneOf, leafAt, SEE_THROUGH, seeThroughIn } from './node.kernel';
import { withoutBody } from './overlook.kernel';
import { forgetPanes } from './panes.kernel';
import { isInPieces } from './pieces.kernel';
import { converging, far, near, RAY_LENGTH, span } from './shaft.kernel';
import { ALL } from './shaft-list.kernel';
import { triangles } from './tables.kernel';

/** Steps of `triangles.bends` to a chord of 1 between unit normals. */
export const BEND_STEPS: f32 = 128;

/** From the middle of the near box to that of the far one. */
const ray = reserve<u8>(RAY_BYTES).slot(0);
const kept = reserve<i32>(4);
let share: f32 = 1;
/** How many leaves have a part in it. */
export let veilLeaves: i32 = 0;
/** What it lets through, once it is settled: a hue, and a share in the fourth lane. */
export let veil: v128 = splat(1);

/** Begins one for the shaft in hand. No ray may be traced until it is settled. */
export function clearVeil(): void {
  veilLeaves = 0;
  veil = splat(1);
  share = 1;
}

/** Whether all rays cross the planes of a triangle and of its neighbours, and from the same side. */
function isCrossedCleanly(triangle: i32, corner: v128): bool {
  const bend = triangles.bends[triangle];
  if (bend === 0 || isInPieces(triangle)) return false;
  const plane = triangles.planes[triangle];
  const start = dot(plane, sub(near.center, corner));
  const end = start + RAY_LENGTH * dot(plane, span);
  const startGap = abs(start) - near.reach(plane);
  const endGap = abs(end) - far.reach(plane) - (1 - converging * RAY_LENGTH) * near.reach(plane);
  if (start * end >= 0 || min(startGap, endGap) <= 0) return false;
  const longest: f32 = length(span) + sqrt<f32>(3) * (near.radius + far.radius);
  return BEND_STEPS * (startGap + endGap) > (bend as f32) * longest;
}

/** Adds what it can of a leaf to the veil, and gives the lanes that are left for `sift`. */
export function takeVeil(index: i32): v128 {
  const leaf = leafAt(index);
  let lanes = i32x4.bitmask(withoutBody(seeThroughIn(leaf), leaf));
  if (!lanes) return ALL;
  v128.store(kept.slot(0), ALL);
  for (; lanes; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    if (isCrossedCleanly(entryOf(leaf, lane) & ~SEE_THROUGH, laneOf(leaf + 4 * lane))) kept[lane] = 0;
  }
  const taken = v128.not(v128.load(kept.address(0)));
  if (!v128.any_true(taken)) return ALL;
  if (veilLeaves++ === 0) {
    forgetPanes();
    aim(ray, near.center, scale(span, 1 / length(span)), RAY_LENGTH * length(span));
  }
  takeRay(ray);
  share *= passHits(leaf, testLeaf(ray, leaf, true) & (laneBits(taken, taken) as i32));
  return v128.not(taken);
}

/** Sets `veil`, once the whole shaft has been searched. */
export function settleVeil(): void {
  if (veilLeaves === 0) return;
  const passed = tintShare(share, Infinity);
  veil = withW(passedHue, passed);
}

/** The share of each colour that it lets through, and of all in the fourth lane. */
export function veilShares(): v128 {
  return withW(scale(veil, wOf(veil)), wOf(veil));
}
