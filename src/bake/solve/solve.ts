import { jobs } from '../../compute/boundary.js';
import type { Rgb } from '../../model/color.js';
import type { Iteration, SolveOutcome } from '../../model/diagnostics.js';
import type { Settings, SolverName } from '../../model/settings.js';
import { totalOf } from '../../model/total.js';
import { countEntries } from '../matrix/sparse-rows.js';
import { conjugateGradient } from './conjugate-gradient.js';
import { SOLVE_DENSE } from './dense.js';
import { gaussSeidel, jacobi } from './relaxation.js';
import {
  multiply,
  perChannel,
  runOn,
  type Solver,
  type Step,
  type System,
  squaresOf,
  stepAt,
  zerosFor,
} from './system.js';

export interface Solution extends Step {
  /** The length of b. */
  norms: Rgb;
  outcome: SolveOutcome;
}

export interface SolveHooks {
  /** In place of uniform radiosity. */
  start?: Float64Array;
  onEstimate?: (x: Float64Array) => Promise<void>;
}

async function* direct(system: System, start: Step): AsyncGenerator<Step> {
  const { kernel, matrix, scale, b } = system;
  const channels = await Promise.all(
    [0, 1, 2].map((channel) => kernel.workers.run(SOLVE_DENSE, { matrix, scale, b, channel })),
  );
  start.x.set(start.x.map((_, i) => channels[i & 3]?.[i >> 2] ?? 0));
  yield await stepAt(system, start);
}

/** Light below this share of the tiles' root mean square is taken for none. */
const BLACK = 1e-6;
/** A channel can get no closer than this. */
const ROUNDING = 1e-15;

const SOLVERS: Record<SolverName, Solver> = { cg: conjugateGradient, jacobi, 'gauss-seidel': gaussSeidel, direct };

async function firstEstimate(system: System): Promise<Float64Array> {
  const { kernel, uniform, partCount, product } = system;
  const x = kernel.arena.copy(Float64Array, uniform);
  const [gains, losses] = [0, 1].map(() => zerosFor({ kernel, size: partCount }));
  await multiply(system, x);
  await jobs.levelParts(kernel, 1, { system, product, estimate: { x }, leveling: { gains, losses } });
  return x;
}

/** The root mean square of each tile's residual, relative to its own light. `norms` are the lengths of b. */
async function localResidual(system: System, { x, residual }: Step, norms: Rgb): Promise<number> {
  const floor = (BLACK * totalOf(norms)) / Math.sqrt(system.size) + Number.MIN_VALUE;
  const [squares] = await runOn(system, jobs.weighResidual, residual, {
    estimate: { x, residual },
    settling: { floor },
  });
  return Math.sqrt(squares / system.size);
}

/**
 * Iterates from uniform radiosity until every channel's relative residual is within the tolerance, and logs each step.
 * Daylight would hide a dim room's share of that, so the local residual must be within its square root too.
 */
export async function solve(
  system: System,
  { solver, tolerance, maxIterations }: Settings,
  { start, onEstimate }: SolveHooks = {},
): Promise<Solution> {
  const started = performance.now();
  const squaresOfB = await squaresOf(system, system.b);
  const norms = perChannel((c) => Math.sqrt(squaresOfB[c]));
  const relative = (value: number, channel: number): number => (norms[channel] > 0 ? value / norms[channel] : 0);
  const history: Iteration[] = [];
  const isDone = (channel: number): boolean =>
    history[history.length - 1].residual[channel] <= Math.min(tolerance, ROUNDING);
  /** Returns whether to go on. */
  const record = async (step: Step): Promise<boolean> => {
    const { x, squares, alpha, beta } = step;
    const seconds = (performance.now() - started) / 1000;
    const residual = perChannel((c) => relative(Math.sqrt(squares[c]), c));
    history.push({ seconds, residual, alpha, beta });
    await onEstimate?.(x);
    if (history.length > maxIterations || [0, 1, 2].every(isDone)) return false;
    return !(Math.max(...residual) <= tolerance) || (await localResidual(system, step, norms)) > Math.sqrt(tolerance);
  };

  let step = await stepAt(system, { x: start ?? (await firstEstimate(system)), residual: zerosFor(system) });
  await system.kernel.arena.scope(async () => {
    if (!(await record(step))) return;
    for await (step of SOLVERS[solver](system, step, isDone)) if (!(await record(step))) break;
  });
  const { size } = system.matrix;
  const residual = Math.max(...history[history.length - 1].residual);
  return {
    ...step,
    norms,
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
export function residualOfTiles({ residual, norms }: Pick<Solution, 'residual' | 'norms'>): Float32Array {
  const worst = new Float32Array(residual.length / 4);
  for (let c = 0; c < 3; c++) {
    for (let tile = 0; norms[c] > 0 && tile < worst.length; tile++)
      worst[tile] = Math.max(worst[tile], Math.abs(residual[4 * tile + c]) / norms[c]);
  }
  return worst;
}
