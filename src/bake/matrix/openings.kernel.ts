// Rays toward the small openings that a patch gets much of its light through, which its spiral would seldom find.
//
// An opening is a box. A patch's last rays go to even points within its boxes, and every ray of the patch is then weighed
// by Veach's balance heuristic. So the result is unbiased, however badly a box fits.

import { golden, plasticU, plasticV } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  dot,
  largest,
  lower,
  mul,
  normalize,
  PI,
  smallest,
  splat,
  sub,
  upper,
  vector,
  wOf,
} from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { openings, views } from './tables.kernel';

/** The most openings that one patch aims at. @shared */
export const VIEWS = 4;
/** The share of its rays that a patch spends on them, if they give all its light. */
const AIMED: f32 = 0.6;

/** @inline */
function axisOf(opening: i32, axis: i32): v128 {
  return openings.boxes[4 * opening + 1 + axis];
}

/** A span in the frame in which the box runs from -1 to 1. */
function withinBox(opening: i32, span: v128): v128 {
  return vector(dot(span, axisOf(opening, 0)), dot(span, axisOf(opening, 1)), dot(span, axisOf(opening, 2)));
}

/** The direction from a point to point `index` of `count` even ones in a box. */
export function directionInto(opening: i32, origin: v128, index: i32, count: i32, shift: u32): v128 {
  let point = openings.boxes[4 * opening];
  for (let axis = 0; axis < 3; axis++) {
    let unit = ((index as f32) + golden(index, shift)) / (count as f32);
    if (axis > 0) unit = axis === 1 ? plasticU(shift + (index as u32)) : plasticV(shift + (index as u32));
    const half = wOf(axisOf(opening, axis));
    point = addScaled(point, axisOf(opening, axis), (2 * unit - 1) * half * half);
  }
  return normalize(sub(point, origin));
}

/** The density of those directions, for each steradian. */
export function densityInto(opening: i32, origin: v128, direction: v128): f32 {
  const inverse = f32x4.div(splat(1), add(withinBox(opening, direction), splat(1e-20)));
  const start = withinBox(opening, sub(origin, openings.boxes[4 * opening]));
  const first = mul(sub(splat(-1), start), inverse);
  const second = mul(sub(splat(1), start), inverse);
  const entry = max<f32>(0, largest(lower(first, second)));
  const exit = smallest(upper(first, second));
  if (!(exit > entry)) return 0;
  const volume: f32 = 8 * wOf(axisOf(opening, 0)) * wOf(axisOf(opening, 1)) * wOf(axisOf(opening, 2));
  return ((exit - entry) * (exit * exit + exit * entry + entry * entry)) / (3 * volume);
}

/** How many of a patch's rays go to one of its views. */
function raysTo(patch: i32, view: i32, rays: i32): i32 {
  let total: f32 = 0;
  for (let at = VIEWS * patch; at < VIEWS * (patch + 1); at++) total += sqrt(views.shares[at]);
  return ((AIMED * (rays as f32) * sqrt(views.shares[VIEWS * patch + view])) / max<f32>(1, total)) as i32;
}

/** How many of a patch's rays stay on its spiral. */
export function spiralRays(patch: i32, rays: i32): i32 {
  let left = rays;
  for (let view = 0; openings.count > 0 && view < VIEWS; view++) left -= raysTo(patch, view, rays);
  return left;
}

/** The direction of one of the others, counted from the end of the spiral. */
export function towardOpening(patch: i32, rays: i32, texel: i32, ray: i32, shift: u32): v128 {
  let view = 0;
  let index = ray;
  while (view < VIEWS - 1 && index >= raysTo(patch, view, rays)) {
    index -= raysTo(patch, view, rays);
    view++;
  }
  const opening = views.openings[VIEWS * patch + view];
  return directionInto(opening, texels.origins[texel], index, raysTo(patch, view, rays), shift);
}

/** What multiplies any ray of the patch: the share of its rays in this direction that are expected on the spiral. */
export function balanceOf(patch: i32, rays: i32, texel: i32, direction: v128): f32 {
  const even = ((spiralRays(patch, rays) as f32) * dot(direction, texels.normals[texel])) / PI;
  let all = even;
  for (let at = VIEWS * patch; at < VIEWS * (patch + 1) && views.shares[at] > 0; at++) {
    const density = densityInto(views.openings[at], texels.origins[texel], direction);
    if (density > 0) all += (raysTo(patch, at - VIEWS * patch, rays) as f32) * density;
  }
  return even > 0 ? even / all : 0;
}

/** Gives a patch a view of an opening, if that brings more of its light than one of those that it has. They stay in order. */
export function offerView(patch: i32, opening: i32, share: f32): void {
  const first = VIEWS * patch;
  let at = first;
  while (at < first + VIEWS - 1 && views.shares[at] > 0 && views.openings[at] !== opening) at++;
  if (!(share > views.shares[at])) return;
  for (; at > first && views.shares[at - 1] < share; at--) {
    views.openings[at] = views.openings[at - 1];
    views.shares[at] = views.shares[at - 1];
  }
  views.openings[at] = opening;
  views.shares[at] = share;
}
