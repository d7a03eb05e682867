import { basename } from 'node:path';
import type { Sharp } from 'sharp';
import { sharedArray, sharedCopy } from '../../compute/shared.js';
import { KilnError, type Place } from '../../model/errors.js';
import type { Texture, TextureImage } from '../../model/material.js';
import { once } from '../../model/once.js';
import type { FloatImage } from '../../model/scene.js';
import { LINEAR, srgbLevel } from '../../model/srgb-table.js';
import { readBytes } from '../input/read-bytes.js';
import { BMP } from './bmp.js';
import { brokenImage, checkImageSize } from './checks.js';
import { KTX2, TGA } from './codecs.js';
import { DDS } from './dds.js';
import { asBuffer } from './exr.js';
import { decodeFloatImage } from './float-image.js';
import type { RawImage } from './raw-image.js';

/** glTF holds these as they are. Any other format becomes a PNG. */
const GLTF_FORMATS = ['png', 'jpeg', 'webp'];

/** Finer detail than this hardly changes the light, and would make memory grow with the source's textures. */
const MAX_SIDE = 1024;
const SKETCH_SIDE = 128;

const wholeImages = new WeakMap<TextureImage, Promise<TextureImage>>();

/** Reads a PNG, JPEG, WebP, AVIF, GIF, TIFF, TGA, BMP, DDS, KTX2, HDR, EXR or PFM file. `place` is where the file was named. */
export async function readTextureImage(file: string, place: Place = { file }): Promise<TextureImage> {
  return decodeTextureImage(await readBytes(file, place), basename(file), place);
}

/** The last decoding to have been asked for. They take turns, since each needs the whole image for a moment. */
let turn: Promise<unknown> = Promise.resolve();

/** Dropping pixels, unlike averaging them, keeps the coverage of a cut-out. */
function thin(raw: RawImage, maxSide: number): Omit<TextureImage, 'name' | 'file'> {
  const thinning = 2 ** Math.ceil(Math.log2(Math.max(1, raw.width / maxSide, raw.height / maxSide)));
  if (thinning === 1) return { ...raw, pixels: sharedCopy(Uint8Array, raw.pixels) };
  const [width, height] = [Math.ceil(raw.width / thinning), Math.ceil(raw.height / thinning)];
  const pixels = sharedArray(Uint8Array, 4 * width * height);
  const [from, to] = [raw.pixels, pixels].map(
    ({ buffer, byteOffset, length }) => new DataView(buffer, byteOffset, length),
  );
  for (let y = 0, at = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * raw.height) / height) * raw.width;
    for (let x = 0; x < width; x++, at += 4)
      to.setInt32(at, from.getInt32(4 * (row + Math.floor(((x + 0.5) * raw.width) / width))));
  }
  return { width, height, pixels, thinning };
}

/**
 * As in glTF, the pixels are taken as sRGB, whatever colour profile or orientation the file states. They are thinned
 * until no side has more than `maxSide`.
 */
export function decodeTextureImage(
  bytes: Uint8Array,
  name: string,
  place: Place,
  maxSide = MAX_SIDE,
): Promise<TextureImage> {
  const decoded = turn.then(() =>
    withImage(bytes, name, place, async (image, file) => {
      const { data, info } = await image
        .toColourspace('srgb')
        .ensureAlpha()
        .raw()
        .toBuffer({ resolveWithObject: true });
      return { name, ...thin({ width: info.width, height: info.height, pixels: data }, maxSide), file };
    }),
  );
  turn = decoded.then(
    () => {},
    () => {},
  );
  return decoded;
}

/** A few pixels from all over an image, which is enough for its mean. It is far quicker to decode so. */
export function sketchTextureImage(bytes: Uint8Array, name: string, place: Place): Promise<TextureImage> {
  return withImage(bytes, name, place, async (image, file) => {
    const small = image.resize(SKETCH_SIDE, SKETCH_SIDE, { fit: 'fill', kernel: 'nearest', withoutEnlargement: true });
    const { data, info } = await small.toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return { name, width: info.width, height: info.height, pixels: data, file };
  });
}

/** A thinned image with up to `zoom` times as many pixels along each side, or with all of them. */
export async function enlargeImage(image: TextureImage, zoom = Infinity): Promise<TextureImage> {
  const { name, file, width, height, thinning } = image;
  if (!thinning || zoom === 1) return image;
  return { ...(await decodeTextureImage(file.bytes, name, { file: name }, zoom * Math.max(width, height))), file };
}

/** A texture with every pixel of its image, as emission needs: one of them may be a lamp. */
export async function wholeTexture(texture: Texture): Promise<Texture> {
  return { ...texture, image: await once(wholeImages, texture.image, () => enlargeImage(texture.image)) };
}

/** An image that is only carried through to the export. Its pixels are decoded only if its format has to change. */
export function carryImage(
  bytes: Uint8Array,
  name: string,
  place: Place,
): Promise<Pick<TextureImage, 'name' | 'file'>> {
  return withImage(bytes, name, place, async (_, file) => ({ name, file }));
}

/**
 * A float image as bytes times a `gain`, which is its brightest value. For a file of any other kind, it gives nothing.
 */
export async function decodeEmissionImage(
  bytes: Uint8Array,
  name: string,
  place: Place,
): Promise<{ image: TextureImage; gain: number } | undefined> {
  const light = await decodeFloatImage(bytes, name, place);
  if (!light) return undefined;
  const gain = light.pixels.reduce((a, b) => Math.max(a, b)) || 1;
  return { image: await encodeTextureImage(name, quantize(light, gain)), gain };
}

/** An image that Kiln made itself. */
export async function encodeTextureImage(name: string, raw: RawImage, thinned = false): Promise<TextureImage> {
  const bytes = sharedCopy(Uint8Array, await (await openRaw(raw)).png().toBuffer());
  return { name, ...thin(raw, thinned ? MAX_SIDE : Infinity), file: { bytes, mimeType: 'image/png' } };
}

/** What rounding takes from a pixel goes to the next, so that a dim glow beside a bright spot keeps its flux. */
function quantize({ width, height, pixels: values }: FloatImage, white: number): RawImage {
  const pixels = new Uint8Array(width * height * 4).fill(255);
  for (let c = 0; c < 3; c++) {
    for (let pixel = 0, owed = 0; pixel < width * height; pixel++) {
      const value = Math.min(1, values[3 * pixel + c] / white);
      // A debt is paid within one level of the pixel's own, so black stays black.
      const nearest = Math.round(srgbLevel(value));
      const below = LINEAR[nearest] > value + 1e-7 ? nearest - 1 : nearest;
      const byte =
        below < 255 && value > 0 && 2 * (value + owed) > LINEAR[below] + LINEAR[below + 1] ? below + 1 : below;
      const step = LINEAR[Math.min(255, below + 1)] - LINEAR[Math.min(254, below)];
      owed = Math.max(-step, Math.min(step, owed + value - LINEAR[byte]));
      pixels[4 * pixel + c] = byte;
    }
  }
  return { width, height, pixels };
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
  const light = await decodeFloatImage(bytes, name, place);
  if (light) return openRaw(quantize(light, 1));
  const file = asBuffer(bytes);
  const format = [BMP, DDS, KTX2, TGA].find(({ matches }) => matches(file, name));
  if (!format)
    return (await import('sharp')).default(bytes, { ignoreIcc: true, limitInputPixels: false, failOn: 'error' });
  const [width, height] = format.measure(file);
  if (!(width > 0 && height > 0)) throw new Error('its header gives no usable size');
  checkImageSize(width, height, name, place);
  return openRaw({ width, height, pixels: await format.decode(file, width, height) });
}

async function openRaw({ width, height, pixels }: RawImage): Promise<Sharp> {
  return (await import('sharp')).default(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });
}
