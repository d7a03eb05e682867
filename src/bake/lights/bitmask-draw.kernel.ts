// Draws triangles into a mask of the eye's rays. Each costs only as much as the rows that it crosses.

import { reserve, Vectors } from '../../compute/arrays.kernel';
import { LEAF_CORNER, NODE_AXIS, NODE_HIGH } from '../../compute/rays/node.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  dotFour,
  dots,
  lower,
  mul,
  scale,
  splat,
  sub,
  upper,
} from '../../compute/vector.kernel';
import {
  axisX,
  axisY,
  axisZ,
  Band,
  BOUNDS,
  bands,
  bounds,
  Cuts,
  columnsAt,
  cuts,
  depth,
  eye,
  fold,
  MAX_ROWS,
  rowCount,
  rowFrom,
  rowUpTo,
  setCuts,
} from './bitmask-rows.kernel';
import { TAILS } from './stencil.kernel';

/** The first column of each byte of a row. */
const BYTE_STARTS = i8x16(0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120);

/** The first row that each of four triangles crosses, and then the last. */
const rowRanges = reserve<i32>(8);
const columns = reserve<u8>(2 * MAX_ROWS);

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
  const first = rowFrom(low);
  const last = rowUpTo(high);
  v128.store(rowRanges.slot(0), i32x4.trunc_sat_f32x4_s(first));
  v128.store(rowRanges.slot(4), i32x4.trunc_sat_f32x4_s(last));
  return f32x4.le(first, last);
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
