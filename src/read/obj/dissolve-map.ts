import { linearToSrgb } from '../../model/color.js';
import type { Material, Texture } from '../../model/material.js';
import { maskTexture } from '../images/combine-textures.js';

const [GREEN, ALPHA] = [1, 3];
/** The channel for each letter of `-imfchan`: m is the matte, and l luminance. */
const CHANNELS = new Map(Object.entries({ r: 0, g: GREEN, b: 2, m: ALPHA, l: GREEN }));

/** What `map_d` makes of a material: a cut-out, or a blend if most of what the map shows is half clear. */
export async function applyDissolveMap(
  texture: Texture | undefined,
  mask: Texture,
  letter = '',
): Promise<Partial<Pick<Material, 'texture' | 'alphaCutoff' | 'alphaBlend'>>> {
  const { pixels } = mask.image;
  const channel = CHANNELS.get(letter) ?? findOpacity(mask, texture);
  let [solid, partial, clear] = [0, 0, 0];
  for (let at = channel; at < pixels.length; at += 4) {
    if (pixels[at] > 230) solid++;
    else if (pixels[at] > 25) partial++;
    else clear++;
  }
  if (partial + clear === 0) return {};
  const masked = await maskTexture(texture, mask, (texel) =>
    channel === ALPHA ? texel[ALPHA] : linearToSrgb(texel[channel]),
  );
  return partial > solid ? { texture: masked, alphaBlend: true } : { texture: masked, alphaCutoff: 0.5 };
}

/**
 * Exporters name a grey mask, or else the image whose alpha they mean, even where that is 1 throughout.
 * The colour map is never a grey mask, and nor is any image that is mostly in colour.
 */
function findOpacity({ image }: Texture, colorMap?: Texture): number {
  const { pixels } = image;
  if (image === colorMap?.image) return ALPHA;
  let colored = 0;
  for (let at = 0; at < pixels.length; at += 4) {
    if (pixels[at + ALPHA] < 255) return ALPHA;
    if (Math.abs(pixels[at] - pixels[at + GREEN]) + Math.abs(pixels[at + 2] - pixels[at + GREEN]) > 16) colored++;
  }
  return colored > pixels.length / 8 ? ALPHA : GREEN;
}
