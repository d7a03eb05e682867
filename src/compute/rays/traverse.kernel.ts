// One ray's walk of the hierarchy, and its two queries: the nearest hit, and how much light gets through.
// traverse.wgsl has the GPU's own `traverse` and `transmittance`.

import { reserve } from '../arrays.kernel';
import { dot, mul, splat, sub } from '../vector.kernel';
import { rootFor } from './focus.kernel';
import { acceptHits, forgetPair, passHits, settleHit, tintShare } from './hit.kernel';
import { aim, INVERSE, ORIGIN, RAY_BYTES, SIDES, takeRay, testLeaf } from './intersect.kernel';
import { firstChild, leafAt, NODE_WIDTH } from './node.kernel';
import { listShells, stepOut } from './outlook.kernel';
import { forgetPanes } from './panes.kernel';
import { childrenMet, FRAME_BYTES, frameOf, MAX_FRAMES, referenceOf, stepBack, stepDown, stepTo } from './steps.kernel';
import { bvh } from './tables.kernel';

const ray = reserve<u8>(RAY_BYTES).slot(0);
/** The children that a shadow ray has still to visit. */
const pending = reserve<i32>(MAX_FRAMES * NODE_WIDTH);
/** The leaf that stopped the last shadow ray. Neighbouring rays tend to stop there too. */
export let lastBlocker: i32 = -1;

/** @inline */
function begin(origin: v128, direction: v128, limit: f32): void {
  forgetPanes();
  takeRay(ray);
  aim(ray, origin, direction, limit);
}

/** Visits the leaves along the ray from the nearest on, until the rest lie beyond its hit. */
function traverse(origin: v128, direction: v128, limit: f32, chance: u32): void {
  let step = stepOut(origin, direction, 0, FRAME_BYTES);
  if (!step) step = stepTo(rootFor(origin, direction, limit), 0);
  for (;;) {
    do step = stepDown(ray, step, FRAME_BYTES, true);
    while (referenceOf(step) > 0);
    while (referenceOf(step) <= 0) {
      const leaf = ~referenceOf(step);
      const hits = leaf < 0 ? 0 : testLeaf(ray, leafAt(leaf), true);
      if (hits) acceptHits(leafAt(leaf), hits, chance);
      if (frameOf(step) === 0) return;
      step = stepBack(ray, step, FRAME_BYTES);
    }
  }
}

/** The share of light that passes the leaves below the first `count` that are `pending`. Any order will do for that, which is quicker. */
function passThrough(ray: usize, count: i32): f32 {
  const origin = v128.load(ray, ORIGIN);
  const inverse = v128.load(ray, INVERSE);
  const sides = load<u32>(ray, SIDES);
  const stack = pending;
  let share: f32 = 1;
  while (count > 0 && share > 0) {
    let reference = stack[--count];
    while (reference >= 0) {
      const node = bvh.nodes.address(reference);
      let met = childrenMet(ray, node, origin, inverse, sides);
      if (!met) break;
      reference = firstChild(node, met);
      for (met &= met - 1; met; met &= met - 1) stack[count++] = firstChild(node, met);
    }
    const hits = reference < 0 ? testLeaf(ray, leafAt(~reference), true) : 0;
    if (hits) share *= passHits(leafAt(~reference), hits);
    if (share === 0) lastBlocker = ~reference;
  }
  return share;
}

/**
 * Finds the nearest surface along a unit direction within `limit`, and leaves it in the variables of hit.kernel.ts.
 * With a random `chance`, the ray passes glass and cut-outs as often as light does.
 */
export function nearestHit(origin: v128, direction: v128, limit: f32, chance: u32): bool {
  forgetPair();
  begin(origin, direction, limit);
  traverse(origin, direction, limit, chance);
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
  let count = listShells(origin, direction, limit, pending);
  if (count === 0) pending[count++] = rootFor(origin, direction, limit);
  return tintShare(passThrough(ray, count), limit);
}

/** The share of light that passes one node or leaf, along a ray that has been aimed and whose panes are in hand. @inline */
export function passBelow(aimed: usize, reference: i32): f32 {
  takeRay(aimed);
  pending[0] = reference;
  return passThrough(aimed, 1);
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
