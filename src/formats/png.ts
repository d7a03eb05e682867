import type { Task } from '../compute/workers.js';

/** RGB bytes to display, row by row from the top. */
export interface Picture {
  width: number;
  height: number;
  pixels: Uint8Array;
}

/** RGB in and out, so that pngjs repacks nothing. Differences from the row above suit smooth light, and are quickest. */
const PNG_OPTIONS = { colorType: 2, inputColorType: 2, inputHasAlpha: false, filterType: 2, deflateLevel: 1 } as const;

export async function encodePng({ width, height, pixels }: Picture): Promise<Uint8Array> {
  const { PNG } = await import('pngjs');
  const data = Buffer.from(pixels.buffer, pixels.byteOffset, pixels.length);
  return PNG.sync.write({ width, height, data } as InstanceType<typeof PNG>, { ...PNG_OPTIONS });
}

export const ENCODE_PNG: Task<Picture, Uint8Array> = { url: import.meta.url, run: encodePng };
