// Products of sparse rows with vectors of four doubles an element.
import { scale } from '../../compute/vector.kernel';
import { product, rows } from './tables.kernel';
import { unpackTint } from './tints.kernel';

/** Rows in one item of these jobs. @shared */
export const ROW_BATCH = 64;

/**
 * The first three lanes take each entry's magnitude, and the fourth its sign too. A gather's entries have random
 * signs, so that lane is its noise. Where it is not zero, it must be the sum of the others.
 * @inline
 */
function multiplyRow(row: i32, diagonal: f64): void {
  let first = f64x2.mul(v128.load(product.x.address(4 * row)), f64x2.splat(diagonal));
  let second = f64x2.mul(v128.load(product.x.address(4 * row), 16), f64x2.splat(diagonal));
  for (let at = rows.starts[row], end = rows.ends[row]; at < end; at++) {
    const value = f64x2.splat(rows.values[at] as f64);
    const magnitude = f64x2.abs(value);
    const element = product.x.address(4 * rows.columns[at]);
    if (rows.tinted && rows.tints[at]) {
      const tint = scale(unpackTint(rows.tints[at]), abs(rows.values[at]));
      const redGreen = f64x2.mul(v128.load(element), f64x2.promote_low_f32x4(tint));
      const blue = load<f64>(element, 16) * (f32x4.extract_lane(tint, 2) as f64);
      const all = f64x2.extract_lane(redGreen, 0) + f64x2.extract_lane(redGreen, 1) + blue;
      first = f64x2.add(first, redGreen);
      second = f64x2.add(second, f64x2(blue, load<f64>(element, 24) === 0 ? 0 : rows.values[at] < 0 ? -all : all));
      continue;
    }
    first = f64x2.add(first, f64x2.mul(v128.load(element), magnitude));
    second = f64x2.add(second, f64x2.mul(v128.load(element, 16), f64x2.shuffle(magnitude, value, 0, 2)));
  }
  v128.store(product.y.slot(4 * row), first);
  v128.store(product.y.slot(4 * row), second, 16);
}

/** @job For each batch of rows: y = rows times x. */
export function multiplyRows(batch: i32): void {
  for (let row = batch * ROW_BATCH; row < min(rows.size, (batch + 1) * ROW_BATCH); row++) multiplyRow(row, 0);
}

/** @job For each batch of rows: the same for a square matrix, whose diagonal is kept apart. */
export function multiplyMatrix(batch: i32): void {
  for (let row = batch * ROW_BATCH; row < min(rows.size, (batch + 1) * ROW_BATCH); row++)
    multiplyRow(row, rows.diagonal[row]);
}
