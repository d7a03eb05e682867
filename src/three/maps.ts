import { DirectionalLight, type Light, LinearFilter, type Object3D, Texture, Vector3, Vector4 } from 'three';
import type { MapJson } from '../formats/lightmap-format.js';
import { type AtlasMaps, convertMaps, listMaps, type MapKind } from '../model/maps.js';
import type { BakeSource } from './source.js';

/** One atlas's further maps. A material that draws them has each as its own property, such as `bakedDirection`. */
export type MapTextures = Partial<Record<MapKind, Texture>>;

export const MAP_PROPERTIES = {
  direction: 'bakedDirection',
  occlusion: 'bakedOcclusion',
  shadowMask: 'bakedShadowMask',
} as const;

export type MapProperties = { [Kind in MapKind as (typeof MAP_PROPERTIES)[Kind]]?: Texture };

/** Loads the further maps of a bake or of one light group, by atlas. */
export async function loadMaps(source: BakeSource, files?: AtlasMaps<MapJson>): Promise<MapTextures[]> {
  const textures = await convertMaps(files, async ({ file }) => {
    const options = { colorSpaceConversion: 'none', premultiplyAlpha: 'none' } as const;
    const texture = new Texture(await source.read(file, (bytes) => createImageBitmap(new Blob([bytes]), options)));
    const settings = { channel: 1, flipY: false, generateMipmaps: false, minFilter: LinearFilter, needsUpdate: true };
    return Object.assign(texture, { name: file, ...settings });
  });
  const atlases: MapTextures[] = [];
  for (const [kind, list] of listMaps(textures))
    for (const [atlas, texture] of list.entries()) atlases[atlas] = { ...atlases[atlas], [kind]: texture };
  return atlases;
}

export function propertiesOf(maps: MapTextures = {}): MapProperties {
  return Object.fromEntries(Object.entries(maps).map(([kind, map]) => [MAP_PROPERTIES[kind as MapKind], map]));
}

/** The channel of the shadow mask that a light reads, if any. */
export function maskChannelOf(light?: Object3D | null): number | undefined {
  return light?.userData.kiln?.shadowMask;
}

export function listMaskedLights(scene: Object3D): Light[] {
  return (scene.getObjectsByProperty('isLight', true) as Light[]).filter((light) => maskChannelOf(light) !== undefined);
}

/** A lamp's position in the world and 1, or the way to a sun and 0. */
export function placeOf(light: Light): Vector4 {
  const position = new Vector3().setFromMatrixPosition(light.matrixWorld);
  if (!(light instanceof DirectionalLight)) return new Vector4(...position.toArray(), 1);
  const toSun = position.sub(new Vector3().setFromMatrixPosition(light.target.matrixWorld)).normalize();
  return new Vector4(...toSun.toArray(), 0);
}
