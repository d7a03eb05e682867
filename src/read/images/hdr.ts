import { sharedArray } from '../../compute/shared.js';
import type { FloatImage } from '../../model/scene.js';
import { asLight } from './exr.js';
import { CIE_XYZ, convertToRec709 } from './primaries.js';

export const DECODE_HDR = { url: import.meta.url, run: decodeHdr };

/** After a blank line: the axis that the scanlines step along, and then the one that they run along. */
const HEADER = /^#\?(.*?)\r?\n\r?\n([+-])([XY]) +(\d+) +([+-])(?!\3)[XY] +(\d+) *\r?\n/s;
/** What a pixel's three bytes are multiplied by, for each value of its fourth. */
const SCALES = Float32Array.from({ length: 256 }, (_, exponent) => exponent && 2 ** (exponent - 136));

interface HdrHeader {
  width: number;
  height: number;
  lines: number;
  /** In pixels of the picture, counted from its top left: the first scanline's start, and the two steps. */
  first: number;
  lineStep: number;
  pixelStep: number;
  /** What each channel has been multiplied by since it was measured. */
  gains: number[];
  primaries?: number[];
  /** In bytes. */
  length: number;
}

/**
 * Decodes a Radiance HDR file, and throws a plain `Error` if it is damaged.
 * three's loader would not: it takes a file that is cut short for one that is black below.
 */
export function decodeHdr(bytes: Uint8Array): FloatImage {
  const { width, height, lines, first, lineStep, pixelStep, gains, primaries, length } = readHdrHeader(bytes);
  const pixels = sharedArray(Float32Array, width * height * 3);
  const count = (width * height) / lines;
  const row = new Uint8Array(count * 4);
  for (let line = 0, at = length; line < lines; line++) {
    const byChannel = bytes[at] === 2 && bytes[at + 1] === 2 && bytes[at + 2] * 256 + bytes[at + 3] === count;
    at = byChannel ? unpackChannels(bytes, at + 4, row) : unpackPixels(bytes, at, row);
    if (at > bytes.length) throw new Error(`it is cut short in row ${line + 1} of ${lines}`);
    for (let x = 0, out = 3 * (first + line * lineStep); x < row.length; x += 4, out += 3 * pixelStep) {
      for (let c = 0; c < 3; c++) pixels[out + c] = asLight((row[x + c] * SCALES[row[x + 3]]) / gains[c]);
    }
  }
  if (primaries) convertToRec709(pixels, primaries);
  return { width, height, pixels };
}

export function readHdrHeader(bytes: Uint8Array): HdrHeader {
  const [text, settings, lineSign, axis, lineCount, pixelSign, pixelCount] =
    HEADER.exec(Buffer.from(bytes.subarray(0, 1 << 16)).toString('latin1')) ?? [];
  const [lines, count] = [Number(lineCount), Number(pixelCount)];
  if (!text || !(lines > 0 && count > 0)) throw new Error('its header gives no usable size');
  const [width, height] = axis === 'Y' ? [count, lines] : [lines, count];
  // Radiance's Y points up.
  const stepOf = (sign: string, isY: boolean): number => (sign === '+' ? 1 : -1) * (isY ? -width : 1);
  const [lineStep, pixelStep] = [stepOf(lineSign, axis === 'Y'), stepOf(pixelSign, axis !== 'Y')];
  const first = Math.max(0, -lineStep) * (lines - 1) + Math.max(0, -pixelStep) * (count - 1);

  const valuesOf = (names: string): number[][] =>
    [...settings.matchAll(new RegExp(`^(?:${names})=(.*)`, 'gm'))].map(([, list]) =>
      list.trim().split(/\s+/).map(Number),
    );
  const factors = valuesOf('EXPOSURE|COLORCORR').filter((list) => list.every((value) => value > 0));
  const gains = [0, 1, 2].map((c) => factors.reduce((gain, list) => gain * (list[c] ?? list[0]), 1));
  const primaries = /^FORMAT=\s*32-bit_rle_xyze/m.test(settings) ? CIE_XYZ : valuesOf('PRIMARIES').at(-1);
  return { width, height, lines, first, lineStep, pixelStep, gains, primaries, length: text.length };
}

/** Each channel in turn is a series of runs: of one byte repeated, or of bytes as they are. Returns where it ends. */
function unpackChannels(bytes: Uint8Array, start: number, row: Uint8Array): number {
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

/** Whole pixels. In the old packing, (1, 1, 1, n) repeats the last; several in a row are the digits of one count. */
function unpackPixels(bytes: Uint8Array, start: number, row: Uint8Array): number {
  let at = start;
  for (let out = 0, unit = 4; out < row.length; at += 4) {
    if (at + 4 > bytes.length) return Infinity;
    if (bytes[at] === 1 && bytes[at + 1] === 1 && bytes[at + 2] === 1) {
      const end = out + bytes[at + 3] * unit;
      if (out === 0 || !(end <= row.length)) throw new Error('a row is damaged');
      for (; out < end; out++) row[out] = row[out - 4];
      unit *= 256;
    } else {
      for (let c = 0; c < 4; c++) row[out++] = bytes[at + c];
      unit = 4;
    }
  }
  return at;
}
