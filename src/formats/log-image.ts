import type { FloatImage } from '../model/scene.js';

/*
 * An HDR image as 8-bit RGB of twice its height, for a lossless codec that every browser has. Each channel is a code,
 * with `value = toe * (exp(code * step) - 1)`. The upper half holds the codes' low bytes, whose wrapping costs WebP's
 * predictors nothing. The lower half holds the high bytes. There is no alpha, which a canvas would multiply in.
 */

export interface LogScale {
  /** Steps are even below this value, and grow with the value above it. */
  toe: number;
  step: number;
}

/** High bytes lie this far apart, because some browsers add noise to what a canvas reads. */
const HIGH_LEVEL = 16;
export const LOG_CODES = (256 * 256) / HIGH_LEVEL;
/** Red and blue are rounded as ratios to green, in steps of this many codes. The eye is slower to see those. */
const CHROMA_STEPS = 2;

export function encodeLogImage({ pixels }: FloatImage, { toe, step }: LogScale): Uint8Array {
  const bytes = new Uint8Array(2 * pixels.length);
  const exact = (i: number): number => Math.log1p(pixels[i] / toe) / step;
  for (let i = 0; i < pixels.length; i += 3) {
    const green = exact(i + 1);
    for (let c = 0; c < 3; c++) {
      const ratio = c === 1 ? 0 : CHROMA_STEPS * Math.round((exact(i + c) - green) / CHROMA_STEPS);
      const code = Math.max(0, Math.min(LOG_CODES - 1, Math.round(green) + ratio));
      bytes[i + c] = code & 255;
      bytes[pixels.length + i + c] = (code >> 8) * HIGH_LEVEL;
    }
  }
  return bytes;
}

/** The code that a level of the upper half and one of the lower half stand for. */
export function logCodeOf(low: number, high: number): number {
  return (((high + HIGH_LEVEL / 2) / HIGH_LEVEL) << 8) | low;
}

export function logValueOf(code: number, { toe, step }: LogScale): number {
  return toe * Math.expm1(code * step);
}
