// The body of the light that shadow rays are aimed at. Shafts leave its triangles out.

import { Ints } from '../arrays.kernel';
import { addScaled, length, normalize, splat } from '../vector.kernel';
import { hitDistance, hitTriangle, SOLID } from './hit.kernel';
import { LEAF_TRIANGLES, leafAt, SEE_THROUGH } from './node.kernel';
import { nearestHit } from './traverse.kernel';

let runs: Ints = changetype<Ints>(0);
let firstRun: i32 = 0;
let endRun: i32 = 0;
/** Its width if it is not convex, and else 0. */
export let hollow: f32 = 0;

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

/** Clears the lanes of a leaf whose triangles are of it. @inline */
export function withoutBody(lanes: v128, leaf: usize): v128 {
  const numbers = v128.andnot(v128.load(leaf, LEAF_TRIANGLES), i32x4.splat(SEE_THROUGH));
  for (let run = firstRun; run < endRun; run++) {
    const after = i32x4.ge_s(numbers, i32x4.splat(runs[2 * run]));
    lanes = v128.andnot(lanes, v128.and(after, i32x4.lt_s(numbers, i32x4.splat(runs[2 * run + 1]))));
  }
  return lanes;
}

/** Whether it is in the way of a span to a point of itself, whatever else is. The leaf `blocker` is known to be, unless it is -1. */
export function hides(origin: v128, span: v128, blocker: i32): bool {
  if (blocker >= 0 && !v128.any_true(withoutBody(splat(1), leafAt(blocker)))) return true;
  const direction = normalize(span);
  const limit = length(span);
  // A step along the ray must outgrow the rounding of its length.
  for (let passed = max<f32>(0, limit - hollow); passed < limit; passed += hitDistance + 1e-4 * limit) {
    if (!nearestHit(addScaled(origin, direction, passed), direction, limit - passed, SOLID)) break;
    if (overlooks(hitTriangle, hitTriangle)) return true;
  }
  return false;
}
