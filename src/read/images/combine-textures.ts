import type { Texture } from '../../model/material.js';
import { srgbLevel } from '../../model/srgb-table.js';
import { readTexel, type Texel } from './texels.js';
import { encodeTextureImage, enlargeImage } from './texture-image.js';

/** Textures that repeat more often than another are drawn into it no finer than this. */
const MAX_SIDE = 4096;

/**
 * One texture that is a function of several. It lies as the one does that repeats least often, and is exact
 * if the others repeat a whole number of times within that.
 */
export async function combineTextures(
  given: Texture[],
  paint: (out: Texel, texels: Texel[]) => void,
): Promise<Texture> {
  const sources = await Promise.all(given.map(async (one) => ({ ...one, image: await enlargeImage(one.image) })));
  const density = ({ image, transform: [a, b, c, d] }: Texture): number =>
    image.width * image.height > 1 ? Math.abs(a * d - b * c) : Infinity;
  const base = sources.reduce((coarsest, texture) => (density(texture) < density(coarsest) ? texture : coarsest));
  const placed = sources.map((texture) => ({ ...texture, transform: relativeTransform(texture, base) }));
  const [width, height] = (['width', 'height'] as const).map((side, axis) => {
    const wishes = placed.map(({ image, transform: t }) => {
      const wish = Math.ceil(Math.hypot(t[2 * axis] * image.width, t[2 * axis + 1] * image.height) - 1e-3);
      return Math.min(wish || 1, Math.max(MAX_SIDE, image[side]));
    });
    return Math.max(1, ...wishes);
  });
  const pixels = new Uint8Array(width * height * 4);
  const [out, ...texels] = [base, ...sources].map(() => new Float64Array(4));
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      for (let i = 0; i < placed.length; i++) readTexel(placed[i], (x + 0.5) / width, (y + 0.5) / height, texels[i]);
      out[3] = 1;
      paint(out, texels);
      for (let c = 0; c < 3; c++) pixels[at + c] = srgbLevel(Math.min(1, out[c])) + 0.5;
      pixels[at + 3] = 255 * Math.min(1, out[3]) + 0.5;
    }
  }
  const thinned = given.some(({ image }) => image.thinning);
  return {
    ...base,
    image: await encodeTextureImage(`${sources[0].image.name}.png`, { width, height, pixels }, thinned),
  };
}

/** `texture`, or white, with the alpha that `opacityOf` finds in `mask`. */
export function maskTexture(
  texture: Texture | undefined,
  mask: Texture,
  opacityOf: (texel: Texel) => number,
): Promise<Texture> {
  return combineTextures(texture ? [texture, mask] : [mask], (out, texels) => {
    for (let c = 0; c < 3; c++) out[c] = texture ? texels[0][c] : 1;
    out[3] = opacityOf(texels[texels.length - 1]);
  });
}

/** From a place in the image of `base` to the same place in that of `texture`. */
function relativeTransform(
  { transform: t }: Texture,
  { transform: [a, b, c, d, e, f] }: Texture,
): Texture['transform'] {
  const determinant = a * d - b * c;
  if (determinant === 0) return [1, 0, 0, 1, 0, 0];
  const [p, q, r, s] = [t[0] * d - t[2] * b, t[1] * d - t[3] * b, t[2] * a - t[0] * c, t[3] * a - t[1] * c].map(
    (value) => value / determinant,
  );
  return [p, q, r, s, t[4] - p * e - r * f, t[5] - q * e - s * f];
}
