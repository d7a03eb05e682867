// A sensor counts the photons that cross a disc about it, as wide a one as its light is even over.

import { reserve } from '../../compute/arrays.kernel';
import { itemAt, setBox } from '../../compute/rays/build.kernel';
import { hitDistance, SOLID } from '../../compute/rays/hit.kernel';
import { NODE_AXIS, NODE_CHILDREN, NODE_HIGH, NODE_WIDTH } from '../../compute/rays/node.kernel';
import { rayDirection, rayOrigin, tintAlong } from '../../compute/rays/optics.kernel';
import { bvh, tree } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { onDisc } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  dot,
  largest,
  length,
  mul,
  normalize,
  PI,
  scale,
  splat,
  sub,
  sum,
  upper,
  vector,
  withW,
  wOf,
} from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { falloffAt } from '../photons/sources.kernel';
import { addPhoton, photonsIn } from './catch.kernel';
import { catches, caustics, discs } from './tables.kernel';

/** @shared */
export const RINGS = 7;
/** A disc is wide enough at this relative noise, were its photons random; and too wide once it is this many deviations off. */
const QUIET: f32 = 0.012;
const OUTLYING: f32 = 3.5;
const CLEARING_RAYS = 16;

const pending = reserve<i32>(512);
/** What crosses each of a sensor's discs, over its area. */
const means = reserve<v128>(RINGS);

function binOf(sensor: i32, ring: i32): i32 {
  return discs.firstTexel + RINGS * sensor + ring;
}

/** @job For each sensor: a disc that reaches through nothing, and its box. */
export function clearDisc(sensor: i32): void {
  const center = texels.origins[discs.firstTexel + sensor];
  const normal = texels.normals[discs.firstTexel + sensor];
  let radius = discs.mostRadius;
  for (let ray = 0; ray < CLEARING_RAYS; ray++) {
    const angle: f32 = (2 * PI * (ray as f32)) / (CLEARING_RAYS as f32);
    const way = normalize(onDisc(normal, 0.5 + Mathf.cos(angle) / 2, 0.5 + Mathf.sin(angle) / 2));
    if (nearestHit(center, way, radius, SOLID)) radius = hitDistance;
  }
  radius = max(radius, discs.leastRadius);
  discs.radii[sensor] = radius;
  const reach = addScaled(splat(bvh.tieReach), f32x4.sqrt(upper(sub(splat(1), mul(normal, normal)), splat(0))), radius);
  setBox(sensor, sensor, sub(center, reach), add(center, reach));
}

function crossDisc(sensor: i32, flux: v128, travelled: f32, limit: f32): void {
  const normal = texels.normals[discs.firstTexel + sensor];
  const span = sub(texels.origins[discs.firstTexel + sensor], rayOrigin);
  const distance = dot(span, normal) / dot(rayDirection, normal);
  if (!(dot(rayDirection, normal) < 0 && distance > 0 && distance <= limit)) return;
  const off = length(addScaled(span, rayDirection, -distance));
  if (!(off < discs.radii[sensor])) return;
  const ring = min(RINGS - 1, 32 - clz((off / discs.leastRadius) as i32));
  addPhoton(binOf(sensor, ring), scale(mul(flux, tintAlong(distance)), falloffAt(travelled + distance)), 0);
}

function sideOf(lane: usize): v128 {
  return vector(load<f32>(lane), load<f32>(lane, NODE_AXIS), load<f32>(lane, 2 * NODE_AXIS));
}

/** Adds the photon in hand, which had come `travelled` before this stretch, to the discs that it crosses within `limit`. */
export function crossDiscs(flux: v128, travelled: f32, limit: f32): void {
  const tiny = splat(1e-20);
  const inverse = f32x4.div(splat(1), v128.bitselect(tiny, rayDirection, f32x4.lt(f32x4.abs(rayDirection), tiny)));
  const backward = f32x4.lt(inverse, splat(0));
  pending[0] = 0;
  for (let count = 1; count > 0; ) {
    const reference = pending[--count];
    if (reference < 0) {
      for (let at = tree.leafRanges[2 * ~reference]; at < tree.leafRanges[2 * ~reference + 1]; at++)
        crossDisc(itemAt(at), flux, travelled, limit);
      continue;
    }
    for (let child = 0; child < NODE_WIDTH; child++) {
      const lane = tree.nodes.address(reference) + 4 * child;
      if (load<f32>(lane) === Infinity) break;
      const low = mul(sub(sideOf(lane), rayOrigin), inverse);
      const high = mul(sub(sideOf(lane + NODE_HIGH), rayOrigin), inverse);
      const entry = max<f32>(0, largest(v128.bitselect(high, low, backward)));
      const exit = min(limit, -largest(f32x4.neg(v128.bitselect(low, high, backward))));
      if (entry <= exit) pending[count++] = load<i32>(lane, NODE_CHILDREN);
    }
  }
}

function areaWithin(sensor: i32, ring: i32): f32 {
  const radius = min(discs.radii[sensor], discs.leastRadius * ((1 << ring) as f32));
  return PI * radius * radius;
}

/** Whether a disc's mean is what each of the narrower ones has, but for their noise. */
function agreesWithin(sensor: i32, ring: i32): bool {
  for (let inner = 0; inner < ring; inner++) {
    const difference = sum(f32x4.abs(sub(means[ring], means[inner])));
    const variance = max(wOf(means[ring]), wOf(means[inner])) / areaWithin(sensor, inner);
    if (difference * difference > OUTLYING * OUTLYING * variance) return false;
  }
  return true;
}

/** @job For each sensor. */
export function readDisc(sensor: i32): void {
  let total = splat(0);
  for (let ring = 0; ring < RINGS; ring++) {
    total = add(total, photonsIn(binOf(sensor, ring)));
    means[ring] = scale(total, 1 / areaWithin(sensor, ring));
    if (!agreesWithin(sensor, ring)) return;
    caustics.irradiance[discs.firstTexel + sensor] = withW(scale(means[ring], catches.unit), 0);
    if (sqrt(wOf(total)) < QUIET * sum(total)) return;
  }
}
