// Picks virtual lights for a receiver, by what their tree estimates and by those that were seen from nearby.
import { reserve } from '../../compute/arrays.kernel';
import { addScaled, scale, splat, sum, sumLanes, wOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { findInTotals } from '../photons/sources.kernel';
import { CHILD, END, estimateChildren, linkOf, START, specks, virtualLights } from './light-tree.kernel';

/** The most samples that may be asked for. @shared */
export const MAX_PICKS = 16384;
/** @shared */
export const MAX_GUIDES = 144;
/** The share of a node's samples that follow the guides, if it has many. The rest follow the estimates. */
const TRUST: f32 = 0.8;
/** The estimates count as this many guides more. */
const PRIOR: f32 = 6;
/** Fewer samples than this do not repay a closer look at a node. */
const FEW: f64 = 4;

/** Lights that were seen from nearby. Picking reorders them. */
export const guides = reserve<i32>(MAX_GUIDES);
/** The result of `pickVirtualLights`: each light's number; its point and normal; and its flux, over its chance. */
export const picks = reserve<i32>(MAX_PICKS + 1);
export const pickedPoints = reserve<v128>(MAX_PICKS + 1);
export const pickedNormals = reserve<v128>(MAX_PICKS + 1);
export const pickedFluxes = reserve<v128>(MAX_PICKS + 1);
/** Until a pick is found: its place in the running total of flux, and the flux that it stands for. */
const places = reserve<f64>(MAX_PICKS + 1);
const weights = reserve<f32>(MAX_PICKS + 1);
let count: i32 = 0;

// The samples lie at `offset` plus each whole number, on a line that the nodes share out.
let receiver: v128 = splat(0);
let receiverNormal: v128 = splat(0);
let offset: f64 = 0;

function pickInLeaf(start: i32, end: i32, low: f64, high: f64): void {
  const before = virtualLights.cumulative[start];
  const step = (virtualLights.cumulative[end] - before) / (high - low);
  for (let sample = ceil(low - offset); sample + offset < high; sample++) {
    places[count] = before + (sample + offset - low) * step;
    weights[count++] = step as f32;
  }
}

/** Moves the guides that are lights before `limit` to the front of their run, and returns where the others begin. */
function partGuides(first: i32, end: i32, limit: i32): i32 {
  let middle = first;
  for (let i = first; i < end; i++) {
    const light = guides[i];
    guides[i] = guides[middle];
    guides[middle] = light;
    middle += (light < limit) as i32;
  }
  return middle;
}

/** Picks the samples that lie between `low` and `high` from a node, whose sightings are a run of `guides`. */
function pickInNode(node: i32, low: f64, high: f64, firstGuide: i32, endGuide: i32): void {
  const estimates = estimateChildren(node, receiver, receiverNormal, (high - low > FEW) as i32);
  const small = specks;
  if (!(sumLanes(estimates) > 0)) return;
  const middle = partGuides(firstGuide, endGuide, linkOf(node, END, 1));
  const first = partGuides(firstGuide, middle, linkOf(node, END, 0));
  const third = partGuides(middle, endGuide, linkOf(node, END, 2));
  let guideEnds = i32x4(first, middle, third, endGuide);
  const sighted = f32x4.convert_i32x4_s(i32x4.sub(guideEnds, i32x4(firstGuide, first, middle, third)));
  const followed = v128.and(scale(sighted, TRUST), f32x4.gt(estimates, splat(0)));
  const rest: f32 = (1 - TRUST) * ((endGuide - firstGuide) as f32) + PRIOR;
  let shares = addScaled(followed, f32x4.div(estimates, splat(sumLanes(estimates))), rest);
  const step =
    (high - low) / ((xOf(shares) as f64) + (yOf(shares) as f64) + (zOf(shares) as f64) + (wOf(shares) as f64));
  for (let lane = 0; lane < 4; lane++) {
    const next = low + step * (xOf(shares) as f64);
    if (ceil(low - offset) + offset < next) {
      const child = linkOf(node, CHILD, lane);
      if (child && !(next - low < FEW && small & (1 << lane)))
        pickInNode(child, low, next, firstGuide, i32x4.extract_lane(guideEnds, 0));
      else pickInLeaf(linkOf(node, START, lane), linkOf(node, END, lane), low, next);
    }
    low = next;
    firstGuide = i32x4.extract_lane(guideEnds, 0);
    shares = f32x4.shuffle(shares, shares, 1, 2, 3, 0);
    guideEnds = i32x4.shuffle(guideEnds, guideEnds, 1, 2, 3, 0);
  }
}

/**
 * Lists about so many samples for a sphere, and returns their number. Its normal has the most that its normals stray
 * from that, which is 1 for a point with none. `shift` is from 0 to 1.
 */
export function pickVirtualLights(sphere: v128, normal: v128, samples: f32, shift: f32, guideCount: i32): i32 {
  receiver = sphere;
  receiverNormal = normal;
  offset = shift;
  count = 0;
  if (shift < samples) pickInNode(0, 0, samples, 0, guideCount);
  // The lights lie far apart in memory. In loops of their own, the cache misses overlap.
  const density = virtualLights.count / virtualLights.cumulative[virtualLights.count];
  for (let i = 0; i < count; i++) picks[i] = virtualLights.steps[(places[i] * density) as i32];
  for (let i = 0; i < count; i++) {
    const last = virtualLights.steps[((places[i] * density) as i32) + 1];
    picks[i] = findInTotals(virtualLights.cumulative, picks[i], last + 1, places[i]);
  }
  for (let i = 0; i < count; i++) {
    const flux = virtualLights.fluxes[picks[i]];
    pickedPoints[i] = virtualLights.points[picks[i]];
    pickedNormals[i] = virtualLights.normals[picks[i]];
    pickedFluxes[i] = scale(flux, weights[i] / sum(flux));
  }
  return count;
}
