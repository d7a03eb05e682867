// The light of bright tiles, sampled through the tree of virtual lights. Each tile first scouts for those that it can
// see; its cells then spend their shadow rays mostly on those.
import { Floats, Ints, reserve, Vectors } from '../../compute/arrays.kernel';
import { passedHue } from '../../compute/rays/hit.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
import { transmittance } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  dot,
  length,
  mul,
  PI,
  scale,
  splat,
  sub,
  sum,
  sumLanes,
  withW,
  wOf,
} from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { GATHERED_LOSS, LOWEST_RAY, luminanceOf, slopeOf } from '../lights/moments.kernel';
import { nearShare } from '../matrix/hemisphere.kernel';
import { beginPatch, lookOutFor, nextOrigin, nextRandom, nextUnit } from '../matrix/origins.kernel';
import { bright } from '../photons/tables.kernel';
import { estimateChildren } from './light-tree.kernel';
import {
  guides,
  MAX_GUIDES,
  pickedFluxes,
  pickedNormals,
  pickedPoints,
  picks,
  pickVirtualLights,
} from './picks.kernel';
import { guide, NEIGHBOURS, neighbours } from './tables.kernel';

/** For each tile. */
export declare namespace scouts {
  /** All its irradiance, summed over the channels; and what is added to any, so that its square is never lost. */
  const irradiance: Floats;
  const faintest: f32;
  /** The part of its irradiance that paths brought. */
  const carried: Floats;
  /** The graded weight of a whole tile. */
  const whole: f32;
  /**
   * The shares of that irradiance which its samples found, and which they would with nothing in their way; then the
   * irradiance itself; and the variance of one sample, relative to it.
   */
  const shares: Vectors;
  /** The virtual lights that it saw, with room for `SIGHTINGS` each. */
  const counts: Ints;
  const sightings: Ints;
}

export declare namespace virtualGather {
  /** For each cell: how many samples to take. A fraction is the chance of one more. With none, it keeps its results. */
  const samples: Floats;
  /** For each cell: the irradiance, and a sample of its noise. */
  const irradiance: Vectors;
  /** For each cell: the moment of that, and its luminance. */
  const moments: Vectors;
  /** For each cell: the variance of its irradiance, summed over the channels. */
  const variances: Floats;
}

/** @shared */
export const SIGHTINGS = 24;
/** A whole tile's samples are each about this share of its tile's light, as long as there are no more than the most. */
const SCOUT_SHARE: f32 = 1.0 / 24;
const SCOUT_SAMPLES: f32 = 160;
/**
 * Bright tiles that are near but hidden can draw all of a tile's samples. So it takes this many anew, if paths brought
 * over this share of its light and its samples found under this share of that.
 */
const THOROUGH: f32 = 1024;
const OWED: f32 = 0.15;
const POOLED_TILES = MAX_GUIDES / SIGHTINGS;

/** The lights that the samples saw. */
const seen = reserve<i32>(SCOUT_SAMPLES as i32);
/** The tiles whose sightings guide a cell. */
const nearbyTiles = reserve<i32>(POOLED_TILES);

// The patch that is sampling.
let receiver: v128 = splat(0);
let total: v128 = splat(0);
let moment: v128 = splat(0);
let seenCount: i32 = 0;
/** An estimate of the variance of `total`, summed over the channels. */
let variance: f32 = 0;

/** Adds one of the picks to the patch, and returns its irradiance, summed over the channels. */
function sampleLight(pick: i32): f32 {
  const texel = nextOrigin();
  const point = pickedPoints[pick];
  const span = sub(point, texels.origins[texel]);
  const squared = dot(span, span);
  const arriving = dot(span, texels.normals[texel]);
  const leaving = -dot(span, pickedNormals[pick]);
  if (!(arriving > 0 && leaving > 0)) return 0;
  const origin = departure(texel, scale(span, 1 / sqrt(squared)));
  const distance = length(sub(point, origin));
  const passed = transmittance(origin, scale(sub(point, origin), 1 / distance), distance);
  if (passed === 0) return 0;
  const factor = (arriving / squared) * (leaving / squared) * (1 - nearShare(squared, wOf(point)));
  const irradiance = scale(mul(pickedFluxes[pick], passedHue), (passed * factor) / PI);
  total = add(total, irradiance);
  // It is gathered, but a tilt loses it as it does a lamp's light. The slope's normal part says so.
  const normal = texels.normals[texel];
  const slope = addScaled(slopeOf(span, normal, LOWEST_RAY * distance), normal, 1 - GATHERED_LOSS);
  moment = addScaled(moment, withW(slope, 1), luminanceOf(irradiance));
  if (seenCount < (SCOUT_SAMPLES as i32)) seen[seenCount++] = picks[pick];
  return sum(irradiance);
}

function samplePatch(patch: i32, samples: f32, guideCount: i32): void {
  const count = pickVirtualLights(receiver, patches.normals[patch], samples, nextUnit(), guideCount);
  lookOutFor(count);
  let noise: f32 = 0;
  // Neighbouring samples are alike but for their noise.
  for (let i = 0; i < count; i += 2) {
    const difference = sampleLight(i) - (i + 1 < count ? sampleLight(i + 1) : 0);
    noise += nextRandom() & 1 ? difference : -difference;
    variance += difference * difference;
  }
  total = withW(total, noise);
  dropOutlook();
}

function beginReceiver(patch: i32): void {
  beginPatch(patch);
  let radius: f32 = 0;
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    radius = max(radius, length(sub(texels.origins[patches.members[at]], patches.centers[patch])));
  }
  receiver = withW(patches.centers[patch], radius);
  total = moment = splat(0);
  seenCount = 0;
  variance = 0;
}

/** @job For each tile. */
export function scoutTile(tile: i32): void {
  beginReceiver(tile);
  // The solution may know nothing of the light that one bright tile casts on another, if that one is dark.
  if (!(scouts.irradiance[tile] > 0) && bright.nearRadii[tile] === 0) return;
  let irradiance = scouts.irradiance[tile] + scouts.faintest;
  const width = sqrt(min<f32>(1, patches.gradedWeights[tile] / scouts.whole));
  const unshadowed = sumLanes(estimateChildren(0, receiver, patches.normals[tile], 3));
  let samples = min(SCOUT_SAMPLES, unshadowed / irradiance / SCOUT_SHARE) * width;
  samplePatch(tile, samples, 0);
  if (scouts.carried[tile] > OWED * irradiance && sum(total) < OWED * scouts.carried[tile]) {
    samples = THOROUGH;
    beginReceiver(tile);
    samplePatch(tile, samples, 0);
  }
  irradiance = max(irradiance, sum(total));
  const count = min(seenCount, SIGHTINGS);
  for (let i = 0; i < count; i++)
    scouts.sightings[tile * SIGHTINGS + i] = seen[((2 * i + 1) * seenCount) / (2 * count)];
  scouts.counts[tile] = count;
  scouts.shares[tile] = f32x4(
    sum(total) / irradiance,
    min<f32>(1, unshadowed / irradiance),
    irradiance,
    samples * min<f32>(1, variance / (irradiance * irradiance)),
  );
}

/** Lists the tiles of the cell and its neighbours, its own first, and returns how many. A sensor has none. */
function listNearbyTiles(cell: i32): i32 {
  let count = 0;
  for (let i = 0; i < neighbours.counts[cell] && count < POOLED_TILES; i++) {
    const tile = guide.ofTexel[patches.anchors[neighbours.cells[cell * NEIGHBOURS + i]]];
    let known = tile < 0;
    for (let k = 0; k < count; k++) known = known || nearbyTiles[k] === tile;
    if (!known) nearbyTiles[count++] = tile;
  }
  return count;
}

/** @job For each cell. */
export function gatherVirtualLights(cell: i32): void {
  if (virtualGather.samples[cell] === 0) return;
  beginReceiver(cell);
  const tiles = listNearbyTiles(cell);
  let guideCount = 0;
  for (let i = 0; i < tiles; i++) {
    const tile = nearbyTiles[i];
    for (let k = 0; k < scouts.counts[tile]; k++) guides[guideCount++] = scouts.sightings[tile * SIGHTINGS + k];
  }
  samplePatch(cell, virtualGather.samples[cell], guideCount);
  virtualGather.irradiance[cell] = total;
  virtualGather.moments[cell] = moment;
  virtualGather.variances[cell] = variance;
}
