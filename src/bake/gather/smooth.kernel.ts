// From the cells' means to every texel: each cell fits a plane through its neighbours' values, and texels blend those.
// A plane, unlike a mean, stays true at a border, where all the neighbours lie to one side.

import { add, addScaled, dot, scale, splat, sub, upper, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { bell } from './neighbours.kernel';
import { neighbours, shapes, smoothing } from './tables.kernel';

/** Holds a slope near zero in a direction along which the neighbours do not spread, in squared cell sizes. */
const RIDGE: f32 = 0.02;
/** How far a cell's plane reaches, in cell sizes. */
const SUPPORT: f32 = 1.35;
/** No plane falls below this share of its value at the centre. */
const FLOOR: f32 = 0.25;

/** @job For each cell: weighted least squares. The fit is the value at its centre, then the slopes along its axes. */
export function fitCell(cell: i32): void {
  let total: f32 = 0;
  let x: f32 = 0;
  let y: f32 = 0;
  let xx: f32 = 0;
  let xy: f32 = 0;
  let yy: f32 = 0;
  let value = splat(0);
  let xValue = splat(0);
  let yValue = splat(0);
  for (let at = cell * neighbours.capacity, end = at + neighbours.counts[cell]; at < end; at++) {
    const other = neighbours.cells[at];
    const weight = neighbours.weights[at];
    const span = sub(patches.centers[other], patches.centers[cell]);
    const across = dot(span, shapes.across[cell]);
    const down = dot(span, shapes.down[cell]);
    total += weight;
    x += weight * across;
    y += weight * down;
    xx += weight * across * across;
    xy += weight * across * down;
    yy += weight * down * down;
    value = addScaled(value, smoothing.means[other], weight);
    xValue = addScaled(xValue, smoothing.means[other], weight * across);
    yValue = addScaled(yValue, smoothing.means[other], weight * down);
  }
  const mean = scale(value, 1 / total);
  xx += RIDGE * total - (x * x) / total;
  xy -= (x * y) / total;
  yy += RIDGE * total - (y * y) / total;
  xValue = addScaled(xValue, mean, -x);
  yValue = addScaled(yValue, mean, -y);
  const determinant = xx * yy - xy * xy;
  const slopeX = addScaled(scale(xValue, yy / determinant), yValue, -xy / determinant);
  const slopeY = addScaled(scale(yValue, xx / determinant), xValue, -xy / determinant);
  smoothing.values[cell] = addScaled(addScaled(mean, slopeX, -x / total), slopeY, -y / total);
  smoothing.slopes[2 * cell] = slopeX;
  smoothing.slopes[2 * cell + 1] = slopeY;
}

/** @job For each cell: the plain weighted mean over its neighbours, which unlike a fit is never negative. */
export function blurCell(cell: i32): void {
  let total: f32 = 0;
  let value = splat(0);
  for (let at = cell * neighbours.capacity, end = at + neighbours.counts[cell]; at < end; at++) {
    total += neighbours.weights[at];
    value = addScaled(value, smoothing.means[neighbours.cells[at]], neighbours.weights[at]);
  }
  smoothing.values[cell] = scale(value, 1 / total);
}

/** @job For each cell: adds the blend of the planes around it to each of its texels. Small cells outweigh large. */
export function spreadCell(cell: i32): void {
  for (let member = patches.first[cell]; member < patches.first[cell + 1]; member++) {
    const texel = patches.members[member];
    let total: f32 = 1e-9;
    let value = scale(upper(smoothing.values[cell], splat(0)), total);
    for (let at = cell * neighbours.capacity, end = at + neighbours.counts[cell]; at < end; at++) {
      const other = neighbours.cells[at];
      const span = sub(texels.origins[texel], patches.centers[other]);
      const across = dot(span, shapes.across[other]);
      const down = dot(span, shapes.down[other]);
      const squared = (across * across + down * down) / (SUPPORT * SUPPORT);
      if (squared >= 1) continue;
      const smallness =
        (wOf(shapes.across[cell]) * wOf(shapes.down[cell])) / (wOf(shapes.across[other]) * wOf(shapes.down[other]));
      const weight = bell(squared) * neighbours.affinities[at] * sqrt(smallness);
      const fitted = add(
        smoothing.values[other],
        addScaled(scale(smoothing.slopes[2 * other], across), smoothing.slopes[2 * other + 1], down),
      );
      value = addScaled(value, upper(fitted, upper(scale(smoothing.values[other], FLOOR), splat(0))), weight);
      total += weight;
    }
    smoothing.irradiance[texel] = addScaled(smoothing.irradiance[texel], value, 1 / total);
  }
}
