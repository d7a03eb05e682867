import type { Kernel } from '../../compute/kernel.js';

/** A sparse matrix in the kernel's arena. Row i is the entries from `starts[i]` up to `ends[i]`, in no order. */
export interface SparseRows {
  size: number;
  starts: Uint32Array;
  ends: Uint32Array;
  columns: Uint32Array;
  values: Float32Array;
  /** Kept apart from the other entries. */
  diagonal?: Float64Array;
}

/** Multiplies a vector of four numbers an element (red, green, blue, unused) in one pass. Calls must not overlap. */
export type Multiplier = (x: Float64Array) => Promise<Float64Array>;

/** As in `kernel/radiosity/matrix.ts`. */
const BATCH = 64;

export function createMultiplier(kernel: Kernel, rows: SparseRows, columnCount: number): Multiplier {
  const x = kernel.arena.array(Float64Array, 4 * columnCount);
  const y = kernel.arena.array(Float64Array, 4 * rows.size);
  return async (input) => {
    x.set(input);
    await kernel.run('multiply', Math.ceil(rows.size / BATCH), { rows, product: { size: rows.size, x, y } });
    return y.slice();
  };
}

/** With the diagonal. */
export function countEntries({ size, starts, ends }: SparseRows): number {
  return ends.reduce((sum, end, row) => sum + end - starts[row], size);
}
