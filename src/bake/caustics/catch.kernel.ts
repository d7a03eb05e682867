// Sums of photons.

import { sum, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { catches } from './tables.kernel';

/** The counts for a flux of `catches.unit`, and for its square. Both leave room for all the photons in one texel. */
const FLUX: f32 = 4294967296;
const SQUARE: f32 = 17179869184;

export function addPhoton(bin: i32, flux: v128): void {
  const at = catches.sums.slot(4 * bin);
  const counts = f32x4.mul(flux, f32x4.splat(FLUX / catches.unit));
  const whole = sum(flux) / catches.unit;
  atomic.add<i64>(at, xOf(counts) as i64);
  atomic.add<i64>(at, yOf(counts) as i64, 8);
  atomic.add<i64>(at, zOf(counts) as i64, 16);
  atomic.add<i64>(at, ceil(whole * whole * SQUARE) as i64, 24);
}

/** The flux in a bin and the sum of its photons' squares, in multiples of the unit. */
export function photonsIn(bin: i32): v128 {
  const at = catches.sums.address(4 * bin);
  return f32x4(
    (load<i64>(at) as f32) / FLUX,
    (load<i64>(at, 8) as f32) / FLUX,
    (load<i64>(at, 16) as f32) / FLUX,
    (load<i64>(at, 24) as f32) / SQUARE,
  );
}
