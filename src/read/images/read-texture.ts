import { basename, resolve } from 'node:path';
import type { Place } from '../../model/errors.js';
import type { Texture, TextureImage } from '../../model/material.js';
import type { FloatImage } from '../../model/scene.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { readSkyImage } from './sky-image.js';
import { decodeEmissionImage, readTextureImage, wholeTexture } from './texture-image.js';

export function repeating(image: TextureImage): Texture {
  return { image, uvSet: 0, transform: [1, 0, 0, 1, 0, 0], wrapU: 'repeat', wrapV: 'repeat' };
}

/** A repeating texture from the image that is named at `place`; or nothing if that is missing, which `reading` notes. */
export async function readTexture(name: string, place: Place, reading: Reading): Promise<Texture | undefined> {
  const file = await reading.locateTexture(name, place);
  if (file === undefined) return undefined;
  return repeating(await readOnce('texture', file, place, reading, () => readTextureImage(file, place)));
}

/** The same as a texture times a `gain`, with which light keeps its range. A missing image gives no light. */
export async function readScaledTexture(
  name: string,
  place: Place,
  reading: Reading,
  isLight: boolean,
): Promise<{ texture?: Texture; gain: number }> {
  if (!isLight) return { texture: await readTexture(name, place, reading), gain: 1 };
  const file = await reading.locateTexture(name, place);
  if (file === undefined) return { gain: 0 };
  const decode = async (): ReturnType<typeof decodeEmissionImage> =>
    decodeEmissionImage(await readBytes(file, place), basename(file), place);
  const light = await readOnce('emission', file, place, reading, decode);
  if (light) return { texture: repeating(light.image), gain: light.gain };
  const texture = await readTexture(name, place, reading);
  return { texture: texture && (await wholeTexture(texture)), gain: 1 };
}

/** The sky image that is named at `place`. */
export async function readSky(name: string, place: Place, reading: Reading): Promise<FloatImage> {
  const file = await reading.locate(name, place);
  return readOnce('sky', file, place, reading, () => readSkyImage(file, place, reading.signal));
}

function readOnce<T>(use: string, file: string, place: Place, reading: Reading, read: () => Promise<T>): Promise<T> {
  return reading.once(`${use} ${resolve(file)}`, async () => {
    await reading.admit(file, place);
    return read();
  });
}
