import type { FloatImage } from '../../model/scene.js';
import { toFloatImage } from './float-pixels.js';

/** For `Workers.run`: decoding takes about 0.2 s for a million pixels, and the result lies in shared memory. */
export const DECODE_EXR = { url: import.meta.url, run: decodeExr };

/** The width and height in an OpenEXR file's header, or nothing if the bytes are not EXR. */
export function measureExr(bytes: Buffer): [width: number, height: number] | undefined {
  if (bytes.toString('latin1', 0, 4) !== 'v/1\x01') return undefined;
  const attribute = 'dataWindow\0box2i\0\x10\0\0\0';
  const at = bytes.indexOf(attribute) + attribute.length;
  if (at < attribute.length || at + 16 > bytes.length) return [0, 0];
  const [left, top, right, bottom] = [0, 4, 8, 12].map((offset) => bytes.readInt32LE(at + offset));
  return [right - left + 1, bottom - top + 1];
}

/** Decodes an OpenEXR file. It throws a plain `Error` if the file is damaged. */
export async function decodeExr(bytes: Uint8Array): Promise<FloatImage> {
  const [{ FloatType }, { EXRLoader }] = await Promise.all([
    import('three'),
    import('three/addons/loaders/EXRLoader.js'),
  ]);
  const decoded = new EXRLoader().setDataType(FloatType).parse(new Uint8Array(bytes).buffer);
  return toFloatImage(decoded);
}
