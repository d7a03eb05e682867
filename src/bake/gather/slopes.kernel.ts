// Where gathered light comes from, by the rays that the cells have already traced. `moments.kernel.ts` has the terms.
import { Vectors } from '../../compute/arrays.kernel';
import { add, addScaled, length, scale, splat, sub, withW, wOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { LOWEST_RAY, luminanceOf, slopeOf } from '../lights/moments.kernel';
import { rows, sky } from '../matrix/tables.kernel';

/** Slopes are kept raised by this. What spreads light to texels, and fills them, then takes slopes too. @shared */
export const SLOPE_BIAS: f32 = 8;

declare namespace sloping {
  /** Of each target. `placeTarget` makes it a centre, or a direction in the sky, and a luminance. */
  const radiosity: Vectors;
  /** Of each cell's virtual lights and of its rays, with their luminance in the fourth lane. */
  const moments: Vectors;
  const ofRays: Vectors;
  /** Of each cell, with less noise than that luminance. */
  const gathered: Vectors;
}

/** @job For each target. */
export function placeTarget(target: i32): void {
  const bin = target - patches.count - 1;
  const place = bin < -1 ? patches.centers[target] : sky.directions[max(0, bin)];
  sloping.radiosity[target] = withW(place, luminanceOf(sloping.radiosity[target]));
}

/** The moment of every `step`th entry of a cell's row. Each is taken to run from centre to centre. @inline */
function momentOfEntries(cell: i32, first: i32, step: i32): v128 {
  const center = patches.centers[cell];
  const normal = patches.normals[cell];
  let total = splat(0);
  for (let at = rows.starts[cell] + first, end = rows.ends[cell]; at < end; at += step) {
    const target = sloping.radiosity[rows.columns[at]];
    const span = rows.columns[at] < patches.count ? sub(target, center) : target;
    const slope = slopeOf(span, normal, LOWEST_RAY * length(span));
    total = addScaled(total, withW(slope, 1), wOf(target) * abs(rows.values[at]));
  }
  return scale(total, 1 / ((rows.starts[cell + 1] - rows.starts[cell]) as f32));
}

/** @job For each cell. */
export function sumRayMoments(cell: i32): void {
  sloping.ofRays[cell] = momentOfEntries(cell, 0, 1);
}

/**
 * @job For each cell: makes its moment a mean slope, with the bias. Its own luminance cancels the noise that the two
 * share, and the smoothed one keeps the weight of the few rays that found something bright.
 */
export function divideMoment(cell: i32): void {
  const moment = add(sloping.moments[cell], sloping.ofRays[cell]);
  const luminance = (wOf(moment) + max<f32>(0, luminanceOf(sloping.gathered[cell]))) / 2;
  sloping.moments[cell] = add(scale(moment, 1 / (luminance + 1e-30)), splat(SLOPE_BIAS));
}
