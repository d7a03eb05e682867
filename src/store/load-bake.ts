import { basename, join } from 'node:path';
import type { Workers } from '../compute/workers.js';
import { decodeSceneGlb } from '../formats/glb/decode.js';
import type { ExrJson, LightingFiles, LightJson, MapJson } from '../formats/lightmap-format.js';
import { decodeMap } from '../formats/map-images.js';
import type { Bake, BakedMesh, Lighting } from '../model/bake.js';
import { convertMaps, MAP_FORMATS, type MapKind } from '../model/maps.js';
import type { FloatImage, LightSource } from '../model/scene.js';
import { SETTINGS_DEFAULTS } from '../model/settings.js';
import { decodeExr } from '../read/images/exr.js';
import { readExrLayout } from '../read/images/exr-layout.js';
import { FILES } from './file-names.js';
import { readSteadily } from './folder.js';
import { damaged, readChecked, readRecord } from './read-record.js';
import { unpackAtlas } from './record.js';

/** Reads a stored bake. Its atlases have the precision of the EXR files, and it has a camera and an exposure. */
export function loadBake(folder: string, workers: Workers): Promise<Bake> {
  return readSteadily(folder, async () => {
    const { images, lightmapChecksum: _, checksums, ...record } = await readRecord(folder);
    const readImage = async (entry: ExrJson): Promise<FloatImage> =>
      decodeStoredExr(
        await readChecked(folder, entry.file, { checksums }),
        join(folder, basename(entry.file)),
        entry,
        workers,
      );
    const readMap = async ({ file }: MapJson, kind: MapKind): Promise<Uint8Array> =>
      decodeMap(await readChecked(folder, file, { checksums }), MAP_FORMATS[kind].channels);
    const readLighting = async (
      stored: Omit<Lighting, 'atlases'>,
      entries: ExrJson[],
      others: LightingFiles = {},
    ): Promise<Lighting> => ({
      ...stored,
      atlases: (await Promise.all(entries.map(readImage))).map(({ pixels }) => pixels),
      ...(others.reflections && { reflections: (await readImage(others.reflections)).pixels }),
      ...(others.maps && { maps: await convertMaps(others.maps, readMap) }),
    });
    const readLight = async (light: LightJson): Promise<LightSource> => {
      if (light.kind === 'sky') return { ...light, image: light.image && (await readImage(light.image)) };
      if (light.kind !== 'point') return light;
      const { photometry, ...lamp } = light;
      return photometry && images.webs
        ? { ...lamp, photometry: { ...photometry, web: images.webs[photometry.web] } }
        : lamp;
    };
    const sceneFile = join(folder, FILES.scene);
    const [lighting, groups, lights, atlases, geometry] = await Promise.all([
      readLighting(record.lighting, images.atlases, images.others?.[0]),
      Promise.all(
        record.groups.map(async (group, i) => ({
          ...group,
          lighting: await readLighting(group.lighting, images.groups[i], images.others?.[1 + i]),
        })),
      ),
      Promise.all(images.lights.map(readLight)),
      Promise.all(record.atlases.map(unpackAtlas)),
      readChecked(folder, FILES.scene, { checksums }).then((bytes) => decodeSceneGlb(bytes, sceneFile)),
    ]);
    const fits = geometry.surfaces.every(
      ({ id, meshes }, i) =>
        id === record.surfaces[i]?.id &&
        meshes.every((mesh) => mesh.atlas < atlases.length && (checksums || isSound(mesh))),
    );
    if (!fits || geometry.surfaces.length !== record.surfaces.length) throw damaged(sceneFile);
    const surfaces = geometry.surfaces.map((surface, i) => ({ ...surface, ...record.surfaces[i] }));
    // Earlier releases had fewer settings.
    const settings = { ...SETTINGS_DEFAULTS, ...record.settings };
    return { ...record, ...geometry, settings, surfaces, atlases, lighting, groups, lights };
  });
}

async function decodeStoredExr(
  bytes: Buffer,
  file: string,
  { width, height, scale }: ExrJson,
  workers: Workers,
): Promise<FloatImage> {
  try {
    const layout = readExrLayout(bytes);
    if (layout.width !== width || layout.height !== height) throw new Error('it has another size');
    return await decodeExr(bytes, workers, scale);
  } catch (cause) {
    workers.signal?.throwIfAborted();
    throw damaged(file, cause);
  }
}

/** Without a checksum, this is all that can tell a damaged mesh. */
function isSound({ positions, normals, lightmapUvs, indices }: BakedMesh): boolean {
  return (
    positions.every((value) => Math.abs(value) < 1e16) &&
    normals.every((value) => Math.abs(value) < 1.01) &&
    lightmapUvs.every((value) => Math.abs(value - 0.5) < 0.51) &&
    indices.every((vertex) => 3 * vertex < positions.length)
  );
}
