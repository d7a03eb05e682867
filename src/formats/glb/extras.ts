import type { GLTF } from '@gltf-transform/core';
import type { Bake, BakedSurface } from '../../model/bake.js';
import type { SceneDocument } from '../../model/document.js';
import type { Material, Texture } from '../../model/material.js';

/** The attribute that holds the atlas UVs of a surface with `lightmap="false"`. */
export const PREVIEW_UV_ATTRIBUTE = '_PREVIEW_UV';

/** What Kiln adds to the `extras` of `scene.glb` as a whole, to read it back by. */
export type FileExtras = {
  kiln: Pick<Bake, 'origin'> & {
    surfaces: SurfaceRecord[];
    dynamic?: Omit<SurfaceRecord, 'lightmap'>[];
    /** Its extent is that of the file before materials, cameras and lights were added. */
    document: Extent & Pick<Required<SceneDocument>, 'lightNodes' | 'hasCameras' | 'materialCopies'>;
  };
};

export type SurfaceRecord = Pick<BakedSurface, 'id' | 'names' | 'material' | 'lightmap'>;

/** How much a file holds at some point in its writing. */
export type Extent = Record<'nodes' | 'cameras' | 'accessors' | 'bufferViews' | 'bytes', number>;

/** What Kiln adds to the `extras` of a node with a lightmapped mesh. */
export type NodeExtras = {
  /** Each primitive's `atlas` again, for engines that import no extras of primitives. */
  atlases?: (number | null)[];
  /** Only in bakes of Kiln 0.1, which have a node for each surface, and no `FileExtras`. */
  kiln: SurfaceRecord;
};

/** What Kiln adds to the `extras` of a primitive. */
export type PrimitiveExtras = {
  /** An index into the `atlases` of `lightmap.json`. A surface with `lightmap="false"` has none. */
  atlas?: number;
  kiln: {
    /** The id of its surface. Points, lines and hidden meshes have none. */
    surface?: string;
    /** Whether it was not baked at all. */
    dynamic?: true;
    /** Where the light of a surface with `lightmap="false"` is. It counts on from the exported atlases. */
    previewAtlas?: number;
    back: boolean;
    /** How many texture UV sets its materials read. Any others are spare, or fill gaps that glTF does not allow. */
    uvSets: number;
    /** With a skin or morph weights: the accessors of its positions and normals at rest, from the bake's origin. */
    posed?: [positions: number, normals: number];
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

/** A file's own extras may be any JSON, but only an object can take Kiln's beside them. */
export function objectOf(extras: unknown): object | undefined {
  return typeof extras === 'object' && extras !== null ? extras : undefined;
}
