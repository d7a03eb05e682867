// Builds the tree of lights. Members are halved on the way down, and each cluster is described on the way back up.

import { Floats, Ints, reserve, Vectors } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import {
  add,
  clamp,
  dot,
  dotFour,
  largest,
  length,
  lower,
  mix,
  mul,
  PI,
  scale,
  splat,
  sub,
  sum,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import {
  APART,
  BALLS,
  FACETS,
  FITTINGS,
  forwardOf,
  has,
  LINEAR,
  PANEL,
  RODS,
  radianceOf,
  radiusOf,
  SHADOWLESS,
  SUNS,
  THICKET,
  UNBROKEN,
} from './clusters.kernel';
import { addOuter, clearCovariance, factorCovariance } from './covariance.kernel';
import { addToLobe, clearLobe, fitLobe, spreadDirections } from './lobes.kernel';
import { clusters, fittings } from './tables.kernel';

/** As `Member` in `members.ts` has them. Those of one emitter lie side by side. */
declare namespace members {
  const count: i32;
  const kinds: Ints;
  const bodies: Ints;
  const fittings: Ints;
  const ranges: Floats;
  const centers: Vectors;
  /** With the number of its lamp or emitter in the fourth lane; with its spread; and with its area. */
  const anchors: Vectors;
  const axes: Vectors;
  const powers: Vectors;
  /** Three vectors each. A frame's hold one component of each of its axes. */
  const frames: Vectors;
  const shapes: Vectors;
  /** Where each one's points start, and then their end. */
  const firstPoints: Ints;
  const hulls: Vectors;
  /** Room for their numbers in the order of the leaves, and for as many again. */
  const order: Ints;
}

/** Lights that differ in these are never taken as one. */
const WAYS = SUNS | LINEAR | SHADOWLESS;
/** The share of three sides of its box that an emitter must shine from, to cast a single shadow. */
const FILLED: f32 = 0.4;
/** Nor may one of its emitters have over this many times the power of another. */
const UNLIKE: f32 = 4;
/** A share of the root of an area. */
const BREADTH: f32 = 0.5;
/** So few lamps with no radius are quicker to draw one by one than to sample as one. */
const FEW = 16;
/** More facets than this would not fit in a shaft's list. */
const CROWD = 64;
/** The most that a panel has: enough for a disc. */
const PANEL_FACETS = 256;
/** The share of a panel's radius or radiance that is lost in rounding. Within that, no facet can hide another. */
const ROUNDING: f32 = 3e-5;

// The keys that members are halved by, in order. The last two compete.
const BY_WAYS = 0;
const BY_ANCHOR = 1;
const BY_EMITTER = 2;
const BY_PLACE = 3;
const BY_AXIS = 4;

const WORLD_FRAME = reserve<v128>(3);
let nextCluster: i32 = 0;
// The members in hand, as places in `members.order`.
let start: i32 = 0;
let end: i32 = 0;
// The result of `measureKey` or `measureHulls`.
let low: v128 = splat(0);
let high: v128 = splat(0);

function keyOf(member: i32, key: i32): v128 {
  const kinds = members.kinds[member];
  if (key === BY_WAYS) return vector((kinds & WAYS) as f32, members.ranges[member] < Infinity ? 1 : 0, 0);
  if (key === BY_ANCHOR) return members.anchors[member];
  if (key === BY_EMITTER) return vector(wOf(members.anchors[member]), kinds & RODS ? 0.5 : 0, 0);
  return key === BY_PLACE ? members.centers[member] : members.axes[member];
}

/** Returns the greatest width of a lane. */
function measureKey(key: i32): f32 {
  low = high = keyOf(members.order[start], key);
  for (let at = start + 1; at < end; at++) {
    low = lower(low, keyOf(members.order[at], key));
    high = upper(high, keyOf(members.order[at], key));
  }
  return largest(sub(high, low));
}

/** Along the axes of a frame, from a point. Returns half of the area of that box. */
function measureHulls(frames: Vectors, frame: i32, origin: v128): f32 {
  low = splat(Infinity);
  high = splat(-Infinity);
  for (let at = start; at < end; at++) {
    const member = members.order[at];
    for (let point = members.firstPoints[member]; point < members.firstPoints[member + 1]; point++) {
      const offset = sub(members.hulls[point], origin);
      const along = dotFour(offset, frames[3 * frame], frames[3 * frame + 1], frames[3 * frame + 2]);
      low = lower(low, along);
      high = upper(high, along);
    }
  }
  const size = sub(high, low);
  return dot(size, vector(yOf(size), zOf(size), xOf(size)));
}

/** The distance that counts as much as a radian between axes. So a thin tube is cut across before it is cut along. */
function breadth(): f32 {
  let area: f32 = 0;
  for (let at = start; at < end; at++) area += wOf(members.powers[members.order[at]]);
  return BREADTH * sqrt(area);
}

/** Sorts the members into two parts, across the middle of what varies most. Returns where the second starts. */
function halve(): i32 {
  let key = BY_WAYS;
  while (key < BY_PLACE && measureKey(key) === 0) key++;
  if (key === BY_PLACE && breadth() * measureKey(BY_AXIS) > measureKey(BY_PLACE)) key = BY_AXIS;
  const widest = splat(measureKey(key));
  const lane = 1 << ctz(i32x4.bitmask(f32x4.eq(sub(high, low), widest)));
  const divide = mix(low, high, 0.5);
  let middle = start;
  let others = members.count;
  for (let at = start; at < end; at++) {
    const member = members.order[at];
    if (i32x4.bitmask(f32x4.gt(keyOf(member, key), divide)) & lane) members.order[others++] = member;
    else members.order[middle++] = member;
  }
  for (let at = middle; at < end; at++) members.order[at] = members.order[members.count + at - middle];
  return middle < end ? middle : (start + end) >> 1;
}

/** Along the world's axes or those of the largest member, whichever is tighter. Returns half of its area. */
function fitBox(cluster: i32): f32 {
  const center = clusters.centers[cluster];
  let frame = members.order[start];
  for (let at = start + 1; at < end; at++)
    if (wOf(members.powers[members.order[at]]) > wOf(members.powers[frame])) frame = members.order[at];
  let frames = members.frames;
  if (end - start > 1 && measureHulls(WORLD_FRAME, 0, center) < measureHulls(frames, frame, center)) {
    frames = WORLD_FRAME;
    frame = 0;
  }
  const halfArea = measureHulls(frames, frame, center);
  const box = boxAt(clusters.boxes, cluster);
  for (let k = 0; k < 3; k++) clusters.boxes[4 * cluster + 1 + k] = frames[3 * frame + k];
  box.center = withW(add(center, box.offset(mix(low, high, 0.5))), 0);
  for (let k = 0; k < 3; k++)
    clusters.boxes[4 * cluster + 1 + k] = mul(frames[3 * frame + k], scale(sub(high, low), 0.5));
  return halfArea;
}

/** Sets the radius and the cone that hold all its members. */
function bound(cluster: i32): void {
  const center = clusters.centers[cluster];
  const axis = clusters.axes[cluster];
  let radius: f32 = 0;
  let spread: f32 = 0;
  for (let at = start; at < end; at++) {
    const member = members.order[at];
    for (let point = members.firstPoints[member]; point < members.firstPoints[member + 1]; point++)
      radius = max(radius, length(sub(members.hulls[point], center)));
    if (spread >= PI) continue;
    const halfChord = clamp(length(sub(members.axes[member], axis)) / 2, 0, 1);
    spread = max(spread, wOf(members.axes[member]) + 2 * Mathf.asin(halfChord));
  }
  clusters.centers[cluster] = withW(center, radius);
  // A cone keeps a little room, which the kernel's cosines need.
  clusters.axes[cluster] = withW(axis, Mathf.cos(min(PI, spread)) - (clusters.kinds[cluster] & FACETS ? 0 : 1e-6));
}

/** The number of the lamp or emitter that a place of `members.order` belongs to. */
function emitterAt(at: i32): f32 {
  return wOf(members.anchors[members.order[at]]);
}

/** A faint emitter would get none of the samples that it shared with a strong one, though it may be all that a room has. */
function areAlike(): bool {
  let least: f32 = Infinity;
  let most: f32 = 0;
  for (let at = start; at < end; ) {
    const emitter = emitterAt(at);
    let power: f32 = 0;
    for (; at < end && emitterAt(at) === emitter; at++) power += sum(members.powers[members.order[at]]);
    least = min(least, power);
    most = max(most, power);
  }
  return most <= UNLIKE * least;
}

function areApart(cluster: i32): bool {
  let unlike = clusters.kinds[cluster] & SUNS;
  let few = wOf(clusters.centers[cluster]) > 0 && end - start <= FEW;
  for (let at = start; at < end; at++) {
    const member = members.order[at];
    unlike |= ((members.kinds[member] ^ clusters.kinds[cluster]) & WAYS) | ((members.ranges[member] < Infinity) as i32);
    few = few && members.firstPoints[member + 1] - members.firstPoints[member] === 1;
  }
  return unlike !== 0 || few;
}

function describeLeaf(leaf: i32): void {
  const member = members.order[start];
  clusters.children[leaf] = ~start;
  clusters.kinds[leaf] = members.kinds[member] | UNBROKEN | (members.kinds[member] === FACETS ? PANEL : 0);
  clusters.ranges[leaf] = members.ranges[member];
  clusters.centers[leaf] = members.centers[member];
  clusters.axes[leaf] = members.axes[member];
  clusters.powers[leaf] = withW(members.powers[member], 1);
  clusters.peaks[leaf] = 1;
  clusters.fittings[leaf] = members.fittings[member];
  for (let k = 0; k < 2; k++) clusters.bodies[2 * leaf + k] = members.bodies[2 * member + k];
  for (let k = 0; k < 3; k++) clusters.shapes[3 * start + k] = members.shapes[3 * member + k];
  clearCovariance();
  for (let point = members.firstPoints[member]; point < members.firstPoints[member + 1]; point++)
    addOuter(sub(members.hulls[point], members.centers[member]), wOf(members.powers[member]) > 0 ? 1.0 / 12 : 0);
  factorCovariance(clusters.deviations, leaf);
  bound(leaf);
  fitBox(leaf);
}

/** From its children, the second of which has this share of its power. */
function mergeMoments(cluster: i32, child: i32, second: f32): void {
  const center = mix(clusters.centers[child], clusters.centers[child + 1], second);
  const forward = mix(forwardOf(child), forwardOf(child + 1), second);
  clusters.centers[cluster] = center;
  clusters.axes[cluster] = length(forward) > 1e-6 ? scale(forward, 1 / length(forward)) : clusters.axes[child];
  clusters.powers[cluster] = withW(add(clusters.powers[child], clusters.powers[child + 1]), length(forward));
  let bulge: f32 = 0;
  clearCovariance();
  for (let part = child; part < child + 2; part++) {
    const share: f32 = part > child ? second : 1 - second;
    const offset = sub(clusters.centers[part], center);
    addOuter(offset, share);
    for (let k = 0; k < 3; k++) addOuter(clusters.deviations[3 * part + k], share);
    bulge += share * (wOf(clusters.deviations[3 * part]) + dot(forwardOf(part), offset));
  }
  factorCovariance(clusters.deviations, cluster);
  clusters.deviations[3 * cluster] = withW(clusters.deviations[3 * cluster], bulge);
}

function describeLobe(cluster: i32): void {
  clearLobe(forwardOf(cluster));
  for (let at = start; at < end; at++) {
    const member = members.order[at];
    addToLobe(members.axes[member], sum(members.powers[member]) / sum(clusters.powers[cluster]));
  }
  fitLobe(cluster);
}

/** Sets its last bits. Its power is in effect spread over `area`, and `boxArea` is that of three sides of its box. */
function classify(cluster: i32, area: f32, boxArea: f32): void {
  const several = emitterAt(start) !== emitterAt(end - 1);
  // Solids hide half of their area, and so the gaps between them.
  const solids = several && (has(cluster, FITTINGS) || (has(cluster, FACETS) && wOf(clusters.axes[cluster]) < 0));
  const tubes = several && has(cluster, RODS | BALLS);
  const unbroken = wOf(clusters.centers[cluster]) === 0 || (!solids && area > FILLED * boxArea && areAlike());
  const thicket = has(cluster, FITTINGS) || (solids && end - start > CROWD) || (tubes && !unbroken);
  clusters.kinds[cluster] |= (unbroken ? UNBROKEN : 0) | (areApart(cluster) ? APART : 0) | (thicket ? THICKET : 0);
}

function isPanel(cluster: i32): bool {
  const child = clusters.children[cluster];
  if (!has(child, PANEL) || !has(child + 1, PANEL) || end - start > PANEL_FACETS) return false;
  const axis = clusters.axes[cluster];
  const flat = wOf(axis) > 0.999 && boxAt(clusters.boxes, cluster).reach(axis) < ROUNDING * radiusOf(cluster);
  return flat && largest(f32x4.abs(sub(radianceOf(child), radianceOf(child + 1)))) < ROUNDING * sum(radianceOf(child));
}

/** Builds a cluster of the members from `from` up to `to`. Returns the area that its power is in effect spread over. */
function build(cluster: i32, from: i32, to: i32): f32 {
  start = from;
  end = to;
  if (to - from === 1) {
    describeLeaf(cluster);
    return wOf(members.powers[members.order[from]]);
  }
  const middle = halve();
  const child = nextCluster;
  nextCluster += 2;
  const firstArea = build(child, from, middle);
  const secondArea = build(child + 1, middle, to);
  start = from;
  end = to;
  const second = sum(clusters.powers[child + 1]) / sum(add(clusters.powers[child], clusters.powers[child + 1]));
  const first: f32 = 1 - second;
  const area: f32 = 1 / ((first * first) / firstArea + (second * second) / secondArea);
  clusters.children[cluster] = child;
  clusters.kinds[cluster] = (clusters.kinds[child] | clusters.kinds[child + 1]) & ~(UNBROKEN | APART | THICKET | PANEL);
  clusters.ranges[cluster] = max(clusters.ranges[child], clusters.ranges[child + 1]);
  if (clusters.bodies[2 * child + 1] === clusters.bodies[2 * child + 3])
    for (let k = 0; k < 2; k++) clusters.bodies[2 * cluster + k] = clusters.bodies[2 * child + k];
  const fitting = clusters.fittings[child];
  if (fitting && fitting === clusters.fittings[child + 1]) {
    clusters.fittings[cluster] = fitting;
    fittings.roots[fitting - 1] = cluster;
    clusters.fittings[child] = clusters.fittings[child + 1] = 0;
  } else if (fitting || clusters.fittings[child + 1]) clusters.kinds[cluster] |= FITTINGS;
  mergeMoments(cluster, child, second);
  bound(cluster);
  if (clusters.kinds[cluster] === FACETS) describeLobe(cluster);
  classify(cluster, area, fitBox(cluster));
  if (isPanel(cluster)) clusters.kinds[cluster] |= PANEL;
  const peak = max(first * clusters.peaks[child], second * clusters.peaks[child + 1]);
  clusters.peaks[cluster] = has(cluster, UNBROKEN) ? 1 : peak;
  return area;
}

/** @job Once. */
export function buildLightClusters(_: i32): void {
  for (let k = 0; k < 3; k++) WORLD_FRAME[k] = vector(k === 0 ? 1 : 0, k === 1 ? 1 : 0, k === 2 ? 1 : 0);
  spreadDirections();
  for (let member = 0; member < members.count; member++) members.order[member] = member;
  nextCluster = 1;
  build(0, 0, members.count);
}
