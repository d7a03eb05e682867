import type { DataTexture, LoadingManager } from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import type { ExrJson } from '../formats/lightmap-format.js';

/** One atlas, ready to be a material's `lightMap`. Its values times `scale` are irradiance in lux. */
export interface Lightmap {
  /** Half-float RGBA. Its `image.data` runs from the bottom row up, and `flipY` puts that right on the GPU. */
  texture: DataTexture;
  scale: number;
}

/** Loads the atlases of a bake or of one light group: the exported ones, then those for previews. */
export function loadLightmaps(
  folder: string,
  { atlases, previewAtlases }: { atlases: ExrJson[]; previewAtlases: ExrJson[] },
  manager?: LoadingManager,
): Promise<Lightmap[]> {
  const loader = new EXRLoader(manager);
  return Promise.all(
    [...atlases, ...previewAtlases].map(async ({ file, scale }) => {
      const texture = await loader.loadAsync(folder + encodeURIComponent(file));
      texture.name = file;
      texture.channel = 1;
      texture.flipY = true;
      return { texture, scale };
    }),
  );
}
