// A cell is also a target of rays, and gives off its mean light evenly. Where the edge of a patch of sun or of a pattern
// crosses it, that lights what is near from the wrong place.

import { reserve } from '../../compute/arrays.kernel';
import { colorAt, translucencyAt } from '../../compute/rays/surface.kernel';
import { add, addScaled, largest, length, mul, scale, splat, xOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { BLOCK_SIZE, Block, isLit } from '../atlas/texel.kernel';
import { twinOf } from '../atlas/twins.kernel';
import { luminanceOf } from '../lights/moments.kernel';
import { guidance } from './tables.kernel';

/**
 * The least tilt, as a share of the light's mean deviation. One edge gives 0.87, wherever it lies. Stripes give less, and
 * stay whole: their mean is less noisy than they are.
 */
const ONE_SIDED: f32 = 0.6;
/** A tilt is set against the light around, and this many times the rectangle's own. */
const OWN: f32 = 3;

/** Of each lit texel of the rectangle in hand. */
const radiosities = reserve<f32>(BLOCK_SIZE * BLOCK_SIZE);

function radiosityOf(texel: i32, gathered: f32): f32 {
  const triangle = texels.faces[texel] >> 1;
  const u = texels.u[texel];
  const v = texels.v[texel];
  const reflected = luminanceOf(colorAt(triangle, u, v)) * (guidance.incident[texel] + gathered);
  const twin = twinOf(texel);
  return twin < 0 ? reflected : reflected + luminanceOf(translucencyAt(triangle, u, v)) * guidance.incident[twin];
}

function meanDeviation(count: i32, mean: f32): f32 {
  let total: f32 = 0;
  for (let i = 0; i < count; i++) total += abs(radiosities[i] - mean);
  return total / (count as f32);
}

/**
 * How much a rectangle's radiosity changes along its width (second lane) and its height (third), as the deviation of a
 * straight line through it, and in multiples of what is `allowed`. `gathered` is the irradiance that its rays bring.
 */
export function tiltOf(block: Block, gathered: f32, allowed: f32): v128 {
  let count = 0;
  let total = splat(0);
  let squares = splat(0);
  let products = splat(0);
  for (let row = 0, start = block.first; row < block.height; row++, start += block.stride) {
    for (let column = 0; column < block.width; column++) {
      if (!isLit(start + column)) continue;
      const sample = f32x4(radiosityOf(start + column, gathered), column as f32, row as f32, 0);
      radiosities[count++] = xOf(sample);
      total = add(total, sample);
      squares = add(squares, mul(sample, sample));
      products = addScaled(products, sample, xOf(sample));
    }
  }
  const share: f32 = 1 / (count as f32);
  const mean = scale(total, share);
  const spreads = f32x4.sqrt(f32x4.pmax(addScaled(scale(squares, share), mul(mean, mean), -1), splat(1e-3)));
  const covariances = addScaled(scale(products, share), mean, -xOf(mean));
  const tilt = v128.and(f32x4.div(covariances, spreads), i32x4(0, 0x7fffffff, 0x7fffffff, 0));
  const excess = scale(tilt, 1 / (allowed * (gathered + OWN * xOf(mean))));
  return largest(excess) > 1 && length(tilt) > ONE_SIDED * meanDeviation(count, xOf(mean)) ? excess : splat(0);
}
