import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { encodeExr } from '../../../dist/formats/exr.js';
import { InputError, LimitError } from '../../../dist/model/errors.js';
import { readSkyImage } from '../../../dist/read/images/sky-image.js';
import { readTextureImage } from '../../../dist/read/images/texture-image.js';
import { pngOf } from '../../support/png.ts';
import { writeFiles } from '../../support/scene-files.ts';

const RED_OVER_BLUE = [255, 0, 0, 255, 0, 0, 255, 255];
const png = pngOf([[RED_OVER_BLUE.slice(0, 4)], [RED_OVER_BLUE.slice(4)]]);
/** 24 bits a pixel, in BGR order, from the bottom row up. */
const tga = Uint8Array.of(0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 24, 0, 255, 0, 0, 0, 0, 255);
const hdrOf = (size, ...bytes) =>
  Buffer.concat([Buffer.from(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n${size}\n`), Buffer.from(bytes)]);
const exrOf = (image) => withWorkers({ threads: 1 }, (workers) => encodeExr(image, 1, workers));
const exr = await exrOf({ width: 1, height: 2, pixels: Float32Array.of(8, 0, 0, 0, 0, 2) });

describe('readTextureImage', () => {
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
