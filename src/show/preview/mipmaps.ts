import { sharedArray } from '../../compute/shared.js';
import type { Task } from '../../compute/workers.js';
import type { TextureImage } from '../../model/material.js';
import { LINEAR, srgbLevel } from '../../model/srgb-table.js';

/** An image, then copies of half the size before, down to one pixel. The bytes of data are linear, and not sRGB. */
export type Mipmaps = (Pick<TextureImage, 'width' | 'height' | 'pixels'> & { isData?: boolean })[];

const DATA = LINEAR.map((_, level) => level / 255);

/** The linear value of each byte. */
export function valuesOf(isData?: boolean): typeof LINEAR {
  return isData ? DATA : LINEAR;
}

/** Averages in linear light, so that a fine pattern keeps its brightness from afar. */
export function buildMipmaps(image: Mipmaps[number]): Mipmaps {
  if (image.width === 1 && image.height === 1) return [image];
  const { pixels: source, isData } = image;
  const values = valuesOf(isData);
  const width = Math.ceil(image.width / 2);
  const height = Math.ceil(image.height / 2);
  const pixels = sharedArray(Uint8Array, width * height * 4);
  for (let y = 0, at = 0; y < height; y++) {
    const down = 2 * y + 1 < image.height ? image.width * 4 : 0;
    for (let x = 0; x < width; x++) {
      const right = 2 * x + 1 < image.width ? 4 : 0;
      let from = (2 * y * image.width + 2 * x) * 4;
      for (let c = 0; c < 3; c++, from++) {
        const above = values[source[from]] + values[source[from + right]];
        const below = values[source[from + down]] + values[source[from + down + right]];
        pixels[at++] = (isData ? (255 * (above + below)) / 4 : srgbLevel((above + below) / 4)) + 0.5;
      }
      pixels[at++] = (source[from] + source[from + right] + source[from + down] + source[from + down + right] + 2) >> 2;
    }
  }
  return [image, ...buildMipmaps({ width, height, pixels, isData })];
}

export const BUILD_MIPMAPS: Task<Mipmaps[number], Mipmaps> = { url: import.meta.url, run: buildMipmaps };
