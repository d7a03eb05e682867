import type { GLTF } from '@gltf-transform/core';
import type { BakeShape } from '../../model/bake.js';
import { GlbBuilder } from './builder.js';
import type { FileExtras } from './extras.js';
import { addMaterial } from './material.js';
import { addMeshes } from './meshes.js';
import { addCameras, addLiveLights } from './nodes.js';

/** Writes `scene.glb`: the bake's document with its meshes, their lightmap UVs, its materials, cameras and live lights. */
export async function encodeSceneGlb(bake: BakeShape): Promise<Uint8Array> {
  const { origin, document } = bake;
  const { lightNodes = [], hasCameras = false } = document ?? {};
  const glb = new GlbBuilder(bake.name, document?.json as GLTF.IGLTF | undefined, document?.binary);
  const materialCopies = document?.materialCopies ?? addMeshes(glb, bake);
  const kiln: FileExtras['kiln'] = {
    origin,
    surfaces: bake.surfaces.map(({ id, names, material, lightmap }) => ({ id, names, material, lightmap })),
    dynamic: bake.dynamic?.map(({ id, names, material }) => ({ id, names, material })),
    document: { lightNodes, hasCameras, materialCopies, ...glb.measure() },
  };
  glb.json.extras = { ...glb.json.extras, kiln };

  // What follows can change after the bake, so it is written anew when a stored bake is.
  for (const material of bake.materials) addMaterial(glb, material);
  for (const [index, kind] of materialCopies) addMaterial(glb, bake.materials[index], kind);
  if (!hasCameras) addCameras(glb, bake);
  addLiveLights(glb, bake);
  return glb.finish();
}
