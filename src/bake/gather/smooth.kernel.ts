// Smoothing among cells. Each fits a plane through its neighbours' values: a plane, unlike a mean, stays true at a
// border, where all the neighbours lie to one side.

import { Floats, Vectors } from '../../compute/arrays.kernel';
import {
  addScaled,
  dot,
  lower,
  mix,
  scale,
  splat,
  sub,
  sum,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
} from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { neighbours, planes, shapes } from './tables.kernel';

declare namespace mixing {
  /** For each neighbour of each cell. */
  const weights: Floats;
  const from: Vectors;
  const to: Vectors;
}

/** For each cell. The fourth lane of its light is a sample of its noise. */
declare namespace denoising {
  const means: Vectors;
  const smoothed: Vectors;
  /** The relative power of what smoothing takes away, and of the noise in that. */
  const power: Vectors;
}

/** Holds a slope near zero in a direction along which the neighbours do not spread, in squared cell sizes. */
const RIDGE: f32 = 0.02;
/** Detail is dropped altogether where its power is at most this times that of its noise. */
const SIGNIFICANCE: f32 = 0.7;
/** A fit may fall to this share of its dimmest cell; and a plane, which runs on to a border, to this share. */
const UNDERSHOOT: f32 = 0.93;
const PLANE_UNDERSHOOT: f32 = 0.85;
/** Nor does a plane fall below this share of its value at the centre. */
const FLOOR: f32 = 0.25;

/** @job For each cell: its weights, for a mean and for least squares. */
export function weighNeighbours(cell: i32): void {
  const first = cell * neighbours.capacity;
  const end = first + neighbours.counts[cell];
  let total: f32 = 0;
  for (let at = first; at < end; at++) total += neighbours.weights[at];
  let x: f32 = 0;
  let y: f32 = 0;
  let xx = RIDGE;
  let xy: f32 = 0;
  let yy = RIDGE;
  for (let at = first; at < end; at++) {
    const weight = neighbours.weights[at] / total;
    const span = sub(patches.centers[neighbours.cells[at]], patches.centers[cell]);
    const across = dot(span, shapes.across[cell]);
    const down = dot(span, shapes.down[cell]);
    neighbours.weights[at] = weight;
    neighbours.slopesAcross[at] = across;
    neighbours.slopesDown[at] = down;
    x += weight * across;
    y += weight * down;
    xx += weight * across * across;
    xy += weight * across * down;
    yy += weight * down * down;
  }
  xx -= x * x;
  xy -= x * y;
  yy -= y * y;
  for (let at = first; at < end; at++) {
    const factor = neighbours.weights[at] / (xx * yy - xy * xy);
    const across = neighbours.slopesAcross[at] - x;
    const down = neighbours.slopesDown[at] - y;
    neighbours.slopesAcross[at] = factor * (yy * across - xy * down);
    neighbours.slopesDown[at] = factor * (xx * down - xy * across);
    neighbours.fits[at] = neighbours.weights[at] - x * neighbours.slopesAcross[at] - y * neighbours.slopesDown[at];
  }
}

/** @job For each cell: a weighted sum over its neighbours. */
export function mixCell(cell: i32): void {
  let value = splat(0);
  for (let at = cell * neighbours.capacity, end = at + neighbours.counts[cell]; at < end; at++)
    value = addScaled(value, mixing.from[neighbours.cells[at]], mixing.weights[at]);
  mixing.to[cell] = value;
}

/** @job For each cell: replaces its smoothed value by the original plus what smoothing took. */
export function addBackDetail(cell: i32): void {
  denoising.smoothed[cell] = mix(denoising.smoothed[cell], denoising.means[cell], 2);
}

/** The least light of a cell and its neighbours. */
function troughOf(cell: i32): v128 {
  let least = splat(Infinity);
  for (let at = cell * neighbours.capacity, end = at + neighbours.counts[cell]; at < end; at++)
    least = lower(least, denoising.means[neighbours.cells[at]]);
  return least;
}

/** @job For each cell. A fit has negative weights, so beside far brighter light it would ring down to black. */
export function limitFit(cell: i32): void {
  const smoothed = denoising.smoothed[cell];
  denoising.smoothed[cell] = withW(upper(smoothed, scale(troughOf(cell), UNDERSHOOT)), wOf(smoothed));
}

/** @job For each cell. */
export function limitPlane(cell: i32): void {
  const floor = upper(scale(planes.values[cell], FLOOR), scale(troughOf(cell), PLANE_UNDERSHOOT));
  planes.floors[cell] = upper(floor, splat(0));
}

/** @job For each cell. */
export function measureDetail(cell: i32): void {
  const level = abs(sum(denoising.smoothed[cell])) + 1e-30;
  const taken = f32x4.abs(sub(denoising.means[cell], denoising.smoothed[cell]));
  const detail = min<f32>(1, sum(taken) / level);
  const noise = min<f32>(1, wOf(taken) / level);
  denoising.power[cell] = vector(detail * detail, noise * noise, 0);
}

/** @job For each cell: moves it toward its smoothed value, as far as its detail is only noise. */
export function dropNoise(cell: i32): void {
  const ratio = min<f32>(1, (SIGNIFICANCE * yOf(denoising.power[cell])) / (xOf(denoising.power[cell]) + 1e-30));
  denoising.means[cell] = mix(denoising.means[cell], denoising.smoothed[cell], ratio * ratio);
}
