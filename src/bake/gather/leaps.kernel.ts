// Where gathered light leaps though no surface is near, as at the edge of the sky's patch under a light well. Probes
// cannot find that; but the tiles' own rays show it.

import { Vectors } from '../../compute/arrays.kernel';
import { vector, xOf, yOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { isSensor } from '../atlas/texel.kernel';
import { raysShotBy } from '../matrix/sparse-rows.kernel';
import { aimedShareOf, darknessOf } from './needs.kernel';
import { guidance, plan } from './tables.kernel';
import { texelBeside, widthOf } from './unevenness.kernel';

export declare namespace leaps {
  /** For each tile: one over the most texels that a cell may have there, across (second lane) and down (third). */
  const fineness: Vectors;
}

/** Two tiles surely differ by what is left after so many deviations of their noise. */
const SURE: f32 = 2;
/** The share of a tile's variance that rays toward an opening leave; and the relative noise in what paths bring. */
const AIMED: f32 = 0.05;
const CARRIED: f32 = 0.1;
/** At this relative leap, a cell may be as wide as a tile. Its width falls with the root of the leap, up to the most. */
const LEAP: f32 = 0.6;
const MOST_LEAP: f32 = 4;
/** A narrower tile counts as so many texels wide. */
const NARROWEST = 8;

function gatheredBy(tile: i32): f32 {
  return xOf(plan.survey[tile]) + guidance.carried[tile];
}

function varianceOf(tile: i32): f32 {
  const survey = plan.survey[tile];
  const ofRay = max<f32>(0, yOf(survey) - xOf(survey) * xOf(survey)) * (1 + aimedShareOf(tile) * (AIMED - 1));
  const carried = CARRIED * guidance.carried[tile];
  return ofRay / (raysShotBy(tile) as f32) + carried * carried;
}

/** How much the gathered light at some texel surely differs from a tile's, as a multiple of all the dimmer one's light. */
function leapTo(tile: i32, texel: i32): f32 {
  if (texel < 0 || patches.ofTexel[texel] < 0) return 0;
  const other = patches.ofTexel[texel];
  const leap = abs(gatheredBy(tile) - gatheredBy(other)) - SURE * sqrt(varianceOf(tile) + varianceOf(other));
  const direct = min(guidance.direct[texel], guidance.direct[patches.anchors[tile]]);
  return max<f32>(0, leap) / (min(gatheredBy(tile), gatheredBy(other)) + direct + darknessOf(tile));
}

function finenessAlong(tile: i32, axis: i32): f32 {
  const leap = max(leapTo(tile, texelBeside(tile, axis, -1)), leapTo(tile, texelBeside(tile, axis, 1)));
  return sqrt(min(MOST_LEAP, leap) / LEAP) / (max(widthOf(tile), NARROWEST) as f32);
}

/** @job For each tile. */
export function measureLeaps(tile: i32): void {
  if (!isSensor(patches.anchors[tile]))
    leaps.fineness[tile] = vector(0, finenessAlong(tile, 0), finenessAlong(tile, 1));
}
