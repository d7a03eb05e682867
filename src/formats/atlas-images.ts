import type { Task } from '../compute/workers.js';
import { percentilesOf } from '../model/percentiles.js';
import type { FloatImage } from '../model/scene.js';
import { srgbLevel } from '../model/srgb-table.js';
import { MAX_HALF } from '../read/images/exr.js';
import { encodePng } from './png.js';

/** Half floats keep all their digits from 2⁻¹⁴ up. This leaves room for the dimmest hundredth of an image. */
const SAFELY_NORMAL = 2 ** -10;
/** In pixels: the longest side of an atlas in the report. */
const THUMBNAIL_SIDE = 512;

/** What an image's values are divided by in each kind of file. */
export interface ImageScales {
  /** A power of two, which costs no precision. It is 1 unless values would clip or underflow as half floats. */
  exr: number;
  /** What is stored as white: the brightest value, unless a few hot spots would leave all the rest dark. */
  png: number;
}

export function chooseScales(values: Float32Array): ImageScales {
  let max = 0;
  for (let i = 0; i < values.length; i++) if (values[i] > max) max = values[i];
  if (max === 0) return { exr: 1, png: 1 };
  const percentile = percentilesOf(values);
  const fits = max <= MAX_HALF && (percentile(0.01) || max) >= SAFELY_NORMAL;
  const white = Math.min(max, 4 * (percentile(0.995) || max));
  return { exr: fits ? 1 : 2 ** Math.ceil(Math.log2(max / MAX_HALF)), png: Number((white * 1.001).toPrecision(4)) };
}

export const CHOOSE_SCALES: Task<Float32Array, ImageScales> = { url: import.meta.url, run: chooseScales };

export interface AtlasPngs {
  full: Uint8Array;
  thumbnail: Uint8Array;
}

/** Encodes `pixels / scale` as sRGB. */
export async function encodeAtlasPngs({ image, scale }: { image: FloatImage; scale: number }): Promise<AtlasPngs> {
  const full = await encodeSrgb(image, scale);
  const factor = Math.ceil(Math.max(image.width, image.height) / THUMBNAIL_SIDE);
  return { full, thumbnail: factor > 1 ? await encodeSrgb(shrink(image, factor), scale) : full };
}

export const ENCODE_ATLAS_PNGS: Task<Parameters<typeof encodeAtlasPngs>[0], AtlasPngs> = {
  url: import.meta.url,
  run: encodeAtlasPngs,
};

function encodeSrgb({ width, height, pixels: values }: FloatImage, scale: number): Promise<Uint8Array> {
  const pixels = new Uint8Array(values.length);
  const gain = 1 / scale;
  for (let i = 0; i < values.length; i++) pixels[i] = srgbLevel(values[i] * gain) + 0.5;
  return encodePng({ width, height, pixels });
}

/** Averages squares of `factor` by `factor` pixels. */
export function shrink(image: FloatImage, factor: number): FloatImage {
  const width = Math.ceil(image.width / factor);
  const height = Math.ceil(image.height / factor);
  const pixels = new Float32Array(width * height * 3);
  const source = image.pixels;
  const weight = 1 / factor ** 2;
  for (let y = 0, from = 0; y < image.height; y++) {
    const row = ((y / factor) | 0) * width;
    for (let x = 0; x < image.width; x++) {
      const to = (row + ((x / factor) | 0)) * 3;
      pixels[to] += source[from++] * weight;
      pixels[to + 1] += source[from++] * weight;
      pixels[to + 2] += source[from++] * weight;
    }
  }
  return { width, height, pixels };
}
