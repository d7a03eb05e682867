import { type Data, jobs, TILE_BATCH } from '../../compute/boundary.js';
import type { JobFunction } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { sharedArray, sharedCopy } from '../../compute/shared.js';
import type { Rgb } from '../../model/color.js';
import type { Iteration, LinearSystem } from '../../model/diagnostics.js';
import { type SparseMatrix, tintOf } from '../matrix/sparse-rows.js';

/**
 * A x = b for three channels at once, with A = I - S G S. A is symmetric, and positive definite for any albedo
 * below 1. All its vectors lie in the kernel's arena.
 */
export type System = Data['system'] & {
  kernel: Kernel;
  /** G. */
  matrix: SparseMatrix;
  /** The x that stands for a radiosity of 1. */
  uniform: Float64Array;
  partCount: number;
  /** Each multiplication overwrites the last. */
  product: Omit<Data['product'], 'input'>;
};

/** An estimate on the way to the solution. Its arrays are reused by the next step. */
export type Step = Data['estimate'] &
  Pick<Iteration, 'alpha' | 'beta'> & {
    /** The residual's squared length. */
    squares: Rgb;
  };

/** Improves `start` for as long as it is asked to. Channels for which `isDone` holds may be left as they are. */
export type Solver = (system: System, start: Step, isDone: (channel: number) => boolean) => AsyncIterable<Step>;

export function perChannel(value: (channel: number) => number): Rgb {
  return [value(0), value(1), value(2)];
}

export function zerosFor({ kernel, size }: Pick<System, 'kernel' | 'size'>): Float64Array {
  return kernel.arena.array(Float64Array, 4 * size);
}

export function allocateProduct(kernel: Kernel, size: number): System['product'] {
  const [scaled, cast, output] = [0, 1, 2].map(() => zerosFor({ kernel, size }));
  return { scaled, cast, output, sums: kernel.arena.array(Float64Array, 4 * Math.ceil(size / TILE_BATCH)) };
}

type Tables = Pick<Data, 'system' | 'rows' | 'product'>;

/** Runs a job of `system.kernel.ts` on an input, and gives its dot product in each channel. */
export async function runOn<More extends object>(
  system: System,
  job: JobFunction<Tables & NoInfer<More>>,
  input: Float64Array,
  more: More,
): Promise<Rgb> {
  const { kernel, matrix, product } = system;
  await job(kernel, product.sums.length / 4, { system, rows: matrix, product: { ...product, input }, ...more });
  return perChannel((channel) => {
    let total = 0;
    for (let at = channel; at < product.sums.length; at += 4) total += product.sums[at];
    return total;
  });
}

/** In each channel. It readies the vector to be multiplied. */
export function squaresOf(system: System, vector: Float64Array): Promise<Rgb> {
  return runOn(system, jobs.scaleInput, vector, {});
}

/** Leaves A x in the system's product. */
export async function multiply(system: System, x: Float64Array): Promise<void> {
  await squaresOf(system, x);
  await runOn(system, jobs.multiplyTiles, x, {});
}

export async function stepAt(system: System, { x, residual }: Data['estimate']): Promise<Step> {
  await multiply(system, x);
  return { x, residual, squares: await runOn(system, jobs.findResidual, residual, { estimate: { x, residual } }) };
}

/** A copy, outside the arena. */
export function describeSystem({ matrix, scale, b }: System): LinearSystem {
  const used = matrix.starts[matrix.size];
  return {
    size: matrix.size,
    rowStart: sharedCopy(Uint32Array, matrix.starts),
    rowEnd: sharedCopy(Uint32Array, matrix.ends),
    columns: sharedCopy(Uint32Array, matrix.columns.subarray(0, used)),
    values: sharedCopy(Float32Array, matrix.values.subarray(0, used)),
    ...(matrix.tinted && {
      tints: sharedArray(Float32Array, 3 * used).map((_, i) => tintOf(matrix, Math.floor(i / 3), i % 3)),
    }),
    diagonal: sharedCopy(Float64Array, matrix.diagonal),
    scale: sharedCopy(Float64Array, scale),
    b: sharedCopy(Float64Array, b),
  };
}
