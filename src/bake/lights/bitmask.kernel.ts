// What a point sees of a flat light, as rows of bits that triangles are drawn into. Each bit is one ray, but a triangle
// costs only as much as the rows that it crosses.
//
// In the eye's frame, z runs toward the light's plane and x along the rows. Rows and columns are even steps in a
// direction's place on the octahedron |x| + |y| + |z| = 1, so they serve however near the light is.

import { reserve, Vectors } from '../../compute/arrays.kernel';
import { Box } from '../../compute/rays/box.kernel';
import { LEAF_CORNER, NODE_AXIS, NODE_HIGH } from '../../compute/rays/node.kernel';
import { golden } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  cross,
  dot,
  dotFour,
  dots,
  held,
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
import { TAILS } from './stencil.kernel';

export const MAX_ROWS = 64;
/** A signed byte counts them. */
const COLUMNS: f32 = 127;
/** Rows rise by this share of the light's height over its width, so that no slat or mullion lies along one. */
const SLANT: f32 = 0.38;
/** The rectangle's four sides and the horizon. */
const BOUNDS = 5;
const FAR: f32 = 1e18;
const BYTE_STARTS = held(i8x16(0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120));

/** A multiple of 4. */
export let rowCount: i32 = 0;
export let eye: v128 = splat(0);
let axisX: v128 = splat(0);
let axisY: v128 = splat(0);
let axisZ: v128 = splat(0);
/** From the eye to the light's plane. */
let depth: f32 = 0;
/** The normals of the planes through the eye that all rays lie before. */
const bounds = reserve<v128>(BOUNDS);
/** The surface's normal in the eye's frame. */
let facing: v128 = splat(0);
/** On the octahedron: where the rows begin, and the step between them. */
let firstRow: f32 = 0;
let rowStep: f32 = 0;

/** Four rows. */
@unmanaged
class Band {
  /** Where z is 1: their y, and what `fold` takes with an x. */
  y: v128;
  others: v128;
  /** On the octahedron: where they begin, and their columns for each unit of it. */
  first: v128;
  density: v128;
  /** Each row's rays are shifted by some of a column, or their errors at an upright edge would add up. */
  shift: v128;
}
const bands = reserve<u8>((MAX_ROWS / 4) * offsetof<Band>());

/** @inline */
function bandAt(index: i32): Band {
  return changetype<Band>(bands.slot(index * offsetof<Band>()));
}

/** Four planes through the eye. Each cuts a row at `x = slope * y + offset`, and keeps the side that `side` lies far off on. */
@unmanaged
class Cuts {
  slope: v128;
  offset: v128;
  side: v128;
}
const cuts = reserve<u8>(BOUNDS * offsetof<Cuts>());
const rowRanges = reserve<i32>(8);
const columns = reserve<u8>(2 * MAX_ROWS);

/** @inline */
function cutsAt(index: i32): Cuts {
  return changetype<Cuts>(cuts.slot(index * offsetof<Cuts>()));
}

/** From their normals in the eye's frame. Opposite planes cut alike, so no ray slips between two triangles. @inline */
function setCuts(index: i32, x: v128, y: v128, z: v128): void {
  const least = addScaled(splat(1e-30), add(f32x4.abs(y), f32x4.abs(z)), 1e-12);
  const sign = v128.and(x, splat(-0));
  const inverse = f32x4.div(v128.xor(splat(-1), sign), upper(f32x4.abs(x), least));
  cutsAt(index).slope = mul(y, inverse);
  cutsAt(index).offset = mul(z, inverse);
  cutsAt(index).side = v128.or(splat(FAR), sign);
}

/** From -1 to 1: where a direction lies along one axis of the octahedron, given the sum of its other parts. @inline */
function fold(along: v128, others: v128): v128 {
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
  depth = dot(middle, axisZ);
  if (!(depth > 0)) return false;
  const across = length(box.axis(0)) > length(box.axis(1)) ? box.axis(0) : box.axis(1);
  const upright = normalize(cross(axisZ, across));
  const down = scale(upright, box.reach(upright));
  axisX = normalize(addScaled(across, down, SLANT));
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

export function fillMask(mask: Vectors): void {
  memory.fill(mask.slot(0), 255, 16 * rowCount);
}

/** Clears the bits that lie before all four planes in one lane of the `cuts`. Short loops overlap better than one long one. */
function clearWithin(mask: Vectors, lane: i32): void {
  const first = rowRanges[lane] >> 2;
  const last = rowRanges[4 + lane] >> 2;
  findColumns(cuts.slot(0) + 4 * lane, first, last);
  const starts = BYTE_STARTS;
  const tails = TAILS;
  const found = columns;
  let band = first;
  do {
    const at = found.slot(8 * band);
    const rows = mask.slot(4 * band);
    clearRow(rows, at, starts, tails);
    clearRow(rows + 16, at + 1, starts, tails);
    clearRow(rows + 32, at + 2, starts, tails);
    clearRow(rows + 48, at + 3, starts, tails);
  } while (++band <= last);
}

/** @inline */
function partOf(lane: usize, plane: i32, part: usize): v128 {
  return v128.load32_splat(lane + plane * offsetof<Cuts>() + part);
}

/** @inline */
function cutRows(lane: usize, plane: i32, y: v128): v128 {
  return add(mul(partOf(lane, plane, offsetof<Cuts>('slope')), y), partOf(lane, plane, offsetof<Cuts>('offset')));
}

/** For each of some bands, stores the columns at which its rows come before those planes, and then leave them. @inline */
function findColumns(lane: usize, index: i32, last: i32): void {
  const all = bands;
  const found = columns;
  const sideA = partOf(lane, 0, offsetof<Cuts>('side'));
  const sideB = partOf(lane, 1, offsetof<Cuts>('side'));
  const sideC = partOf(lane, 2, offsetof<Cuts>('side'));
  const sideD = partOf(lane, 3, offsetof<Cuts>('side'));
  do {
    const band = changetype<Band>(all.slot(index * offsetof<Band>()));
    const y = band.y;
    const a = cutRows(lane, 0, y);
    const b = cutRows(lane, 1, y);
    const c = cutRows(lane, 2, y);
    const d = cutRows(lane, 3, y);
    const from = upper(upper(lower(a, sideA), lower(b, sideB)), upper(lower(c, sideC), lower(d, sideD)));
    const to = lower(lower(upper(a, sideA), upper(b, sideB)), lower(upper(c, sideC), upper(d, sideD)));
    const words = i16x8.narrow_i32x4_s(columnsAt(band, from), columnsAt(band, to));
    v128.store64_lane(found.slot(8 * index), i8x16.max_s(i8x16.narrow_i16x8_s(words, words), splat(0)), 0);
  } while (++index <= last);
}

/** The first column of each row whose ray lies past an x. @inline */
function columnsAt(band: Band, x: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(add(mul(sub(fold(x, band.others), band.first), band.density), band.shift));
}

/** From the column in the byte at `range`, up to that four bytes on. @inline */
function clearRow(row: usize, range: usize, starts: v128, tails: v128): void {
  const from = i8x16.swizzle(tails, i8x16.sub_sat_u(v128.load8_splat(range), starts));
  const past = i8x16.swizzle(tails, i8x16.sub_sat_u(v128.load8_splat(range, 4), starts));
  v128.store(row, v128.andnot(v128.load(row), v128.andnot(from, past)));
}

/** One corner of a leaf's triangles, from the eye and in its frame. */
@unmanaged
class Corner {
  x: v128;
  y: v128;
  z: v128;
}
const corners = reserve<u8>(3 * offsetof<Corner>());

/** @inline */
function cornerAt(index: i32): Corner {
  return changetype<Corner>(corners.slot(index * offsetof<Corner>()));
}

/** Fills the `corners`, and tells which triangles have a corner before each bound and within `reach`. */
function placeCorners(leaf: usize, reach: f32): v128 {
  let before = i32x4.splat(0);
  for (let i = 0; i < 3; i++) {
    const x = sub(v128.load(leaf + i * LEAF_CORNER), allX(eye));
    const y = sub(v128.load(leaf + i * LEAF_CORNER, 16), allY(eye));
    const z = sub(v128.load(leaf + i * LEAF_CORNER, 32), allZ(eye));
    const corner = cornerAt(i);
    corner.x = dotFour(axisX, x, y, z);
    corner.y = dotFour(axisY, x, y, z);
    corner.z = dotFour(axisZ, x, y, z);
    let bits = i32x4.neg(f32x4.lt(corner.z, splat(reach)));
    for (let k = 0; k < BOUNDS; k++)
      bits = i32x4.sub(i32x4.add(bits, bits), f32x4.gt(dotFour(bounds[k], x, y, z), splat(0)));
    before = v128.or(before, bits);
  }
  return i32x4.eq(before, i32x4.splat((2 << BOUNDS) - 1));
}

/** The first row from a place on the octahedron on, and the last up to one, with some room for rounding. @inline */
function rowFrom(place: v128): v128 {
  return upper(f32x4.ceil(addScaled(splat(-0.51), sub(place, splat(firstRow)), 1 / rowStep)), splat(0));
}

/** @inline */
function rowUpTo(place: v128): v128 {
  const row = f32x4.floor(addScaled(splat(-0.49), sub(place, splat(firstRow)), 1 / rowStep));
  return lower(row, splat((rowCount - 1) as f32));
}

/** Fills `rowRanges`, and tells which triangles cross a row. One that reaches behind the eye may cross any. */
function findRows(): v128 {
  let low = splat(1);
  let high = splat(-1);
  for (let i = 0; i < 3; i++) {
    const ahead = f32x4.gt(cornerAt(i).z, splat(0));
    const folded = fold(cornerAt(i).y, cornerAt(i).z);
    low = lower(low, v128.bitselect(folded, splat(-1), ahead));
    high = upper(high, v128.bitselect(folded, splat(1), ahead));
  }
  v128.store(rowRanges.slot(0), i32x4.trunc_sat_f32x4_s(rowFrom(low)));
  v128.store(rowRanges.slot(4), i32x4.trunc_sat_f32x4_s(rowUpTo(high)));
  return f32x4.le(rowFrom(low), rowUpTo(high));
}

/** Which of four of a node's boxes some row may cross. Most of a fine mesh lies between the rows. */
export function boxesInView(boxes: usize): v128 {
  const lowX = sub(v128.load(boxes), allX(eye));
  const lowY = sub(v128.load(boxes, NODE_AXIS), allY(eye));
  const lowZ = sub(v128.load(boxes, 2 * NODE_AXIS), allZ(eye));
  const halfX = scale(sub(v128.load(boxes, NODE_HIGH), v128.load(boxes)), 0.5);
  const halfY = scale(sub(v128.load(boxes, NODE_HIGH + NODE_AXIS), v128.load(boxes, NODE_AXIS)), 0.5);
  const halfZ = scale(sub(v128.load(boxes, NODE_HIGH + 2 * NODE_AXIS), v128.load(boxes, 2 * NODE_AXIS)), 0.5);
  const x = add(lowX, halfX);
  const y = add(lowY, halfY);
  const z = add(lowZ, halfZ);
  const ahead = dotFour(axisZ, x, y, z);
  const thickness = dotFour(f32x4.abs(axisZ), halfX, halfY, halfZ);
  const nearest = upper(sub(ahead, thickness), splat(1e-30));
  const furthest = upper(add(ahead, thickness), splat(1e-30));
  const height = dotFour(axisY, x, y, z);
  const rise = dotFour(f32x4.abs(axisY), halfX, halfY, halfZ);
  const bottom = sub(height, rise);
  const top = add(height, rise);
  const low = fold(bottom, v128.bitselect(nearest, furthest, i32x4.shr_s(bottom, 31)));
  const high = fold(top, v128.bitselect(furthest, nearest, i32x4.shr_s(top, 31)));
  // Unused lanes come to NaN, and fail.
  let met = v128.and(f32x4.le(rowFrom(low), rowUpTo(high)), f32x4.lt(nearest, splat(depth)));
  for (let i = 0; i < BOUNDS; i++) {
    const reach = dotFour(f32x4.abs(bounds[i]), halfX, halfY, halfZ);
    met = v128.and(met, f32x4.gt(add(dotFour(bounds[i], x, y, z), reach), splat(0)));
  }
  return met;
}

/** Sets the `cuts` to the triangles' edges, and to the lines along which they pass `reach`. */
function cutTriangles(reach: f32): void {
  const a = cornerAt(0);
  const ux = sub(cornerAt(1).x, a.x);
  const uy = sub(cornerAt(1).y, a.y);
  const uz = sub(cornerAt(1).z, a.z);
  const vx = sub(cornerAt(2).x, a.x);
  const vy = sub(cornerAt(2).y, a.y);
  const vz = sub(cornerAt(2).z, a.z);
  const nx = sub(mul(uy, vz), mul(uz, vy));
  const ny = sub(mul(uz, vx), mul(ux, vz));
  const nz = sub(mul(ux, vy), mul(uy, vx));
  const volume = dots(nx, ny, nz, a.x, a.y, a.z);
  const flip = v128.and(volume, splat(-0));
  setCuts(3, v128.xor(nx, flip), v128.xor(ny, flip), v128.xor(addScaled(nz, volume, -1 / reach), flip));
  for (let i = 0; i < 3; i++) {
    const p = cornerAt(i);
    const q = cornerAt(i === 2 ? 0 : i + 1);
    const x = sub(mul(p.y, q.z), mul(p.z, q.y));
    const y = sub(mul(p.z, q.x), mul(p.x, q.z));
    const z = sub(mul(p.x, q.y), mul(p.y, q.x));
    setCuts(i, v128.xor(x, flip), v128.xor(y, flip), v128.xor(z, flip));
  }
}

/** Takes up a leaf's triangles for `drawTriangles`, as far as a share of the depth. It gives a bit for each that may show. */
export function loadTriangles(leaf: usize, share: f32): i32 {
  const inView = placeCorners(leaf, share * depth);
  if (!v128.any_true(inView)) return 0;
  const lanes = i32x4.bitmask(v128.and(inView, findRows()));
  if (lanes) cutTriangles(share * depth);
  return lanes;
}

/** Clears the bits whose rays meet some of those. */
export function drawTriangles(mask: Vectors, lanes: i32): void {
  for (; lanes; lanes &= lanes - 1) clearWithin(mask, ctz(lanes));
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
  const folded = xOf(describeRow(row)) + (column as f32) * yOf(describeRow(row));
  const x = (folded * ofRow(row, offsetof<Band>('others'))) / (1 - abs(folded));
  return scale(addScaled(addScaled(axisZ, axisY, ofRow(row, offsetof<Band>('y'))), axisX, x), depth);
}
