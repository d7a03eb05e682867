// The samples of one light: each pairs a point of the light with a place in a footprint. Every texel uses the same
// ones, so penumbras have no grain.

import { reserve } from '../../compute/arrays.kernel';
import { Box } from '../../compute/rays/box.kernel';
import { hitDistance, SOLID } from '../../compute/rays/hit.kernel';
import { storeLanes } from '../../compute/rays/node.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { RAY_LENGTH } from '../../compute/rays/shaft.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { coneDirection, onDisc } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  clamp,
  cross,
  dot,
  dotFour,
  dots,
  length,
  mix,
  normalize,
  PI,
  scale,
  splat,
  sub,
  sum,
  tangentOf,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import {
  BALLS,
  FACETS,
  gap,
  has,
  isLeaf,
  RODS,
  radiusOf,
  SPOTS,
  SUNS,
  shapeOf,
  strengthAt,
  UNBROKEN,
} from './clusters.kernel';
import { isMeasured } from './fittings.kernel';
import { SHORT_OF } from './footprint.kernel';
import { intensityToward, isCurved } from './lobes.kernel';
import { clusters } from './tables.kernel';

export const MAX_SAMPLES = 8192;
/** Scouts are a smaller set before the samples, which tells whether those are needed. */
export const MAX_SCOUTS = 32;

/** Four samples. */
@unmanaged
export class Samples {
  /** The point of the light. */
  x: v128;
  y: v128;
  z: v128;
  /** What it sends, over its chance of being drawn. */
  red: v128;
  green: v128;
  blue: v128;
  /** The share of that in a direction is the dot product with this, plus the offset; at least `floor`, at most 1. */
  lobeX: v128;
  lobeY: v128;
  lobeZ: v128;
  lobeOffset: v128;
  floor: v128;
  /** Across and down the footprint. */
  s: v128;
  t: v128;
  /** The number of the fitting that it is on, if that is measured; or 0. */
  fitting: v128;
}

const table = reserve<u8>((firstOfSet(2 * MAX_SAMPLES) / 4) * offsetof<Samples>());

/** The table has room for the scouts, and then for a set of each count that is a power of two. */
export function firstOfSet(samples: i32): i32 {
  return MAX_SCOUTS + samples;
}

/** The four samples from `index`, a multiple of 4. */
export function samplesAt(index: i32): Samples {
  return changetype<Samples>(table.slot((index >> 2) * offsetof<Samples>()));
}

/** The address of one sample's lane of `Samples.x`. */
export function sampleAt(index: i32): usize {
  return changetype<usize>(samplesAt(index)) + 4 * (index & 3);
}

/** A triangle is a sliver if its longest edge is this many times its shortest. */
const SLIVER: f32 = 3;
/** A direction that few edges lie at a right angle to. */
const OBLIQUE = f32x4(0.81, 0.53, 0.25, 0);

// What is being drawn.
let start: i32 = 0;
let count: i32 = 1;
let surface: Box = changetype<Box>(0);
let surfaceNormal: v128 = splat(0);
/** Whether samples go where the surface gets its light from, rather than by power alone. */
let aimed: bool = false;
let fitting: i32 = 0;

/** The two coordinates of the point of this rank in Larcher and Pillichshammer's net, which is even from any angle. */
function netU(rank: i32, count: i32): f32 {
  return ((rank as f32) + 0.5) / (count as f32);
}

function netV(rank: i32, count: i32): f32 {
  let row = 0;
  for (let bit = count >> 1, rest = rank; rest; bit >>= 1, rest >>= 1) row |= bit * (popcnt(rest) & 1);
  return netU(row, count);
}

/**
 * The rank in the footprint that goes with a rank on the light: a product without carries. Of all factors that give a
 * permutation at each count from 8 to 512, this one is the most even in four dimensions.
 */
function partnerOf(rank: i32): i32 {
  let product = 0;
  for (let rest = rank; rest; rest &= rest - 1) product ^= 4806 << ctz(rest);
  return (product >> 8) & (count - 1);
}

function setSample(rank: i32, point: v128, color: v128, lobe: v128, floor: f32): void {
  const partner = partnerOf(rank);
  const lane = sampleAt(start + rank);
  storeLanes(lane, point);
  storeLanes(lane + offsetof<Samples>('red'), color);
  storeLanes(lane + offsetof<Samples>('lobeX'), lobe);
  storeLanes(lane + offsetof<Samples>('lobeOffset'), f32x4(wOf(lobe), floor, netU(partner, count), 0));
  store<f32>(lane + offsetof<Samples>('t'), netV(partner, count));
  store<i32>(lane + offsetof<Samples>('fitting'), fitting);
}

/** The first rank whose first coordinate is at least this. */
function rankAt(u: f32): i32 {
  return ceil<f32>(u * (count as f32) - 0.5) as i32;
}

/**
 * A point of a lamp, at an offset from its centre. It stops short of whatever the lamp reaches through, so that one
 * close under a ceiling loses nothing.
 */
export function reachFrom(center: v128, offset: v128): v128 {
  const reach = length(offset);
  const stopped = reach > 0 && nearestHit(center, scale(offset, 1 / reach), reach / SHORT_OF, SOLID);
  return addScaled(center, offset, stopped ? (SHORT_OF * hitDistance) / reach : 1);
}

/** Whether nothing could stop `reachFrom` short on a disc. One search costs less than its rays. */
function isDiscFree(center: v128, normal: v128, radius: f32): bool {
  const reach = splat(radius / SHORT_OF);
  findOverlaps(sub(center, reach), add(center, reach), center, normal, -1e-3 * radius, 1e-3 * radius);
  return nextOverlap() < 0;
}

/**
 * A lamp with a radius is a disc that faces the surface. Its points count a little outside a spot's cone, where its
 * centre may not.
 */
function drawLamp(leaf: i32, low: f32, high: f32): void {
  const center = clusters.centers[leaf];
  const shape = shapeOf(leaf, 0);
  const color = scale(clusters.powers[leaf], 1 / (high - low));
  let lobe = f32x4(0, 0, 0, 1);
  if (has(leaf, SPOTS) && (xOf(shape) === 0 || high - low < 1)) {
    lobe = withW(scale(clusters.axes[leaf], -2 * zOf(shape)), (yOf(shape) - 2) * zOf(shape));
  }
  const sun = has(leaf, SUNS);
  const toward = sun || xOf(shape) > 0 ? normalize(sun ? center : sub(surface.center, center)) : center;
  // It may lie on a surface, and then belongs to the side that it is seen from.
  const inside = mix(surface.center, center, RAY_LENGTH);
  const free = !sun && xOf(shape) > 0 && rankAt(high) - rankAt(low) > 2 && isDiscFree(inside, toward, xOf(shape));
  for (let rank = rankAt(low), end = rankAt(high); rank < end; rank++) {
    const u = (netU(rank, count) - low) / (high - low);
    const v = netV(rank, count);
    let point = center;
    if (sun && xOf(shape) < 1) point = scale(coneDirection(toward, xOf(shape), u, v), length(center));
    else if (!sun && xOf(shape) > 0) {
      const offset = scale(onDisc(toward, u, v), xOf(shape));
      point = free ? add(inside, offset) : reachFrom(inside, offset);
    }
    setSample(rank, point, color, lobe, 1e-4);
  }
}

/** Draws evenly on the cap of a ball that any of the surface can see. */
function drawBall(leaf: i32, low: f32, high: f32): void {
  const center = clusters.centers[leaf];
  const radius = xOf(shapeOf(leaf, 0));
  const distance = max(radius, length(sub(surface.center, center)));
  const toward = normalize(sub(surface.center, center));
  const reach = surface.radius;
  const angle = Mathf.acos(radius / (distance + reach)) + (reach < distance ? Mathf.asin(reach / distance) : PI);
  const cosine = Mathf.cos(min(angle, PI));
  const color = scale(clusters.powers[leaf], (2 - 2 * cosine) / (high - low));
  for (let rank = rankAt(low), end = rankAt(high); rank < end; rank++) {
    const normal = coneDirection(toward, cosine, (netU(rank, count) - low) / (high - low), netV(rank, count));
    setSample(rank, addScaled(center, normal, radius), color, withW(scale(normal, -1), 0), 0);
  }
}

/** Draws on the side of a rod that the surface can see. If `aimed`, the samples are even in their angle from there. */
function drawRod(leaf: i32, low: f32, high: f32): void {
  const end = shapeOf(leaf, 0);
  const along = shapeOf(leaf, 1);
  const foot = dot(sub(surface.center, end), along);
  const outward = addScaled(sub(surface.center, end), along, -foot);
  const facing = length(outward) > wOf(end) + 2 * surface.radius;
  const toward = facing ? normalize(outward) : tangentOf(along);
  const aside = cross(along, toward);
  const depth = length(outward) + surface.radius + wOf(end);
  const first = aimed ? Mathf.atan(-foot / depth) : 0;
  const last = aimed ? Mathf.atan((wOf(along) - foot) / depth) : 0;
  const stop = rankAt(high);
  const step = (last - first) / ((count as f32) * (high - low));
  const turn = aimed && stop - rankAt(low) > 1 ? Mathf.tan(step) : 0;
  let tangent = aimed ? Mathf.tan(first + step * (count as f32) * (netU(rankAt(low), count) - low)) : 0;
  for (let rank = rankAt(low); rank < stop; rank++, tangent = (tangent + turn) / (1 - tangent * turn)) {
    const u = (netU(rank, count) - low) / (high - low);
    const stretch: f32 = aimed ? ((last - first) * depth * (1 + tangent * tangent)) / wOf(along) : 1;
    // On the near side, samples are even across its outline.
    const v: f32 = 2 * netV(rank, count) - 1;
    const sine = facing ? v : Mathf.sin(PI * v);
    const cosine = facing ? sqrt<f32>(1 - v * v) : Mathf.cos(PI * v);
    const normal = addScaled(scale(toward, cosine), aside, sine);
    const point = addScaled(addScaled(end, along, aimed ? foot + depth * tangent : u * wOf(along)), normal, wOf(end));
    const color = scale(clusters.powers[leaf], (stretch * (facing ? 1 / cosine : PI)) / (high - low));
    setSample(rank, point, color, withW(scale(normal, -1), 0), 0);
  }
}

/**
 * About the irradiance from a triangle of unit radiance: its solid angle, after van Oosterom and Strackee, times the mean
 * cosine of its corners. It is 0 only if the triangle lies below the horizon of the whole surface.
 */
function weighTriangle(first: v128, second: v128, third: v128): f32 {
  const a = sub(first, surface.center);
  const b = sub(second, surface.center);
  const c = sub(third, surface.center);
  const xs = f32x4(xOf(a), xOf(b), xOf(c), 0);
  const ys = f32x4(yOf(a), yOf(b), yOf(c), 0);
  const zs = f32x4(zOf(a), zOf(b), zOf(c), 0);
  const lengths = add(f32x4.sqrt(dots(xs, ys, zs, xs, ys, zs)), splat(surface.radius));
  const span = cross(sub(b, a), sub(c, a));
  const volume = abs(dot(span, a)) + length(span) * surface.radius;
  const level = xOf(lengths) * yOf(lengths) * zOf(lengths) + dot(vector(dot(b, c), dot(c, a), dot(a, b)), lengths);
  const both = sqrt(volume * volume + level * level);
  const angle = volume * sqrt<f32>(8 / (both * (both + level) + 1e-3 * volume * volume + 1e-36));
  const heights = add(dotFour(surfaceNormal, xs, ys, zs), splat(surface.reach(surfaceNormal)));
  return (angle * sum(upper(splat(0), add(f32x4.div(heights, lengths), splat(wOf(surfaceNormal)))))) / 3;
}

/**
 * Draws on a share of a facet. For a surface near it, the triangle is halved across its longest edge until its parts are
 * small for their distance. The first coordinate shares the samples out; once one is alone, its second, `v`, goes on.
 */
function drawTriangle(leaf: i32, a: v128, b: v128, c: v128, share: f32, low: f32, high: f32, v: f32): void {
  const first = rankAt(low);
  const end = rankAt(high);
  if (first === end) return;
  const longest = length(sub(b, a));
  if (max(length(sub(c, b)), length(sub(a, c))) > 1.001 * longest) {
    drawTriangle(leaf, b, c, a, share, low, high, v);
    return;
  }
  // Slivers side by side all run one way, so that the second coordinate spreads their samples along them.
  if (dot(sub(b, a), OBLIQUE) < 0) {
    drawTriangle(leaf, b, a, c, share, low, high, v);
    return;
  }
  const middle = mix(a, b, 0.5);
  const floor = radiusOf(leaf) / 256;
  if (aimed && longest * 2 > length(sub(middle, surface.center)) + surface.radius + floor) {
    const chance = divide(0, 1, weighTriangle(a, middle, c), weighTriangle(b, middle, c));
    const along = v < 0 ? netV(first, count) : v;
    if (end - first > 1) {
      const split = divide(low, high, chance, 1 - chance);
      drawTriangle(leaf, c, a, middle, share / 2, low, split, v);
      drawTriangle(leaf, b, c, middle, share / 2, split, high, v);
    } else if (along < chance) drawTriangle(leaf, c, a, middle, share / 2 / chance, low, high, along / chance);
    else
      drawTriangle(
        leaf,
        b,
        c,
        middle,
        share / 2 / (1 - chance),
        low,
        high,
        min<f32>(0.999, (along - chance) / (1 - chance)),
      );
    return;
  }
  const color = scale(clusters.powers[leaf], share / (high - low));
  const lobe = withW(scale(clusters.axes[leaf], -1), 0);
  const toA = length(sub(c, a));
  const toB = length(sub(c, b));
  for (let rank = first; rank < end; rank++) {
    const u = clamp((netU(rank, count) - low) / (high - low), 0, 1);
    const along = v < 0 ? netV(rank, count) : v;
    let point: v128;
    if (toA * SLIVER < longest) point = fromApex(b, a, c, 1 - along, u);
    else if (toB * SLIVER < longest) point = fromApex(a, b, c, along, u);
    else point = fromApex(c, a, b, u, along);
    setSample(rank, point, color, lobe, 0);
  }
}

/** The point that has this share of a triangle's area nearer its apex, and lies this share of the way across. */
function fromApex(apex: v128, left: v128, right: v128, share: f32, across: f32): v128 {
  return mix(apex, mix(left, right, across), sqrt(share));
}

function divide(low: f32, high: f32, first: f32, second: f32): f32 {
  return min(high, low + (high - low) * (first + second > 0 ? first / (first + second) : 0.5));
}

/** About its irradiance. Close to a sheet of facets, the few nearest give most of that, which no box tells. */
function weigh(cluster: i32): f32 {
  const strength = strengthAt(cluster, surface, surfaceNormal);
  if (strength === 0 || !has(cluster, FACETS) || !has(cluster, UNBROKEN)) return strength;
  if (isLeaf(cluster)) {
    const corner = shapeOf(cluster, 0);
    return (
      (sum(clusters.powers[cluster]) / wOf(corner)) * weighTriangle(corner, shapeOf(cluster, 1), shapeOf(cluster, 2))
    );
  }
  const child = clusters.children[cluster];
  return gap < radiusOf(cluster) / 4 ? weigh(child) + weigh(child + 1) : strength;
}

/** Draws the samples whose first coordinate lies from `low` up to `high`. */
function draw(cluster: i32, low: f32, high: f32): void {
  if (rankAt(low) === rankAt(high)) return;
  if (!isLeaf(cluster)) {
    const child = clusters.children[cluster];
    let split: f32;
    if (aimed) split = divide(low, high, weigh(child), weigh(child + 1));
    else if (isCurved(cluster))
      split = divide(low, high, intensityToward(child, surface), intensityToward(child + 1, surface));
    else split = divide(low, high, sum(clusters.powers[child]), sum(clusters.powers[child + 1]));
    const measured = isMeasured(cluster);
    if (measured) fitting = clusters.fittings[cluster];
    draw(child, low, split);
    draw(child + 1, split, high);
    if (measured) fitting = 0;
  } else if (has(cluster, RODS)) drawRod(cluster, low, high);
  else if (has(cluster, BALLS)) drawBall(cluster, low, high);
  else if (!has(cluster, FACETS)) drawLamp(cluster, low, high);
  else drawTriangle(cluster, shapeOf(cluster, 0), shapeOf(cluster, 1), shapeOf(cluster, 2), 1, low, high, -1);
}

/** Draws a power of two of samples into the table from `first`, for surface in a box with a normal as `strengthAt` takes it. */
export function drawSamples(cluster: i32, first: i32, samples: i32, box: Box, normal: v128, aim: bool): void {
  start = first;
  count = samples;
  surface = box;
  surfaceNormal = normal;
  aimed = aim;
  draw(cluster, 0, 1);
}
