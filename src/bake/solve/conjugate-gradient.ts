import type { Rgb } from '../../model/color.js';
import { apply, dots, perChannel, type Step, type System } from './system.js';

/** result = a + factor * b, with a factor for each channel. */
function combine(result: Float64Array, a: Float64Array, [red, green, blue]: Rgb, b: Float64Array): void {
  for (let i = 0; i < result.length; i += 4) {
    result[i] = a[i] + red * b[i];
    result[i + 1] = a[i + 1] + green * b[i + 1];
    result[i + 2] = a[i + 2] + blue * b[i + 2];
  }
}

/** The method of Hestenes and Stiefel, for three channels in one pass over the matrix. */
export async function* conjugateGradient(
  system: System,
  { x, residual, squares }: Step,
  isDone: (channel: number) => boolean,
): AsyncGenerator<Step> {
  const direction = residual.slice();
  const product = new Float64Array(x.length);
  while (true) {
    await apply(system, direction, product);
    const curvature = dots(direction, product);
    const alpha = perChannel((c) => (isDone(c) || !(curvature[c] > 0) ? 0 : squares[c] / curvature[c]));
    const back = perChannel((c) => -alpha[c]);
    combine(x, x, alpha, direction);
    combine(residual, residual, back, product);
    const next = dots(residual, residual);
    const beta = perChannel((c) => (alpha[c] === 0 ? 0 : next[c] / squares[c]));
    combine(direction, residual, beta, direction);
    squares = next;
    yield { x, residual, squares, alpha, beta };
  }
}
