// The light of bright tiles, sampled through the tree of virtual lights. Each tile first scouts for those that it can
// see; its cells then spend their shadow rays mostly on those.
import { Floats, Ints, reserve, Vectors } from '../../compute/arrays.kernel';
import { passedHue, transmittance } from '../../compute/rays/traverse.kernel';
import { add, addScaled, dot, length, mul, PI, scale, splat, sub, sum, withW, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { GATHERED_LOSS, LOWEST_RAY, luminanceOf, slopeOf } from '../lights/moments.kernel';
import { nearShare } from '../matrix/hemisphere.kernel';
import { beginPatch, nextOrigin, nextRandom, nextUnit } from '../matrix/origins.kernel';
import { findInTotals } from '../photons/sources.kernel';
import { estimateNode, isSpeck, lightTree, virtualLights } from './light-tree.kernel';
import { listNearbyTiles, nearbyTiles } from './nearby-tiles.kernel';

/** For each tile. */
export declare namespace scouts {
  /** All its irradiance, summed over the channels. */
  const irradiance: Floats;
  /** The shares of that which its samples found, and which they would with nothing in their way; then that irradiance. */
  const shares: Vectors;
  /** The virtual lights that it saw, with room for `SIGHTINGS` each. */
  const counts: Ints;
  const sightings: Ints;
}

export declare namespace virtualGather {
  /** For each cell: how many samples to take. A fraction is the chance of one more. */
  const samples: Floats;
  /** For each cell: the irradiance, and a sample of its noise. */
  const irradiance: Vectors;
  /** For each cell: the moment of that, and its luminance. */
  const moments: Vectors;
}

/** @shared */
export const SIGHTINGS = 24;
/** A scout's samples are each about this share of its tile's light, as long as there are no more than the most. */
const SCOUT_SHARE: f32 = 1.0 / 24;
const SCOUT_SAMPLES: f32 = 160;
const POOLED_TILES = 6;
/** The share of a node's samples that follow the sightings, if it has any. The rest follow the estimates. */
const TRUST: f32 = 0.75;

/** The sightings that guide the samples, reordered as the tree is walked; and the lights that the samples saw. */
const guides = reserve<i32>(POOLED_TILES * SIGHTINGS);
const seen = reserve<i32>(SCOUT_SAMPLES as i32);

export const MAX_PICKS = 1024;
/** The result of `pickVirtualLights`: each light, and what multiplies its flux. */
export const picks = reserve<i32>(MAX_PICKS);
export const pickWeights = reserve<f32>(MAX_PICKS);
/** Below 0 while a patch is sampling. */
let pickCount: i32 = -1;

// The patch that is sampling. Its samples lie at `offset` plus each whole number, on a line that the nodes share out.
let receiver: v128 = splat(0);
let receiverNormal: v128 = splat(0);
let offset: f64 = 0;
let total: v128 = splat(0);
let moment: v128 = splat(0);
let seenCount: i32 = 0;
let negative: bool = false;

function sampleLight(light: i32, weight: f32, sample: i32): void {
  if (pickCount >= 0) {
    picks[pickCount] = light;
    pickWeights[pickCount++] = weight;
    return;
  }
  const texel = nextOrigin();
  // Of each two neighbouring samples, one at random counts as negative in the noise.
  negative = sample & 1 ? !negative : (nextRandom() & 1) !== 0;
  const point = virtualLights.points[light];
  const span = sub(point, texels.origins[texel]);
  const squared = dot(span, span);
  const arriving = dot(span, texels.normals[texel]);
  const leaving = -dot(span, virtualLights.normals[light]);
  if (!(arriving > 0 && leaving > 0)) return;
  const origin = departure(texel, scale(span, 1 / sqrt(squared)));
  const distance = length(sub(point, origin));
  const passed = transmittance(origin, scale(sub(point, origin), 1 / distance), distance);
  if (passed === 0) return;
  const factor = (arriving / squared) * (leaving / squared) * (1 - nearShare(squared, wOf(point)));
  const irradiance = scale(mul(virtualLights.fluxes[light], passedHue), (weight * passed * factor) / PI);
  total = add(total, withW(irradiance, negative ? -sum(irradiance) : sum(irradiance)));
  // It is gathered, but a tilt loses it as it does a lamp's light. The slope's normal part says so.
  const normal = texels.normals[texel];
  const slope = addScaled(slopeOf(span, normal, LOWEST_RAY * distance), normal, 1 - GATHERED_LOSS);
  moment = addScaled(moment, withW(slope, 1), luminanceOf(irradiance));
  if (seenCount < (SCOUT_SAMPLES as i32)) seen[seenCount++] = light;
}

function sampleLeaf(node: i32, low: f64, high: f64): void {
  const start = lightTree.links[3 * node];
  const end = lightTree.links[3 * node + 1];
  const flux = (virtualLights.cumulative[end] - virtualLights.cumulative[start]) / (high - low);
  for (let sample = ceil(low - offset); sample + offset < high; sample++) {
    const light = findInTotals(
      virtualLights.cumulative,
      start,
      end,
      virtualLights.cumulative[start] + (sample + offset - low) * flux,
    );
    sampleLight(light, (flux as f32) / sum(virtualLights.fluxes[light]), sample as i32);
  }
}

/** Takes the samples that lie between `low` and `high` from a node, whose sightings are a run of `guides`. */
function sampleNode(node: i32, low: f64, high: f64, firstGuide: i32, endGuide: i32): void {
  if (!(ceil(low - offset) + offset < high)) return;
  const children = lightTree.links[3 * node + 2];
  if (!children || (high - low < 2 && isSpeck(node, receiver))) {
    sampleLeaf(node, low, high);
    return;
  }
  const depth = high - low > 4 ? 2 : 0;
  const first = estimateNode(children, receiver, receiverNormal, depth);
  const second = estimateNode(children + 1, receiver, receiverNormal, depth);
  if (!(first + second > 0)) return;
  let middleGuide = firstGuide;
  for (let i = firstGuide, end = lightTree.links[3 * children + 1]; i < endGuide; i++) {
    const light = guides[i];
    if (light >= end) continue;
    guides[i] = guides[middleGuide];
    guides[middleGuide++] = light;
  }
  let share = first / (first + second);
  const sighted = (endGuide - firstGuide) as f32;
  if (sighted > 0 && first > 0 && second > 0)
    share += (TRUST * ((middleGuide - firstGuide) as f32) - TRUST * share * sighted) / (sighted + 2);
  const middle = low + (high - low) * (share as f64);
  sampleNode(children, low, middle, firstGuide, middleGuide);
  sampleNode(children + 1, middle, high, middleGuide, endGuide);
}

/** Lists about so many samples for a point with no normal, and returns their number. `shift` is from 0 to 1. */
export function pickVirtualLights(point: v128, samples: i32, shift: f32): i32 {
  receiver = point;
  receiverNormal = f32x4(0, 0, 0, 1);
  offset = shift;
  pickCount = 0;
  sampleNode(0, 0, samples as f64, 0, 0);
  const count = pickCount;
  pickCount = -1;
  return count;
}

function beginReceiver(patch: i32): void {
  beginPatch(patch);
  let radius: f32 = 0;
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    radius = max(radius, length(sub(texels.origins[patches.members[at]], patches.centers[patch])));
  }
  receiver = withW(patches.centers[patch], radius);
  receiverNormal = patches.normals[patch];
  offset = nextUnit();
  total = moment = splat(0);
  seenCount = 0;
  negative = false;
}

/** @job For each tile. */
export function scoutTile(tile: i32): void {
  beginReceiver(tile);
  const irradiance = scouts.irradiance[tile];
  if (!(irradiance > 0)) return;
  const unshadowed = estimateNode(0, receiver, receiverNormal, 8) / irradiance;
  sampleNode(0, 0, min(SCOUT_SAMPLES, unshadowed / SCOUT_SHARE), 0, 0);
  const count = min(seenCount, SIGHTINGS);
  for (let i = 0; i < count; i++)
    scouts.sightings[tile * SIGHTINGS + i] = seen[((2 * i + 1) * seenCount) / (2 * count)];
  scouts.counts[tile] = count;
  scouts.shares[tile] = f32x4(min<f32>(1, sum(total) / irradiance), min<f32>(1, unshadowed), irradiance, 0);
}

/** @job For each cell. */
export function gatherVirtualLights(cell: i32): void {
  virtualGather.irradiance[cell] = splat(0);
  if (virtualGather.samples[cell] === 0) return;
  beginReceiver(cell);
  const tiles = listNearbyTiles(cell, POOLED_TILES);
  let guideCount = 0;
  for (let i = 0; i < tiles; i++) {
    const tile = nearbyTiles[i];
    for (let k = 0; k < scouts.counts[tile]; k++) guides[guideCount++] = scouts.sightings[tile * SIGHTINGS + k];
  }
  sampleNode(0, 0, virtualGather.samples[cell], 0, guideCount);
  virtualGather.irradiance[cell] = total;
  virtualGather.moments[cell] = moment;
}
