// Follows photons on from their caster, and leaves their light wherever they land.

import { hitDistance, hitFace, hitU, hitV } from '../../compute/rays/hit.kernel';
import {
  advanceRay,
  isTrapped,
  rayDirection,
  rayTint,
  rayTurns,
  turnChance,
  turnRay,
} from '../../compute/rays/optics.kernel';
import { hash, seedOf, toUnit } from '../../compute/sampling.kernel';
import { clamp, dot, largest, mul, scale } from '../../compute/vector.kernel';
import { locate } from '../atlas/locate.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { planeOf } from '../atlas/texel.kernel';
import { falloffAt } from '../photons/sources.kernel';
import { launch, volleyFlux } from './aim.kernel';
import { addPhoton, ENOUGH_PHOTONS } from './catch.kernel';
import { crossDiscs } from './discs.kernel';
import { caustics, discs, volleys } from './tables.kernel';

/** A photon that has less than this share of the light that its caster gave it goes on only by chance. */
const ROULETTE: f32 = 0.25;
/** The most that a smooth normal may brighten a photon. */
const MAX_LEAN: f32 = 2;

function land(flux: v128, half: i32): void {
  const face = hitFace();
  const chart = charts.ofFace[face];
  const texel = chart < 0 ? -1 : locate(face, chart, hitU, hitV);
  if (texel < 0) return;
  const lean = dot(rayDirection, texels.normals[texel]) / min<f32>(-1e-9, dot(rayDirection, planeOf(face)));
  addPhoton(texel, scale(flux, clamp(lean, 0, MAX_LEAN)), half);
  if (caustics.counts[chart] < ENOUGH_PHOTONS) atomic.add<i32>(caustics.counts.slot(chart), 1);
}

/** The first two turns of a field's photons choose evenly between their ways, and later ones at random. */
function drawFor(index: u32): f32 {
  return toUnit(rayTurns < 2 ? index * (rayTurns ? 0xbb67ae85 : 0x6a09e667) : hash(index + rayTurns * 0x9e3779b9));
}

/** A photon never turns by chance, but by weight: the rest of it lands there. */
function carry(flux: v128, index: u32, half: i32): void {
  let chance = turnChance();
  const first = scale(flux, chance);
  let kept: f32 = 1;
  let travelled = hitDistance;
  while (chance > 0 && !isTrapped()) {
    turnRay(drawFor(index) * chance);
    const bits = hash(index + rayTurns * 0x632be5ab);
    const found = advanceRay(Infinity, bits | 1);
    if (discs.count > 0) crossDiscs(scale(first, kept), travelled, found ? hitDistance : Infinity);
    if (!found) return;
    travelled += hitDistance;
    chance = turnChance();
    if (chance < 1) land(scale(mul(first, rayTint), kept * (1 - chance) * falloffAt(travelled)), half);
    const survival = min<f32>(1, (kept * chance * largest(rayTint)) / ROULETTE);
    if (toUnit(hash(bits)) >= survival) return;
    kept *= chance / survival;
  }
}

/** @job For each field: two halves of its photons, which know nothing of each other. */
export function shootField(field: i32): void {
  const strata = volleys.strata[field];
  const width = (volleys.side * strata) as f32;
  for (let half = 0; half < 2; half++) {
    for (let stratum = 0, index = seedOf(2 * field + half); stratum < strata * strata; stratum++, index++) {
      if (launch(field, stratum, strata, index)) carry(scale(volleyFlux, 0.5 / (width * width)), index, half);
    }
  }
}
