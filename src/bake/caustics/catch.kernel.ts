// Sums of photons. A bin has their red, green and blue; the squares of their strengths, which are the sums of those; and
// their strengths with the signs of their halves. The two halves are independent, so that is a sample of the noise.

import { scale, sum, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { catches } from './tables.kernel';

/** @shared */
export const BIN_SUMS = 6;
/** A chart with this many photons can smooth them by itself. */
export const ENOUGH_PHOTONS = 1500;
/** The counts for a flux of `catches.unit`, and for its square. Both leave room for all the photons in one texel. */
const FLUX: f32 = 4294967296;
const SQUARE: f32 = 17179869184;
/** A square below this goes to a finer sum of its own, since a lamp's photons may be a millionth of the sun's. */
const FAINT: f32 = 1.0 / 16777216;
/** A larger one counts as this, so that no sum overflows. */
const MOST: f32 = 4096;

export function addPhoton(bin: i32, flux: v128, half: i32): void {
  const at = catches.sums.slot(BIN_SUMS * bin);
  const counts = scale(flux, FLUX / catches.unit);
  const strength = sum(flux) / catches.unit;
  atomic.add<i64>(at, xOf(counts) as i64);
  atomic.add<i64>(at, yOf(counts) as i64, 8);
  atomic.add<i64>(at, zOf(counts) as i64, 16);
  const square = min(strength * strength, MOST);
  if (square < FAINT) atomic.add<i64>(at, ceil(square * (SQUARE / FAINT)) as i64, 40);
  else atomic.add<i64>(at, ceil(square * SQUARE) as i64, 24);
  atomic.add<i64>(at, (strength * (half ? FLUX : -FLUX)) as i64, 32);
}

/** The flux in a bin and the sum of its photons' squares, in multiples of the unit. */
export function photonsIn(bin: i32): v128 {
  const at = catches.sums.address(BIN_SUMS * bin);
  return f32x4(
    (load<i64>(at) as f32) / FLUX,
    (load<i64>(at, 8) as f32) / FLUX,
    (load<i64>(at, 16) as f32) / FLUX,
    ((load<i64>(at, 24) as f32) + FAINT * (load<i64>(at, 40) as f32)) / SQUARE,
  );
}

export function noiseIn(bin: i32): f32 {
  return (load<i64>(catches.sums.address(BIN_SUMS * bin), 32) as f32) / FLUX;
}
