// The weights of a triangle's corners across its chart. Lane k is for corner k, whose weight is 0 along the edge that
// starts at the next corner.
import { scale, splat, sub, vector, xOf, yOf } from '../../compute/vector.kernel';
import { chartU, chartV } from './texel.kernel';

// From the last `loadWeights`: where those edges start, and how the weights grow for each texel.
export let edgeXs: v128 = splat(0);
export let edgeYs: v128 = splat(0);
export let weightsPerX: v128 = splat(0);
export let weightsPerY: v128 = splat(0);

/** Returns twice the triangle's area in texels, with a sign. */
export function loadWeights(triangle: i32): f32 {
  edgeXs = vector(chartU(triangle, 1), chartU(triangle, 2), chartU(triangle, 0));
  edgeYs = vector(chartV(triangle, 1), chartV(triangle, 2), chartV(triangle, 0));
  const across = sub(f32x4.shuffle(edgeXs, edgeXs, 1, 2, 0, 3), edgeXs);
  const down = sub(f32x4.shuffle(edgeYs, edgeYs, 1, 2, 0, 3), edgeYs);
  const span = xOf(across) * yOf(down) - xOf(down) * yOf(across);
  weightsPerX = scale(down, -1 / span);
  weightsPerY = scale(across, 1 / span);
  return span;
}
