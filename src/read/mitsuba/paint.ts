import { luminance, type Rgb, times } from '../../model/color.js';
import { add, scale } from '../../model/geometry/vector.js';
import type { Texture } from '../../model/material.js';
import { combineTextures } from '../images/combine-textures.js';
import { meanLuminance } from '../images/texels.js';

/** A colour, times a texture or the mesh's vertex colours. */
export interface Paint {
  rgb: Rgb;
  texture?: Texture;
  vertexColors?: boolean;
}

/** Its mean luminance, but no more than 1. */
export function meanOf({ rgb, texture }: Paint): number {
  return Math.min(1, luminance(...rgb) * (texture ? meanLuminance(texture.image) : 1));
}

export async function multiplyPaints(a: Paint, b: Paint): Promise<Paint> {
  const texture =
    a.texture && b.texture
      ? await combineTextures([a.texture, b.texture], (out, [first, second]) => {
          for (let c = 0; c < 3; c++) out[c] = first[c] * second[c];
        })
      : (a.texture ?? b.texture);
  return { rgb: times(a.rgb, b.rgb), texture, vertexColors: a.vertexColors || b.vertexColors };
}

/** `first` where `weight` is 0, and `second` where it is 1. */
export async function blendPaints(first: Paint, second: Paint, weight: Paint): Promise<Paint> {
  const paints = [first, second, weight];
  const vertexColors = first.vertexColors && second.vertexColors;
  const textures = paints.flatMap(({ texture }) => texture ?? []);
  if (textures.length === 0) {
    const share = meanOf(weight);
    return { rgb: add(scale(first.rgb, 1 - share), scale(second.rgb, share)), vertexColors };
  }
  const slots = paints.map(({ texture }) => (texture ? textures.indexOf(texture) : -1));
  // A texture holds no more than 1, so the brightest colour stays outside it.
  const peak = Math.max(...first.rgb, ...second.rgb) || 1;
  const texture = await combineTextures(textures, (out, texels) => {
    const at = (paint: number, c: number): number => paints[paint].rgb[c] * (texels[slots[paint]]?.[c] ?? 1);
    const share = Math.min(1, luminance(at(2, 0), at(2, 1), at(2, 2)));
    for (let c = 0; c < 3; c++) out[c] = ((1 - share) * at(0, c) + share * at(1, c)) / peak;
  });
  return { rgb: [peak, peak, peak], texture, vertexColors };
}

/** The sum of the paints, each times its weight. */
export async function sumPaints(paints: Paint[], weights: number[]): Promise<Paint> {
  let mean: Paint = { rgb: [0, 0, 0] };
  let total = 0;
  for (const [i, paint] of paints.entries()) {
    if (weights[i] === 0) continue;
    total += weights[i];
    const share = weights[i] / total;
    mean = share === 1 ? paint : await blendPaints(mean, paint, { rgb: [share, share, share] });
  }
  return { ...mean, rgb: scale(mean.rgb, total) };
}
