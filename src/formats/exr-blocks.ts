import { constants, deflateSync } from 'node:zlib';
import type { Task } from '../compute/workers.js';
import type { FloatImage } from '../model/scene.js';
import { MAX_HALF } from '../read/images/exr.js';
import { CHUNK_ROWS, COMPRESSION } from '../read/images/exr-layout.js';

/** ZIP compression works on blocks of this many rows. */
export const BLOCK_ROWS = CHUNK_ROWS[COMPRESSION.zip];

const MIN_NORMAL_HALF = 2 ** -14;

export interface BlockJob {
  image: FloatImage;
  scale: number;
  /** The first row of each block. */
  tops: number[];
}

export const COMPRESS_BLOCKS: Task<BlockJob, Uint8Array[]> = { url: import.meta.url, run: compressBlocks };

/** The data of some scanline blocks, as a ZIP EXR stores it. */
export function compressBlocks({ image, scale, tops }: BlockJob): Uint8Array[] {
  return tops.map((top) => {
    const halves = toPlanarHalves(image, scale, top);
    // Longer matches than runs are rare in light, and looking for them takes most of deflate's time.
    const packed = deflateSync(toDifferences(halves), { level: 1, strategy: constants.Z_RLE, chunkSize: 1 << 16 });
    // A reader tells a raw block from a compressed one by its size alone.
    return packed.length < halves.byteLength ? new Uint8Array(packed) : new Uint8Array(halves.buffer);
  });
}

/** Each row holds all its blue, then its green, then its red: EXR orders channels by name. */
function toPlanarHalves({ width, height, pixels }: FloatImage, scale: number, top: number): Uint16Array {
  const rows = Math.min(BLOCK_ROWS, height - top);
  const halves = new Uint16Array(rows * width * 3);
  const factor = 1 / scale;
  for (let row = 0, out = 0; row < rows; row++) {
    for (let channel = 2; channel >= 0; channel--) {
      for (let x = 0, at = (top + row) * width * 3 + channel; x < width; x++, at += 3) {
        halves[out++] = toHalf(pixels[at] * factor);
      }
    }
  }
  return halves;
}

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

/** The nearest half float from 0 to the largest finite one. Truncating instead would darken by 0.04%. */
function toHalf(value: number): number {
  if (!(value >= MIN_NORMAL_HALF)) return value > 0 ? Math.round(value * 2 ** 24) : 0;
  float[0] = Math.min(value, MAX_HALF);
  // Moves the exponent's bias from 127 to 15, and rounds 23 bits of fraction to 10.
  return (floatBits[0] - (112 << 23) + (1 << 12)) >> 13;
}

/** EXR's predictor: all low bytes, then all high bytes, each as its difference from the one before, plus 128. */
function toDifferences(halves: Uint16Array): Uint8Array {
  const count = halves.length;
  const bytes = new Uint8Array(count * 2);
  let low = 128;
  let high = halves[count - 1] & 255;
  for (let i = 0; i < count; i++) {
    const half = halves[i];
    bytes[i] = half - low + 128;
    bytes[count + i] = (half >> 8) - high + 128;
    low = half & 255;
    high = half >> 8;
  }
  return bytes;
}
