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
/** WebP codes squares of this side apart, so each can have steps of its own. */
const BLOCK = 32;
/**
 * The steps, in codes, of a block whose pixels differ from their neighbours by `change` or more on average: its own
 * detail hides them. Red and blue are rounded as ratios to green, which the eye is slower to see.
 */
const STEPS = [
  { change: 14, green: 3, ratios: 5 },
  { change: 8, green: 2, ratios: 4 },
  { change: 3, green: 1, ratios: 2 },
  { change: 0, green: 1, ratios: 1 },
];
/** A few sharp edges must not coarsen the smooth light beside them. */
const MOST_CHANGE = 36;
/** Within a busy block, a pixel is calm if those `reach` away all lie within `change` of it. Wide steps would band there. */
const CALM = { reach: 2, change: 6, steps: STEPS[2] };

/** With `isEven`, busy blocks have the same steps as smooth ones. */
export function encodeLogImage(
  { width, height, pixels }: FloatImage,
  { toe, step }: LogScale,
  isEven: boolean,
): Uint8Array {
  const exact = pixels.map((value) => Math.log1p(value / toe) / step);
  const across = Math.ceil(width / BLOCK);
  const blockOf = (pixel: number): number =>
    across * Math.floor(pixel / width / BLOCK) + Math.floor((pixel % width) / BLOCK);
  const changes = new Float32Array(across * Math.ceil(height / BLOCK));
  for (let pixel = width + 1, green = 3 * pixel + 1; pixel < width * height; pixel++, green += 3) {
    const change = Math.abs(exact[green] - exact[green - 3]) + Math.abs(exact[green] - exact[green - 3 * width]);
    changes[blockOf(pixel)] += Math.min(change, MOST_CHANGE) / BLOCK ** 2;
  }
  const steps = Array.from(changes, (mean) => STEPS.find(({ change }) => (isEven ? 0 : mean) >= change) ?? STEPS[0]);
  const around = [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => 3 * CALM.reach * (x + y * width)));
  const isCalm = (at: number): boolean =>
    around.every((aside) => Math.abs(exact[at + aside] - exact[at]) < CALM.change);
  const bytes = new Uint8Array(2 * exact.length);
  for (let pixel = 0, i = 0; i < exact.length; pixel++, i += 3) {
    const ofBlock = steps[blockOf(pixel)];
    const { green: unit, ratios } = ofBlock.green > CALM.steps.green && isCalm(i + 1) ? CALM.steps : ofBlock;
    const green = unit * Math.round(exact[i + 1] / unit);
    for (let c = 0; c < 3; c++) {
      const ratio = ratios * Math.round((exact[i + c] - exact[i + 1]) / ratios);
      const code = Math.max(0, Math.min(LOG_CODES - 1, green + ratio));
      bytes[i + c] = code & 255;
      bytes[exact.length + i + c] = (code >> 8) * HIGH_LEVEL;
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
