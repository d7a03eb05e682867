import type { Workers } from '../../compute/workers.js';
import type { Atlas, Bake, BakedMesh, Lighting } from '../../model/bake.js';
import type { Vector } from '../../model/geometry/vector.js';
import type { Texture, TextureImage } from '../../model/material.js';
import type { LightSource } from '../../model/scene.js';
import type { NormalMap } from '../../read/gltf/normal-map.js';
import { batchMeshes } from './batches.js';
import { withDynamicLit } from './dynamic.js';
import { BUILD_MIPMAPS, type Mipmaps } from './mipmaps.js';
import type { PreviewMaterial } from './paint.js';
import { withSharpTextures } from './sharpen.js';
import type { FilteredTexture } from './texture-sampler.js';

/** The part of a bake that workers need to draw it. */
export interface PreviewScene {
  origin: Vector;
  meshes: { mesh: BakedMesh; material: number }[];
  materials: PreviewMaterial[];
  atlases: Atlas[];
  lighting: Lighting;
  lights: LightSource[];
}

const mipmapsOf = new WeakMap<TextureImage, Mipmaps>();

/** Builds each texture's mipmaps, unless an earlier preview has. */
export async function previewSceneOf(given: Bake, workers: Workers): Promise<PreviewScene> {
  const bake = await withSharpTextures(await withDynamicLit(given, workers));
  const normalMaps = await readNormalMaps(bake);
  const data = new Set(normalMaps.map((map) => map?.image));
  const images = bake.materials.flatMap(({ texture, emissionTexture }) => [texture?.image, emissionTexture?.image]);
  await Promise.all(
    [...new Set([...images, ...data])].map(async (image) => {
      if (!image || mipmapsOf.has(image)) return;
      const { width, height, pixels } = image;
      mipmapsOf.set(image, await workers.run(BUILD_MIPMAPS, { width, height, pixels, isData: data.has(image) }));
    }),
  );
  const filtered = ({ image, ...texture }: Texture): FilteredTexture => ({
    ...texture,
    mipmaps: mipmapsOf.get(image) as Mipmaps,
  });
  const { origin, atlases, lighting, lights } = bake;
  return {
    origin,
    atlases,
    lighting,
    lights,
    meshes: batchMeshes(bake.surfaces),
    materials: bake.materials.map(({ gltf: _, texture, emissionTexture, ...material }, index) => ({
      ...material,
      texture: texture && filtered(texture),
      emissionTexture: emissionTexture && filtered(emissionTexture),
      normalMap: normalMaps[index] && { ...filtered(normalMaps[index]), strength: normalMaps[index].strength },
    })),
  };
}

/** For each material. Light answers a normal map only in a directional bake, so no other has them decoded. */
async function readNormalMaps({ lighting, materials }: Bake): Promise<(NormalMap | undefined)[]> {
  if (!lighting.maps?.direction) return [];
  return Promise.all(materials.map((await import('../../read/gltf/normal-map.js')).readNormalMap));
}
