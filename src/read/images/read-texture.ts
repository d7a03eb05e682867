import { resolve } from 'node:path';
import type { Place } from '../../model/errors.js';
import type { Texture } from '../../model/material.js';
import type { FloatImage } from '../../model/scene.js';
import type { Reading } from '../input/reading.js';

/** A repeating texture from the image that is named at `place`. */
export async function readTexture(name: string, place: Place, reading: Reading): Promise<Texture> {
  const file = await reading.locate(name, place);
  const image = await reading.once(`texture ${resolve(file)}`, async () => {
    await reading.admit(file, place);
    const { readTextureImage } = await import('./texture-image.js');
    return readTextureImage(file, place);
  });
  return { image, uvSet: 0, transform: [1, 0, 0, 1, 0, 0], wrapU: 'repeat', wrapV: 'repeat' };
}

/** The sky image that is named at `place`. */
export async function readSky(name: string, place: Place, reading: Reading): Promise<FloatImage> {
  const file = await reading.locate(name, place);
  return reading.once(`sky ${resolve(file)}`, async () => {
    await reading.admit(file, place);
    const { readSkyImage } = await import('./sky-image.js');
    return readSkyImage(file, place, reading.signal);
  });
}

/**
 * `texture`, or white, with its alpha taken from `mask`: from the mask's own alpha if that varies, else from its grey.
 * The mask is laid over the texture corner to corner.
 */
export async function maskTexture(texture: Texture | undefined, mask: Texture): Promise<Texture> {
  const { default: sharp } = await import('sharp');
  const { decodeTextureImage } = await import('./texture-image.js');
  const images = [mask.image, texture?.image ?? mask.image];
  const [width, height] = images.map((i) => [i.width, i.height]).sort((a, b) => b[0] * b[1] - a[0] * a[1])[0];
  const [maskPixels, pixels] = await Promise.all(
    images.map(({ pixels, ...size }) =>
      sharp(pixels, { raw: { width: size.width, height: size.height, channels: 4 }, limitInputPixels: false })
        .resize(width, height, { fit: 'fill', kernel: 'linear' })
        .raw()
        .toBuffer(),
    ),
  );
  let channel = 1;
  for (let at = 3; at < maskPixels.length && channel === 1; at += 4) if (maskPixels[at] < 255) channel = 3;
  if (!texture) pixels.fill(255);
  for (let at = 0; at < pixels.length; at += 4) pixels[at + 3] = maskPixels[at + channel];
  const png = await sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false })
    .png()
    .toBuffer();
  const base = texture ?? mask;
  return { ...base, image: await decodeTextureImage(png, `${base.image.name}.png`, { file: base.image.name }) };
}
