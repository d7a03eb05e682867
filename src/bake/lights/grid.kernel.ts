// The region that direct light is working on, as a small grid of its texels' footprints, numbered row by row.

import { reserve } from '../../compute/arrays.kernel';
import { Box, boxAt } from '../../compute/rays/box.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  length,
  lower,
  mul,
  normalize,
  scale,
  splat,
  sub,
  tangentOf,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { BLOCK_SIZE, Block, COVERED, chartAxis, INNER, isSensor, planeOf } from '../atlas/texel.kernel';
import { findFootprint, footprint, within } from './footprint.kernel';

export const MAX_PLACES = BLOCK_SIZE * BLOCK_SIZE;

export let gridWidth: i32 = 0;
export let gridHeight: i32 = 0;
/** The texel at each place, or -1 if that is not of the region. */
export const gridTexels = reserve<i32>(MAX_PLACES);
/** Four for each place. */
export const gridCorners = reserve<v128>(4 * MAX_PLACES);
/** The place of a texel near the middle. */
export let gridMiddle: i32 = 0;
/** In metres; 0 for a sensor. */
export let texelSize: f32 = 0;
/** The mean normal, and a bound on how far a texel's differs from it. */
export let gridNormal: v128 = splat(0);

const boxes = reserve<v128>(12);
/** Around all the footprints. */
export const gridBox = boxAt(boxes, 0);
/** The grid's own unit axes, across, down and up, from a point of it. */
const frame = boxAt(boxes, 1);
/** Around the first place's footprint; and around any other's, once it is moved by a step for each column and row. */
export const cellBox = boxAt(boxes, 2);
export let gridAcross: v128 = splat(0);
export let gridDown: v128 = splat(0);
/** The bounds in that frame of where each place's rays start. */
const lows = reserve<v128>(MAX_PLACES);
const highs = reserve<v128>(MAX_PLACES);

/** A point in a place's footprint. */
export function pointOf(place: i32, s: f32, t: f32): v128 {
  const at = 4 * place;
  return within(gridCorners[at], gridCorners[at + 1], gridCorners[at + 2], gridCorners[at + 3], s, t);
}

/** Sets a box around the footprints in a rectangle of places, less its right and bottom. False if there are none. */
export function enclose(box: Box, left: i32, top: i32, right: i32, bottom: i32): bool {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  for (let y = top; y < bottom; y++) {
    for (let place = y * gridWidth + left, end = y * gridWidth + right; place < end; place++) {
      low = lower(low, lows[place]);
      high = upper(high, highs[place]);
    }
  }
  return fit(box, low, high);
}

function fit(box: Box, low: v128, high: v128): bool {
  const halfSize = withW(scale(sub(high, low), 0.5), 0);
  box.center = add(frame.center, frame.offset(add(low, halfSize)));
  box.xs = mul(frame.xs, halfSize);
  box.ys = mul(frame.ys, halfSize);
  box.zs = mul(frame.zs, halfSize);
  return xOf(halfSize) >= 0;
}

function setFrame(texel: i32): void {
  const face = texels.faces[texel];
  const up = isSensor(texel) ? texels.normals[texel] : planeOf(face);
  gridAcross = isSensor(texel) ? splat(0) : chartAxis(face >> 1, 0);
  gridDown = isSensor(texel) ? splat(0) : chartAxis(face >> 1, 1);
  let across = normalize(addScaled(gridAcross, up, -dot(gridAcross, up)));
  if (!(length(across) > 0.5)) across = tangentOf(up);
  const down = cross(up, across);
  frame.center = texels.origins[texel];
  frame.xs = vector(xOf(across), xOf(down), xOf(up));
  frame.ys = vector(yOf(across), yOf(down), yOf(up));
  frame.zs = vector(zOf(across), zOf(down), zOf(up));
}

/** The point of the smooth surface that lies over a texel's origin. */
export function crestOf(texel: i32): v128 {
  return addScaled(texels.origins[texel], texels.normals[texel], wOf(texels.normals[texel]));
}

/** The last texel whose footprint is all of it, or -1; and its place. Such texels of one face differ only by a shift. */
let model: i32 = -1;
let modelPlace: i32 = 0;

/** Whether nothing stands in a texel, and it lies on one face with all that are around it. */
function isInner(texel: i32, stride: i32): bool {
  if (texels.states[texel] !== (COVERED | INNER)) return false;
  const face = texels.faces[texel];
  let others = 0;
  for (let other = texel - stride; other <= texel + stride; other += stride)
    others |= (texels.faces[other - 1] ^ face) | (texels.faces[other] ^ face) | (texels.faces[other + 1] ^ face);
  return others === 0;
}

function loadPlace(place: i32, texel: i32, stride: i32): void {
  gridTexels[place] = texel;
  const flat = wOf(texels.normals[texel]) === 0 && isInner(texel, stride);
  if (flat && model >= 0 && texels.faces[texel] === texels.faces[model]) {
    const shift = withW(sub(texels.origins[texel], texels.origins[model]), 0);
    for (let corner = 0; corner < 4; corner++)
      gridCorners[4 * place + corner] = add(gridCorners[4 * modelPlace + corner], shift);
    const local = frame.project(shift);
    lows[place] = add(lows[modelPlace], local);
    highs[place] = add(highs[modelPlace], local);
    return;
  }
  findFootprint(texel);
  let low = frame.project(sub(crestOf(texel), frame.center));
  let high = low;
  for (let corner = 0; corner < 4; corner++) {
    gridCorners[4 * place + corner] = footprint[corner];
    const local = frame.project(sub(footprint[corner], frame.center));
    low = lower(low, local);
    high = upper(high, local);
  }
  lows[place] = low;
  highs[place] = high;
  if (!flat) return;
  model = texel;
  modelPlace = place;
}

/** The first texel of the rectangle around the region. */
let cornerTexel: i32 = 0;

/** Finds the size and the normal of the region of a block that starts at this texel. `loadGrid` does the rest. */
export function outlineGrid(block: Block, root: i32): void {
  const stride = block.stride;
  const top = (root - block.first) / stride;
  let left = block.width;
  let right = 0;
  let bottom = 0;
  let normal = splat(0);
  let least = splat(Infinity);
  let most = splat(-Infinity);
  for (let y = top; y < block.height; y++) {
    for (let x = 0, texel = block.first + y * stride; x < block.width; x++, texel++) {
      if (texels.regions[texel] !== root) continue;
      left = min(left, x);
      right = max(right, x);
      bottom = y;
      normal = add(normal, texels.normals[texel]);
      least = lower(least, texels.normals[texel]);
      most = upper(most, texels.normals[texel]);
    }
  }
  gridWidth = right - left + 1;
  gridHeight = bottom - top + 1;
  texelSize = charts.texelSize[block.chart];
  cornerTexel = block.first + top * stride + left;
  normal = normalize(normal);
  gridNormal = withW(normal, length(upper(sub(most, normal), sub(normal, least))));
}

/** Loads the footprints of the region that has just been outlined. */
export function loadGrid(block: Block, root: i32): void {
  const stride = block.stride;
  setFrame(root);
  model = -1;
  const across = frame.project(gridAcross);
  const down = frame.project(gridDown);
  let cellLow = splat(Infinity);
  let cellHigh = splat(-Infinity);
  let nearest = i32.MAX_VALUE;
  for (let y = 0, place = 0; y < gridHeight; y++) {
    for (let x = 0, texel = cornerTexel + y * stride; x < gridWidth; x++, texel++, place++) {
      gridTexels[place] = -1;
      lows[place] = splat(Infinity);
      highs[place] = splat(-Infinity);
      if (texels.regions[texel] !== root) continue;
      loadPlace(place, texel, stride);
      const shift = addScaled(scale(across, x as f32), down, y as f32);
      cellLow = lower(cellLow, sub(lows[place], shift));
      cellHigh = upper(cellHigh, sub(highs[place], shift));
      const distance = abs(2 * x - gridWidth) + abs(2 * y - gridHeight);
      if (distance < nearest) gridMiddle = place;
      nearest = min(nearest, distance);
    }
  }
  fit(cellBox, cellLow, cellHigh);
  enclose(gridBox, 0, 0, gridWidth, gridHeight);
}
