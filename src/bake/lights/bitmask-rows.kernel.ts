// The rays from one point, the eye, to a flat light. They lie in rows, so that a mask can hold a bit for each.
//
// In the eye's frame, z runs toward the light's plane and x along the rows. Rows and columns are even steps in a
// direction's place on the octahedron |x| + |y| + |z| = 1, so they serve however near the light is.

import { reserve } from '../../compute/arrays.kernel';
import { Box } from '../../compute/rays/box.kernel';
import { golden, hash, toUnit } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  cross,
  dot,
  length,
  lower,
  mul,
  normalize,
  scale,
  splat,
  sub,
  upper,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';

export const MAX_ROWS = 64;
/** A signed byte counts them. */
const COLUMNS: f32 = 127;
/**
 * Rows rise by one to three times this share of the light's height over its width. So no slat or mullion lies along
 * them, and any other edge does so for few eyes.
 */
const SLANT: f32 = 0.25;
const MIXER = f32x4(1, 1.37, 0.71, 0);
/** The rectangle's four sides and the horizon. */
export const BOUNDS = 5;
const FAR: f32 = 1e18;

/** A multiple of 4. */
export let rowCount: i32 = 0;
export let eye: v128 = splat(0);
export let axisX: v128 = splat(0);
export let axisY: v128 = splat(0);
export let axisZ: v128 = splat(0);
/** From the eye to the light's plane, or to the front of one that is a little warped. */
export let depth: f32 = 0;
/** The normals of the planes through the eye that all rays lie before. */
export const bounds = reserve<v128>(BOUNDS);
/** The surface's normal in the eye's frame. */
let facing: v128 = splat(0);
/** On the octahedron: where the rows begin, and the step between them. */
let firstRow: f32 = 0;
let rowStep: f32 = 0;

/** Four rows. */
@unmanaged
export class Band {
  /** Where z is 1: their y, and what `fold` takes with an x. */
  y: v128;
  others: v128;
  /** On the octahedron: where they begin, and their columns for each unit of it. */
  first: v128;
  density: v128;
  /** Each row's rays are shifted by some of a column, or their errors at an upright edge would add up. */
  shift: v128;
}
export const bands = reserve<u8>((MAX_ROWS / 4) * offsetof<Band>());

/** @inline */
function bandAt(index: i32): Band {
  return changetype<Band>(bands.slot(index * offsetof<Band>()));
}

/** Four planes through the eye. Each cuts a row at `x = slope * y + offset`, and keeps the side that `side` lies far off on. */
@unmanaged
export class Cuts {
  slope: v128;
  offset: v128;
  side: v128;
}
export const cuts = reserve<u8>(BOUNDS * offsetof<Cuts>());

/** @inline */
function cutsAt(index: i32): Cuts {
  return changetype<Cuts>(cuts.slot(index * offsetof<Cuts>()));
}

/** From their normals in the eye's frame. Opposite planes cut alike, so no ray slips between two triangles. @inline */
export function setCuts(index: i32, x: v128, y: v128, z: v128): void {
  const least = addScaled(splat(1e-30), add(f32x4.abs(y), f32x4.abs(z)), 1e-12);
  const sign = v128.and(x, splat(-0));
  const inverse = f32x4.div(v128.xor(splat(-1), sign), upper(f32x4.abs(x), least));
  cutsAt(index).slope = mul(y, inverse);
  cutsAt(index).offset = mul(z, inverse);
  cutsAt(index).side = v128.or(splat(FAR), sign);
}

/** From -1 to 1: where a direction lies along one axis of the octahedron, given the sum of its other parts. @inline */
export function fold(along: v128, others: v128): v128 {
  return f32x4.div(along, add(f32x4.abs(along), others));
}

function inFrame(a: v128): v128 {
  return vector(dot(a, axisX), dot(a, axisY), dot(a, axisZ));
}

function layBand(index: i32): void {
  const band = bandAt(index);
  const rows = addScaled(splat(firstRow), add(splat(4 * (index as f32)), f32x4(0.5, 1.5, 2.5, 3.5)), rowStep);
  const y = f32x4.div(rows, sub(splat(1), f32x4.abs(rows)));
  let start = splat(-FAR);
  let end = splat(FAR);
  for (let i = 0; i < BOUNDS; i++) {
    const x = add(mul(cutsAt(i).slope, y), cutsAt(i).offset);
    start = upper(start, lower(x, cutsAt(i).side));
    end = lower(end, upper(x, cutsAt(i).side));
  }
  band.y = y;
  band.others = add(splat(1), f32x4.abs(y));
  band.first = fold(start, band.others);
  band.density = f32x4.div(splat(COLUMNS), upper(sub(fold(end, band.others), band.first), splat(1e-9)));
  const row = 4 * index;
  band.shift = f32x4(golden(row + 1, 0), golden(row + 2, 0), golden(row + 3, 0), golden(row + 4, 0));
}

/** Lays the rows over a flat box that shines along `forward`. False if the eye is not before it. */
export function aimRows(from: v128, normal: v128, box: Box, forward: v128, rows: i32): bool {
  rowCount = rows;
  eye = from;
  axisZ = scale(forward, -1);
  const middle = sub(box.center, eye);
  depth = dot(middle, axisZ) - box.reach(axisZ);
  if (!(depth > 0)) return false;
  const across = length(box.axis(0)) > length(box.axis(1)) ? box.axis(0) : box.axis(1);
  const upright = normalize(cross(axisZ, across));
  const down = scale(upright, box.reach(upright));
  const chance = toUnit(hash(reinterpret<u32>(dot(eye, MIXER))));
  axisX = normalize(addScaled(across, down, SLANT * (1 + 2 * chance)));
  axisY = cross(axisZ, axisX);
  facing = inFrame(normal);
  bounds[0] = cross(across, sub(middle, down));
  bounds[1] = cross(add(middle, down), across);
  bounds[2] = cross(sub(middle, across), down);
  bounds[3] = cross(down, add(middle, across));
  bounds[4] = normal;
  for (let i = 0; i < BOUNDS; i++) {
    if (i < 4 && dot(bounds[i], middle) < 0) bounds[i] = scale(bounds[i], -1);
    const plane = inFrame(bounds[i]);
    setCuts(i, allX(plane), allY(plane), allZ(plane));
  }
  const reach = abs(dot(across, axisY)) + abs(dot(down, axisY));
  const range = fold(add(splat(dot(middle, axisY)), f32x4(-reach, reach, 0, 0)), splat(depth));
  firstRow = xOf(range);
  rowStep = (yOf(range) - firstRow) / (rowCount as f32);
  for (let band = 0; band < rowCount / 4; band++) layBand(band);
  return rowStep > 0;
}

/** The first row from a place on the octahedron on, and the last up to one, with some room for rounding. @inline */
export function rowFrom(place: v128): v128 {
  return upper(f32x4.ceil(addScaled(splat(-0.51), sub(place, splat(firstRow)), 1 / rowStep)), splat(0));
}

/** @inline */
export function rowUpTo(place: v128): v128 {
  const row = f32x4.floor(addScaled(splat(-0.49), sub(place, splat(firstRow)), 1 / rowStep));
  return lower(row, splat((rowCount - 1) as f32));
}

/** The first column of each row whose ray lies past an x. @inline */
export function columnsAt(band: Band, x: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(add(mul(sub(fold(x, band.others), band.first), band.density), band.shift));
}

/** @inline */
function ofRow(row: i32, field: usize): f32 {
  return load<f32>(changetype<usize>(bandAt(row >> 2)) + field + 4 * (row & 3));
}

/**
 * Where on the octahedron a row's first ray lies, and the step to the next. Then, for the direction in it whose x is 0:
 * its squared length, and its dot product with the surface's normal.
 * @inline
 */
export function describeRow(row: i32): v128 {
  const y = firstRow + ((row as f32) + 0.5) * rowStep;
  const z: f32 = 1 - abs(y);
  const step: f32 = 1 / ofRow(row, offsetof<Band>('density'));
  const first = ofRow(row, offsetof<Band>('first')) + (1 - ofRow(row, offsetof<Band>('shift'))) * step;
  return f32x4(first, step, y * y + z * z, y * yOf(facing) + z * zOf(facing));
}

/** The irradiance that a radiance of 1 brings along the rays in four columns of a described row. @inline */
export function weightsOf(row: v128, columns: v128): v128 {
  const x = add(allX(row), mul(columns, allY(row)));
  const rest = upper(sub(splat(1), f32x4.abs(x)), splat(0));
  const squared = add(mul(x, x), mul(mul(rest, rest), allZ(row)));
  const cosine = upper(addScaled(mul(x, allX(facing)), rest, wOf(row)), splat(0));
  return f32x4.div(mul(mul(cosine, rest), scale(allY(row), rowStep)), mul(squared, squared));
}

/** From the eye to the light's plane, along the ray of one bit. */
export function spanOf(row: i32, column: i32): v128 {
  const described = describeRow(row);
  const folded = xOf(described) + (column as f32) * yOf(described);
  const x = (folded * ofRow(row, offsetof<Band>('others'))) / (1 - abs(folded));
  return scale(addScaled(addScaled(axisZ, axisY, ofRow(row, offsetof<Band>('y'))), axisX, x), depth);
}
