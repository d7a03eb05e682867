// A cell is also a target of rays, and gives off its mean light evenly. Where the edge of a patch of sun or of a lamp's
// pool crosses it, that lights what is near from the wrong place.

import { add, addScaled, largest, length, mul, scale, splat, wOf, xOf } from '../../compute/vector.kernel';
import { Block, isLit } from '../atlas/texel.kernel';
import { plan } from './tables.kernel';

/**
 * The least tilt, as a share of the light's mean deviation. One edge gives 0.87, wherever it lies. Stripes give less, and
 * stay whole: their mean is less noisy than they are.
 */
const ONE_SIDED: f32 = 0.6;
/** A tilt is set against the light around, and this many times the rectangle's own. */
const OWN: f32 = 10;

function totalDeviation(block: Block, mean: f32): f32 {
  let total: f32 = 0;
  for (let place = 0; place < block.size; place++)
    if (isLit(block.texel(place))) total += abs(plan.reflected[block.texel(place)] - mean);
  return total;
}

/**
 * How much the direct light that a rectangle reflects changes along its width (second lane) and its height (third), as
 * the deviation of a straight line through it, and in multiples of what is `allowed`. `around` is the radiosity that it sees.
 */
export function tiltOf(block: Block, around: f32, allowed: f32): v128 {
  let total = splat(0);
  let squares = splat(0);
  let products = splat(0);
  for (let row = 0, start = block.first; row < block.height; row++, start += block.stride) {
    for (let column = 0; column < block.width; column++) {
      if (!isLit(start + column)) continue;
      const sample = f32x4(plan.reflected[start + column], column as f32, row as f32, 1);
      total = add(total, sample);
      squares = add(squares, mul(sample, sample));
      products = addScaled(products, sample, xOf(sample));
    }
  }
  const share: f32 = 1 / wOf(total);
  const mean = scale(total, share);
  const spreads = f32x4.sqrt(f32x4.pmax(addScaled(scale(squares, share), mul(mean, mean), -1), splat(1e-3)));
  const covariances = addScaled(scale(products, share), mean, -xOf(mean));
  const tilt = v128.and(f32x4.div(covariances, spreads), i32x4(0, 0x7fffffff, 0x7fffffff, 0));
  const excess = scale(tilt, 1 / (allowed * (around + OWN * xOf(mean))));
  return largest(excess) > 1 && length(tilt) > ONE_SIDED * share * totalDeviation(block, xOf(mean)) ? excess : splat(0);
}
