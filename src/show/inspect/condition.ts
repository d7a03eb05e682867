import { createRequire } from 'node:module';
import type { Iteration } from '../../model/diagnostics.js';

/** The ends of a channel's spectrum as far as conjugate gradient has seen it. The true ends lie outside these. */
export interface Spectrum {
  smallest: number;
  largest: number;
  /** `largest / smallest`. */
  condition: number;
}

/** The eigenvalues cost the cube of this, and the extreme ones settle first. */
const MAX_STEPS = 120;

/**
 * Conjugate gradient is the Lanczos process in disguise: its coefficients make a small tridiagonal matrix whose
 * extreme eigenvalues approach those of A. Null for another solver, and for fewer than two steps, which show no range.
 */
export function estimateSpectrum(history: readonly Iteration[], channel: number): Spectrum | null {
  const steps = history
    .slice(1, 1 + MAX_STEPS)
    .map(({ alpha, beta }) => ({ alpha: alpha?.[channel] ?? 0, beta: beta?.[channel] ?? 0 }))
    .filter(({ alpha }) => alpha > 0);
  if (steps.length < 2) return null;

  // Every bake comes here for its report, and `require` loads this package in a fifth of the time of `import`.
  const { EigenvalueDecomposition, Matrix }: typeof import('ml-matrix') = createRequire(import.meta.url)('ml-matrix');
  const lanczos = Matrix.diag(steps.map(({ alpha }) => 1 / alpha));
  for (const [i, { alpha, beta }] of steps.slice(0, -1).entries()) {
    lanczos.set(i + 1, i + 1, lanczos.get(i + 1, i + 1) + beta / alpha);
    lanczos.set(i, i + 1, Math.sqrt(beta) / alpha);
    lanczos.set(i + 1, i, Math.sqrt(beta) / alpha);
  }
  const values = new EigenvalueDecomposition(lanczos, { assumeSymmetric: true }).realEigenvalues;
  const [smallest, largest] = [Math.min(...values), Math.max(...values)];
  return { smallest, largest, condition: largest / smallest };
}
