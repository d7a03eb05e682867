import { type Data, jobs, ROW_BATCH, TINT_STEPS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';

/** Sparse rows in the arena, with their entries in no order. */
export type SparseRows = Omit<SparseMatrix, 'diagonal'>;

/** Square, with its diagonal kept apart from the other entries. */
export type SparseMatrix = Data['rows'];

/**
 * The matrix times the vector that `fill` makes of zeros, with four numbers an element: red, green, blue, unused.
 * Calls must not overlap, and each overwrites the last one's result.
 */
export type Multiplier = (fill: (zeros: Float64Array) => void) => Promise<Float64Array>;

export function createMultiplier(kernel: Kernel, rows: SparseMatrix): Multiplier {
  const [x, y] = [0, 1].map(() => kernel.arena.array(Float64Array, 4 * rows.size));
  return async (fill) => {
    fill(x.fill(0));
    await jobs.multiplyMatrix(kernel, Math.ceil(rows.size / ROW_BATCH), { rows, product: { x, y } });
    return y;
  };
}

/** What multiplies an entry in one channel. */
export function tintOf({ tinted, tints }: SparseRows, at: number, channel: number): number {
  return tinted ? (1 - ((tints[at] >> (10 * channel)) & TINT_STEPS) / TINT_STEPS) ** 2 : 1;
}

/** With the diagonal. */
export function countEntries({ size, starts, ends }: SparseRows): number {
  let count = size;
  for (let row = 0; row < size; row++) count += ends[row] - starts[row];
  return count;
}
