import { promisify } from 'node:util';
import { deflate, inflate } from 'node:zlib';
import { sharedArray } from '../compute/shared.js';
import type { BakeImages } from '../formats/lightmap-json.js';
import type { Atlas, Bake, LightGroup, Lighting } from '../model/bake.js';
import type { BakeSummary } from '../model/summary.js';

/** A release must go on reading every earlier version. Adding a field that may be missing needs no new one. */
export const RECORD_VERSION = 1;

type StoredLighting = Omit<Lighting, 'atlases' | 'reflections' | 'maps'>;

/**
 * What `kiln-data.bin` holds: all of a bake that is not in `scene.glb` or an image. It repeats the tiles of
 * `lightmap.json` at full precision, because parsing a million of them from text takes seconds.
 */
export interface BakeRecord
  extends Pick<Bake, 'name' | 'settings' | 'tiles' | 'cameras' | 'sensors' | 'solve' | 'diagnostics' | 'warnings'>,
    Pick<Bake, 'probes' | 'reflections'> {
  exposure: number;
  surfaces: BakeSummary['surfaces'];
  atlases: StoredAtlas[];
  lighting: StoredLighting;
  groups: (Omit<LightGroup, 'lighting'> & { lighting: StoredLighting })[];
  images: BakeImages;
  /** The CRC-32 of the `lightmap.json` that was written with it. */
  lightmapChecksum: number;
  /** The same for `scene.glb` and each EXR, map and file of probes, by name. The first release wrote none. */
  checksums?: Record<string, number>;
}

export interface StoredAtlas extends Omit<Atlas, 'tileMap'> {
  /** Deflated. */
  tileMap: Uint8Array;
}

export function recordOf(
  bake: Bake & { exposure: number },
  stored: Pick<BakeRecord, 'atlases' | 'images' | 'lightmapChecksum' | 'checksums'>,
): BakeRecord {
  const { name, settings, tiles, cameras, sensors, solve, diagnostics, warnings, exposure, probes, reflections } = bake;
  const withoutAtlases = ({
    atlases: _atlases,
    reflections: _reflections,
    maps: _maps,
    ...lighting
  }: Lighting): StoredLighting => lighting;
  return {
    ...{ name, settings, tiles, cameras, sensors, solve, diagnostics, warnings, exposure, probes, reflections },
    surfaces: bake.surfaces.map(({ id, firstTile, tileCount }) => ({ id, firstTile, tileCount })),
    lighting: withoutAtlases(bake.lighting),
    groups: bake.groups.map((group) => ({ ...group, lighting: withoutAtlases(group.lighting) })),
    ...stored,
  };
}

/** Large, so that zlib's thread seldom waits for this one. */
const ZLIB_OPTIONS = { level: 1, chunkSize: 2 ** 22 };

export async function packAtlas({ tileMap, ...atlas }: Atlas): Promise<StoredAtlas> {
  const packed = await promisify(deflate)(tileMap, ZLIB_OPTIONS);
  return { ...atlas, tileMap: new Uint8Array(packed) };
}

export async function unpackAtlas(atlas: StoredAtlas): Promise<Atlas> {
  const tileMap = sharedArray(Int32Array, atlas.width * atlas.height);
  new Uint8Array(tileMap.buffer).set(await promisify(inflate)(atlas.tileMap, ZLIB_OPTIONS));
  return { ...atlas, tileMap };
}
