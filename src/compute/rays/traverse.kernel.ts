// One ray's walk of the hierarchy, and its two queries: the nearest hit, and how much light gets through.
// traverse.wgsl has the GPU's own `traverse` and `transmittance`.

import { reserve } from '../arrays.kernel';
import { dot, mul, splat, sub } from '../vector.kernel';
import { rootFor } from './focus.kernel';
import { acceptHits, forgetPair, passHits, SOLID, settleHit, tintShare } from './hit.kernel';
import { aim, RAY_BYTES, takeRay, testLeaf } from './intersect.kernel';
import { leafAt } from './node.kernel';
import { stepOut } from './outlook.kernel';
import { forgetPanes } from './panes.kernel';
import { FRAME_BYTES, frameOf, referenceOf, stepBack, stepDown, stepTo } from './steps.kernel';

const ray = reserve<u8>(RAY_BYTES).slot(0);
/** The leaf that stopped the last shadow ray. Neighbouring rays tend to stop there too. */
export let lastBlocker: i32 = -1;

/** @inline */
function begin(origin: v128, direction: v128, limit: f32): void {
  forgetPanes();
  takeRay(ray);
  aim(ray, origin, direction, limit);
}

/**
 * The type parameter only picks the query at compile time: `i32` for the nearest hit, and `f32` for the share of light
 * that gets through.
 */
function traverse<Query>(origin: v128, direction: v128, limit: f32, chance: u32): f32 {
  let share: f32 = 1;
  let step = stepOut(origin, direction, 0, FRAME_BYTES);
  if (!step) step = stepTo(rootFor(origin, direction, limit), 0);
  while (share > 0) {
    do step = stepDown(ray, step, FRAME_BYTES, true);
    while (referenceOf(step) > 0);
    while (referenceOf(step) <= 0) {
      const leaf = ~referenceOf(step);
      const hits = leaf < 0 ? 0 : testLeaf(ray, leafAt(leaf), true);
      if (hits) {
        if (isFloat<Query>()) {
          share *= passHits(leafAt(leaf), hits);
          if (share === 0) {
            lastBlocker = leaf;
            return 0;
          }
        } else {
          acceptHits(leafAt(leaf), hits, chance);
        }
      }
      if (frameOf(step) === 0) return share;
      step = stepBack(ray, step, FRAME_BYTES);
    }
  }
  return 0;
}

/**
 * Finds the nearest surface along a unit direction within `limit`, and leaves it in the variables of hit.kernel.ts.
 * With a random `chance`, the ray passes glass and cut-outs as often as light does.
 */
export function nearestHit(origin: v128, direction: v128, limit: f32, chance: u32): bool {
  forgetPair();
  begin(origin, direction, limit);
  traverse<i32>(origin, direction, limit, chance);
  return settleHit();
}

/** The share of light that gets along a unit direction as far as `limit`, as the mean of its channels. */
export function transmittance(origin: v128, direction: v128, limit: f32): f32 {
  begin(origin, direction, limit);
  if (lastBlocker >= 0) {
    if (passHits(leafAt(lastBlocker), testLeaf(ray, leafAt(lastBlocker), true)) === 0) return 0;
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
