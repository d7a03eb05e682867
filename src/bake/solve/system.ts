import type { Rgb } from '../../model/color.js';
import type { Iteration } from '../../model/diagnostics.js';
import type { Multiplier, SparseMatrix } from '../matrix/sparse-rows.js';
import { addProduct, combine, dots } from './vectors.js';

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
  /** The x that stands for a radiosity of 1: the inverse of that, but 0 where a tile is black. */
  uniform: Float64Array;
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

/** G S x. It is overwritten by the next call. */
export function cast({ multiply, scale }: Omit<System, 'b'>, x: Float64Array): Promise<Float64Array> {
  return multiply((zeros) => addProduct(zeros, scale, x));
}

/** A x, in `product`. */
export async function apply(
  system: System,
  x: Float64Array,
  product = new Float64Array(x.length),
): Promise<Float64Array> {
  product.set(x);
  return addProduct(product, system.scale, await cast(system, x), -1);
}

export async function stepAt(system: System, x: Float64Array): Promise<Step> {
  const product = await apply(system, x);
  const residual = combine(product, system.b, [-1, -1, -1], product);
  return { x, residual, squares: dots(residual, residual) };
}
