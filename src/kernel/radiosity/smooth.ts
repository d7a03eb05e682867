// From the cells' means to every texel: each cell fits a plane through its neighbours' values, and texels blend those.
// A plane, unlike a mean, stays true at a border, where all the neighbours lie to one side.
import { neighbours, patches, rows, smoothing, texels } from '../core/data';
import { add, addScaled, cross, dot, scale, splat, sub, upper, vector, wOf, xOf, yOf, zOf } from '../core/vector';
import { bell, closeness } from './neighbours';

/** Holds a slope near zero in any direction along which the neighbours do not spread, in squared cell sizes. */
const RIDGE: f32 = 0.04;
/** How far a cell's plane reaches, in cell sizes. */
const SUPPORT: f32 = 1.25;

function raysOf(cell: i32): f32 {
  return (rows.starts[cell + 1] - rows.starts[cell]) as f32;
}

/** a * x + b * y + c * z */
function combine(a: v128, b: v128, c: v128, by: v128): v128 {
  return addScaled(addScaled(scale(a, xOf(by)), b, yOf(by)), c, zOf(by));
}

/** Job, for each cell: weighted least squares. The fit is the value at its centre, then the slopes along x, y and z. */
export function fitCell(cell: i32): void {
  const size = wOf(patches.centers[cell]);
  const perSize: f32 = size > 0 ? 1 / size : 0;
  let total: f32 = 0;
  let place = splat(0);
  let value = splat(0);
  let xx = splat(0);
  let yy = splat(0);
  let zz = splat(0);
  let xValue = splat(0);
  let yValue = splat(0);
  let zValue = splat(0);
  for (let i = 0, at = cell * neighbours.capacity; i < neighbours.counts[cell]; i++, at++) {
    const other = neighbours.cells[at];
    const weight: f32 = i
      ? (closeness(cell, other) * neighbours.affinities[at] * raysOf(other)) / (raysOf(other) + raysOf(cell))
      : 0.5;
    const span = scale(sub(patches.centers[other], patches.centers[cell]), perSize);
    const weighted = scale(span, weight);
    const mean = smoothing.means[other];
    total += weight;
    place = add(place, weighted);
    value = addScaled(value, mean, weight);
    xx = addScaled(xx, span, xOf(weighted));
    yy = addScaled(yy, span, yOf(weighted));
    zz = addScaled(zz, span, zOf(weighted));
    xValue = addScaled(xValue, mean, xOf(weighted));
    yValue = addScaled(yValue, mean, yOf(weighted));
    zValue = addScaled(zValue, mean, zOf(weighted));
  }
  const middle = scale(place, 1 / total);
  xx = add(addScaled(xx, place, -xOf(middle)), vector(RIDGE * total, 0, 0));
  yy = add(addScaled(yy, place, -yOf(middle)), vector(0, RIDGE * total, 0));
  zz = add(addScaled(zz, place, -zOf(middle)), vector(0, 0, RIDGE * total));
  xValue = addScaled(xValue, value, -xOf(middle));
  yValue = addScaled(yValue, value, -yOf(middle));
  zValue = addScaled(zValue, value, -zOf(middle));
  const inverse: f32 = 1 / dot(xx, cross(yy, zz));
  const slopeX = combine(xValue, yValue, zValue, scale(cross(yy, zz), inverse));
  const slopeY = combine(xValue, yValue, zValue, scale(cross(zz, xx), inverse));
  const slopeZ = combine(xValue, yValue, zValue, scale(cross(xx, yy), inverse));
  const mean = scale(value, 1 / total);
  smoothing.fits[4 * cell] = upper(sub(mean, combine(slopeX, slopeY, slopeZ, middle)), scale(mean, 0.25));
  smoothing.fits[4 * cell + 1] = scale(slopeX, perSize);
  smoothing.fits[4 * cell + 2] = scale(slopeY, perSize);
  smoothing.fits[4 * cell + 3] = scale(slopeZ, perSize);
}

/** Job, for each cell: adds the blend of the planes around it to each of its texels. */
export function spreadCell(cell: i32): void {
  const fits = smoothing.fits;
  for (let member = patches.first[cell]; member < patches.first[cell + 1]; member++) {
    const texel = patches.members[member];
    let total: f32 = 1e-6;
    let value = scale(fits[4 * cell], total);
    for (let at = cell * neighbours.capacity, end = at + neighbours.counts[cell]; at < end; at++) {
      const other = neighbours.cells[at];
      const span = sub(texels.origins[texel], patches.centers[other]);
      const support = SUPPORT * wOf(patches.centers[other]);
      if (dot(span, span) >= support * support) continue;
      const weight = bell(dot(span, span) / (support * support)) * neighbours.affinities[at];
      const fitted = add(fits[4 * other], combine(fits[4 * other + 1], fits[4 * other + 2], fits[4 * other + 3], span));
      value = addScaled(value, upper(fitted, scale(fits[4 * other], 0.25)), weight);
      total += weight;
    }
    smoothing.irradiance[texel] = addScaled(smoothing.irradiance[texel], value, 1 / total);
  }
}
