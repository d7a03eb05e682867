import { sharedCopy } from '../compute/shared.js';
import type { Workers } from '../compute/workers.js';
import type { FloatImage } from '../model/scene.js';
import { COMPRESSION, EXR_MAGIC } from '../read/images/exr-layout.js';
import { BLOCK_ROWS, COMPRESS_BLOCKS } from './exr-blocks.js';

const VERSION = 2;
const HALF_TYPE = 1;
const PIXELS_PER_JOB = 2 ** 18;

/** Writes `pixels / scale` as an OpenEXR file of half-float RGB scanlines with ZIP compression. `scale` is a power of two. */
export async function encodeExr(image: FloatImage, scale: number, workers: Workers): Promise<Uint8Array> {
  const { width, height } = image;
  const isShared = image.pixels.buffer instanceof SharedArrayBuffer;
  const pixels = isShared ? image.pixels : sharedCopy(Float32Array, image.pixels);
  const tops = Array.from({ length: Math.ceil(height / BLOCK_ROWS) }, (_, block) => block * BLOCK_ROWS);
  const perJob = Math.ceil(PIXELS_PER_JOB / (width * BLOCK_ROWS));
  const jobs: Promise<Uint8Array[]>[] = [];
  for (let first = 0; first < tops.length; first += perJob) {
    const job = { image: { width, height, pixels }, scale, tops: tops.slice(first, first + perJob) };
    jobs.push(workers.run(COMPRESS_BLOCKS, job));
  }
  const blocks = (await Promise.all(jobs)).flat();

  const header = encodeHeader(width, height);
  const offsets = new BigUint64Array(blocks.length);
  let offset = header.length + offsets.byteLength;
  const chunks = blocks.flatMap((block, index) => {
    offsets[index] = BigInt(offset);
    offset += 8 + block.length;
    return [integers(tops[index], block.length), block];
  });
  return Buffer.concat([header, new Uint8Array(offsets.buffer), ...chunks]);
}

function encodeHeader(width: number, height: number): Uint8Array {
  const window = integers(0, 0, width - 1, height - 1);
  const channels = ['B', 'G', 'R'].flatMap((name) => [text(name), integers(HALF_TYPE, 0, 1, 1)]);
  const attributes: [name: string, type: string, value: Uint8Array][] = [
    ['channels', 'chlist', Buffer.concat([...channels, text('')])],
    ['compression', 'compression', Uint8Array.of(COMPRESSION.zip)],
    ['dataWindow', 'box2i', window],
    ['displayWindow', 'box2i', window],
    ['lineOrder', 'lineOrder', Uint8Array.of(0)],
    ['pixelAspectRatio', 'float', floats(1)],
    ['screenWindowCenter', 'v2f', floats(0, 0)],
    ['screenWindowWidth', 'float', floats(1)],
  ];
  const fields = attributes.flatMap(([name, type, value]) => [text(name), text(type), integers(value.length), value]);
  return Buffer.concat([integers(EXR_MAGIC, VERSION), ...fields, text('')]);
}

function text(value: string): Uint8Array {
  return Buffer.from(`${value}\0`);
}

function integers(...values: number[]): Uint8Array {
  return new Uint8Array(Int32Array.from(values).buffer);
}

function floats(...values: number[]): Uint8Array {
  return new Uint8Array(Float32Array.from(values).buffer);
}
