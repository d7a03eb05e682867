// How many rays each cell needs: more for a large or a lone one, and for one whose light is uneven and not drowned by direct light.

import { Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { isPorous } from '../../compute/rays/surface.kernel';
import { xOf, yOf, zOf } from '../../compute/vector.kernel';
import { chartOf } from '../atlas/patches.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { isSensor } from '../atlas/texel.kernel';
import { VIEWS } from '../matrix/openings.kernel';
import { isCrevice, rooms } from '../matrix/rooms.kernel';
import { openings, views } from '../matrix/tables.kernel';
import { guidance, guide, NEIGHBOURS, neighbours } from './tables.kernel';

/** For each cell. Needs are multiples of the effort's `cellRays`. */
declare namespace needs {
  /** `plan.survey` of the tiles around it. */
  const survey: Vectors;
  /** For the least mean error in the scene; and for its own noise not to show, however small it is. */
  const rays: Floats;
  const even: Floats;
}

/** What turns needs into rays. */
declare namespace cellRays {
  /** Multiplies `needs.rays`; and the share that is paid of what `needs.even` then lacks. */
  const factor: f32;
  const paid: f32;
  /** The effort's. */
  const unit: f32;
  const counts: Ints;
}

const DARK_ROOM: f32 = 1e-6;
const DARK_NOOK: f32 = 0.005;
/** The importance of what can hardly be seen. */
const UNSEEN: f32 = 0.4;
const MIN_RAYS: f32 = 16;
/**
 * A cell's error falls with about this power of its rays, so the best share of them goes by the same power.
 * Its size counts by a little less, which evens out the worst noise.
 */
const POWER: f32 = 0.6;
/** Past this deviation of a ray, relative to its cell's light, noise would show; such cells get more than their share. */
const NOISY: f32 = 1.5;
const MAX_DEVIATION: f32 = 4;
/** A cell counts as this much less noisy once an opening gives this share of its light: its rays are aimed, but not centred. */
const AIMED_GAIN: f32 = 0.15;
const MOSTLY: f32 = 0.25;
const USUAL: f32 = 16;
/** A texel is sampled at one point, so one that seems clear may yet hold the edge of a leaf. */
const LEAST_SHOWN: f32 = 0.15;
/** Noise in a thin cell adds little to the mean error, but shows as dashes along a corner. This prevents those. */
const EVEN: f32 = 2.5;
/** The share of its noise's power that smoothing leaves to a cell with neighbours all round. */
const USUAL_KEPT: f32 = 0.2;

/** The share of the scene's mean light below which a tile's noise does not matter. */
export function darknessOf(tile: i32): f32 {
  return tile >= 0 && rooms.within[tile] ? DARK_ROOM : DARK_NOOK;
}

/** A crevice gets less work. So does surface that mostly faces backs, which is probably inside something. */
export function importanceFor(tile: i32, backShare: f32): f32 {
  return tile >= 0 && isCrevice(tile) ? UNSEEN : max<f32>(UNSEEN, min<f32>(1, 2 - 3 * backShare));
}

/** The share of its noise's power that a cell keeps when it is smoothed. On a narrow face, it has few others to lean on. */
function noiseKept(cell: i32): f32 {
  let kept: f32 = 0;
  for (let at = cell * NEIGHBOURS, end = at + neighbours.counts[cell]; at < end; at++)
    kept += neighbours.fits[at] * neighbours.fits[at];
  return min<f32>(1, kept);
}

/** How far a patch is lit through an opening, from 0 to 1. The survey does not know that rays toward it lessen the noise. */
export function aimedShareOf(patch: i32): f32 {
  return openings.count > 0 ? min<f32>(1, views.shares[VIEWS * patch] / MOSTLY) : 0;
}

/** In m²: how much shows of some area of a texel's face, of which light meets `weight`. Holes and clear glass show little. */
export function shownArea(texel: i32, area: f32, weight: f32): f32 {
  return !isSensor(texel) && isPorous(texels.faces[texel] >> 1) ? max(weight, LEAST_SHOWN * area) : area;
}

/** How much a cell shows, as a multiple of a usual one, if it counts as at least so many texels. */
export function sizeOf(cell: i32, least: f32): f32 {
  const side = charts.texelSize[chartOf(patches.anchors[cell])];
  return (
    max(least, shownArea(patches.anchors[cell], patches.areas[cell], patches.weights[cell]) / (side * side)) / USUAL
  );
}

/** @job For each cell of a surface. */
export function measureNeed(cell: i32): void {
  let direct: f32 = Infinity;
  for (let at = patches.first[cell]; at < patches.first[cell + 1]; at++)
    direct = min(direct, guidance.direct[patches.members[at]]);
  const survey = needs.survey[cell];
  const mean = xOf(survey);
  // A few rays that happen to agree do not prove that the light is even.
  const variance = max<f32>(0, yOf(survey) - mean * mean) + mean * mean * 0.1;
  const light = mean + direct + darknessOf(guide.ofTexel[patches.anchors[cell]]);
  const deviation = min(MAX_DEVIATION, sqrt(variance) / light) * (1 - AIMED_GAIN * aimedShareOf(cell));
  const smoothed = deviation * sqrt(noiseKept(cell) / USUAL_KEPT);
  const share = Mathf.pow(smoothed, POWER) * sqrt(sizeOf(cell, 0));
  const importance =
    importanceFor(guide.ofTexel[patches.anchors[cell]], zOf(survey)) * charts.budgets[chartOf(patches.anchors[cell])];
  needs.rays[cell] = importance * max<f32>(1, deviation / NOISY) * share;
  needs.even[cell] = importance * EVEN * Mathf.pow(deviation, 2 * POWER);
}

/** @job For each cell of a surface: leaves in `needs.even` only what its share of the rays lacks of that. */
export function findLack(cell: i32): void {
  needs.even[cell] = max<f32>(0, needs.even[cell] - cellRays.factor * needs.rays[cell]);
}

/** @job For each cell of a surface: an even number, since the difference of two halves is its sample of noise. */
export function countCellRays(cell: i32): void {
  const rays = cellRays.unit * (cellRays.factor * needs.rays[cell] + cellRays.paid * needs.even[cell]);
  cellRays.counts[cell] = 2 * (nearest(max(min(MIN_RAYS, cellRays.unit / 4), rays) / 2) as i32);
}
