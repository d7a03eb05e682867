import type { Task } from '../compute/workers.js';
import { MAX_HALF } from '../model/limits.js';
import { largestOf, percentilesOf } from '../model/percentiles.js';
import type { FloatImage } from '../model/scene.js';
import { toSrgbBytes } from '../model/srgb-table.js';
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
  const max = largestOf(values);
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

function encodeSrgb({ width, height, pixels }: FloatImage, scale: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(pixels.length);
  for (let at = 0; at < bytes.length; at += 3 * width)
    toSrgbBytes(pixels.subarray(at), 1 / scale, bytes.subarray(at, at + 3 * width));
  return encodePng({ width, height, pixels: bytes });
}

/** Averages squares of `factor` by `factor` pixels. */
export function shrink(image: FloatImage, factor: number): FloatImage {
  const width = Math.ceil(image.width / factor);
  const height = Math.ceil(image.height / factor);
  const pixels = new Float32Array(width * height * 3);
  for (let y = 0; y < image.height; y++) {
    const row = image.pixels.subarray(3 * y * image.width, 3 * (y + 1) * image.width);
    addShrunk(row, factor, pixels.subarray(3 * Math.floor(y / factor) * width));
  }
  return { width, height, pixels };
}

function addShrunk(row: Float32Array, factor: number, sums: Float32Array): void {
  const weight = 1 / (factor * factor);
  for (let from = 0, to = 0; from < row.length; to += 3) {
    let red = 0;
    let green = 0;
    let blue = 0;
    for (const end = Math.min(row.length, from + 3 * factor); from < end; from += 3) {
      red += row[from];
      green += row[from + 1];
      blue += row[from + 2];
    }
    sums[to] += red * weight;
    sums[to + 1] += green * weight;
    sums[to + 2] += blue * weight;
  }
}
