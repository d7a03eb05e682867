import type { Workers } from '../compute/workers.js';
import { CHOOSE_SCALES, ENCODE_ATLAS_PNGS } from '../formats/atlas-images.js';
import { encodeExr } from '../formats/exr.js';
import type { ExrJson, LightingFiles, LightJson, MapJson, PngJson } from '../formats/lightmap-format.js';
import type { BakeImages } from '../formats/lightmap-json.js';
import { encodeMap, type MapImage } from '../formats/map-images.js';
import { encodeProbes } from '../formats/probes-bin.js';
import type { Bake, Lighting } from '../model/bake.js';
import { convertMaps, MAP_FORMATS } from '../model/maps.js';
import { once } from '../model/once.js';
import type { PhotometricWeb } from '../model/photometry.js';
import type { FloatImage } from '../model/scene.js';
import { distinctNames } from './file-names.js';
import type { WriteFile } from './folder.js';

export interface ImagePlan {
  listed: Omit<BakeImages, 'previews'>;
  /** Every EXR that the lists name. */
  exrs: { image: FloatImage; entry: ExrJson }[];
  /** Every further map. */
  maps: { image: MapImage; entry: MapJson }[];
  /** Every other file but the PNGs, by name. */
  binaries: Map<string, Uint8Array>;
  /** Writes the files, and returns a small PNG of each exported atlas. */
  save(write: WriteFile): Promise<Uint8Array[]>;
}

/** Names and scales the files for a bake's atlases and skies. `lightmap.json` can then be written alongside them. */
export async function planImages(bake: Bake, workers: Workers): Promise<ImagePlan> {
  const exrs: ImagePlan['exrs'] = [];
  const pngs: { image: FloatImage; entry: PngJson }[] = [];
  const plan = async (stem: string, image: FloatImage, pngIndex?: number): Promise<ExrJson> => {
    const scales = await workers.run(CHOOSE_SCALES, image.pixels);
    const entry = { file: `${stem}.exr`, width: image.width, height: image.height, scale: scales.exr };
    exrs.push({ image, entry });
    if (pngIndex !== undefined)
      pngs[pngIndex] = { image, entry: { file: `${stem}.png`, encoding: 'srgb', scale: scales.png } };
    return entry;
  };
  const planAtlases = (lighting: Lighting, group?: string): Promise<ExrJson[]> =>
    Promise.all(
      bake.atlases.map(({ width, height, previewOnly }, index) => {
        const image = { width, height, pixels: lighting.atlases[index] };
        if (group !== undefined) return plan(`group-${group}-${index}`, image);
        return previewOnly ? plan(`preview-atlas-${index}`, image) : plan(`lightmap-${index}`, image, index);
      }),
    );
  const binaries = new Map<string, Uint8Array>();
  const maps: ImagePlan['maps'] = [];
  const planOthers = async ({ probes, reflections, maps: levels }: Lighting, prefix = ''): Promise<LightingFiles> => {
    const files: LightingFiles = {};
    if (bake.probes && probes) {
      files.probes = { file: `${prefix}probes.bin` };
      binaries.set(files.probes.file, encodeProbes(bake.probes, probes));
    }
    if (bake.reflections && reflections)
      files.reflections = await plan(`${prefix}reflections`, { ...bake.reflections, pixels: reflections });
    if (levels) {
      files.maps = await convertMaps(levels, (map, kind, index) => {
        const [{ width, height }, { channels, stem }] = [bake.atlases[index], MAP_FORMATS[kind]];
        const entry = { file: `${prefix}${stem}-${index}.png` };
        maps.push({ image: { width, height, channels, levels: map }, entry });
        return entry;
      });
    }
    return files;
  };
  let skies = 0;
  const webs = new Map<PhotometricWeb, number>();
  const planLight = async (light: Bake['lights'][number]): Promise<LightJson> => {
    if (light.kind === 'sky') return { ...light, image: light.image && (await plan(`sky-${skies++}`, light.image)) };
    if (light.kind !== 'point') return light;
    const { photometry, ...lamp } = light;
    if (!photometry) return lamp;
    return { ...lamp, photometry: { ...photometry, web: once(webs, photometry.web, () => webs.size) } };
  };

  const names = distinctNames(bake.groups.map(({ name }) => name));
  const [atlases, groups, lights, ...others] = await Promise.all([
    planAtlases(bake.lighting),
    Promise.all(bake.groups.map(({ lighting }, index) => planAtlases(lighting, names[index]))),
    Promise.all(bake.lights.map(planLight)),
    planOthers(bake.lighting),
    ...bake.groups.map(({ lighting }, index) => planOthers(lighting, `group-${names[index]}-`)),
  ]);

  const save = async (write: WriteFile): Promise<Uint8Array[]> => {
    const thumbnails = pngs.map(async ({ image, entry }) => {
      const { full, thumbnail } = await workers.run(ENCODE_ATLAS_PNGS, { image, scale: entry.scale });
      await write(entry.file, full);
      return thumbnail;
    });
    const written = exrs.map(async ({ image, entry }) =>
      write(entry.file, await encodeExr(image, entry.scale, workers)),
    );
    const copied = [...binaries].map(([file, bytes]) => write(file, bytes));
    const mapped = maps.map(async ({ image, entry }) => write(entry.file, await encodeMap(image, 'png')));
    return (await Promise.all([Promise.all(thumbnails), ...written, ...mapped, ...copied]))[0];
  };
  const listed = {
    atlases,
    groups,
    lights,
    ...(webs.size > 0 && { webs: [...webs.keys()] }),
    pngs: pngs.map(({ entry }) => entry),
    others,
  };
  return { listed, exrs, maps, binaries, save };
}
