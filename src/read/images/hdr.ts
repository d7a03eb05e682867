import { sharedArray } from '../../compute/shared.js';
import type { FloatImage } from '../../model/scene.js';

export const DECODE_HDR = { url: import.meta.url, run: decodeHdr };

const HEADER = /^#\?.*?\n\n-Y +(\d+) +\+X +(\d+) *\n/s;
/** What a pixel's three bytes are multiplied by, for each value of its fourth. */
const SCALES = Float32Array.from({ length: 256 }, (_, exponent) => exponent && 2 ** (exponent - 136));

export function measureHdr(bytes: Uint8Array): { width: number; height: number } {
  const { width, height } = readHeader(bytes);
  if (!(width > 0 && height > 0)) throw new Error('its header gives no usable size');
  return { width, height };
}

/**
 * Decodes a Radiance HDR file, and throws a plain `Error` if it is damaged.
 * three's loader would not: it takes a file that is cut short for one that is black below.
 */
export function decodeHdr(bytes: Uint8Array): FloatImage {
  const { width, height, length } = readHeader(bytes);
  const pixels = sharedArray(Float32Array, width * height * 3);
  const row = new Uint8Array(width * 4);
  for (let y = 0, at = length, out = 0; y < height; y++) {
    const packed = bytes[at] === 2 && bytes[at + 1] === 2 && bytes[at + 2] * 256 + bytes[at + 3] === width;
    if (!packed) row.set(bytes.subarray(at, at + row.length));
    at = packed ? unpackRow(bytes, at + 4, row) : at + row.length;
    if (at > bytes.length) throw new Error(`it is cut short in row ${y + 1} of ${height}`);
    for (let x = 0; x < row.length; x += 4) {
      for (let channel = 0; channel < 3; channel++) pixels[out++] = row[x + channel] * SCALES[row[x + 3]];
    }
  }
  return { width, height, pixels };
}

function readHeader(bytes: Uint8Array): { width: number; height: number; length: number } {
  const [text = '', height = 0, width = 0] =
    HEADER.exec(Buffer.from(bytes.subarray(0, 1 << 16)).toString('latin1')) ?? [];
  return { width: Number(width), height: Number(height), length: text.length };
}

/** Each channel in turn is a series of runs: of one byte repeated, or of bytes as they are. Returns where it ends. */
function unpackRow(bytes: Uint8Array, start: number, row: Uint8Array): number {
  let at = start;
  for (let channel = 0; channel < 4; channel++) {
    for (let out = channel; out < row.length; ) {
      if (at >= bytes.length) return Infinity;
      const repeats = bytes[at] > 128;
      const end = out + 4 * (bytes[at++] - (repeats ? 128 : 0));
      if (end === out || end > row.length + channel) throw new Error('a row is damaged');
      for (; out < end; out += 4) row[out] = bytes[repeats ? at : at++];
      if (repeats) at++;
    }
  }
  return at;
}
