import type { Material, Texture, TextureImage } from '../../model/material.js';
import { once } from '../../model/once.js';
import { decodeTextureImage } from '../images/texture-image.js';
import { type ImageFile, sourceOf, type TextureInfo } from './source-material.js';
import { placeTexture } from './textures.js';

export interface NormalMap extends Texture {
  /** Multiplies its X and Y. */
  strength: number;
}

const decoded = new WeakMap<ImageFile['file'], Promise<TextureImage>>();

/** A material's normal map, which the bake only carries, and so has not decoded. */
export async function readNormalMap(material: Material): Promise<NormalMap | undefined> {
  const source = sourceOf(material);
  const info = source?.definition.normalTexture;
  if (!source || !info) return undefined;
  const { image, sampler } = source.maps[info.index];
  const { name, file } = image;
  return {
    image: await once(decoded, file, () => decodeTextureImage(file.bytes, name, { file: name })),
    ...placeTexture(info as TextureInfo, sampler),
    strength: info.scale ?? 1,
  };
}
