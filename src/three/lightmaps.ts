import type { DataTexture, LoadingManager } from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import type { ExrJson } from '../formats/lightmap-format.js';
import { InputError } from '../model/errors.js';

/** One atlas, ready to be a material's `lightMap`. Its values times `scale` are irradiance in lux. */
export interface Lightmap {
  /** Half-float RGBA. Its `image.data` runs from the bottom row up, and `flipY` puts that right on the GPU. */
  texture: DataTexture;
  scale: number;
}

/** three's loader never returns from a file that is cut short. */
class CheckedExrLoader extends EXRLoader {
  override parse(buffer: ArrayBuffer): ReturnType<EXRLoader['parse']> {
    if (!isWhole(buffer)) throw new Error('it is cut short or damaged');
    return super.parse(buffer);
  }
}

/** Whether the blocks of an EXR that Kiln wrote end where the file does. Each is a row's number, a size and its data. */
function isWhole(buffer: ArrayBuffer): boolean {
  const [bytes, view] = [new Uint8Array(buffer), new DataView(buffer)];
  try {
    // Each attribute of the header is a name, a type, a size and a value. The blocks' offsets follow them.
    let at = 8;
    while (view.getUint8(at) !== 0) {
      const size = bytes.indexOf(0, bytes.indexOf(0, at) + 1) + 1;
      if (size <= at) return false;
      at = size + 4 + view.getUint32(size, true);
    }
    const first = view.getUint32(at + 1, true);
    let blocks = (first - at - 1) / 8;
    for (at = first; blocks > 0; blocks--) at += 8 + view.getUint32(at + 4, true);
    return at === bytes.length;
  } catch {
    return false;
  }
}

/** Loads the atlases of a bake or of one light group: the exported ones, then those for previews. */
export function loadLightmaps(
  folder: string,
  { atlases, previewAtlases }: { atlases: ExrJson[]; previewAtlases: ExrJson[] },
  manager?: LoadingManager,
): Promise<Lightmap[]> {
  const loader = new CheckedExrLoader(manager);
  return Promise.all(
    [...atlases, ...previewAtlases].map(async ({ file, scale }) => {
      const texture = await loader.loadAsync(folder + encodeURIComponent(file)).catch((cause: Error) => {
        const message = `cannot load it (${cause.message}); copy it again, or bake again`;
        throw new InputError({ message, place: { file: folder + file } }, { cause });
      });
      texture.name = file;
      texture.channel = 1;
      texture.flipY = true;
      return { texture, scale };
    }),
  );
}
