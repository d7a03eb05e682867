// Sums of vectors, a batch at a time. The batches are the same on any number of threads, and so is the rounding.
import { Doubles, Floats, Vectors } from '../../compute/arrays.kernel';
import { xOf, yOf, zOf } from '../../compute/vector.kernel';

declare namespace summing {
  const vectors: Vectors;
  const start: i32;
  const end: i32;
  /** 1 if each vector counts by its weight. */
  const weighted: i32;
  const weights: Floats;
  /** Three for each batch. */
  const sums: Doubles;
}

/** @shared */
export const SUM_BATCH = 4096;

/** @job For each batch. */
export function sumBatch(batch: i32): void {
  const first = summing.start + batch * SUM_BATCH;
  for (let i = first; i < min(summing.end, first + SUM_BATCH); i++) {
    const weight: f64 = summing.weighted ? summing.weights[i] : 1;
    summing.sums[3 * batch] += weight * xOf(summing.vectors[i]);
    summing.sums[3 * batch + 1] += weight * yOf(summing.vectors[i]);
    summing.sums[3 * batch + 2] += weight * zOf(summing.vectors[i]);
  }
}
