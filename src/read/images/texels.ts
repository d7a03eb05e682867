import { luminance } from '../../model/color.js';
import type { Texture, TextureImage, Wrap } from '../../model/material.js';
import { LINEAR } from '../../model/srgb-table.js';

/** Linear red, green, blue and alpha, from 0 to 1. */
export type Texel = Float64Array;

/** The nearest pixel to a mesh's (u, v). */
export function readTexel({ image, transform: t, wrapU, wrapV }: Texture, u: number, v: number, out: Texel): Texel {
  const x = pixelAt(t[0] * u + t[2] * v + t[4], image.width, wrapU);
  const y = pixelAt(t[1] * u + t[3] * v + t[5], image.height, wrapV);
  const at = (y * image.width + x) * 4;
  for (let c = 0; c < 3; c++) out[c] = LINEAR[image.pixels[at + c]];
  out[3] = image.pixels[at + 3] / 255;
  return out;
}

export function luminanceOf(texel: Texel): number {
  return luminance(texel[0], texel[1], texel[2]);
}

/** The mean over a whole image. */
export function meanLuminance({ pixels }: TextureImage): number {
  let sum = 0;
  for (let at = 0; at < pixels.length; at += 4)
    sum += luminance(LINEAR[pixels[at]], LINEAR[pixels[at + 1]], LINEAR[pixels[at + 2]]);
  return (4 * sum) / pixels.length;
}

function pixelAt(coordinate: number, size: number, wrap: Wrap): number {
  const mirrored = Math.abs(coordinate - 2 * Math.round(coordinate / 2));
  const inside = wrap === 'clamp' ? coordinate : wrap === 'mirror' ? mirrored : coordinate - Math.floor(coordinate);
  return Math.max(0, Math.min(size - 1, Math.floor(inside * size))) || 0;
}
