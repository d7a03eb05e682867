import { basename } from 'node:path';
import type { Sharp } from 'sharp';
import { sharedCopy } from '../../compute/shared.js';
import { linearToSrgb } from '../../model/color.js';
import { KilnError, type Place } from '../../model/errors.js';
import type { TextureImage } from '../../model/material.js';
import { readBytes } from '../input/read-bytes.js';
import { brokenImage, checkImageSize } from './checks.js';
import { loadCodec } from './codecs.js';
import { decodeFloatImage } from './float-image.js';

/** glTF holds these as they are. Any other format becomes a PNG. */
const GLTF_FORMATS = ['png', 'jpeg', 'webp'];

/** Reads a PNG, JPEG, WebP, AVIF, GIF, TIFF, TGA, HDR or EXR file. `place` is where the file was named. */
export async function readTextureImage(file: string, place: Place = { file }): Promise<TextureImage> {
  return decodeTextureImage(await readBytes(file, place), basename(file), place);
}

/** As in glTF, the pixels are taken as sRGB, whatever colour profile or orientation the file states. */
export function decodeTextureImage(bytes: Uint8Array, name: string, place: Place): Promise<TextureImage> {
  return withImage(bytes, name, place, async (image, file) => {
    const { data, info } = await image.toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return { name, width: info.width, height: info.height, pixels: sharedCopy(Uint8Array, data), file };
  });
}

/** An image that is only carried through to the export. Its pixels are decoded only if its format has to change. */
export function carryImage(
  bytes: Uint8Array,
  name: string,
  place: Place,
): Promise<Pick<TextureImage, 'name' | 'file'>> {
  return withImage(bytes, name, place, async (_, file) => ({ name, file }));
}

async function withImage<T>(
  bytes: Uint8Array,
  name: string,
  place: Place,
  use: (image: Sharp, file: TextureImage['file']) => Promise<T>,
): Promise<T> {
  try {
    const image = await openImage(bytes, name, place);
    const { width, height, format } = await image.metadata();
    checkImageSize(width, height, name, place);
    const kept = GLTF_FORMATS.includes(format);
    const stored = kept ? bytes : await image.clone().png().toBuffer();
    return await use(image, { bytes: sharedCopy(Uint8Array, stored), mimeType: `image/${kept ? format : 'png'}` });
  } catch (error) {
    throw error instanceof KilnError ? error : brokenImage(name, place, error);
  }
}

async function openImage(bytes: Uint8Array, name: string, place: Place): Promise<Sharp> {
  const { default: sharp } = await import('sharp');
  const light = await decodeFloatImage(bytes, name, place);
  if (light) {
    const srgb = new Uint8ClampedArray(light.pixels.map((value) => 255 * linearToSrgb(value)));
    return sharp(srgb, { raw: { width: light.width, height: light.height, channels: 3 } });
  }
  // TGA has no signature, and is common beside OBJ files.
  if (/\.tga$/i.test(name) && bytes[2] < 12) {
    checkImageSize(bytes[12] + 256 * bytes[13], bytes[14] + 256 * bytes[15], name, place);
    const { TGALoader } = await loadCodec('loaders/TGALoader.js');
    const { data, width, height } = new TGALoader().parse(new Uint8Array(bytes).buffer);
    return sharp(data as Uint8Array, { raw: { width: width as number, height: height as number, channels: 4 } });
  }
  return sharp(bytes, { ignoreIcc: true, limitInputPixels: false, failOn: 'error' });
}
