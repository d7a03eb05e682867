import type { Rgb } from '../../model/color.js';
import type { Iteration } from '../../model/diagnostics.js';
import type { Multiplier, SparseMatrix } from '../matrix/sparse-rows.js';

/**
 * A x = b for three channels at once, with A = I - S G S. Every vector has four numbers a tile: red, green, blue and
 * a zero. A is symmetric, and positive definite for any albedo below 1.
 */
export interface System {
  /** G, and multiplication by it. */
  matrix: SparseMatrix;
  multiply: Multiplier;
  /** The diagonal of S. */
  scale: Float64Array;
  /** The part of the matrix that each tile is in. Parts exchange no light. */
  parts: { partOf: Int32Array; count: number };
  b: Float64Array;
}

/** An estimate on the way to the solution. Its arrays are reused by the next step. */
export interface Step extends Pick<Iteration, 'alpha' | 'beta'> {
  x: Float64Array;
  /** b - A x */
  residual: Float64Array;
  /** Its squared length. */
  squares: Rgb;
}

/** Improves `start` for as long as it is asked to. Channels for which `isDone` holds may be left as they are. */
export type Solver = (system: System, start: Step, isDone: (channel: number) => boolean) => AsyncIterable<Step>;

/** A x, in `product`. */
export async function apply(
  { multiply, scale }: System,
  x: Float64Array,
  product = new Float64Array(x.length),
): Promise<Float64Array> {
  const sums = await multiply(x, scale);
  for (let i = 0; i < x.length; i++) product[i] = x[i] - scale[i] * sums[i];
  return product;
}

export async function stepAt(system: System, x: Float64Array): Promise<Step> {
  const residual = await apply(system, x);
  for (let i = 0; i < x.length; i++) residual[i] = system.b[i] - residual[i];
  return { x, residual, squares: dots(residual, residual) };
}

/** The dot product in each channel. */
export function dots(a: Float64Array, b: Float64Array): Rgb {
  let red = 0;
  let green = 0;
  let blue = 0;
  for (let i = 0; i < a.length; i += 4) {
    red += a[i] * b[i];
    green += a[i + 1] * b[i + 1];
    blue += a[i + 2] * b[i + 2];
  }
  return [red, green, blue];
}

export function perChannel(value: (channel: number) => number): Rgb {
  return [value(0), value(1), value(2)];
}
