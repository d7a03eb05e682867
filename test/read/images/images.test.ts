import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { encodeExr } from '../../../dist/formats/exr.js';
import { InputError, LimitError } from '../../../dist/model/errors.js';
import { readSkyImage } from '../../../dist/read/images/sky-image.js';
import { decodeTextureImage, enlargeImage, readTextureImage } from '../../../dist/read/images/texture-image.js';
import { pngOf } from '../../support/png.ts';
import { writeFiles } from '../../support/scene-files.ts';
import { IMAGES } from './fixtures.ts';

const RED_OVER_BLUE = [255, 0, 0, 255, 0, 0, 255, 255];
const png = pngOf([[RED_OVER_BLUE.slice(0, 4)], [RED_OVER_BLUE.slice(4)]]);
/** 24 bits a pixel, in BGR order, from the bottom row up. */
const tga = Uint8Array.of(0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 24, 0, 255, 0, 0, 0, 0, 255);
const hdrWith = (settings, size, ...bytes) =>
  Buffer.concat([Buffer.from(`#?RADIANCE\n${settings}\n\n${size}\n`), Buffer.from(bytes)]);
const hdrOf = (...rest) => hdrWith('FORMAT=32-bit_rle_rgbe', ...rest);
const exrOf = (image) => withWorkers({ threads: 1 }, (workers) => encodeExr(image, 1, workers));
const exr = await exrOf({ width: 1, height: 2, pixels: Float32Array.of(8, 0, 0, 0, 0, 2) });

describe('readTextureImage', () => {
  it('thins a large image, keeping its file, the coverage of a cut-out and the colour under it', async () => {
    const [width, height] = [3000, 40];
    const pixels = Uint8Array.from({ length: 4 * width * height }, (_, i) =>
      i % 4 < 3 ? 200 : 255 * ((i >> 2) % 7 < 2),
    );
    const bytes = await sharp(pixels, { raw: { width, height, channels: 4 } })
      .png()
      .toBuffer();
    const image = await decodeTextureImage(bytes, 'a.png', { file: 'a.png' });
    expect(image).toMatchObject({ width: 750, height: 10, thinning: 4 });
    expect(bytes.equals(image.file.bytes)).toBe(true);
    expect(new Set(image.pixels)).toEqual(new Set([0, 200, 255]));
    expect(image.pixels.filter((byte) => byte === 255).length / 7500).toBeCloseTo(2 / 7, 2);
    expect(await enlargeImage(image, 2)).toMatchObject({ width: 1500, thinning: 2 });
    expect(Buffer.compare((await enlargeImage(image)).pixels, pixels)).toBe(0);
  });

  it.each([
    ['a.png', 'image/png', () => png],
    ['16-bit.png', 'image/png', () => sharp(png).toColourspace('rgb16').png().toBuffer()],
    ['palette.png', 'image/png', () => sharp(png).png({ palette: true }).toBuffer()],
    ['really-webp.jpg', 'image/webp', () => sharp(png).webp({ lossless: true }).toBuffer()],
    ['a.tiff', 'image/png', () => sharp(png).tiff({ compression: 'none' }).toBuffer()],
    ['a.TGA', 'image/png', () => tga],
    ['a.exr', 'image/png', () => exr],
  ])('reads %s top row first, and keeps it as %s', async (name, mimeType, make) => {
    const { width, height, pixels, file } = await readTextureImage(writeFiles({ [name]: await make() }));
    expect([width, height, [...pixels], file.mimeType]).toEqual([1, 2, RED_OVER_BLUE, mimeType]);
    expect(`image/${(await sharp(file.bytes).metadata()).format}`).toBe(mimeType);
  });

  it.each(Object.keys(IMAGES))('reads %s, and refuses it when it is cut short', async (name) => {
    const { width, height, pixels } = await readTextureImage(writeFiles({ [name]: IMAGES[name] }));
    const corners = [0, 9, 70, 79].flatMap((pixel) => [...pixels.subarray(4 * pixel, 4 * pixel + 4)]);
    const expected = [1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1].map((value) => expect.closeTo(255 * value, -1));
    expect([width, height, corners]).toEqual([10, 8, expected]);
    const cut = IMAGES[name].subarray(0, IMAGES[name].length * 0.55);
    await expect(readTextureImage(writeFiles({ [name]: cut }))).rejects.toThrow(InputError);
  });

  it.each([
    ['24-bit.bmp', 18],
    ['dxt1.dds', 12],
    ['uastc.ktx2', 20],
  ])('refuses a huge %s from its header', async (name, at) => {
    const huge = Buffer.from(IMAGES[name]);
    for (const offset of [at, at + 4]) huge.writeUInt32LE(60_000, offset);
    await expect(readTextureImage(writeFiles({ [name]: huge }))).rejects.toThrow(LimitError);
  });

  it('reads a grey JPEG as RGBA', async () => {
    const jpeg = await sharp(pngOf([[[128, 128, 128, 255]]]))
      .toColourspace('b-w')
      .jpeg()
      .toBuffer();
    expect([...(await readTextureImage(writeFiles({ 'a.jpg': jpeg }))).pixels]).toEqual([128, 128, 128, 255]);
  });

  it('names the image and the place when it is missing, empty or cut short', async () => {
    const place = { file: 'scene.xml', line: 3, column: 5 };
    for (const file of [
      'gone/wall.png',
      ...['', png.subarray(0, 45)].map((bytes) => writeFiles({ 'wall.png': bytes })),
    ]) {
      await expect(readTextureImage(file, place)).rejects.toThrow(/^scene.xml:3:5: .*wall.png/);
    }
  });

  it('refuses a huge image from its header', async () => {
    const huge = Buffer.from(png);
    for (const at of [16, 20]) huge.writeUInt32BE(20_000, at);
    huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29);
    await expect(readTextureImage(writeFiles({ 'a.png': huge }))).rejects.toThrow(LimitError);
  });
});

describe('readSkyImage', () => {
  it.each([
    ['a.exr', exr, [8, 0, 0, 0, 0, 2]],
    ['a.hdr', hdrOf('-Y 2 +X 1', 128, 0, 0, 132, 0, 0, 128, 130), [8, 0, 0, 0, 0, 2]],
    ['a.png', png, [1, 0, 0, 0, 0, 1]],
  ])('reads %s as linear light, top row first', async (name, bytes, expected) => {
    const { width, height, pixels } = await readSkyImage(writeFiles({ [name]: bytes }));
    expect([width, height, [...pixels]]).toEqual([1, 2, expected.map((value) => expect.closeTo(value, 5))]);
  });

  it('reads run-length rows of HDR, and refuses them wherever they are cut', async () => {
    const hdr = hdrOf('-Y 1 +X 8', 2, 2, 0, 8, 134, 64, 2, 32, 16, 136, 0, 136, 128, 136, 129);
    const { pixels } = await readSkyImage(writeFiles({ 'a.hdr': hdr }));
    expect([...pixels.subarray(15)]).toEqual([0.5, 0, 1, 0.25, 0, 1, 0.125, 0, 1]);
    for (let cut = 1; cut <= 15; cut++) {
      await expect(readSkyImage(writeFiles({ 'a.hdr': hdr.subarray(0, -cut) }))).rejects.toThrow('cut short');
    }
  });

  const reds = [1, 2, 3, 4, 5, 6].flatMap((red) => [red, 0, 0, 136]);
  it.each([
    ['rows from the bottom', hdrOf('+Y 2 +X 3', ...reds), [4, 5, 6, 1, 2, 3]],
    ['rows from the right', hdrOf('-Y 2 -X 3', ...reds), [3, 2, 1, 6, 5, 4]],
    ['columns', hdrOf('+X 3 +Y 2', ...reds), [2, 4, 6, 1, 3, 5]],
    ['the old runs', hdrOf('-Y 1 +X 4', 7, 0, 0, 136, 1, 1, 1, 2, 9, 0, 0, 136), [7, 7, 7, 9]],
    ['exposures', hdrWith('EXPOSURE=0.5\nEXPOSURE= 0.1\nCOLORCORR=2 1 1', '-Y 1 +X 1', 7, 0, 0, 136), [70]],
    ['XYZ', hdrWith('FORMAT=32-bit_rle_xyze', '-Y 1 +X 1', 190, 200, 218, 136), [199.6]],
    ['primaries of zero', hdrWith('PRIMARIES=0 0 0 0 0 0 0 0', '-Y 1 +X 1', 7, 0, 0, 136), [7]],
  ])('reads HDR with %s', async (_, bytes, expected) => {
    const { pixels } = await readSkyImage(writeFiles({ 'a.hdr': bytes }));
    expect([...pixels.filter((_, i) => i % 3 === 0)]).toEqual(expected.map((value) => expect.closeTo(value, 1)));
  });

  it("follows an EXR's display window and primaries, and reads a grey one", async () => {
    const pixelsOf = async (bytes) => [...(await readSkyImage(writeFiles({ 'a.exr': bytes }))).pixels];
    const shifted = Buffer.from(exr);
    const window = shifted.indexOf('displayWindow') + 24;
    for (const [at, row] of [
      [4, 1],
      [12, 2],
    ])
      shifted.writeInt32LE(row, window + at);
    expect(await pixelsOf(shifted)).toEqual([0, 0, 2, 0, 0, 0]);

    // Attributes are put in, or left out, where as many bytes of others were.
    const pixel = await exrOf({ width: 1, height: 1, pixels: Float32Array.of(4, 2, 1) });
    const aces = Buffer.from(pixel);
    const primaries = Float32Array.of(0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767);
    const [start, end] = [aces.indexOf('pixelAspectRatio'), aces.indexOf('screenWindowWidth') + 32];
    const attribute = Buffer.concat([
      Buffer.from('chromaticities\0chromaticities\0 \0\0\0'),
      Buffer.from(primaries.buffer),
    ]);
    aces
      .fill('x', start, end)
      .fill(0, end - 7, end)
      .fill('x', end - 6, end - 5)
      .set(attribute, start);
    expect(await pixelsOf(aces)).toEqual([7.43, 1.54, 0.8].map((value) => expect.closeTo(value, 2)));
    const grey = Buffer.from(pixel);
    grey.write('Y', grey.indexOf('G\0'));
    expect(await pixelsOf(grey)).toEqual([2, 2, 2]);
  });

  it('decodes a large image on another thread, which a signal stops', async () => {
    const [width, height] = [2048, 513];
    const file = writeFiles({
      'a.exr': await exrOf({ width, height, pixels: new Float32Array(width * height * 3).fill(3) }),
    });
    expect((await readSkyImage(file)).pixels.at(-1)).toBe(3);
    await expect(readSkyImage(file, undefined, AbortSignal.abort(new Error('stop')))).rejects.toThrow(/^stop$/);
  });

  it.each([
    ['cut.exr', exr.subarray(0, exr.length - 5), InputError],
    ['header.exr', exr.subarray(0, 30), InputError],
    ['cut.hdr', hdrOf('-Y 2 +X 1', 128, 0, 0, 132), InputError],
    ['huge.hdr', hdrOf('-Y 90000 +X 90000'), LimitError],
  ])('refuses %s', async (name, bytes, Kind) => {
    await expect(readSkyImage(writeFiles({ [name]: bytes }))).rejects.toThrow(Kind);
  });
});
