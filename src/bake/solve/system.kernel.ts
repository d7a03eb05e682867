// Arithmetic on the system's vectors, two doubles at a time. A job that gives a dot product leaves it in `product.sums`.
import { Doubles } from '../../compute/arrays.kernel';
import { rows } from '../matrix/tables.kernel';
import { unpackTint } from '../matrix/tints.kernel';
import { estimate, product, system } from './tables.kernel';

/** Tiles in one item of these jobs. @shared */
export const TILE_BATCH = 256;

/** A step of conjugate gradient. */
declare namespace descent {
  /** Four doubles each. */
  const alpha: Doubles;
  const beta: Doubles;
  /** The direction of the last step, and A times that. */
  const direction: Doubles;
  const image: Doubles;
}

declare namespace settling {
  /** Added to every entry of x, so that black tiles do not count. */
  const floor: f64;
}

/** @inline */
function pairAt(vector: Doubles, at: i32): v128 {
  return v128.load(vector.address(at));
}

/** a + b * c @inline */
function plusProduct(a: v128, b: v128, c: v128): v128 {
  return f64x2.add(a, f64x2.mul(b, c));
}

/** @inline */
function endOf(batch: i32): i32 {
  return 4 * min(system.size, (batch + 1) * TILE_BATCH);
}

/** Sums the products of two vectors over a batch. */
function sumProducts(batch: i32, a: Doubles, b: Doubles): void {
  let first = f64x2.splat(0);
  let second = first;
  for (let at = 4 * batch * TILE_BATCH, end = endOf(batch); at < end; at += 4) {
    first = plusProduct(first, pairAt(a, at), pairAt(b, at));
    second = plusProduct(second, pairAt(a, at + 2), pairAt(b, at + 2));
  }
  v128.store(product.sums.slot(4 * batch), first);
  v128.store(product.sums.slot(4 * batch + 2), second);
}

/** @job For each batch: readies the input for `multiplyTiles`, and gives its squared length. */
export function scaleInput(batch: i32): void {
  for (let at = 4 * batch * TILE_BATCH, end = endOf(batch); at < end; at += 2)
    v128.store(product.scaled.slot(at), f64x2.mul(pairAt(system.scale, at), pairAt(product.input, at)));
  sumProducts(batch, product.input, product.input);
}

/** @inline */
function castOnto(row: i32): void {
  const diagonal = f64x2.splat(rows.diagonal[row]);
  let first = f64x2.mul(pairAt(product.scaled, 4 * row), diagonal);
  let second = f64x2.mul(pairAt(product.scaled, 4 * row + 2), diagonal);
  for (let at = rows.starts[row], end = rows.ends[row]; at < end; at++) {
    const value = f64x2.splat(rows.values[at] as f64);
    const element = product.scaled.address(4 * rows.columns[at]);
    let redGreen = f64x2.mul(v128.load(element), value);
    let blue = f64x2.mul(v128.load(element, 16), value);
    if (rows.tinted && rows.tints[at]) {
      const tint = unpackTint(rows.tints[at]);
      redGreen = f64x2.mul(redGreen, f64x2.promote_low_f32x4(tint));
      blue = f64x2.mul(blue, f64x2.promote_low_f32x4(f32x4.shuffle(tint, tint, 2, 3, 2, 3)));
    }
    first = f64x2.add(first, redGreen);
    second = f64x2.add(second, blue);
  }
  v128.store(product.cast.slot(4 * row), first);
  v128.store(product.cast.slot(4 * row + 2), second);
}

/** @job For each batch: multiplies the input by A, and gives the dot product of the two. */
export function multiplyTiles(batch: i32): void {
  const end = endOf(batch);
  for (let row = batch * TILE_BATCH; 4 * row < end; row++) castOnto(row);
  for (let at = 4 * batch * TILE_BATCH; at < end; at += 2) {
    const reflected = f64x2.mul(pairAt(system.scale, at), pairAt(product.cast, at));
    v128.store(product.output.slot(at), f64x2.sub(pairAt(product.input, at), reflected));
  }
  sumProducts(batch, product.input, product.output);
}

/** @job For each batch, once x has been multiplied. The input must be the residual, and it ends as `scaleInput`. */
export function findResidual(batch: i32): void {
  for (let at = 4 * batch * TILE_BATCH, end = endOf(batch); at < end; at += 2)
    v128.store(estimate.residual.slot(at), f64x2.sub(pairAt(system.b, at), pairAt(product.output, at)));
  scaleInput(batch);
}

/** @inline */
function sizeAt(vector: Doubles, at: i32): f64 {
  return abs(vector[at]) + abs(vector[at + 1]) + abs(vector[at + 2]);
}

/** @job For each batch: gives, in the first channel, the sum of the squares of each tile's residual over its own x. */
export function weighResidual(batch: i32): void {
  let total: f64 = 0;
  for (let at = 4 * batch * TILE_BATCH, end = endOf(batch); at < end; at += 4) {
    const relative = min(1, sizeAt(estimate.residual, at) / (sizeAt(estimate.x, at) + settling.floor));
    total += relative * relative;
  }
  product.sums[4 * batch] = total;
}

/** @job For each batch, once the residual has been multiplied. That stays the input, and it ends as `scaleInput`. */
export function descend(batch: i32): void {
  for (let at = 4 * batch * TILE_BATCH, end = endOf(batch); at < end; at += 2) {
    const alpha = pairAt(descent.alpha, at & 2);
    const beta = pairAt(descent.beta, at & 2);
    const residual = pairAt(estimate.residual, at);
    const direction = plusProduct(residual, beta, pairAt(descent.direction, at));
    const image = plusProduct(pairAt(product.output, at), beta, pairAt(descent.image, at));
    v128.store(descent.direction.slot(at), direction);
    v128.store(descent.image.slot(at), image);
    v128.store(estimate.x.slot(at), plusProduct(pairAt(estimate.x, at), alpha, direction));
    v128.store(estimate.residual.slot(at), f64x2.sub(residual, f64x2.mul(alpha, image)));
  }
  scaleInput(batch);
}
