import type { DataTextureLoaderTexData } from 'three';
import { sharedArray } from '../../compute/shared.js';
import type { FloatImage } from '../../model/scene.js';

/** The largest half float. A sun too bright for one is stored as infinity, and counts as this. */
export const MAX_HALF = 65_504;

/** Turns what three's EXR loader gives, RGBA floats from the bottom row up, into light: finite and never negative. */
export function toFloatImage({ data, width = 0, height = 0 }: DataTextureLoaderTexData): FloatImage {
  const rgba = data as Float32Array;
  const pixels = sharedArray(Float32Array, width * height * 3);
  for (let y = height - 1, out = 0; y >= 0; y--) {
    for (let at = y * width * 4; at < (y + 1) * width * 4; at += 4) {
      for (let channel = 0; channel < 3; channel++) {
        const value = rgba[at + channel];
        pixels[out++] = value === Infinity ? MAX_HALF : Math.max(0, value || 0);
      }
    }
  }
  return { width, height, pixels };
}
