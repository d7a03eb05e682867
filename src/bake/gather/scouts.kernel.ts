// Each tile scouts for the virtual lights that it can see, so that its cells can spend their shadow rays mostly on those.
import { Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { sum, sumLanes } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { nextRandom, seedRandom } from '../matrix/origins.kernel';
import { rooms } from '../matrix/rooms.kernel';
import { hits } from '../matrix/tables.kernel';
import { bright } from '../photons/tables.kernel';
import { estimateChildren } from './light-tree.kernel';
import { guides, MAX_GUIDES } from './picks.kernel';
import {
  beginReceiver,
  brought,
  MAX_SEEN,
  receiver,
  samplePatch,
  seen,
  seenCount,
  total,
  variance,
} from './receiver.kernel';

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
  /** If it is in a room: how many times brighter it would be with nothing in the lights' way. */
  const shade: Floats;
  /** The virtual lights that it saw, with room for `SIGHTINGS` each. */
  const counts: Ints;
  const sightings: Ints;
}

/** The tiles that scout again, and the lights that guide them, with room for `MAX_GUIDES` each. */
declare namespace shaded {
  const tiles: Ints;
  const counts: Ints;
  const guides: Ints;
}

/** @shared */
export const SIGHTINGS = 24;
/** A whole tile's samples are each about this share of its tile's light, as long as there are no more than the most. */
const SCOUT_SHARE: f32 = 1.0 / 24;
const SCOUT_SAMPLES: f32 = 160;
/**
 * Bright tiles that are near but hidden can draw all of a tile's samples. So it takes the most anew, if paths brought
 * over this share of its light and its samples found under this share of that.
 */
const OWED: f32 = 0.15;
/** The samples of a tile that scouts again. @shared */
export const GUIDED_SAMPLES: f32 = 256;

/** What the lights would bring the receiver with nothing in their way, as a multiple of its irradiance. */
function shadeOf(tile: i32): f32 {
  return (
    sumLanes(estimateChildren(0, receiver, patches.normals[tile], 3)) / (scouts.irradiance[tile] + scouts.faintest)
  );
}

/** Keeps some of the samples that the receiver saw, spread evenly over the light that they brought, and each once. */
function keepSightings(tile: i32): void {
  const count = min(seenCount, SIGHTINGS);
  for (let i = 0, at = 0; i < count; i++, at++) {
    const mark = (((i as f32) + 0.5) * sum(total)) / (count as f32);
    while (at < seenCount - count + i && brought[at] < mark) at++;
    scouts.sightings[tile * SIGHTINGS + i] = seen[at];
  }
  scouts.counts[tile] = count;
}

function report(tile: i32, shade: f32, samples: f32): void {
  const solved = scouts.irradiance[tile] + scouts.faintest;
  const irradiance = max(solved, sum(total));
  keepSightings(tile);
  scouts.shares[tile] = f32x4(
    sum(total) / irradiance,
    min<f32>(1, shade * (solved / irradiance)),
    irradiance,
    samples * min<f32>(1, variance / (irradiance * irradiance)),
  );
}

/** @job For each tile. */
export function scoutTile(tile: i32): void {
  beginReceiver(tile);
  // The solution may know nothing of the light that one bright tile casts on another, if that one is dark.
  if (!(scouts.irradiance[tile] > 0) && bright.nearRadii[tile] === 0) return;
  const width = sqrt(min<f32>(1, patches.gradedWeights[tile] / scouts.whole));
  const shade = shadeOf(tile);
  let samples = min(SCOUT_SAMPLES, shade / SCOUT_SHARE) * width;
  samplePatch(tile, samples, 0);
  const carried = scouts.carried[tile];
  if (carried > OWED * (scouts.irradiance[tile] + scouts.faintest) && sum(total) < OWED * carried) {
    samples = MAX_SEEN as f32;
    beginReceiver(tile);
    samplePatch(tile, samples, 0);
  }
  report(tile, shade, samples);
  if (scouts.irradiance[tile] > 0 && rooms.within[tile]) scouts.shade[tile] = shade;
}

/** @job For each of `shaded.tiles`: its own sightings, and one of each tile's that its rays met. */
export function poolSightings(item: i32): void {
  const tile = shaded.tiles[item];
  const first = MAX_GUIDES * item;
  let count = 0;
  seedRandom(tile);
  for (; count < scouts.counts[tile]; count++)
    shaded.guides[first + count] = scouts.sightings[SIGHTINGS * tile + count];
  for (let at = hits.starts[tile]; at < hits.ends[tile] && count < MAX_GUIDES; at++) {
    const other = hits.columns[at];
    if (other >= patches.count || scouts.counts[other] === 0 || bright.nearRadii[other] > 0) continue;
    shaded.guides[first + count++] = scouts.sightings[SIGHTINGS * other + (nextRandom() % scouts.counts[other])];
  }
  shaded.counts[item] = count;
}

/** @job For each of `shaded.tiles`. */
export function rescoutTile(item: i32): void {
  const tile = shaded.tiles[item];
  const count = shaded.counts[item];
  if (count === 0) return;
  for (let i = 0; i < count; i++) guides[i] = shaded.guides[MAX_GUIDES * item + i];
  beginReceiver(tile);
  samplePatch(tile, GUIDED_SAMPLES, count);
  report(tile, scouts.shade[tile], GUIDED_SAMPLES);
}
