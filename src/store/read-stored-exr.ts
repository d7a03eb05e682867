import { inflateSync } from 'node:zlib';
import { sharedArray } from '../compute/shared.js';
import type { Task, Workers } from '../compute/workers.js';
import { BLOCK_ROWS } from '../formats/exr-blocks.js';
import type { ExrJson } from '../formats/lightmap-format.js';
import type { FloatImage } from '../model/scene.js';
import { damaged, readStored } from './read-record.js';

interface ReadJob {
  bytes: Uint8Array;
  image: FloatImage;
  scale: number;
  /** It reads every `step`th block, from `first`. */
  first: number;
  step: number;
}

/**
 * The true values of an EXR that Kiln wrote. It knows that one layout alone, which lets it share the blocks among
 * the workers and run several times faster than the general reader.
 */
export async function readStoredExr(file: string, entry: ExrJson, workers: Workers): Promise<FloatImage> {
  const { width, height, scale } = entry;
  const bytes = await readStored(file);
  const image = { width, height, pixels: sharedArray(Float32Array, width * height * 3) };
  const step = Math.min(workers.threads, Math.ceil(height / BLOCK_ROWS));
  const jobs = Array.from({ length: step }, (_, first) =>
    workers.run(READ_BLOCKS, { bytes, image, scale, first, step }),
  );
  if ((await Promise.all(jobs)).includes(false)) throw damaged(file);
  return image;
}

/** Returns false if the file is not the image that was expected. */
export function readBlocks({ bytes, image, scale, first, step }: ReadJob): boolean {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const values = halfValues(scale);
  try {
    // Past the magic number and version, each attribute is a name, a type, a size and a value.
    let table = 8;
    while (file.readUInt8(table) !== 0) {
      table = file.indexOf(0, file.indexOf(0, table) + 1) + 1;
      if (table < 8) return false;
      table += 4 + file.readUInt32LE(table);
    }
    for (let block = first; block * BLOCK_ROWS < image.height; block += step) {
      const top = block * BLOCK_ROWS;
      const start = Number(file.readBigUInt64LE(table + 1 + block * 8));
      const data = file.subarray(start + 8, start + 8 + file.readUInt32LE(start + 4));
      const size = Math.min(BLOCK_ROWS, image.height - top) * image.width * 6;
      const options = { maxOutputLength: size, chunkSize: Math.max(size, 1024) };
      const halves =
        data.length < size ? undoPredictor(inflateSync(data, options)) : new Uint16Array(new Uint8Array(data).buffer);
      if (halves.byteLength !== size || file.readInt32LE(start) !== top) return false;
      fillRows(image, top, halves, values);
    }
    return true;
  } catch {
    return false;
  }
}

const READ_BLOCKS: Task<ReadJob, boolean> = { url: import.meta.url, run: readBlocks };

/** Each finite, positive half float times `scale`, by its bits. Kiln writes no others, and they read as 0. */
function halfValues(scale: number): Float32Array {
  const values = new Float32Array(2 ** 16);
  for (let exponent = 0; exponent < 31; exponent++) {
    const unit = scale * 2 ** (Math.max(exponent, 1) - 25);
    for (let fraction = 0; fraction < 1024; fraction++)
      values[exponent * 1024 + fraction] = unit * (exponent ? 1024 + fraction : fraction);
  }
  return values;
}

/** The block holds all low bytes, then all high bytes, each as its difference from the one before, plus 128. */
function undoPredictor(bytes: Uint8Array): Uint16Array {
  const halves = new Uint16Array(bytes.length >> 1);
  let byte = 128;
  for (let i = 0; i < halves.length; i++) {
    byte = (byte + bytes[i] - 128) & 255;
    halves[i] = byte;
  }
  for (let i = 0; i < halves.length; i++) {
    byte = (byte + bytes[halves.length + i] - 128) & 255;
    halves[i] |= byte << 8;
  }
  return halves;
}

/** Each row of `halves` holds all its blue, then its green, then its red. */
function fillRows({ width, pixels }: FloatImage, top: number, halves: Uint16Array, values: Float32Array): void {
  for (let row = 0, at = top * width * 3; row < halves.length; row += width * 3) {
    for (let from = row; from < row + width; from++) {
      pixels[at++] = values[halves[from + 2 * width]];
      pixels[at++] = values[halves[from + width]];
      pixels[at++] = values[halves[from]];
    }
  }
}
