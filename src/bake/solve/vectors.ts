// Arithmetic on vectors of four doubles a tile: red, green, blue and a zero. The solve shares these few loops, since
// a loop of its own would be over before it had been compiled.
import type { Rgb } from '../../model/color.js';

/** Adds `factor` times the product of two vectors to `result`, and gives that. */
export function addProduct(result: Float64Array, a: Float64Array, b: Float64Array, factor = 1): Float64Array {
  for (let i = 0; i < result.length; i++) result[i] += factor * a[i] * b[i];
  return result;
}

export function productOf(a: Float64Array, b: Float64Array): Float64Array {
  return addProduct(new Float64Array(a.length), a, b);
}

/** result = a + factor * b, with a factor for each channel. */
export function combine(result: Float64Array, a: Float64Array, factor: Rgb, b: Float64Array): Float64Array {
  const [red, green, blue] = factor;
  for (let i = 0; i < result.length; i += 4) {
    result[i] = a[i] + red * b[i];
    result[i + 1] = a[i + 1] + green * b[i + 1];
    result[i + 2] = a[i + 2] + blue * b[i + 2];
  }
  return result;
}

export function sum(a: Float64Array, b: Float64Array | Float32Array): Float64Array<ArrayBuffer> {
  const result = new Float64Array(b);
  combine(result, result, [1, 1, 1], a);
  return result;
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
