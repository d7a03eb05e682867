// The direct light that each place of the grid has got so far.

import { Floats, reserve, Vectors } from '../../compute/arrays.kernel';
import { add, lower, mul, splat, sum } from '../../compute/vector.kernel';
import { gridHeight, gridTexels, gridWidth, MAX_PLACES } from './grid.kernel';

/** Infinite at a place with no texel, so that it is never the darkest. */
export const totals = reserve<v128>(MAX_PLACES);
/** The least total at any place. */
export let darkest: f32 = 0;

export function clearTotals(): void {
  const size = gridWidth * gridHeight;
  for (let place = 0; place < size; place++) totals[place] = splat(gridTexels[place] < 0 ? Infinity : 0);
  darkest = 0;
}

/** Adds one colour, times a factor for each place. */
export function addScaledLight(color: v128, factors: Floats): void {
  let least = splat(Infinity);
  const size = gridWidth * gridHeight;
  let place = 0;
  do {
    const light = add(totals[place], mul(color, v128.load32_splat(factors.address(place))));
    totals[place] = light;
    least = lower(least, light);
  } while (++place < size);
  darkest = sum(least);
}

/** Adds each place's own light, times its own shares. */
export function addFilteredLight(lights: Vectors, shares: Vectors): void {
  let least = splat(Infinity);
  const size = gridWidth * gridHeight;
  let place = 0;
  do {
    const light = add(totals[place], mul(lights[place], shares[place]));
    totals[place] = light;
    least = lower(least, light);
  } while (++place < size);
  darkest = sum(least);
}

/** The least total in a rectangle of places, less its right and bottom. */
export function darkestWithin(left: i32, top: i32, right: i32, bottom: i32): f32 {
  let least = splat(Infinity);
  for (let row = top * gridWidth; row < bottom * gridWidth; row += gridWidth)
    for (let place = row + left; place < row + right; place++) least = lower(least, totals[place]);
  return sum(least);
}
