import type { Iteration } from '../../model/diagnostics.js';
import { conjugateGradient } from './conjugate-gradient.js';
import { perChannel, type System, squaresOf, zerosFor } from './system.js';

/** Above this many tiles, a second solve would be felt in the bake's time. */
const MAX_TILES = 5000;
const MAX_STEPS = 40;
const TOLERANCE = 1e-6;

/**
 * Conjugate gradient's steps for an erratic right side, for estimating the condition number. Light alone does not
 * stir every mode of A, least of all those of a dark pocket. Gives nothing for a large system.
 */
export async function probeSystem(system: System): Promise<Iteration[] | undefined> {
  if (system.matrix.size > MAX_TILES) return undefined;
  // A steady part, since the slowest modes are smooth, and a scramble of the index.
  const b = zerosFor(system);
  for (let i = 0; i < b.length; i++) b[i] = i % 4 < 3 ? ((i * i * Math.SQRT2) % 1) - 0.3 : 0;
  const norms = await squaresOf(system, b);
  const steps: Iteration[] = [{ seconds: 0, residual: [1, 1, 1] }];
  const isDone = (channel: number): boolean => !(steps[steps.length - 1].residual[channel] > TOLERANCE);
  const start = { x: zerosFor(system), residual: b, squares: norms };
  for await (const { squares, alpha, beta } of conjugateGradient(system, start, isDone)) {
    steps.push({ seconds: 0, residual: perChannel((c) => Math.sqrt(squares[c] / norms[c])), alpha, beta });
    if (steps.length > MAX_STEPS || [0, 1, 2].every(isDone)) break;
  }
  return steps;
}
