import { inflateSync } from 'node:zlib';
import { sharedArray, sharedCopy } from '../../compute/shared.js';
import type { Task, Workers } from '../../compute/workers.js';
import { MAX_HALF } from '../../model/limits.js';
import type { FloatImage } from '../../model/scene.js';
import { MAX_MAGNITUDE } from '../input/values.js';
import { decodeExrPart } from './codecs.js';
import { bytesOf, COMPRESSION, chunksOf, type ExrChunk, type ExrLayout, readExrLayout } from './exr-layout.js';
import { convertToRec709 } from './primaries.js';

interface ExrJob {
  bytes: Uint8Array;
  pixels: Float32Array;
  scale: number;
  /** It decodes every `step`th chunk, from `first`. */
  first: number;
  step: number;
}

/**
 * The pixels of an OpenEXR file times `scale`, as light: finite and never negative. The `workers` share the chunks.
 * It throws a plain `Error` if the file is damaged, and a `RangeError` if it is cut short.
 */
export async function decodeExr(file: Uint8Array, workers?: Workers, scale = 1): Promise<FloatImage> {
  const bytes = workers && !(file.buffer instanceof SharedArrayBuffer) ? sharedCopy(Uint8Array, file) : file;
  const layout = readExrLayout(asBuffer(bytes));
  const { width, height } = layout;
  let chunks = 0;
  for (const _ of chunksOf(asBuffer(bytes), layout)) chunks++;
  const pixels = sharedArray(Float32Array, width * height * 3);
  const task = isPlain(layout) ? DECODE_PLAIN : DECODE_BY_CODEC;
  const step = task === DECODE_PLAIN ? Math.min(workers?.threads ?? 1, chunks) : 1;
  const jobs = Array.from({ length: step }, (_, first): ExrJob => ({ bytes, pixels, scale, first, step }));
  await Promise.all(jobs.map((job) => (workers ? workers.run(task, job) : task.run(job))));
  if (layout.primaries) convertToRec709(pixels, layout.primaries);
  return inDisplayWindow({ width, height, pixels }, layout.display);
}

/** The file may hold pixels for only a part of its picture, which is black elsewhere, or for more than all of it. */
function inDisplayWindow(data: FloatImage, { left, top, width, height }: ExrLayout['display']): FloatImage {
  if (left === 0 && top === 0 && width === data.width && height === data.height) return data;
  const pixels = sharedArray(Float32Array, width * height * 3);
  const [start, end] = [Math.max(0, left), Math.min(data.width, left + width)];
  for (let y = Math.max(0, top); y < Math.min(data.height, top + height) && start < end; y++) {
    const row = data.pixels.subarray(3 * (y * data.width + start), 3 * (y * data.width + end));
    pixels.set(row, 3 * ((y - top) * width + start - left));
  }
  return { width, height, pixels };
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Whether zlib alone unpacks it, as it does Kiln's own files and most others. That is several times faster. */
function isPlain({ compression, channels }: ExrLayout): boolean {
  const isColorCoded = channels.some(({ name, isSubsampled }) => isSubsampled || name === 'RY');
  return Object.values<number>(COMPRESSION).includes(compression) && !isColorCoded;
}

const DECODE_PLAIN: Task<ExrJob, void> = { url: import.meta.url, run: decodePlain };
const DECODE_BY_CODEC: Task<ExrJob, void> = { url: import.meta.url, run: decodeByCodec };

export function decodePlain({ bytes, pixels, scale, first, step }: ExrJob): void {
  const layout = readExrLayout(asBuffer(bytes));
  const halves = halfValues(scale);
  let index = 0;
  for (const chunk of chunksOf(asBuffer(bytes), layout)) {
    if (index++ % step === first) fillChunk(pixels, layout, chunk, unpack(chunk), halves, scale);
  }
}

export async function decodeByCodec({ bytes, pixels, scale }: ExrJob): Promise<void> {
  const { part, width, height } = readExrLayout(asBuffer(bytes));
  const rgba = await decodeExrPart(bytes, part, width * height);
  // Its rows run from the bottom up.
  for (let y = height - 1, out = 0; y >= 0; y--) {
    for (let at = y * width * 4; at < (y + 1) * width * 4; at += 4) {
      for (let channel = 0; channel < 3; channel++) pixels[out++] = asLight(rgba[at + channel]) * scale;
    }
  }
}

/** Finite, and never negative. */
export function asLight(value: number): number {
  // A sun too bright for a half float is stored as infinity.
  return value === Infinity ? MAX_HALF : Math.max(0, Math.min(value || 0, MAX_MAGNITUDE));
}

/** Each half float as light, times `scale`, by its bits. */
function halfValues(scale: number): Float32Array {
  const values = new Float32Array(2 ** 16);
  for (let exponent = 0; exponent < 31; exponent++) {
    const unit = scale * 2 ** (Math.max(exponent, 1) - 25);
    for (let fraction = 0; fraction < 1024; fraction++)
      values[exponent * 1024 + fraction] = unit * (exponent ? 1024 + fraction : fraction);
  }
  values[31 * 1024] = scale * MAX_HALF;
  return values;
}

/** A chunk's data as 16-bit words. One that compression would not have shrunk is stored as it is. */
function unpack({ data, size, top }: ExrChunk): Uint16Array {
  if (data.length === size) return new Uint16Array(new Uint8Array(data).buffer);
  const bytes = inflateSync(data, { maxOutputLength: size, chunkSize: Math.min(Math.max(size, 1024), 2 ** 24) });
  if (bytes.length !== size) throw new Error(`row ${top + 1} is damaged`);
  // It holds all low bytes, then all high bytes, each as its difference from the one before, plus 128.
  const words = new Uint16Array(size >> 1);
  let byte = 128;
  for (let i = 0; i < words.length; i++) {
    byte = (byte + bytes[i] - 128) & 255;
    words[i] = byte;
  }
  for (let i = 0; i < words.length; i++) {
    byte = (byte + bytes[words.length + i] - 128) & 255;
    words[i] |= byte << 8;
  }
  return words;
}

/** Each row of `words` holds all of one channel, then all of the next. */
function fillChunk(
  pixels: Float32Array,
  { channels, rgb, width: pictureWidth }: ExrLayout,
  { left, top, width, height }: ExrChunk,
  words: Uint16Array,
  halves: Float32Array,
  scale: number,
): void {
  const view = new DataView(words.buffer);
  rgb.forEach((index, color) => {
    const { type } = channels[index];
    const offset = channels.slice(0, index).reduce((sum, channel) => sum + (bytesOf(channel) / 2) * width, 0);
    for (let row = 0; row < height; row++) {
      const from = offset + (row * words.length) / height;
      let out = ((top + row) * pictureWidth + left) * 3 + color;
      if (type === 'half') {
        for (let at = from; at < from + width; at++, out += 3) pixels[out] = halves[words[at]];
        continue;
      }
      for (let at = 2 * from; at < 2 * from + 4 * width; at += 4, out += 3)
        pixels[out] = scale * (type === 'float' ? asLight(view.getFloat32(at, true)) : view.getUint32(at, true));
    }
  });
}
