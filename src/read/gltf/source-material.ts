import type { GLTF } from '@gltf-transform/core';
import type { Material, TextureImage, Wrap } from '../../model/material.js';

/** What `Material.gltf` holds: a material as its file gave it, so that the export keeps maps that Kiln does not use. */
export interface SourceMaterial {
  /** Each texture's `index` points into `maps`. */
  definition: GLTF.IMaterial;
  maps: SourceMap[];
}

export interface SourceMap {
  image: ImageFile;
  sampler: GLTF.ISampler;
}

export type ImageFile = Pick<TextureImage, 'name' | 'file'>;

export interface TextureInfo extends GLTF.ITextureInfo {
  extensions?: { KHR_texture_transform?: TextureTransform };
}

export interface TextureTransform {
  offset?: [number, number];
  /** In radians. */
  rotation?: number;
  scale?: [number, number];
  texCoord?: number;
}

export const WRAP_MODES: Readonly<Record<Wrap, GLTF.TextureWrapMode>> = { repeat: 10497, clamp: 33071, mirror: 33648 };

export function sourceOf(material: Material): SourceMaterial | undefined {
  return material.gltf as SourceMaterial | undefined;
}

/** Every texture reference in a material, in any extension too: by convention, their keys end in `Texture`. */
export function listTextureInfos(definition: object): TextureInfo[] {
  return Object.entries(definition).flatMap(([key, value]) => {
    if (key === 'extras' || typeof value !== 'object' || value === null) return [];
    return key.endsWith('Texture') ? [value] : listTextureInfos(value);
  });
}

/** The number of the `TEXCOORD_n` that a texture reads. */
export function uvSetOf(info: TextureInfo): number {
  return info.extensions?.KHR_texture_transform?.texCoord ?? info.texCoord ?? 0;
}

/** The UV sets that any of a material's maps reads. */
export function listUvSets(material: Material): number[] {
  const baked = [material.texture, material.emissionTexture].flatMap((texture) => texture?.uvSet ?? []);
  return [...baked, ...listTextureInfos(sourceOf(material)?.definition ?? {}).map(uvSetOf)];
}
