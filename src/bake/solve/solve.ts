import type { Workers } from '../../compute/workers.js';
import type { Iteration, SolveOutcome } from '../../model/diagnostics.js';
import type { Settings, SolverName } from '../../model/settings.js';
import { countEntries } from '../matrix/sparse-rows.js';
import { conjugateGradient } from './conjugate-gradient.js';
import { SOLVE_DENSE } from './dense.js';
import { firstEstimate } from './first-estimate.js';
import { gaussSeidel, jacobi } from './relaxation.js';
import { type Solver, type Step, type System, stepAt } from './system.js';
import { dots, perChannel } from './vectors.js';

export interface Solution extends Step {
  outcome: SolveOutcome;
}

export interface SolveHooks {
  /** In place of uniform radiosity. */
  start?: Float64Array;
  onEstimate?: (x: Float64Array) => Promise<void>;
}

function solverNamed(name: SolverName, workers: Workers): Solver {
  async function* direct(system: System, { x }: Step): AsyncGenerator<Step> {
    const { matrix, scale, b } = system;
    const channels = await Promise.all(
      [0, 1, 2].map((channel) => workers.run(SOLVE_DENSE, { matrix, scale, b, channel })),
    );
    yield await stepAt(
      system,
      x.map((_, i) => channels[i & 3]?.[i >> 2] ?? 0),
    );
  }
  return { cg: conjugateGradient, jacobi, 'gauss-seidel': gaussSeidel, direct }[name];
}

/** Iterates from uniform radiosity until every channel's relative residual is within the tolerance, and logs each step. */
export async function solve(
  system: System,
  { solver, tolerance, maxIterations }: Settings,
  workers: Workers,
  { start, onEstimate }: SolveHooks = {},
): Promise<Solution> {
  const started = performance.now();
  const norms = dots(system.b, system.b).map(Math.sqrt);
  const relative = (value: number, channel: number): number => (norms[channel] > 0 ? value / norms[channel] : 0);
  const history: Iteration[] = [];
  const isDone = (channel: number): boolean => history[history.length - 1].residual[channel] <= tolerance;
  /** Returns whether to go on. */
  const record = async ({ x, squares, alpha, beta }: Step): Promise<boolean> => {
    const seconds = (performance.now() - started) / 1000;
    history.push({ seconds, residual: perChannel((c) => relative(Math.sqrt(squares[c]), c)), alpha, beta });
    await onEstimate?.(x);
    return ![0, 1, 2].every(isDone) && history.length <= maxIterations;
  };

  let step = await stepAt(system, start ?? (await firstEstimate(system)));
  if (await record(step)) {
    for await (step of solverNamed(solver, workers)(system, step, isDone)) if (!(await record(step))) break;
  }
  const { size } = system.matrix;
  const residual = Math.max(...history[history.length - 1].residual);
  return {
    ...step,
    outcome: {
      solver,
      converged: residual <= tolerance,
      iterations: history.length - 1,
      residual,
      tiles: size,
      nonzeros: countEntries(system.matrix),
      history,
    },
  };
}

/** For each tile: its entry of |b - A x| / |b|, in its worst channel. */
export function residualOfTiles({ b }: System, { residual }: Step): Float32Array {
  const norms = dots(b, b).map(Math.sqrt);
  const worst = new Float32Array(b.length / 4);
  for (let c = 0; c < 3; c++) {
    for (let tile = 0; norms[c] > 0 && tile < worst.length; tile++)
      worst[tile] = Math.max(worst[tile], Math.abs(residual[4 * tile + c]) / norms[c]);
  }
  return worst;
}
