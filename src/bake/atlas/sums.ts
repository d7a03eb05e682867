// Sums over all tiles or cells, for which the workers wait. They take one type of array, so V8 compiles one tight loop.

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
