// Knots are the corners of texels, which neighbouring plots share. Each keeps how much of the chosen light gets to it.

import { reserve } from '../../compute/arrays.kernel';
import { splat, wOf } from '../../compute/vector.kernel';
import { BLOCK_SIZE } from '../atlas/texel.kernel';
import { gridHeight, gridWidth } from './grid.kernel';
import { MAX_SAMPLES, MAX_SCOUTS } from './samples.kernel';
import { breadth, masked, sampleCount, scoutCount, scouted, visibilityOf } from './visibility.kernel';

/** More than any boost. */
const SETTLED: u8 = 255;
const MAX_KNOTS = (BLOCK_SIZE + 1) * (BLOCK_SIZE + 1);
export const knotValues = reserve<v128>(MAX_KNOTS);
/** What got through along each of a knot's scouts. */
export const knotScouts = reserve<f32>(MAX_KNOTS * MAX_SCOUTS);
/** What got through before it was refined. */
const firsts = reserve<f32>(MAX_KNOTS);
/** The multiple of the light's samples that each has had, or 0; and its place and corner in the plot in hand. */
const boosts = reserve<u8>((MAX_KNOTS + 15) & ~15);
const placeCorners = reserve<i32>(MAX_KNOTS);

// The occluders of the plot in hand, as `tracePackets` takes them.
export let listStart: i32 = 0;
export let listEnd: i32 = 0;

export function useList(start: i32, end: i32): void {
  listStart = start;
  listEnd = end;
}

export function forgetKnots(): void {
  for (let knot = 0; knot < (gridWidth + 1) * (gridHeight + 1); knot += 16) v128.store(boosts.slot(knot), splat(0));
}

/** Of the scouts that differ at a knot. */
export function distinctScouts(): i32 {
  return breadth === 0 ? 1 : scoutCount;
}

/** Traces one corner of the texel in this column and row, unless that has been done, and returns its knot. */
export function traceKnot(x: i32, y: i32, corner: i32): i32 {
  const knot = (y + (corner >> 1)) * (gridWidth + 1) + x + (corner & 1);
  placeCorners[knot] = 4 * (y * gridWidth + x) + corner;
  if (boosts[knot]) return knot;
  knotValues[knot] = visibilityOf(y * gridWidth + x, corner, sampleCount, listStart, listEnd);
  boosts[knot] = masked ? SETTLED : 1;
  firsts[knot] = wOf(knotValues[knot]);
  for (let i = 0, count = distinctScouts(); i < count; i++)
    knotScouts[knot * MAX_SCOUTS + i] = listEnd < 0 ? scouted[i] : firsts[knot];
  return knot;
}

/** A knot's value, from at least so many times the light's samples, or from all that there is room for. */
export function refineKnot(knot: i32, wanted: i32): v128 {
  const boost = min(wanted, MAX_SAMPLES / sampleCount);
  if ((boosts[knot] as i32) >= boost) return knotValues[knot];
  const place = placeCorners[knot] >> 2;
  knotValues[knot] = visibilityOf(place, placeCorners[knot] & 3, boost * sampleCount, listStart, listEnd);
  boosts[knot] = masked ? SETTLED : (boost as u8);
  return knotValues[knot];
}

/** A sample of the variance of its value, from how far that moved when it was refined. */
export function varianceOf(knot: i32): f32 {
  const change = wOf(knotValues[knot]) - firsts[knot];
  return (change * change) / (boosts[knot] as f32);
}
