import type { Bake } from '../../model/bake.js';
import type { Texture, TextureImage } from '../../model/material.js';
import { once } from '../../model/once.js';
import { enlargeImage } from '../../read/images/texture-image.js';

/** The most pixels that a picture's textures may have in all, unless the bake already holds more. */
const MAX_PIXELS = 2 ** 26;

const enlarged = new WeakMap<TextureImage, Promise<TextureImage>>();

/** The bake with the detail back in its thinned textures, as far as there is room for that. */
export async function withSharpTextures(bake: Bake): Promise<Bake> {
  const images = new Set(
    bake.materials.flatMap(({ texture, emissionTexture }) =>
      [texture?.image ?? [], emissionTexture?.image ?? []].flat(),
    ),
  );
  const pixelsAt = (zoom: number): number =>
    [...images].reduce(
      (sum, { width, height, thinning = 1 }) => sum + width * height * Math.min(zoom, thinning) ** 2,
      0,
    );
  const zoom = [64, 32, 16, 8, 4, 2].find((each) => pixelsAt(each) <= MAX_PIXELS) ?? 1;
  const sharpen = async (texture?: Texture): Promise<Texture | undefined> => {
    if (!texture) return undefined;
    return { ...texture, image: await once(enlarged, texture.image, () => enlargeImage(texture.image, zoom)) };
  };
  const materials = bake.materials.map(async (material) => ({
    ...material,
    texture: await sharpen(material.texture),
    emissionTexture: await sharpen(material.emissionTexture),
  }));
  return { ...bake, materials: await Promise.all(materials) };
}
