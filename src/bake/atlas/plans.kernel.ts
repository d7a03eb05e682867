// A plan says where to cut a triangle: it is a binary space partition. While one is made, the polygons that are still to
// be looked at lie in a stack.
import { reserve } from '../../compute/arrays.kernel';
import { cornerOf, marginOf } from '../../compute/rays/surface.kernel';
import { cross, dot, largest, normalize, sub, vector, withW, wOf, xOf, yOf } from '../../compute/vector.kernel';
import { clip } from './polygon.kernel';
import { plans } from './tables.kernel';

/** A polygon with more corners is cut no further. */
export const MAX_CORNERS = 128;
const STACK = 4096;

export const corners = reserve<v128>(STACK);
const whole = reserve<v128>(MAX_CORNERS);
const part = reserve<v128>(2 * MAX_CORNERS);

// From the last `splitPolygon`: the part above runs from its start to the middle, and the part below on to the end.
export let cornersMiddle = 0;
export let cornersEnd = 0;

/** A plane is a unit normal, and its offset along that in the fourth lane. */
export function heightOf(point: v128, plane: v128): f32 {
  return dot(plane, point) - wOf(plane);
}

/** The plane that stands upright on a surface, along a line. The line's left is above it. */
export function planeAlong(from: v128, to: v128, up: v128): v128 {
  const normal = normalize(cross(up, sub(to, from)));
  return withW(normal, dot(normal, from));
}

/** The unit vector along the axis where a vector is largest. */
export function largestAxis(a: v128): v128 {
  return xOf(a) === largest(a) ? vector(1, 0, 0) : yOf(a) === largest(a) ? vector(0, 1, 0) : vector(0, 0, 1);
}

/** No part of the triangle is made thinner than this. */
export function toleranceOf(triangle: i32): f32 {
  return max(plans.tolerance, 2 * marginOf(triangle));
}

/** The place of the part below a split. The part above comes next. */
export function placeBelow(split: i32): i32 {
  return plans.triangleCount + 2 * split;
}

/** Puts a triangle at the bottom of the stack. */
export function startPlan(triangle: i32): void {
  for (let corner = 0; corner < 3; corner++) corners[corner] = cornerOf(triangle, corner);
}

function pushPart(at: i32, count: i32, plane: v128): i32 {
  const kept = clip(whole, count, part, plane, wOf(plane));
  for (let i = 0; i < kept; i++) corners[at + i] = part[i];
  return at + kept;
}

/**
 * Plans to split the polygon on top of the stack, and puts its parts there instead. One of them may be empty.
 * Returns the place of the part below, or 0 if there is no room.
 */
export function splitPolygon(place: i32, start: i32, end: i32, plane: v128, tolerance: f32): i32 {
  if (end - start > MAX_CORNERS || start + 4 * MAX_CORNERS > STACK) return 0;
  const split = atomic.add<i32>(plans.count.slot(0), 1);
  if (split >= plans.capacity) return 0;
  plans.planes[split] = plane;
  plans.splits[place] = split + 1;
  let dips = false;
  let rises = false;
  for (let i = start; i < end; i++) {
    whole[i - start] = corners[i];
    if (heightOf(corners[i], plane) < -tolerance) dips = true;
    if (heightOf(corners[i], plane) > tolerance) rises = true;
  }
  cornersMiddle = !dips ? end : !rises ? start : pushPart(start, end - start, f32x4.neg(plane));
  cornersEnd = dips && rises ? pushPart(cornersMiddle, end - start, plane) : end;
  return placeBelow(split);
}
