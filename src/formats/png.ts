import { constants, crc32, deflateSync } from 'node:zlib';
import type { Task } from '../compute/workers.js';

/** RGB bytes to display, row by row from the top. */
export interface Picture {
  width: number;
  height: number;
  pixels: Uint8Array;
}

/** Longer matches than runs are rare in light, and looking for them takes most of deflate's time. */
export const DEFLATE_RUNS = { level: 1, strategy: constants.Z_RLE, chunkSize: 2 ** 17 };

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
/** 8 bits a channel, RGB, and the standard compression and filters, with no interlace. */
const FORMAT = Uint8Array.of(8, 2, 0, 0, 0);
/** Each byte less the one above it. That suits smooth light, and is the quickest filter. */
const UP = 2;

/** An RGB PNG. `fillRow` writes the bytes of each row in turn, from the top. */
export function encodeRows(width: number, height: number, fillRow: (row: Uint8Array, y: number) => void): Uint8Array {
  const stride = 3 * width + 1;
  const filtered = new Uint8Array(stride * height);
  const [row, above] = [0, 1].map(() => new Int32Array(Math.ceil((3 * width) / 4)));
  const bytes = new Uint8Array(row.buffer, 0, 3 * width);
  for (let y = 0; y < height; y++) {
    fillRow(bytes, y);
    subtractBytes(row, above);
    filtered[y * stride] = UP;
    filtered.set(bytes, y * stride + 1);
  }
  return Buffer.concat([
    SIGNATURE,
    ...chunk('IHDR', Buffer.concat([word(width), word(height), FORMAT])),
    ...chunk('IDAT', deflateSync(filtered, DEFLATE_RUNS)),
    ...chunk('IEND', Buffer.of()),
  ]);
}

/** Takes each byte of `above` from that of `row`, four at a time, and leaves the row as it was in `above`. */
function subtractBytes(row: Int32Array, above: Int32Array): void {
  const tops = 0x80808080 | 0;
  for (let i = 0; i < row.length; i++) {
    const a = row[i];
    const b = above[i];
    // With each top bit set aside, no byte borrows from the next.
    row[i] = ((a | tops) - (b & ~tops)) ^ ((a ^ ~b) & tops);
    above[i] = a;
  }
}

function chunk(type: string, data: Uint8Array): Uint8Array[] {
  const checksum = data.length > 0 ? crc32(data, crc32(type)) : crc32(type);
  return [word(data.length), Buffer.from(type), data, word(checksum)];
}

function word(value: number): Uint8Array {
  return Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
}

export function encodePng({ width, height, pixels }: Picture): Uint8Array {
  return encodeRows(width, height, (row, y) => row.set(pixels.subarray(y * row.length, (y + 1) * row.length)));
}

export const ENCODE_PNG: Task<Picture, Uint8Array> = { url: import.meta.url, run: encodePng };
