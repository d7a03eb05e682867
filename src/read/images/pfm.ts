import { sharedArray } from '../../compute/shared.js';
import type { FloatImage } from '../../model/scene.js';
import { asLight } from './exr.js';

/** `PF` is colour and `Pf` grey. A negative scale marks little-endian numbers. */
const HEADER = /^P([Ff])\s+(\d+)\s+(\d+)\s+([-+\d.e]+)\r?\s/;

export function readPfmHeader(file: Buffer): Record<'width' | 'height' | 'channels' | 'scale' | 'length', number> {
  const [text = '', kind, ...numbers] = HEADER.exec(file.toString('latin1', 0, 200)) ?? [];
  const [width, height, scale] = numbers.map(Number);
  if (!(width * height * Math.abs(scale) > 0)) throw new Error('its header gives no usable size');
  return { width, height, channels: kind === 'F' ? 3 : 1, scale, length: text.length };
}

/** Decodes a Portable Float Map, whose rows run from the bottom up. */
export function decodePfm(file: Buffer): FloatImage {
  const { width, height, channels, scale, length } = readPfmHeader(file);
  if (length + 4 * width * height * channels > file.length) throw new Error('it is cut short');
  const view = new DataView(file.buffer, file.byteOffset + length);
  const pixels = sharedArray(Float32Array, width * height * 3);
  for (let y = height - 1, out = 0; y >= 0; y--) {
    for (let pixel = y * width; pixel < (y + 1) * width; pixel++) {
      for (let c = 0; c < 3; c++)
        pixels[out++] = asLight(Math.abs(scale) * view.getFloat32(4 * (pixel * channels + (c % channels)), scale < 0));
    }
  }
  return { width, height, pixels };
}
