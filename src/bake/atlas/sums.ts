// Sums and searches over all tiles or cells. Those that the workers wait for take one type of array, so V8 compiles
// one tight loop.
import { jobs, SUM_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, ORIGIN, type Vector, vectorAt } from '../../model/geometry/vector.js';

/** Each value counts by its weight, if there are `weights`. */
export function sumOf(values: Float32Array, weights?: Float32Array): number {
  let sum = 0;
  for (let i = 0, { length } = weights ?? values; i < length; i++) sum += weights ? values[i] * weights[i] : values[i];
  return sum;
}

export function weightedMean(values: Float32Array, weights: Float32Array): number {
  return sumOf(values, weights) / sumOf(weights);
}

/** The area of a whole patch, from those of all. Slivers would make the plain mean far smaller. */
export function wholeArea(areas: Float32Array): number {
  return weightedMean(areas, areas);
}

/** The sum of the kernel's vectors from `start` up to `end`, each times its weight if there are `weights`. */
export async function sumVectors(
  kernel: Kernel,
  vectors: Float32Array,
  [start, end]: [number, number],
  weights?: Float32Array,
): Promise<Vector> {
  const batches = Math.ceil((end - start) / SUM_BATCH);
  const sums = kernel.arena.array(Float64Array, 3 * batches);
  const summing = { vectors, start, end, weighted: weights ? 1 : 0, weights: weights ?? vectors, sums };
  await jobs.sumBatch(kernel, batches, { summing });
  return Array.from({ length: batches }, (_, batch) => vectorAt(sums, batch)).reduce(add, ORIGIN);
}

/** The places of the values that lie strictly between two bounds. */
export function placesBetween(values: Float32Array, low: number, high: number): Int32Array {
  const places = new Int32Array(values.length);
  let found = 0;
  for (let place = 0; place < places.length; place++)
    if (values[place] > low && values[place] < high) places[found++] = place;
  return places.subarray(0, found);
}
