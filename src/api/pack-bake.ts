import type { Workers } from '../compute/workers.js';
import { shrink } from '../formats/atlas-images.js';
import { encodeSceneGlb } from '../formats/glb/encode.js';
import type { ExrJson, LightmapJson } from '../formats/lightmap-format.js';
import { describeBake } from '../formats/lightmap-json.js';
import { encodeMap } from '../formats/map-images.js';
import { withoutIdleDirections } from '../formats/pack/directions.js';
import { type ImageOptions, packImage } from '../formats/pack/images.js';
import { encodePackedGlb, type PackContents } from '../formats/pack/packed-glb.js';
import { PACK_TEXTURES, type PackTextures } from '../formats/pack-format.js';
import type { Bake } from '../model/bake.js';
import { OptionError } from '../model/errors.js';
import type { FloatImage } from '../model/scene.js';
import { sourceOf } from '../read/gltf/source-material.js';
import { withViewpoint } from '../show/preview/render-preview.js';
import { exposureGain } from '../show/preview/tone-map.js';
import { planImages } from '../store/save-images.js';

export interface PackOptions {
  /** How lightmaps are stored. `webp`, the default, is the smaller and truer; `ktx2` stays compressed on the GPU. */
  textures?: PackTextures;
  /** Whether to keep each light group's own light, for `loadGroup`. */
  groups?: boolean;
}

/** The loader's backdrop shows no more of a sky image than this many pixels around. */
const SKY_WIDTH = 2048;
const STEPS_A_TEXEL = 64;

/** `packBake`, on workers that are already running. */
export async function encodePack(bake: Bake, options: PackOptions, workers: Workers): Promise<Uint8Array> {
  const { textures = 'webp' } = options;
  if (!PACK_TEXTURES.includes(textures)) throw new OptionError(`textures must be one of ${PACK_TEXTURES.join(', ')}`);
  const [contents, sceneGlb] = [packLight(bake, { ...options, textures }, workers), encodeSceneGlb(bake)];
  const precision = {
    step: (bake.diagnostics.finestTexelSize ?? bake.settings.texelSize) / STEPS_A_TEXEL,
    atlasSide: Math.max(...bake.atlases.flatMap(({ width, height }) => [width, height])),
  };
  return (await Promise.all([sceneGlb.then((bytes) => encodePackedGlb(bytes, precision, contents)), contents]))[0];
}

async function packLight(
  given: Bake,
  { textures, groups }: PackOptions & { textures: PackTextures },
  workers: Workers,
): Promise<PackContents> {
  const lights = given.lights.map((light) =>
    light.kind === 'sky' && light.image && light.image.width > SKY_WIDTH
      ? { ...light, image: shrink(light.image, Math.ceil(light.image.width / SKY_WIDTH)) }
      : light,
  );
  const bake = withoutIdleDirections(
    { ...(await withViewpoint(given, workers)), lights, groups: groups ? given.groups : [] },
    (material) => sourceOf(material)?.definition.normalTexture !== undefined,
  );
  const { listed, ...plan } = await planImages(bake, workers);
  const white = Math.PI / Math.max(...bake.cameras.map((camera) => exposureGain(bake.exposure, camera)));
  const atlases = new Set([...listed.atlases, ...listed.groups.flat()]);
  const files = new Map(plan.binaries);
  const skies = new Set(listed.lights.map((light) => (light.kind === 'sky' ? light.image : undefined)));
  const optionsFor = (entry: ExrJson): ImageOptions => {
    if (atlases.has(entry)) return { textures, white };
    return { textures: 'webp', white, ...(skies.has(entry) ? { coarseness: 2 } : { isEven: true }) };
  };
  const pack = ({ image, entry }: { image: FloatImage; entry: ExrJson }): ReturnType<typeof packImage> =>
    packImage(image, entry, optionsFor(entry), workers);
  const exrs = plan.exrs.toSorted((a, b) => (a.entry.file < b.entry.file ? -1 : 1));
  for (const [index, { entry, bytes }] of (await Promise.all(exrs.map(pack))).entries()) {
    // The plan's lists hold these same objects.
    Object.assign(exrs[index].entry, entry);
    files.set(entry.file, bytes);
  }
  for (const { image, entry } of plan.maps.toSorted((a, b) => (a.entry.file < b.entry.file ? -1 : 1))) {
    entry.file = entry.file.replace(/png$/, 'webp');
    files.set(entry.file, await encodeMap(image, 'webp'));
  }
  // Without surfaces it has no columns, and is plain JSON.
  const json = describeBake({ ...bake, surfaces: [] }, { ...listed, previews: [] }, false) as unknown as LightmapJson;
  for (const atlas of json.atlases) Reflect.deleteProperty(atlas, 'png');
  return { lightmap: json, files };
}
