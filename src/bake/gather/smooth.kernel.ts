// Smoothing among cells. Each fits a plane through its neighbours' values: a plane, unlike a mean, stays true at a
// border, where all the neighbours lie to one side.

import { Floats, reserve, Vectors } from '../../compute/arrays.kernel';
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
import { NEIGHBOURS, neighbours, planes, shapes } from './tables.kernel';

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
const SIGNIFICANCE: f32 = 0.9;
/** A fit may fall to this share of its dimmest cell; and a plane, which runs on to a border, to this share. */
const UNDERSHOOT: f32 = 0.93;
const PLANE_UNDERSHOOT: f32 = 0.85;
/** Nor does a plane fall below this share of its value at the centre. */
const FLOOR: f32 = 0.25;

// What `weighSlopes` finds: each neighbour's weight in the plane's slope along each axis, and the neighbours' mean place.
const slopesAcross = reserve<f32>(NEIGHBOURS);
const slopesDown = reserve<f32>(NEIGHBOURS);
let meanAcross: f32 = 0;
let meanDown: f32 = 0;

/** Solves a cell's least squares. */
function weighSlopes(cell: i32): void {
  const first = cell * NEIGHBOURS;
  let x: f32 = 0;
  let y: f32 = 0;
  let xx = RIDGE;
  let xy: f32 = 0;
  let yy = RIDGE;
  for (let i = 0; i < neighbours.counts[cell]; i++) {
    const weight = neighbours.weights[first + i];
    const span = sub(patches.centers[neighbours.cells[first + i]], patches.centers[cell]);
    const across = dot(span, shapes.across[cell]);
    const down = dot(span, shapes.down[cell]);
    slopesAcross[i] = across;
    slopesDown[i] = down;
    x += weight * across;
    y += weight * down;
    xx += weight * across * across;
    xy += weight * across * down;
    yy += weight * down * down;
  }
  xx -= x * x;
  xy -= x * y;
  yy -= y * y;
  for (let i = 0; i < neighbours.counts[cell]; i++) {
    const factor = neighbours.weights[first + i] / (xx * yy - xy * xy);
    const across = slopesAcross[i] - x;
    const down = slopesDown[i] - y;
    slopesAcross[i] = factor * (yy * across - xy * down);
    slopesDown[i] = factor * (xx * down - xy * across);
  }
  meanAcross = x;
  meanDown = y;
}

/** @job For each cell: its weights, for a mean and for least squares. */
export function weighNeighbours(cell: i32): void {
  const first = cell * NEIGHBOURS;
  const end = first + neighbours.counts[cell];
  let total: f32 = 0;
  for (let at = first; at < end; at++) total += neighbours.weights[at];
  for (let at = first; at < end; at++) neighbours.weights[at] /= total;
  weighSlopes(cell);
  for (let i = 0; i < neighbours.counts[cell]; i++)
    neighbours.fits[first + i] =
      neighbours.weights[first + i] - meanAcross * slopesAcross[i] - meanDown * slopesDown[i];
}

/** @job For each cell: a weighted sum over its neighbours. */
export function mixCell(cell: i32): void {
  let value = splat(0);
  for (let at = cell * NEIGHBOURS, end = at + neighbours.counts[cell]; at < end; at++)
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
  for (let at = cell * NEIGHBOURS, end = at + neighbours.counts[cell]; at < end; at++)
    least = lower(least, denoising.means[neighbours.cells[at]]);
  return least;
}

/** @job For each cell. A fit has negative weights, so beside far brighter light it would ring down to black. */
export function limitFit(cell: i32): void {
  const smoothed = denoising.smoothed[cell];
  denoising.smoothed[cell] = withW(upper(smoothed, scale(troughOf(cell), UNDERSHOOT)), wOf(smoothed));
}

/** @job For each cell: the plane through the smoothed values around it. */
export function fitPlane(cell: i32): void {
  weighSlopes(cell);
  let value = splat(0);
  let across = splat(0);
  let down = splat(0);
  for (let i = 0; i < neighbours.counts[cell]; i++) {
    const other = denoising.smoothed[neighbours.cells[cell * NEIGHBOURS + i]];
    value = addScaled(value, other, neighbours.fits[cell * NEIGHBOURS + i]);
    across = addScaled(across, other, slopesAcross[i]);
    down = addScaled(down, other, slopesDown[i]);
  }
  planes.values[cell] = value;
  planes.across[cell] = across;
  planes.down[cell] = down;
  planes.floors[cell] = upper(upper(scale(value, FLOOR), scale(troughOf(cell), PLANE_UNDERSHOOT)), splat(0));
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
