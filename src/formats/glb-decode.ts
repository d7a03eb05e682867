import type { GLTF } from '@gltf-transform/core';
import { sharedCopy } from '../compute/shared.js';
import type { Bake, BakedMesh, BakedSurface } from '../model/bake.js';
import { InputError, KilnError } from '../model/errors.js';
import type { Vector } from '../model/geometry/vector.js';
import type { Material, Texture, TextureImage } from '../model/material.js';
import { once } from '../model/once.js';
import { parseContainer } from '../read/gltf/container.js';
import type { ImageFile } from '../read/gltf/source-material.js';
import { decodeTextureImage } from '../read/images/texture-image.js';
import { COMPONENT_TYPES } from './glb-builder.js';
import {
  type MaterialExtras,
  type NodeExtras,
  PREVIEW_UV_ATTRIBUTE,
  type PrimitiveExtras,
  type StoredTexture,
  texCoordOf,
} from './glb-extras.js';

/** The part of a bake that `scene.glb` holds. */
export interface SceneGeometry extends Pick<Bake, 'origin' | 'materials'> {
  /** In the bake's order. */
  surfaces: Omit<BakedSurface, 'firstTile' | 'tileCount'>[];
}

interface StoredGlb {
  json: Required<GLTF.IGLTF>;
  binary: Uint8Array;
  file: string;
}

/** Gives back exactly what `encodeSceneGlb` was given. `file` names the bytes in errors. */
export async function decodeSceneGlb(bytes: Uint8Array, file = 'scene.glb'): Promise<SceneGeometry> {
  const glb = { ...parseContainer(bytes, { file }), file } as StoredGlb;
  try {
    const { nodes, scenes } = glb.json;
    if (glb.json.asset.generator !== 'Kiln') throw new Error('another program wrote it');
    const origin = nodes[scenes[0].nodes[0]].translation as unknown as Vector;
    return { origin, surfaces: decodeSurfaces(glb), materials: await decodeMaterials(glb) };
  } catch (cause) {
    if (cause instanceof KilnError) throw cause;
    const message = 'this is not the file that Kiln wrote: it was changed or damaged; bake again';
    throw new InputError({ message, place: { file } }, { cause });
  }
}

function decodeSurfaces({ json, binary }: StoredGlb): SceneGeometry['surfaces'] {
  const { buffer } = sharedCopy(Uint8Array, binary);
  const viewOf = (accessor: number): Required<GLTF.IBufferView> =>
    json.bufferViews[json.accessors[accessor].bufferView as number] as Required<GLTF.IBufferView>;
  const floats = (accessor: number): Float32Array =>
    new Float32Array(buffer, viewOf(accessor).byteOffset, viewOf(accessor).byteLength / 4);
  const integers = (accessor: number): Uint32Array => {
    const { componentType, count } = json.accessors[accessor];
    const { byteOffset } = viewOf(accessor);
    if (componentType === COMPONENT_TYPES.uint32) return new Uint32Array(buffer, byteOffset, count);
    return sharedCopy(Uint32Array, new Uint16Array(buffer, byteOffset, count));
  };
  const decodeMesh = ({ attributes, indices, extras }: GLTF.IMeshPrimitive): BakedMesh => {
    const { atlas, kiln } = extras as PrimitiveExtras;
    return {
      atlas: atlas ?? (kiln.previewAtlas as number),
      back: kiln.back,
      positions: floats(attributes.POSITION),
      normals: floats(attributes.NORMAL),
      lightmapUvs: floats(attributes[PREVIEW_UV_ATTRIBUTE] ?? attributes.TEXCOORD_1),
      indices: integers(indices as number),
      uvSets: Array.from({ length: kiln.uvSets }, (_, set) => floats(attributes[`TEXCOORD_${texCoordOf(set)}`])),
      ...('COLOR_0' in attributes && { colors: floats(attributes.COLOR_0) }),
      ...('TANGENT' in attributes && { tangents: floats(attributes.TANGENT) }),
    };
  };
  return json.nodes.flatMap(({ extras, mesh }) => {
    if (!extras) return [];
    return {
      ...(extras as NodeExtras).kiln,
      meshes: mesh === undefined ? [] : json.meshes[mesh].primitives.map(decodeMesh),
    };
  });
}

function decodeMaterials({ json, binary, file }: StoredGlb): Promise<Material[]> {
  const files = (json.images ?? []).map(({ name = '', mimeType = '', bufferView }): ImageFile => {
    const { byteOffset = 0, byteLength } = json.bufferViews[bufferView as number];
    return {
      name,
      file: { bytes: sharedCopy(Uint8Array, binary.subarray(byteOffset, byteOffset + byteLength)), mimeType },
    };
  });
  const images = new Map<number, Promise<TextureImage>>();
  const decodeTexture = async (texture: StoredTexture): Promise<Texture> => {
    const image = files[texture.image];
    const decoded = once(images, texture.image, async () => ({
      ...(await decodeTextureImage(image.file.bytes, image.name, { file })),
      ...image,
    }));
    return { ...texture, image: await decoded };
  };
  const stored = json.materials.map(({ extras }) => (extras as MaterialExtras).kiln).filter(({ back }) => !back);
  return Promise.all(
    stored.map(async ({ texture, emissionTexture, gltf, ...fields }) => ({
      ...fields,
      ...(texture && { texture: await decodeTexture(texture) }),
      ...(emissionTexture && { emissionTexture: await decodeTexture(emissionTexture) }),
      ...(gltf && { gltf: { ...gltf, maps: gltf.maps.map((map) => ({ ...map, image: files[map.image] })) } }),
    })),
  );
}
