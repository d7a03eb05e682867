// A covariance, summed from outer products, and then taken apart into three deviations.

import { reserve, Vectors } from '../../compute/arrays.kernel';
import { addScaled, scale, splat, withW, xOf, yOf, zOf } from '../../compute/vector.kernel';

/** An even spread ends this many deviations from its mean. */
export const EXTENT: f32 = 1.732;

const rows = reserve<v128>(3);

export function clearCovariance(): void {
  for (let k = 0; k < 3; k++) rows[k] = splat(0);
}

export function addOuter(offset: v128, share: f32): void {
  rows[0] = addScaled(rows[0], offset, share * xOf(offset));
  rows[1] = addScaled(rows[1], offset, share * yOf(offset));
  rows[2] = addScaled(rows[2], offset, share * zOf(offset));
}

function diagonalAt(row: i32): f32 {
  return load<f32>(rows.address(row) + 4 * row);
}

/** Writes three vectors, longest first, whose outer products add up to it: Cholesky's method, with pivoting. */
export function factorCovariance(deviations: Vectors, index: i32): void {
  const rounding: f32 = 1e-6 * (diagonalAt(0) + diagonalAt(1) + diagonalAt(2));
  for (let k = 0; k < 3; k++) {
    let pivot = 0;
    for (let row = 1; row < 3; row++) if (diagonalAt(row) > diagonalAt(pivot)) pivot = row;
    const deviation = scale(rows[pivot], diagonalAt(pivot) > rounding ? 1 / sqrt(diagonalAt(pivot)) : 0);
    addOuter(deviation, -1);
    deviations[3 * index + k] = withW(deviation, 0);
  }
}
