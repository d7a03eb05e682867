import type { FloatImage } from '../scene.js';
import { toFloatImage } from './float-pixels.js';

export const DECODE_HDR = { url: import.meta.url, run: decodeHdr };

/** Radiance divides a pixel's bytes by 256, and three.js by 255. */
const RADIANCE_GAIN = 255 / 256;

/** The width and height in a Radiance file's header, or nothing if the bytes are not HDR. */
export function measureHdr(bytes: Buffer): [width: number, height: number] | undefined {
  if (bytes.toString('latin1', 0, 2) !== '#?') return undefined;
  const [, height = 0, width = 0] = /-Y\s+(\d+)\s+\+X\s+(\d+)/.exec(bytes.toString('latin1', 0, 1 << 16)) ?? [];
  return [Number(width), Number(height)];
}

/** Decodes a Radiance HDR file. It throws a plain `Error` if the file is damaged. */
export async function decodeHdr(bytes: Uint8Array): Promise<FloatImage> {
  const [{ FloatType }, { HDRLoader }] = await Promise.all([
    import('three'),
    import('three/addons/loaders/HDRLoader.js'),
  ]);
  const decoded = new HDRLoader().setDataType(FloatType).parse(new Uint8Array(bytes).buffer);
  return toFloatImage(decoded, { bottomUp: false, gain: RADIANCE_GAIN });
}
