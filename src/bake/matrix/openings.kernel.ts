// Rays toward the small openings that a patch gets much of its light through, which its spiral would seldom find.
//
// An opening is a box. A patch's last rays go to even points within its boxes, and every ray of the patch is then weighed
// by Veach's balance heuristic. So the result is unbiased, however badly a box fits.

import { hash, plasticU, plasticV, toUnit } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  dot,
  largest,
  lower,
  mul,
  normalize,
  PI,
  scale,
  smallest,
  splat,
  sub,
  sum,
  sumLanes,
  upper,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { openings, views } from './tables.kernel';

/** The most openings that one patch aims at: the lanes of a vector. @shared */
export const VIEWS = 4;
/** The share of its rays that a patch spends on them, if they give all its light. */
const AIMED: f32 = 0.6;
/** A crack is no wider than this share of its length. */
const CRACK: f32 = 0.1;
/** The points of a box stray from their lattice by this share of its spacing, or they could keep step with slats. */
const JITTER: f32 = 0.4;

/** @inline */
function axisOf(opening: i32, axis: i32): v128 {
  return openings.boxes[4 * opening + 1 + axis];
}

/** A span in the frame in which the box runs from -1 to 1. */
function withinBox(opening: i32, span: v128): v128 {
  return vector(dot(span, axisOf(opening, 0)), dot(span, axisOf(opening, 1)), dot(span, axisOf(opening, 2)));
}

function volumeOf(opening: i32): f32 {
  return 8 * wOf(axisOf(opening, 0)) * wOf(axisOf(opening, 1)) * wOf(axisOf(opening, 2));
}

export function isCrack(opening: i32): bool {
  return wOf(axisOf(opening, 1)) < CRACK * wOf(axisOf(opening, 0));
}

/** The area of a box as it is seen along a unit direction. */
export function outlineOf(opening: i32, direction: v128): f32 {
  return (volumeOf(opening) * sum(f32x4.abs(withinBox(opening, direction)))) / 2;
}

/** The direction from a point to point `index` of `count` even ones in a box. */
export function directionInto(opening: i32, origin: v128, index: i32, count: i32, shift: u32): v128 {
  let point = openings.boxes[4 * opening];
  for (let axis = 0; axis < 3; axis++) {
    const chance = toUnit(hash(shift + ((3 * index + axis) as u32)));
    let unit = ((index as f32) + chance) / (count as f32);
    if (axis > 0) {
      unit = axis === 1 ? plasticU(shift + (index as u32)) : plasticV(shift + (index as u32));
      unit += (JITTER * chance) / sqrt(count as f32);
      unit -= floor(unit);
    }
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
  return ((exit - entry) * (exit * exit + exit * entry + entry * entry)) / (3 * volumeOf(opening));
}

// The patch in hand: its first view, and its rays to each view and on its spiral.
let firstView: i32 = 0;
let aimed: v128 = splat(0);
export let spiralRays: i32 = 0;

/** Shares out a patch's rays. */
export function beginViews(patch: i32, rays: i32): void {
  spiralRays = rays;
  aimed = splat(0);
  if (openings.count === 0) return;
  const at = VIEWS * patch;
  const roots = f32x4.sqrt(f32x4(views.shares[at], views.shares[at + 1], views.shares[at + 2], views.shares[at + 3]));
  firstView = at;
  aimed = f32x4.floor(scale(roots, (AIMED * (rays as f32)) / max<f32>(1, sumLanes(roots))));
  spiralRays = rays - (sumLanes(aimed) as i32);
}

/** @inline */
function shifted(counts: v128): v128 {
  return vector(yOf(counts), zOf(counts), wOf(counts));
}

/** The direction of a ray past the end of the spiral. */
export function towardOpening(origin: v128, ray: i32, shift: u32): v128 {
  let view = firstView;
  let index = ray - spiralRays;
  let counts = aimed;
  while (index >= (xOf(counts) as i32)) {
    index -= xOf(counts) as i32;
    counts = shifted(counts);
    view++;
  }
  return directionInto(views.openings[view], origin, index, xOf(counts) as i32, shift);
}

/** The rays toward openings that are expected in a direction, for each steradian. */
export function aimedDensity(origin: v128, direction: v128): f32 {
  let density: f32 = 0;
  let view = firstView;
  for (let counts = aimed; xOf(counts) > 0; counts = shifted(counts)) {
    density += xOf(counts) * densityInto(views.openings[view], origin, direction);
    view++;
  }
  return density;
}

/** What multiplies any ray: the share of the patch's rays in its direction that are expected on the spiral. */
export function balanceOf(origin: v128, normal: v128, direction: v128): f32 {
  const even = ((spiralRays as f32) * dot(direction, normal)) / PI;
  return even > 0 ? even / (even + aimedDensity(origin, direction)) : 0;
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
