// How much of the chosen light gets to a footprint, in each colour: a mean over its samples, weighted by their light.

import { reserve } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import { passedHue, SOLID } from '../../compute/rays/hit.kernel';
import { laneOf } from '../../compute/rays/node.kernel';
import { LISTED, MAX_PACKETS, Packet, packetAt } from '../../compute/rays/packets.kernel';
import { tracePackets } from '../../compute/rays/shadow-rays.kernel';
import { near as nearBox, RAY_LENGTH } from '../../compute/rays/shaft.kernel';
import { lastBlocker, nearestHit, transmittanceAlong } from '../../compute/rays/traverse.kernel';
import { cosineDirection, golden, plasticU, plasticV } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  dot,
  dotFour,
  dots,
  lower,
  mix,
  mul,
  normalize,
  scale,
  splat,
  sub,
  sum,
  sumLanes,
  upper,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { departure, offHit, planeOf } from '../atlas/texel.kernel';
import { maskFootprint, maskPoint, offered, prepareMasks, received } from './bitmasks.kernel';
import { FACETS, gap, has, isLeaf, radiusOf, SPOTS, SUNS, strengthAt } from './clusters.kernel';
import { isHiddenBy } from './fittings.kernel';
import {
  crestOf,
  enclose,
  gridBox,
  gridCorners,
  gridMiddle,
  gridNormal,
  gridTexels,
  gridWidth,
  texelSize,
} from './grid.kernel';
import { drawSamples, firstOfSet, MAX_SAMPLES, MAX_SCOUTS, Samples, sampleAt, samplesAt } from './samples.kernel';
import { clusters } from './tables.kernel';

/** Pass as a corner to take the whole footprint. */
export const WHOLE = -1;

let light: i32 = 0;
/** The light's radius over its distance, up to 1. */
export let breadth: f32 = 0;
export let sampleCount: i32 = 1;
/** Whether the light is so near that each texel needs samples of its own. */
let near: bool = false;
/** Whether only a chink of it arrives. */
let chink: bool = false;
/** Whether the scouts are in the table, and the sum of the counts of the sets of samples that are. */
let scoutsDrawn: bool = false;
let setsDrawn: i32 = 0;
/** Whether the last `visibilityOf` came from bitmasks, which more samples would not improve. */
export let masked: bool = false;
const texelBox = boxAt(reserve<v128>(4), 0);
/** The samples' weights for each packet. */
const weights = reserve<v128>(MAX_PACKETS);

/** At a corner where rays are dear, the samples are spared if this many scouts agree. */
export let scoutCount: i32 = 1;
/** What got through along each scout, in the last `visibilityOf` that sent them. */
export const scouted = reserve<f32>(MAX_SCOUTS);

/** `samples` is a power of two, from 8. */
export function chooseLight(cluster: i32, samples: i32): void {
  light = cluster;
  sampleCount = samples;
  scoutCount = min(max(8, samples >> 2), MAX_SCOUTS);
  strengthAt(cluster, gridBox, gridNormal);
  breadth = min<f32>(1, radiusOf(cluster) / (gap + 1e-20));
  near = radiusOf(cluster) > gap && !has(cluster, SUNS);
  scoutsDrawn = chink = false;
  setsDrawn = 0;
  prepareMasks(cluster, 1);
}

/** Multiplies the samples by a power of two. Scouts then no longer speak for them, since a chink may fall between those. */
export function sampleChink(factor: i32): void {
  sampleCount *= factor;
  chink = true;
  prepareMasks(light, factor);
}

/** Has the scouts (0) or so many samples (1) drawn for a place, and gives the first of them in the table. */
function prepare(place: i32, set: i32, count: i32): i32 {
  const first = set * firstOfSet(count);
  if (near) {
    const x = place % gridWidth;
    const y = place / gridWidth;
    enclose(texelBox, x, y, x + 1, y + 1);
    drawSamples(light, first, count, texelBox, withW(texels.normals[gridTexels[place]], 0), true);
  } else if (set ? !(setsDrawn & count) : !scoutsDrawn)
    drawSamples(light, first, count, gridBox, gridNormal, has(light, SPOTS));
  if (set) setsDrawn |= count;
  else scoutsDrawn = true;
  return first;
}

/**
 * Whether some rays from a place to the light would go below its flat face. They then all start from the one point of
 * the smooth surface that is known to be clear of walls.
 */
export function isGrazed(place: i32): bool {
  const texel = gridTexels[place];
  if (wOf(texels.normals[texel]) === 0) return false;
  const span = has(light, SUNS) ? clusters.centers[light] : sub(clusters.centers[light], texels.origins[texel]);
  const lowest = normalize(addScaled(span, planeOf(texels.faces[texel]), -radiusOf(light)));
  return v128.any_true(v128.xor(departure(texel, lowest), texels.origins[texel]));
}

/** One component of four points in a footprint, from its first corner. @inline */
function inFootprint(across: f32, down: f32, skew: f32, s: v128, t: v128): v128 {
  return add(mul(s, add(splat(across), scale(t, skew))), scale(t, down));
}

/** Fills the packets and their weights from `count` samples, of a set of `strata`. Rays start from `origin`, or in the footprint beyond it. */
function aimPackets(place: i32, origin: v128, whole: bool, from: i32, count: i32, strata: f32): void {
  const normal = texels.normals[gridTexels[place]];
  const first = gridCorners[4 * place];
  const zero = splat(0);
  const across = whole ? sub(gridCorners[4 * place + 1], first) : zero;
  const down = whole ? sub(gridCorners[4 * place + 2], first) : zero;
  const skew = whole ? sub(sub(gridCorners[4 * place + 3], first), add(across, down)) : zero;
  const offset = sub(origin, nearBox.center);
  const converging = splat(has(light, SUNS) ? 0 : 1);
  const softening = splat((texelSize * texelSize) / 16 + 1e-30);
  // Each texel shifts the samples within their strata, or a pattern that repeats with the texels would bias them all.
  const shiftS = splat((golden(gridTexels[place], 0) - 0.5) / strata);
  const shiftT = splat((golden(gridTexels[place], 1 << 30) - 0.5) / strata);
  let i = 0;
  do {
    const samples = samplesAt(from + 4 * i);
    const s = add(samples.s, shiftS);
    const t = add(samples.t, shiftT);
    const x = inFootprint(xOf(across), xOf(down), xOf(skew), s, t);
    const y = inFootprint(yOf(across), yOf(down), yOf(skew), s, t);
    const z = inFootprint(zOf(across), zOf(down), zOf(skew), s, t);
    const spanX = sub(samples.x, mul(converging, add(x, splat(xOf(origin)))));
    const spanY = sub(samples.y, mul(converging, add(y, splat(yOf(origin)))));
    const spanZ = sub(samples.z, mul(converging, add(z, splat(zOf(origin)))));
    const squared = dots(spanX, spanY, spanZ, spanX, spanY, spanZ);
    const inverse = f32x4.div(splat(1), f32x4.sqrt(add(squared, splat(1e-30))));
    const aim = mul(dots(samples.lobeX, samples.lobeY, samples.lobeZ, spanX, spanY, spanZ), inverse);
    const lobe = lower(upper(add(aim, samples.lobeOffset), samples.floor), splat(1));
    const cosine = mul(upper(dotFour(normal, spanX, spanY, spanZ), zero), inverse);
    const weight = f32x4.div(mul(lobe, cosine), add(squared, softening));
    const packet = packetAt(i);
    packet.x = add(x, allX(offset));
    packet.y = add(y, allY(offset));
    packet.z = add(z, allZ(offset));
    packet.spanX = scale(spanX, RAY_LENGTH);
    packet.spanY = scale(spanY, RAY_LENGTH);
    packet.spanZ = scale(spanZ, RAY_LENGTH);
    packet.passed = v128.and(splat(1), f32x4.gt(weight, zero));
    weights[i] = weight;
  } while (4 * ++i < count);
}

/** The sums of the lanes of three vectors, and of all those in the fourth lane. */
function totals(red: v128, green: v128, blue: v128): v128 {
  const color = f32x4(sumLanes(red), sumLanes(green), sumLanes(blue), 0);
  return withW(color, sum(color));
}

// The light of the last `send`, and what arrived of it: by channel, and of all in the fourth lane.
let sent: v128 = splat(0);
let arrived: v128 = splat(0);

/** A fitting's web has its own shade in it already. So a sample that it hides counts for nothing, and as -1 among scouts. */
function dropHidden(index: i32, samples: Samples): void {
  const packet = packetAt(index);
  const hindered = v128.and(f32x4.lt(packet.passed, splat(1)), f32x4.gt(weights[index], splat(0)));
  for (
    let lanes = i32x4.bitmask(v128.and(hindered, i32x4.ne(packet.blockers, i32x4.splat(LISTED))));
    lanes;
    lanes &= lanes - 1
  ) {
    const offset = 4 * ctz(lanes);
    const ray = changetype<usize>(packet) + offset;
    const fitting = load<i32>(changetype<usize>(samples) + offset, offsetof<Samples>('fitting'));
    const span = laneOf(ray + offsetof<Packet>('spanX'));
    if (!isHiddenBy(fitting, add(nearBox.center, laneOf(ray)), span, load<i32>(ray, offsetof<Packet>('blockers'))))
      continue;
    store<f32>(weights.slot(index) + offset, 0);
    store<f32>(ray, -1, offsetof<Packet>('passed'));
  }
}

/** Traces the scouts (0) or so many samples (1). */
function send(place: i32, origin: v128, whole: bool, set: i32, rays: i32, start: i32, end: i32): void {
  const from = prepare(place, set, rays);
  sent = splat(0);
  arrived = splat(0);
  const last = from + rays;
  for (let first = from; first < last; first += 4 * MAX_PACKETS) {
    const count = min(4 * MAX_PACKETS, last - first);
    aimPackets(place, origin, whole, first, count, rays as f32);
    tracePackets(count >> 2, start, end);
    let red = splat(0);
    let green = splat(0);
    let blue = splat(0);
    let passedRed = splat(0);
    let passedGreen = splat(0);
    let passedBlue = splat(0);
    for (let i = 0; i < count; i += 4) {
      const samples = samplesAt(first + i);
      const packet = packetAt(i >> 2);
      if (v128.any_true(samples.fitting)) dropHidden(i >> 2, samples);
      const weight = weights[i >> 2];
      const passed = packet.passed;
      if (!set) v128.store(scouted.slot(i), passed);
      red = add(red, mul(weight, samples.red));
      green = add(green, mul(weight, samples.green));
      blue = add(blue, mul(weight, samples.blue));
      passedRed = add(passedRed, mul(mul(weight, passed), mul(samples.red, packet.red)));
      passedGreen = add(passedGreen, mul(mul(weight, passed), mul(samples.green, packet.green)));
      passedBlue = add(passedBlue, mul(mul(weight, passed), mul(samples.blue, packet.blue)));
    }
    sent = add(sent, totals(red, green, blue));
    arrived = add(arrived, totals(passedRed, passedGreen, passedBlue));
  }
}

/** Whether the last scouts, but for those that carry no light, all got through alike. */
function areUnanimous(): bool {
  const mean = splat(wOf(arrived) / wOf(sent));
  let differ = splat(0);
  for (let i = 0; i < scoutCount; i += 4) {
    const alike = f32x4.le(f32x4.abs(sub(packetAt(i >> 2).passed, mean)), scale(mean, 1e-5));
    differ = v128.or(differ, v128.andnot(f32x4.gt(weights[i >> 2], splat(0)), alike));
  }
  return wOf(sent) > 0 && !v128.any_true(differ);
}

/** A colour that no sample happened to carry goes as the others do. */
function sharesOf(part: v128, all: v128): v128 {
  if (!(wOf(all) > 0)) return splat(0);
  const shares = f32x4.div(part, all);
  return v128.bitselect(shares, splat(wOf(shares)), f32x4.gt(all, splat(0)));
}

/**
 * The share of the light that reaches a place's footprint or one corner of it: by channel, and of all in the fourth
 * lane. It takes so many `samples`. `start` and `end` are as `tracePackets` takes them.
 */
export function visibilityOf(place: i32, corner: i32, samples: i32, start: i32, end: i32): v128 {
  const point = gridCorners[4 * place + max(corner, 0)];
  masked = false;
  if (corner !== WHOLE && radiusOf(light) === 0) {
    // From a point to a point, all the samples are one ray.
    scouted[0] = max<f32>(0, traceScout(place, point, 0));
    return withW(scale(passedHue, scouted[0]), scouted[0]);
  }
  const grazed = isGrazed(place);
  const origin = grazed ? crestOf(gridTexels[place]) : point;
  const whole = corner === WHOLE && !grazed;
  if (end < 0 && corner !== WHOLE && samples === sampleCount) {
    send(place, origin, whole, 0, scoutCount, start, end);
    if ((areUnanimous() && !chink) || scoutCount === sampleCount) return sharesOf(arrived, sent);
  }
  const rays = min(MAX_SAMPLES, samples);
  masked = whole ? maskFootprint(place, breadth, rays, start, end) : maskPoint(place, origin, rays, start, end);
  if (masked) return sharesOf(received, offered);
  send(place, origin, whole, 1, rays, start, end);
  return sharesOf(arrived, sent);
}

/** What gets through from one scout to a point of a place, or -1 if the two do not face each other or the light is in its own way. */
export function traceScout(place: i32, point: v128, scout: i32): f32 {
  if (!scoutsDrawn) prepare(place, 0, scoutCount);
  const texel = gridTexels[place];
  const lane = sampleAt(scout);
  const target = laneOf(lane);
  const parallel = has(light, SUNS);
  const span = parallel ? target : sub(target, point);
  if (dot(span, texels.normals[texel]) <= 0) return -1;
  if (load<f32>(lane + offsetof<Samples>('floor')) === 0 && dot(span, laneOf(lane + offsetof<Samples>('lobeX'))) <= 0)
    return -1;
  const start = isGrazed(place) ? crestOf(texel) : point;
  const ray = scale(parallel ? span : sub(target, start), RAY_LENGTH);
  const passed = transmittanceAlong(start, ray);
  return passed < 1 && isHiddenBy(load<i32>(lane, offsetof<Samples>('fitting')), start, ray, lastBlocker) ? -1 : passed;
}

/** About the share of the light that reaches the surfaces which the grid sees. It sends one ray to those for each scout. */
export function visibilityAround(): f32 {
  if (!scoutsDrawn) prepare(gridMiddle, 0, scoutCount);
  const texel = gridTexels[gridMiddle];
  let passed: f32 = 0;
  for (let scout = 0; scout < scoutCount; scout++) {
    const direction = cosineDirection(texels.normals[texel], plasticU(scout + 1), plasticV(scout + 1));
    if (!nearestHit(departure(texel, direction), direction, Infinity, SOLID)) continue;
    const point = offHit();
    const target = laneOf(sampleAt(scout));
    passed += transmittanceAlong(point, scale(has(light, SUNS) ? target : sub(target, point), RAY_LENGTH));
  }
  return passed / (scoutCount as f32);
}

/** What gets through from one point of a cluster to a place's origin. It undoes `chooseLight`. */
export function glimpse(cluster: i32, place: i32): f32 {
  if (radiusOf(cluster) === 0 && !has(cluster, SUNS)) {
    // From the lamp, since what stands near it is likeliest to hide it from the whole grid.
    const target = texels.origins[gridTexels[place]];
    const from = mix(target, clusters.centers[cluster], RAY_LENGTH);
    return transmittanceAlong(from, scale(sub(target, from), RAY_LENGTH));
  }
  light = cluster;
  scoutsDrawn = true;
  drawSamples(cluster, 0, 1, gridBox, gridNormal, !isLeaf(cluster) && has(cluster, FACETS));
  return max<f32>(0, traceScout(place, texels.origins[gridTexels[place]], 0));
}
