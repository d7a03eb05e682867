import type { SolveOutcome } from '../model/diagnostics.js';

const HEADER = 'iteration,seconds,residual_r,residual_g,residual_b,alpha_r,alpha_g,alpha_b,beta_r,beta_g,beta_b';

/** A row for each iteration. Conjugate gradient's alpha and beta are 0 where there are none. */
export function formatConvergence({ history }: SolveOutcome): string {
  const rows = history.map(({ seconds, residual, alpha = [0, 0, 0], beta = [0, 0, 0] }, iteration) =>
    [iteration, seconds.toFixed(6), ...residual, ...alpha, ...beta].join(','),
  );
  return `${[HEADER, ...rows].join('\n')}\n`;
}
