import type { DataTextureLoaderTexData } from 'three';
import { sharedArray } from '../../parallel/shared.js';
import type { FloatImage } from '../scene.js';

/** The largest half float. A sun too bright for one is stored as infinity, and counts as this. */
export const MAX_HALF = 65_504;

/** Turns what three's loaders give, RGBA floats, into light: finite, never negative, and top row first. */
export function toFloatImage(
  { data, width = 0, height = 0 }: DataTextureLoaderTexData,
  { bottomUp, gain }: { bottomUp: boolean; gain: number },
): FloatImage {
  const rgba = data as Float32Array;
  const pixels = sharedArray(Float32Array, width * height * 3);
  for (let y = 0, out = 0; y < height; y++) {
    const start = (bottomUp ? height - 1 - y : y) * width * 4;
    for (let at = start; at < start + width * 4; at += 4) {
      for (let channel = 0; channel < 3; channel++) {
        const value = rgba[at + channel];
        pixels[out++] = value === Infinity ? MAX_HALF : value > 0 ? value * gain : 0;
      }
    }
  }
  return { width, height, pixels };
}
