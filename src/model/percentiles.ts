/** Enough values to place a percentile well, and few enough to sort at once. */
const SAMPLE_LIMIT = 4096;

/**
 * A function that gives the value below which a share, from 0 to 1, of the positive `values` lie.
 * It gives 0 if none is positive. Of a long array it reads an even spread.
 */
export function percentilesOf(values: Float32Array): (share: number) => number {
  const count = Math.min(values.length, SAMPLE_LIMIT);
  const sample = new Float32Array(count);
  let positive = 0;
  // Steps of the golden ratio fall in with no row length and no channel.
  for (let i = 0; i < count; i++) {
    const value = values[count === values.length ? i : Math.floor(((i * 0.6180339887498949) % 1) * values.length)];
    if (value > 0) sample[positive++] = value;
  }
  const sorted = sample.subarray(0, positive).sort();
  return (share) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}

/** It gives 0 if none is positive. */
export function largestOf(values: Float32Array): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) if (values[i] > largest) largest = values[i];
  return largest;
}

/** The value below which this share of some items' values lie. It reads them all, of either sign. */
export function rankOf<T>(items: T[], share: number, measure: (item: T) => number): number {
  return new Float64Array(items.map(measure)).sort()[Math.floor(share * items.length)];
}
