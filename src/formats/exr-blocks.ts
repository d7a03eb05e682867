import { constants, deflateSync } from 'node:zlib';
import type { Task } from '../compute/workers.js';
import type { FloatImage } from '../model/scene.js';
import { CHUNK_ROWS, COMPRESSION } from '../read/images/exr-layout.js';

/** ZIP compression works on blocks of this many rows. */
export const BLOCK_ROWS = CHUNK_ROWS[COMPRESSION.zip];

/** Longer matches than runs are rare in light, and looking for them takes most of deflate's time. */
const DEFLATE_RUNS = { level: 1, strategy: constants.Z_RLE, chunkSize: 2 ** 17 };

/** As the bits of a half float, and of a float. */
const [LARGEST_HALF, INFINITY] = [0x7bff, 0x7f800000];

export interface BlockJob {
  image: FloatImage;
  /** A power of two. */
  scale: number;
  /** The first row of each block. */
  tops: number[];
}

export const COMPRESS_BLOCKS: Task<BlockJob, Uint8Array[]> = {
  url: import.meta.url,
  run: compressBlocks,
  fillsIn: true,
};

/** The data of some scanline blocks, as a ZIP EXR stores it. */
export function compressBlocks({ image: { width, height, pixels }, scale, tops }: BlockJob): Uint8Array[] {
  const bits = new Int32Array(pixels.buffer, pixels.byteOffset, pixels.length);
  const room = new Uint16Array(BLOCK_ROWS * width * 3);
  const differences = new Uint8Array(room.byteLength);
  return tops.map((top) => {
    const lines = 3 * Math.min(BLOCK_ROWS, height - top);
    const halves = room.subarray(0, lines * width);
    // Each row holds all its blue, then its green, then its red: EXR orders channels by name.
    for (let line = 0; line < lines; line++) {
      const from = 3 * (top + Math.floor(line / 3)) * width + 2 - (line % 3);
      toHalves(bits, from, Math.round(Math.log2(scale)) | 0, halves.subarray(line * width, (line + 1) * width));
    }
    for (let line = 0; line < lines; line++) predict(halves, line * width, (line + 1) * width, differences);
    // The first byte of all stands as it is, and the first high byte follows the last low one.
    differences[0] = halves[0];
    differences[halves.length] = (halves[0] >> 8) - halves[halves.length - 1] + 128;
    const packed = deflateSync(differences.subarray(0, halves.byteLength), DEFLATE_RUNS);
    // A reader tells a raw block from a compressed one by its size alone.
    return packed.length < halves.byteLength ? new Uint8Array(packed) : new Uint8Array(halves.slice().buffer);
  });
}

/**
 * Divides every third float by 2 to the `power`, and gives the nearest half float from 0 to the largest finite one.
 * Truncating instead would darken by 0.04%.
 */
function toHalves(bits: Int32Array, from: number, power: number, halves: Uint16Array): void {
  for (let x = 0; x < halves.length; x++) {
    const float = bits[from + 3 * x];
    // The exponent's bias moves from 127 to 15. A float that is too small for a normal half loses more of its fraction.
    const exponent = (float >> 23) - 112 - power;
    const dropped = Math.min(25, Math.max(13, 14 - exponent));
    const fraction = ((((float & 0x7fffff) | 0x800000) >> (dropped - 1)) + 1) >> 1;
    const half = Math.min(LARGEST_HALF, (Math.max(0, exponent - 1) << 10) + fraction);
    halves[x] = float > 0 && float <= INFINITY ? half : 0;
  }
}

/** EXR's predictor: all low bytes, then all high bytes, each as its difference from the one before, plus 128. */
function predict(halves: Uint16Array, start: number, end: number, bytes: Uint8Array): void {
  let before = halves[Math.max(0, start - 1)];
  for (let i = start; i < end; i++) {
    const half = halves[i];
    bytes[i] = half - before + 128;
    bytes[halves.length + i] = (half >> 8) - (before >> 8) + 128;
    before = half;
  }
}
