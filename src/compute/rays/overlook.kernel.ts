// The body of the light that shadow rays are aimed at. Shafts leave its triangles out.

import { Ints } from '../arrays.kernel';
import { addScaled, length, normalize } from '../vector.kernel';
import { hitDistance, hitTriangle, SOLID, tintShare } from './hit.kernel';
import { isPorous, marginOf } from './surface.kernel';
import { nearestHit, transmittance, transmittanceAlong } from './traverse.kernel';

let runs: Ints = changetype<Ints>(0);
let firstRun: i32 = 0;
let endRun: i32 = 0;
/** Its width if it is not convex, and else 0. */
export let hollow: f32 = 0;
/** Whether it hid the point that the last `transmittanceToBody` was aimed at. */
export let hidden: bool = false;

/** The body is the runs from `first` up to `end`. Each is a first triangle, and the end of them. */
export function overlook(all: Ints, first: i32, end: i32, hollowWidth: f32): void {
  runs = all;
  firstRun = first;
  endRun = end;
  hollow = hollowWidth;
}

/** Whether all the triangles from `least` to `greatest` are of one of its runs. @inline */
export function overlooks(least: i32, greatest: i32): bool {
  let run = firstRun;
  while (run < endRun && (least < runs[2 * run] || greatest >= runs[2 * run + 1])) run++;
  return run < endRun;
}

/** Clears the lanes whose triangles are of it. @inline */
export function withoutBody(lanes: v128, numbers: v128): v128 {
  for (let run = firstRun; run < endRun; run++) {
    const after = i32x4.ge_s(numbers, i32x4.splat(runs[2 * run]));
    lanes = v128.andnot(lanes, v128.and(after, i32x4.lt_s(numbers, i32x4.splat(runs[2 * run + 1]))));
  }
  return lanes;
}

/**
 * The share of light that gets to a point from the body, along a span to a point of that. A hollow one may hide that
 * point: then the light is that of what hides it.
 */
export function transmittanceToBody(origin: v128, span: v128): f32 {
  hidden = false;
  if (!hollow) return transmittanceAlong(origin, span);
  const direction = normalize(span);
  let limit = length(span);
  let passed: f32 = 0;
  let blocked = false;
  while (
    !hidden &&
    passed < limit &&
    nearestHit(addScaled(origin, direction, passed), direction, limit - passed, SOLID)
  ) {
    // A step along the ray must outgrow the rounding of its length.
    const step = marginOf(hitTriangle) + 1e-4 * limit;
    hidden = overlooks(hitTriangle, hitTriangle);
    blocked = blocked || (!hidden && !isPorous(hitTriangle));
    if (hidden) limit = passed + hitDistance - step;
    else passed = max(passed + hitDistance + step, limit - hollow);
  }
  return blocked ? 0 : passed > 0 ? transmittance(origin, direction, limit) : tintShare(1, 0);
}
