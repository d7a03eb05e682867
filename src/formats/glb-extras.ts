import type { GLTF } from '@gltf-transform/core';
import type { BakedSurface } from '../model/bake.js';
import type { Material, Texture } from '../model/material.js';

/** The attribute that holds the atlas UVs of a surface with `lightmap="false"`. */
export const PREVIEW_UV_ATTRIBUTE = '_PREVIEW_UV';

/** The `extras` of a surface's node in `scene.glb`. */
export type NodeExtras = {
  /** Each primitive's `atlas` again, for engines that import no extras of primitives. */
  atlases?: number[];
  kiln: Pick<BakedSurface, 'id' | 'names' | 'material' | 'lightmap'>;
};

/** The `extras` of a primitive in `scene.glb`. */
export type PrimitiveExtras = {
  /** An index into the `atlases` of `lightmap.json`. A surface with `lightmap="false"` has none. */
  atlas?: number;
  kiln: {
    /** Where the light of a surface with `lightmap="false"` is. It counts on from the exported atlases. */
    previewAtlas?: number;
    back: boolean;
    /** How many texture UV sets are the mesh's own. Any others only fill gaps that glTF does not allow. */
    uvSets: number;
  };
};

/** The `extras` of a material in `scene.glb`: Kiln's own record of it, with images as indices. */
export type MaterialExtras = {
  kiln: Omit<Material, 'texture' | 'emissionTexture' | 'gltf'> & {
    texture?: StoredTexture;
    emissionTexture?: StoredTexture;
    gltf?: { definition: GLTF.IMaterial; maps: { image: number; sampler: GLTF.ISampler }[] };
    /** Marks the unlit copy of an emitter, for back faces. Such copies follow the bake's own materials. */
    back?: true;
  };
};

export type StoredTexture = Omit<Texture, 'image'> & { image: number };

/** The `n` of the `TEXCOORD_n` that holds a texture UV set: the lightmap takes 1, and later sets move up. */
export function texCoordOf(uvSet: number): number {
  return uvSet === 0 ? 0 : uvSet + 1;
}
