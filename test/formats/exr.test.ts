import fc from 'fast-check';
import { DataUtils, FloatType } from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import { afterAll, describe, expect, it } from 'vitest';
import { ThreadPool } from '../../dist/compute/node/thread-pool.js';
import { encodeExr } from '../../dist/formats/exr.js';
import { decodeExr } from '../../dist/read/images/exr.js';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());

const roundTrip = async (image, scale = 1) => (await decodeExr(await encodeExr(image, scale, workers))).pixels;

describe('encodeExr', () => {
  it('writes half RGB with ZIP, top row first, divided by the scale', async () => {
    const pixels = Float32Array.of(120_000, 60_000, 4, 8, 12, 16);
    const bytes = await encodeExr({ width: 1, height: 2, pixels }, 4, workers);
    const { header, data } = new EXRLoader().setDataType(FloatType).parse(new Uint8Array(bytes).buffer);
    expect(header.compression).toBe('ZIP_COMPRESSION');
    expect(header.channels.map(({ name, pixelType }) => name + pixelType)).toEqual(['B1', 'G1', 'R1']);
    // three.js puts the bottom row first.
    expect([...data]).toEqual([2, 3, 4, 1, 30_000, 15_000, 1, 1]);
  });

  it('keeps every finite half float exactly', async () => {
    const pixels = Float32Array.from({ length: 0x7c00 * 3 }, (_, i) => DataUtils.fromHalfFloat(Math.floor(i / 3)));
    const decoded = await roundTrip({ width: 124, height: 256, pixels });
    expect(decoded.findIndex((value, i) => value !== pixels[i])).toBe(-1);
  });

  it('rounds to the nearest half at any size, compressible or not (seed 1)', async () => {
    const images = fc
      .tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 40 }))
      .chain(([width, height]) => {
        const length = width * height * 3;
        const pixels = fc.float32Array({
          minLength: length,
          maxLength: length,
          min: 2 ** -26,
          max: 65_504,
          noNaN: true,
        });
        return pixels.map((pixels) => ({ width, height, pixels }));
      });
    const property = fc.asyncProperty(images, async (image) => {
      const decoded = await roundTrip(image);
      const isOff = (value, i) => !(Math.abs(decoded[i] - value) <= Math.max(value * 2 ** -11, 2 ** -25));
      expect(image.pixels.findIndex(isOff)).toBe(-1);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('keeps rows in order across jobs', async () => {
    const [width, height] = [4096, 150];
    const pixels = new Float32Array(width * height * 3).map((_, i) => Math.floor(i / (width * 3)));
    const decoded = await roundTrip({ width, height, pixels });
    expect(decoded.findIndex((value, i) => value !== pixels[i])).toBe(-1);
  });

  it('reads the same, times a scale, when workers share the blocks', async () => {
    const [width, height] = [37, 50];
    const pixels = Float32Array.from({ length: width * height * 3 }, (_, i) => 2 ** (19 * Math.sin(i / 300) - 4));
    const bytes = await encodeExr({ width, height, pixels }, 1, workers);
    const alone = (await decodeExr(bytes)).pixels;
    expect([...(await decodeExr(bytes, workers, 4)).pixels]).toEqual([...alone].map((value) => value * 4));
  });

  it('stores nothing infinite, negative or NaN', async () => {
    const bytes = await encodeExr({ width: 1, height: 1, pixels: Float32Array.of(1e9, -1, Number.NaN) }, 1, workers);
    const { data } = new EXRLoader().setDataType(FloatType).parse(new Uint8Array(bytes).buffer);
    expect([...data]).toEqual([65_504, 0, 0, 1]);
  });
});
