// The region that direct light is working on, as a small grid with a plane for each quantity, four texels to a vector.

import { Floats, Ints, reserve, reserveRows, rowAt, Vectors } from '../../compute/arrays.kernel';
import { lower, splat, upper, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { BLOCK_SIZE } from '../atlas/texel.kernel';

const PLANE_BYTES = 4 * BLOCK_SIZE * BLOCK_SIZE;
// Each of these is the first of three planes.
export const POSITION = 0;
export const NORMAL = 3;
/** Irradiance from the current light, were nothing in its way. */
export const UNSHADOWED = 6;
export const TOTAL = 9;
// And these are single planes.
/** The share of the current light that gets through, where that was traced, or -1. */
export const TRACED = 12;
/** The same everywhere: traced or interpolated. */
export const VISIBLE = 13;
/** The texel at each place, or -1 if that is not of the region. */
export const TEXEL = 14;
/** The nearest place that is of the region. */
export const STAND_IN = 15;
export const SPARE = 16;

const planes = reserveRows(SPARE + 1, PLANE_BYTES);
/** The region's texels. */
export const members = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);

export let gridWidth: i32 = 0;
export let gridHeight: i32 = 0;
/** Vectors in a plane. */
export let gridVectors: i32 = 0;
export let gridLow: v128 = splat(0);
export let gridHigh: v128 = splat(0);

export function floats(plane: i32): Floats {
  return rowAt<f32>(planes, PLANE_BYTES, plane);
}

export function ints(plane: i32): Ints {
  return rowAt<i32>(planes, PLANE_BYTES, plane);
}

export function vectors(plane: i32): Vectors {
  return rowAt<v128>(planes, PLANE_BYTES, plane);
}

export function fill(plane: i32, value: v128): void {
  for (let i = 0; i < gridVectors; i++) vectors(plane)[i] = value;
}

/** One place's values in three planes. */
export function tripleAt(plane: i32, place: i32): v128 {
  return f32x4(floats(plane)[place], floats(plane + 1)[place], floats(plane + 2)[place], 0);
}

export function setTriple(plane: i32, place: i32, value: v128): void {
  floats(plane)[place] = xOf(value);
  floats(plane + 1)[place] = yOf(value);
  floats(plane + 2)[place] = zOf(value);
}

function adopt(place: i32, from: i32): void {
  if (ints(SPARE)[from] + 1 >= ints(SPARE)[place]) return;
  ints(SPARE)[place] = ints(SPARE)[from] + 1;
  ints(STAND_IN)[place] = ints(STAND_IN)[from];
}

/** A two-pass distance transform. */
function findStandIns(): void {
  const size = gridWidth * gridHeight;
  for (let place = 0; place < size; place++) {
    ints(STAND_IN)[place] = place;
    ints(SPARE)[place] = ints(TEXEL)[place] < 0 ? size : 0;
    if (place % gridWidth) adopt(place, place - 1);
    if (place >= gridWidth) adopt(place, place - gridWidth);
  }
  for (let place = size - 1; place >= 0; place--) {
    if ((place + 1) % gridWidth) adopt(place, place + 1);
    if (place + gridWidth < size) adopt(place, place + gridWidth);
  }
}

/** Loads `count` texels of one block, in order, from place `from` of the members. `corner` is the block's first. */
export function loadGrid(from: i32, count: i32, corner: i32, stride: i32): void {
  const top = (members[from] - corner) / stride;
  let left = stride;
  let right = 0;
  for (let i = from; i < from + count; i++) {
    left = min(left, (members[i] - corner) % stride);
    right = max(right, (members[i] - corner) % stride);
  }
  gridWidth = right - left + 1;
  gridHeight = (members[from + count - 1] - corner) / stride - top + 1;
  gridVectors = (gridWidth * gridHeight + 3) >> 2;
  fill(TEXEL, i32x4.splat(-1));
  for (let axis = 0; axis < 3; axis++) {
    fill(POSITION + axis, splat(0));
    fill(NORMAL + axis, splat(0));
    fill(TOTAL + axis, splat(0));
  }
  gridLow = splat(Infinity);
  gridHigh = splat(-Infinity);
  for (let i = from; i < from + count; i++) {
    const texel = members[i];
    const place = ((texel - corner) / stride - top) * gridWidth + ((texel - corner) % stride) - left;
    ints(TEXEL)[place] = texel;
    setTriple(POSITION, place, texels.origins[texel]);
    setTriple(NORMAL, place, texels.normals[texel]);
    gridLow = lower(gridLow, texels.origins[texel]);
    gridHigh = upper(gridHigh, texels.origins[texel]);
  }
  findStandIns();
}
