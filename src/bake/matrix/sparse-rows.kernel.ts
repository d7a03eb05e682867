// The product of the matrix with a vector of four doubles an element.
import { product, rows } from './tables.kernel';
import { unpackTint } from './tints.kernel';

/** Rows in one item of the job. @shared */
export const ROW_BATCH = 64;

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
