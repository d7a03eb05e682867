import { type Data, TINT_STEPS } from '../../compute/boundary.js';

/** Sparse rows in the arena, with their entries in no order. */
export type SparseRows = Omit<SparseMatrix, 'diagonal'>;

/** Square, with its diagonal kept apart from the other entries. */
export type SparseMatrix = Data['rows'];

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
