// The formulas for unshadowed irradiance, at four points at a time. Each gives a factor for the light's power.

import { reserve, Vectors } from '../../compute/arrays.kernel';
import { laneOf, storeLanes } from '../../compute/rays/node.kernel';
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
  lower,
  mul,
  normalize,
  PI,
  scale,
  splat,
  sub,
  upper,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { FACETS, forwardOf, has, isBall, LINEAR, SPOTS, SUNS, shapeOf } from './clusters.kernel';
import { EXTENT } from './covariance.kernel';
import { chooseFitting, dipsBelow, readWeb, seenCenter, seenIntensity } from './fittings.kernel';
import { gridBox, MAX_PLACES } from './grid.kernel';
import { isCurved, meanOfPositive, reachOf, tiltOf } from './lobes.kernel';
import { profileToward } from './profiles.kernel';
import { clusters, direct } from './tables.kernel';

/** Four points of surface, with their normals. */
@unmanaged
export class Points {
  x: v128;
  y: v128;
  z: v128;
  normalX: v128;
  normalY: v128;
  normalZ: v128;
}

/** A point lies within a ball's facets below this share of its squared radius. */
const WITHIN: f32 = 0.98;

/** In radians: half of an angle over which a fitting's light changes by a few percent at most. */
const NARROW: f32 = 0.04;

/** The grid's places, and some more. */
export const MAX_POINTS = MAX_PLACES + 20;
const points = reserve<f32>(6 * MAX_POINTS);
export const factors = reserve<f32>(MAX_POINTS);

/** The four points from `index`, a multiple of 4. */
function fourAt(index: i32): Points {
  return changetype<Points>(points.slot(6 * index));
}

export function setPoint(index: i32, position: v128, normal: v128): void {
  const lane = changetype<usize>(fourAt(index & ~3)) + 4 * (index & 3);
  storeLanes(lane, position);
  storeLanes(lane + offsetof<Points>('normalX'), normal);
}

function shineSun(leaf: i32, from: i32, to: i32): void {
  const toward = normalize(clusters.centers[leaf]);
  for (let i = from; i < to; i += 4) {
    const four = fourAt(i);
    v128.store(factors.slot(i), upper(dotFour(toward, four.normalX, four.normalY, four.normalZ), splat(0)));
  }
}

/** For the spans from four points to a lamp. */
function profileAtFour(profile: i32, x: v128, y: v128, z: v128): v128 {
  return f32x4(
    profileToward(direct.profiles, profile, vector(-xOf(x), -xOf(y), -xOf(z))),
    profileToward(direct.profiles, profile, vector(-yOf(x), -yOf(y), -yOf(z))),
    profileToward(direct.profiles, profile, vector(-zOf(x), -zOf(y), -zOf(z))),
    profileToward(direct.profiles, profile, vector(-wOf(x), -wOf(y), -wOf(z))),
  );
}

/** Sets the factors, or adds to them, for a share of a cluster's power that shines from an offset to its centre. */
function shinePoint(cluster: i32, offset: v128, share: f32, adding: bool, from: i32, to: i32): void {
  const center = add(clusters.centers[cluster], offset);
  const zero = splat(0);
  const axis = clusters.axes[cluster];
  const spot = has(cluster, SPOTS);
  const flat = has(cluster, FACETS);
  const linear = has(cluster, LINEAR);
  const range = clusters.ranges[cluster];
  const cone = spot ? shapeOf(cluster, 0) : zero;
  const backward = scale(forwardOf(cluster), -1);
  const curved = flat && isCurved(cluster);
  let i = from;
  do {
    const four = fourAt(i);
    let x = sub(allX(center), four.x);
    let y = sub(allY(center), four.y);
    let z = sub(allZ(center), four.z);
    const inverse = f32x4.div(splat(1), f32x4.sqrt(add(dots(x, y, z, x, y, z), splat(1e-30))));
    const cosine = mul(upper(dots(x, y, z, four.normalX, four.normalY, four.normalZ), zero), inverse);
    let factor = mul(scale(cosine, share), linear ? inverse : mul(inverse, inverse));
    if (range < Infinity) {
      const near = scale(dots(x, y, z, x, y, z), 1 / (range * range));
      factor = mul(factor, upper(sub(splat(1), mul(near, near)), zero));
    }
    if (flat) {
      const mean = dotFour(backward, x, y, z);
      factor = mul(factor, mul(curved ? meanOfPositive(mean, tiltOf(cluster, x, y, z)) : upper(mean, zero), inverse));
    } else if (spot) {
      if (wOf(cone) > 0) factor = mul(factor, profileAtFour(wOf(cone) as i32, x, y, z));
      // A chord from the axis keeps its precision in a narrow cone, where a cosine does not.
      x = add(mul(x, inverse), splat(xOf(axis)));
      y = add(mul(y, inverse), splat(yOf(axis)));
      z = add(mul(z, inverse), splat(zOf(axis)));
      const ramp = lower(upper(mul(sub(splat(yOf(cone)), dots(x, y, z, x, y, z)), splat(zOf(cone))), zero), splat(1));
      factor = mul(factor, mul(ramp, ramp));
    }
    v128.store(factors.slot(i), adding ? add(v128.load(factors.address(i)), factor) : factor);
    i += 4;
  } while (i < to);
}

/**
 * A sun, a lamp, a ball, or a cluster that is far off. That shines from its centre, or from a pair of points along each of its
 * first `ways` deviations, which together have its covariance.
 */
export function shineCenter(cluster: i32, ways: i32, from: i32, to: i32): void {
  if (has(cluster, SUNS)) shineSun(cluster, from, to);
  else if (isBall(cluster)) shineBall(cluster, from, to);
  else if (ways === 0) shinePoint(cluster, splat(0), 1, false, from, to);
  for (let i = 0; i < 2 * ways; i++) {
    const offset = scale(clusters.deviations[3 * cluster + (i >> 1)], sqrt(ways as f32) * (i & 1 ? -1 : 1));
    shinePoint(cluster, offset, 0.5 / (ways as f32), i > 0, from, to);
  }
}

/** From 0 to π, by the series of Abramowitz and Stegun 4.4.49, which is good to the last bits of a float. @inline */
function angleOf(sine: v128, cosine: v128): v128 {
  const size = f32x4.abs(cosine);
  const ratio = f32x4.div(f32x4.min(sine, size), f32x4.max(sine, size));
  const square = mul(ratio, ratio);
  let series = add(mul(square, splat(0.0028662257)), splat(-0.0161657367));
  series = add(mul(square, series), splat(0.0429096138));
  series = add(mul(square, series), splat(-0.07528964));
  series = add(mul(square, series), splat(0.1065626393));
  series = add(mul(square, series), splat(-0.1420889944));
  series = add(mul(square, series), splat(0.1999355085));
  series = add(mul(square, series), splat(-0.3333314528));
  let angle = mul(ratio, add(mul(square, series), splat(1)));
  angle = v128.bitselect(sub(splat(PI / 2), angle), angle, f32x4.gt(sine, size));
  return v128.bitselect(sub(splat(PI), angle), angle, f32x4.lt(cosine, splat(0)));
}

/** One edge's term of Lambert's formula: the angle from a to b, times the cosine of their plane's normal. @inline */
function arc(four: Points, ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  const ex = sub(ax, bx);
  const ey = sub(ay, by);
  const ez = sub(az, bz);
  const x = sub(mul(by, ez), mul(bz, ey));
  const y = sub(mul(bz, ex), mul(bx, ez));
  const z = sub(mul(bx, ey), mul(by, ex));
  const sine = f32x4.sqrt(add(dots(x, y, z, x, y, z), splat(1e-36)));
  const cosine = dots(ax, ay, az, bx, by, bz);
  const angle = angleOf(sine, cosine);
  return f32x4.div(mul(angle, dots(x, y, z, four.normalX, four.normalY, four.normalZ)), sine);
}

/** Lambert's formula for a triangle of unit radiance, cut off at the horizon, and doubled. @inline */
function lambert(four: Points, leaf: i32): v128 {
  const zero = splat(0);
  let total = zero;
  // Where the outline sets and rises. If it does neither, the arc between them is nothing.
  let setX = zero;
  let setY = zero;
  let setZ = zero;
  let riseX = zero;
  let riseY = zero;
  let riseZ = zero;
  let cut = false;
  for (let corner = 0; corner < 3; corner++) {
    const a = shapeOf(leaf, corner);
    const b = shapeOf(leaf, corner === 2 ? 0 : corner + 1);
    let ax = sub(splat(xOf(a)), four.x);
    let ay = sub(splat(yOf(a)), four.y);
    let az = sub(splat(zOf(a)), four.z);
    let bx = sub(splat(xOf(b)), four.x);
    let by = sub(splat(yOf(b)), four.y);
    let bz = sub(splat(zOf(b)), four.z);
    const heightA = dots(ax, ay, az, four.normalX, four.normalY, four.normalZ);
    const heightB = dots(bx, by, bz, four.normalX, four.normalY, four.normalZ);
    const upA = f32x4.gt(heightA, zero);
    const upB = f32x4.gt(heightB, zero);
    if (v128.any_true(v128.xor(upA, upB))) {
      cut = true;
      const share = f32x4.div(heightA, sub(heightA, heightB));
      const sets = v128.andnot(upA, upB);
      const rises = v128.andnot(upB, upA);
      const x = add(ax, mul(sub(bx, ax), share));
      const y = add(ay, mul(sub(by, ay), share));
      const z = add(az, mul(sub(bz, az), share));
      setX = v128.bitselect(x, setX, sets);
      setY = v128.bitselect(y, setY, sets);
      setZ = v128.bitselect(z, setZ, sets);
      riseX = v128.bitselect(x, riseX, rises);
      riseY = v128.bitselect(y, riseY, rises);
      riseZ = v128.bitselect(z, riseZ, rises);
      ax = v128.bitselect(x, ax, rises);
      ay = v128.bitselect(y, ay, rises);
      az = v128.bitselect(z, az, rises);
      bx = v128.bitselect(x, bx, sets);
      by = v128.bitselect(y, by, sets);
      bz = v128.bitselect(z, bz, sets);
    }
    const above = v128.or(upA, upB);
    if (v128.any_true(above)) total = add(total, v128.and(arc(four, ax, ay, az, bx, by, bz), above));
  }
  return cut ? add(total, arc(four, setX, setY, setZ, riseX, riseY, riseZ)) : total;
}

/** A facet, exactly. Its area is in the fourth lane of its first corner. */
export function shineFacet(leaf: i32, from: i32, to: i32): void {
  const corner = shapeOf(leaf, 0);
  const normal = clusters.axes[leaf];
  const plane = splat(dot(corner, normal));
  for (let i = from; i < to; i += 4) {
    const four = fourAt(i);
    let factor = f32x4.gt(dotFour(normal, four.x, four.y, four.z), plane);
    if (v128.any_true(factor))
      factor = v128.and(factor, upper(splat(0), mul(lambert(four, leaf), splat(0.5 / wOf(corner)))));
    v128.store(factors.slot(i), factor);
  }
}

/** A rod, as a line whose intensity goes as the sine of the angle from it, cut off at the horizon. */
export function shineRod(leaf: i32, from: i32, to: i32): void {
  const start = shapeOf(leaf, 0);
  const along = shapeOf(leaf, 1);
  const zero = splat(0);
  for (let i = from; i < to; i += 4) {
    const four = fourAt(i);
    let x = sub(allX(start), four.x);
    let y = sub(allY(start), four.y);
    let z = sub(allZ(start), four.z);
    // Its ends, measured along it from its nearest point; and the way to that point.
    let first = dotFour(along, x, y, z);
    let last = add(first, splat(wOf(along)));
    x = sub(x, mul(first, allX(along)));
    y = sub(y, mul(first, allY(along)));
    z = sub(z, mul(first, allZ(along)));
    const fromAxis = f32x4.sqrt(dots(x, y, z, x, y, z));
    // The side that shows is nearer than the axis, by π/4 radii on average, and less than half of the tube. So the line
    // is drawn in and dimmed by one factor, which leaves an endless tube exact.
    const shrink = f32x4.div(fromAxis, add(fromAxis, splat((PI / 4) * wOf(start))));
    const distance = mul(fromAxis, shrink);
    const squared = mul(distance, distance);
    const height = mul(dots(x, y, z, four.normalX, four.normalY, four.normalZ), shrink);
    const slope = dotFour(along, four.normalX, four.normalY, four.normalZ);
    const horizon = f32x4.div(f32x4.neg(height), slope);
    const falling = i32x4.lt_s(slope, zero);
    first = upper(first, v128.bitselect(first, horizon, falling));
    last = lower(last, v128.bitselect(horizon, last, falling));
    const toFirst = f32x4.div(splat(1), add(squared, mul(first, first)));
    const toLast = f32x4.div(splat(1), add(squared, mul(last, last)));
    const angle = angleOf(mul(distance, sub(last, first)), add(squared, mul(first, last)));
    const across = add(f32x4.div(angle, distance), sub(mul(last, toLast), mul(first, toFirst)));
    const total = add(f32x4.div(mul(height, across), distance), mul(mul(slope, distance), sub(toFirst, toLast)));
    const seen = v128.and(f32x4.gt(last, first), f32x4.gt(fromAxis, splat(wOf(start))));
    v128.store(factors.slot(i), v128.and(seen, upper(zero, scale(mul(total, shrink), 0.5 / wOf(along)))));
  }
}

/** Adds a fitting's irradiance to `sums`. Where the horizon cuts it, its heights are taken to be spread evenly. */
export function addFitting(cluster: i32, alone: bool, sums: Vectors, from: i32, to: i32): void {
  const extent: f32 = dipsBelow(cluster) ? EXTENT : 0;
  const first = scale(clusters.deviations[3 * cluster], extent);
  const second = scale(clusters.deviations[3 * cluster + 1], extent);
  const third = scale(clusters.deviations[3 * cluster + 2], extent);
  chooseFitting(cluster);
  // Among many, one that is far off may look the same from all of the grid.
  const once = !alone && gridBox.radius < NARROW * length(sub(clusters.centers[cluster], gridBox.center));
  if (once) readWeb(gridBox.center);
  for (let i = from; i < to; i++) {
    const lane = changetype<usize>(fourAt(i & ~3)) + 4 * (i & 3);
    const point = laneOf(lane);
    const normal = laneOf(lane + offsetof<Points>('normalX'));
    if (!once) readWeb(point);
    const reach = reachOf(first, second, third, allX(normal), allY(normal), allZ(normal));
    const height = xOf(meanOfPositive(splat(dot(normal, sub(seenCenter, point))), reach));
    const distance = length(sub(clusters.centers[cluster], point));
    sums[i] = addScaled(sums[i], seenIntensity, height / (distance * distance * distance));
  }
}

/** A ball, by Snyder's formula where the horizon cuts it. Above that, it shines exactly as a point does. */
function shineBall(leaf: i32, from: i32, to: i32): void {
  const center = clusters.centers[leaf];
  const radius = yOf(shapeOf(leaf, 0));
  const zero = splat(0);
  for (let i = from; i < to; i += 4) {
    const four = fourAt(i);
    const x = sub(allX(center), four.x);
    const y = sub(allY(center), four.y);
    const z = sub(allZ(center), four.z);
    const squared = dots(x, y, z, x, y, z);
    const height = dots(x, y, z, four.normalX, four.normalY, four.normalZ);
    const cube = mul(squared, f32x4.sqrt(squared));
    let factor = f32x4.div(upper(height, zero), cube);
    const cut = f32x4.lt(f32x4.abs(height), splat(radius));
    if (v128.any_true(cut)) {
      // The length of a tangent to the ball, and the radius of the circle that the horizon cuts from it.
      const tangent = f32x4.sqrt(upper(sub(squared, splat(radius * radius)), splat(1e-8 * radius * radius)));
      const chord = f32x4.sqrt(upper(sub(splat(radius * radius), mul(height, height)), splat(1e-30)));
      const risen = angleOf(mul(chord, f32x4.sqrt(squared)), f32x4.neg(mul(tangent, height)));
      const level = sub(angleOf(chord, tangent), f32x4.div(mul(tangent, chord), squared));
      const total = addScaled(f32x4.div(mul(height, risen), cube), level, 1 / (radius * radius));
      factor = v128.bitselect(upper(scale(total, 1 / PI), zero), factor, cut);
    }
    v128.store(factors.slot(i), v128.and(factor, f32x4.gt(squared, splat(WITHIN * radius * radius))));
  }
}
