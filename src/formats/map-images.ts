import { sharedCopy } from '../compute/shared.js';

/** One of the further maps on an atlas. */
export interface MapImage {
  width: number;
  height: number;
  channels: 1 | 3 | 4;
  levels: Uint8Array;
}

/** Neither format loses anything, not even the colour under an alpha of 0. */
export async function encodeMap({ levels, ...raw }: MapImage, format: 'png' | 'webp'): Promise<Uint8Array> {
  const opened = (await import('sharp')).default(levels, { raw, limitInputPixels: false });
  if (format === 'webp') return opened.webp({ lossless: true, exact: true, effort: 2 }).toBuffer();
  return opened
    .toColourspace(raw.channels === 1 ? 'b-w' : 'srgb')
    .png({ compressionLevel: 1 })
    .toBuffer();
}

/** The levels of a PNG that `encodeMap` wrote. */
export async function decodeMap(bytes: Uint8Array, channels: number): Promise<Uint8Array> {
  const opened = (await import('sharp')).default(bytes, { limitInputPixels: false });
  return sharedCopy(
    Uint8Array,
    await opened
      .toColourspace(channels === 1 ? 'b-w' : 'srgb')
      .raw()
      .toBuffer(),
  );
}
