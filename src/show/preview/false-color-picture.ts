import type { Task } from '../../compute/workers.js';
import { encodePng, type Picture } from '../../formats/png.js';
import { percentilesOf } from '../../model/percentiles.js';
import type { Frame } from './draw-bands.js';
import { falseColor, fitLuxScale, type LuxScale, luxPosition } from './false-color.js';

const PALETTE_STEPS = 255;
const PALETTE = Uint8ClampedArray.from(
  Array.from({ length: PALETTE_STEPS + 1 }, (_, step) => falseColor(step / PALETTE_STEPS)).flat(),
);

/** A scale that covers the lit part of a frame, but for its extremes. */
export function luxScaleOf({ lux }: Frame): LuxScale {
  const percentile = percentilesOf(lux);
  return fitLuxScale(percentile(0.02), percentile(0.995));
}

/** The frame's illuminance, on black. */
export function paintFalseColor({ width, height, lux, coverage }: Frame, scale: LuxScale): Picture {
  const pixels = new Uint8Array(width * height * 3);
  // The top 16 bits of a float place it to within 1%, so they index a table of palette entries, filled as it is needed.
  const bits = new Uint32Array(lux.buffer, lux.byteOffset, lux.length);
  const entries = new Int16Array(2 ** 16).fill(-1);
  for (let i = 0; i < lux.length; i++) {
    if (coverage[i] === 0) continue;
    const key = bits[i] >>> 16;
    if (entries[key] < 0) entries[key] = Math.round(luxPosition(lux[i], scale) * PALETTE_STEPS) * 3;
    const entry = entries[key];
    const weight = coverage[i] + 1;
    pixels[i * 3] = (PALETTE[entry] * weight) >> 8;
    pixels[i * 3 + 1] = (PALETTE[entry + 1] * weight) >> 8;
    pixels[i * 3 + 2] = (PALETTE[entry + 2] * weight) >> 8;
  }
  return { width, height, pixels };
}

export function encodeFalseColor({ frame, scale }: { frame: Frame; scale: LuxScale }): Promise<Uint8Array> {
  return encodePng(paintFalseColor(frame, scale));
}

export const ENCODE_FALSE_COLOR: Task<Parameters<typeof encodeFalseColor>[0], Uint8Array> = {
  url: import.meta.url,
  run: encodeFalseColor,
};
