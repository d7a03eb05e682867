// How a cluster of facets shines from afar. Seen from one side, its facets' cosines are taken to be spread evenly, with
// their true mean and about their true variance. That is exact for a flat emitter and for a sphere. For any other, the
// misfit is measured.

import { reserve } from '../../compute/arrays.kernel';
import { Box } from '../../compute/rays/box.kernel';
import { storeLanes } from '../../compute/rays/node.kernel';
import { coneDirection, golden } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  dot,
  dotFour,
  dots,
  length,
  mul,
  scale,
  splat,
  sub,
  sum,
  sumLanes,
  upper,
  withW,
  xOf,
} from '../../compute/vector.kernel';
import { forwardOf, radiusOf } from './clusters.kernel';
import { addOuter, clearCovariance, EXTENT, factorCovariance } from './covariance.kernel';
import { clusters } from './tables.kernel';

/** Fours of directions that a lobe is tried in. A half of the sphere will do, since the misfit is the same both ways. */
const FOURS = 8;
const DIRECTIONS = 4 * FOURS;
/** Their pole, which few models have an axis along. */
const POLE = f32x4(0.48, 0.8, 0.36, 0);
/** The share by which the fit may widen or narrow an even spread. */
const LEEWAY: f32 = 0.25;
const BISECTIONS = 6;
/** Tilts below this are rounding. */
const FLAT: f32 = 1e-4;
/** The share of its peak that any facet is taken to send any way. */
const LEAST: f32 = 0.002;

/** The components of each four, and the true intensity along them, for a peak of 1. */
const directions = reserve<v128>(3 * FOURS);
const truths = reserve<v128>(FOURS);
let forward: v128 = splat(0);
/** The result of `tryExtent`. */
let squaredError: f32 = 0;

/** The mean of the positive part of values that are spread evenly, `reach` to each side of `mean`. @inline */
export function meanOfPositive(mean: v128, reach: v128): v128 {
  const overlap = upper(sub(reach, f32x4.abs(mean)), splat(0));
  return add(upper(mean, splat(0)), f32x4.div(mul(overlap, overlap), addScaled(splat(1e-30), reach, 4)));
}

/** How far three deviations reach along each of four vectors, times its length. @inline */
export function reachOf(a: v128, b: v128, c: v128, xs: v128, ys: v128, zs: v128): v128 {
  const first = dotFour(a, xs, ys, zs);
  const second = dotFour(b, xs, ys, zs);
  const third = dotFour(c, xs, ys, zs);
  return f32x4.sqrt(dots(first, second, third, first, second, third));
}

/** Whether a cluster is of facets alone, and those face more than one way. */
export function isCurved(cluster: i32): bool {
  return dot(clusters.tilts[3 * cluster], clusters.tilts[3 * cluster]) > FLAT * FLAT;
}

/** How far the cosines of a cluster's facets reach from their mean, along each of four vectors. @inline */
export function tiltOf(cluster: i32, xs: v128, ys: v128, zs: v128): v128 {
  return reachOf(
    clusters.tilts[3 * cluster],
    clusters.tilts[3 * cluster + 1],
    clusters.tilts[3 * cluster + 2],
    xs,
    ys,
    zs,
  );
}

/** Roughly what a cluster of facets sends toward anywhere in a box, summed over the channels; and never nothing. */
export function intensityToward(cluster: i32, surface: Box): f32 {
  const span = sub(surface.center, clusters.centers[cluster]);
  const inverse: f32 = 1 / (length(span) + 1e-18);
  const toward = scale(span, inverse);
  const parallax = splat(min<f32>(1, (surface.radius + radiusOf(cluster)) * inverse));
  const reach = add(tiltOf(cluster, allX(toward), allY(toward), allZ(toward)), parallax);
  return sum(clusters.powers[cluster]) * (xOf(meanOfPositive(splat(dot(forwardOf(cluster), toward)), reach)) + LEAST);
}

/** Call this before any lobe is fitted. */
export function spreadDirections(): void {
  for (let i = 0; i < DIRECTIONS; i++) {
    const direction = coneDirection(POLE, 0, ((i as f32) + 0.5) / (DIRECTIONS as f32), golden(i, 1 << 30));
    storeLanes(directions.slot(3 * (i >> 2)) + 4 * (i & 3), direction);
  }
}

function cosinesOf(normal: v128, four: i32): v128 {
  return dotFour(normal, directions[3 * four], directions[3 * four + 1], directions[3 * four + 2]);
}

/** `mean` is that of the normals that will be added. */
export function clearLobe(mean: v128): void {
  forward = mean;
  clearCovariance();
  for (let four = 0; four < FOURS; four++) truths[four] = splat(0);
}

export function addToLobe(normal: v128, share: f32): void {
  addOuter(sub(normal, forward), share);
  for (let four = 0; four < FOURS; four++)
    truths[four] = addScaled(truths[four], upper(cosinesOf(normal, four), splat(0)), share);
}

/** Returns the lobe's excess of flux. */
function tryExtent(cluster: i32, extent: f32): f32 {
  let excess = splat(0);
  let squares = splat(0);
  for (let four = 0; four < FOURS; four++) {
    const reach = tiltOf(cluster, directions[3 * four], directions[3 * four + 1], directions[3 * four + 2]);
    const error = sub(meanOfPositive(cosinesOf(forward, four), scale(reach, extent)), truths[four]);
    excess = add(excess, error);
    squares = add(squares, mul(error, error));
  }
  squaredError = sumLanes(squares) / (DIRECTIONS as f32);
  return sumLanes(excess);
}

/** Sets a cluster's `tilts`, as wide as keeps its flux. */
export function fitLobe(cluster: i32): void {
  factorCovariance(clusters.tilts, cluster);
  // A narrow lobe keeps its flux as it is, and too few of the directions graze it to tell.
  const leeway = EXTENT * LEEWAY * (1 - length(forward));
  let extent = EXTENT;
  for (let step = 1; step <= BISECTIONS; step++)
    extent -= copysign<f32>(leeway / ((1 << step) as f32), tryExtent(cluster, extent));
  tryExtent(cluster, extent);
  // The mean intensity of any facets is a quarter of their peaks.
  for (let k = 0; k < 3; k++)
    clusters.tilts[3 * cluster + k] = withW(scale(clusters.tilts[3 * cluster + k], extent), 4 * sqrt(squaredError));
}
