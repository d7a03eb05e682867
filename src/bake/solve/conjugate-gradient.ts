import { apply, type Step, type System } from './system.js';
import { combine, dots, perChannel } from './vectors.js';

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
