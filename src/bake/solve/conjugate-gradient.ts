import { jobs } from '../../compute/boundary.js';
import type { Rgb } from '../../model/color.js';
import { perChannel, runOn, type Step, type System, zerosFor } from './system.js';

/**
 * The method of Hestenes and Stiefel, for three channels in one pass over the matrix. It is in the order of Chronopoulos
 * and Gear, which multiplies the residual, so that the threads meet only twice a step. The residual must be ready to be
 * multiplied, as `stepAt` leaves it, and nothing else may be between steps.
 */
export async function* conjugateGradient(
  system: System,
  { x, residual, squares }: Step,
  isDone: (channel: number) => boolean,
): AsyncGenerator<Step> {
  const [alpha, beta] = [0, 1].map(() => system.kernel.arena.array(Float64Array, 4));
  const descent = { alpha, beta, direction: zerosFor(system), image: zerosFor(system) };
  // A direction times A times itself.
  let curvature: Rgb = [0, 0, 0];
  while (true) {
    const along = await runOn(system, jobs.multiplyTiles, residual, {});
    curvature = perChannel((c) => along[c] - beta[c] ** 2 * curvature[c]);
    alpha.set(perChannel((c) => (isDone(c) || !(curvature[c] > 0) ? 0 : squares[c] / curvature[c])));
    const next = await runOn(system, jobs.descend, residual, { estimate: { x, residual }, descent });
    beta.set(perChannel((c) => (alpha[c] === 0 ? 0 : next[c] / squares[c])));
    squares = next;
    yield { x, residual, squares, alpha: perChannel((c) => alpha[c]), beta: perChannel((c) => beta[c]) };
  }
}
