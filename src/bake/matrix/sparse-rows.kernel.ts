// Sparse rows: adding entries to them, and their product with a vector of four doubles an element.

import { thread } from '../../compute/arrays.kernel';
import { product, rowIndex, rows } from './tables.kernel';
import { unpackTint } from './tints.kernel';

/** Rows in one item of the job. @shared */
export const ROW_BATCH = 64;

/**
 * Adds to a row's entry for a target, a sign and a tint, or appends one. `rowIndex` says where each was last
 * put, which is stale unless the row agrees.
 * @inline
 */
export function addToRow(start: i32, end: i32, target: i32, amount: f32, tint: i32): i32 {
  const key = thread.index * rowIndex.size + 2 * target + ((amount < 0) as i32);
  const slot = rowIndex.slots[key];
  const listed =
    ((slot - start) as u32) < ((end - start) as u32) && rows.columns[slot] === target && rows.values[slot] * amount > 0;
  if (listed && (!rows.tinted || rows.tints[slot] === tint)) {
    rows.values[slot] += amount;
    return end;
  }
  rowIndex.slots[key] = end;
  return appendToRow(end, target, amount, tint);
}

/** @inline */
export function appendToRow(end: i32, target: i32, amount: f32, tint: i32): i32 {
  rows.columns[end] = target;
  rows.values[end] = amount;
  if (rows.tinted) rows.tints[end] = tint;
  return end + 1;
}

/** @inline */
function multiplyRow(row: i32): void {
  const diagonal = f64x2.splat(rows.diagonal[row]);
  let first = f64x2.mul(v128.load(product.x.address(4 * row)), diagonal);
  let second = f64x2.mul(v128.load(product.x.address(4 * row), 16), diagonal);
  for (let at = rows.starts[row], end = rows.ends[row]; at < end; at++) {
    const value = f64x2.splat(rows.values[at] as f64);
    const element = product.x.address(4 * rows.columns[at]);
    let redGreen = f64x2.mul(v128.load(element), value);
    let blue = f64x2.mul(v128.load(element, 16), value);
    if (rows.tinted && rows.tints[at]) {
      const tint = unpackTint(rows.tints[at]);
      redGreen = f64x2.mul(redGreen, f64x2.promote_low_f32x4(tint));
      blue = f64x2.mul(blue, f64x2.promote_low_f32x4(f32x4.shuffle(tint, tint, 2, 3, 2, 3)));
    }
    first = f64x2.add(first, redGreen);
    second = f64x2.add(second, blue);
  }
  v128.store(product.y.slot(4 * row), first);
  v128.store(product.y.slot(4 * row), second, 16);
}

/** @job For each batch of rows: y = the matrix times x. */
export function multiplyMatrix(batch: i32): void {
  for (let row = batch * ROW_BATCH; row < min(rows.size, (batch + 1) * ROW_BATCH); row++) multiplyRow(row);
}
