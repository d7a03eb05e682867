import { linearToSrgb, srgbToLinear } from './color.js';

/** Enough that a step is at most a fifth of an 8-bit level. */
const STEPS = 16_384;

let table: Float32Array | undefined;

/** Made at its first use, since the command loads this module at its start and may never need it. */
function tabulate(): Float32Array {
  table = new Float32Array(STEPS + 1);
  for (let step = 0; step <= STEPS; step++) table[step] = 255 * linearToSrgb(step / STEPS);
  return table;
}

/** The sRGB level, from 0 to 255 and not rounded, of a linear value that is not negative. Above 1 it clips. */
export function srgbLevel(linear: number): number {
  return (table ?? tabulate())[linear < 1 ? (linear * STEPS + 0.5) | 0 : STEPS];
}

/** Fills `bytes` with the nearest sRGB levels of `values` times `gain`. */
export function toSrgbBytes(values: Float32Array, gain: number, bytes: Uint8Array): void {
  const levels = table ?? tabulate();
  for (let i = 0; i < bytes.length; i++) {
    const step = values[i] * gain * STEPS + 0.5;
    bytes[i] = (levels[step < STEPS ? step | 0 : STEPS] + 0.5) | 0;
  }
}

/** Each sRGB byte as a linear value. */
export const LINEAR = Float64Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255));
