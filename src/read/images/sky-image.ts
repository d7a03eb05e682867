import { basename } from 'node:path';
import { sharedArray } from '../../compute/shared.js';
import type { Place } from '../../model/errors.js';
import type { FloatImage } from '../../model/scene.js';
import { LINEAR } from '../../model/srgb-table.js';
import { readBytes } from '../input/read-bytes.js';
import { decodeFloatImage } from './float-image.js';
import { decodeTextureImage } from './texture-image.js';

/** Reads an HDR, EXR or PFM file as linear light, or an 8-bit image as sRGB. `place` is where the file was named. */
export async function readSkyImage(file: string, place: Place = { file }, signal?: AbortSignal): Promise<FloatImage> {
  const bytes = await readBytes(file, place);
  const light = await decodeFloatImage(bytes, basename(file), place, signal);
  if (light) return light;

  const { width, height, pixels: rgba } = await decodeTextureImage(bytes, basename(file), place, Infinity);
  const pixels = sharedArray(Float32Array, width * height * 3);
  for (let at = 0, out = 0; at < rgba.length; at++) if ((at & 3) !== 3) pixels[out++] = LINEAR[rgba[at]];
  return { width, height, pixels };
}
