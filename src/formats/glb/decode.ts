import type { GLTF } from '@gltf-transform/core';
import { sharedCopy } from '../../compute/shared.js';
import type { Bake, BakedMesh, BakedSurface } from '../../model/bake.js';
import type { SceneDocument } from '../../model/document.js';
import { InputError, KilnError } from '../../model/errors.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { IDENTITY, type Transform, transformMesh } from '../../model/geometry/transform.js';
import type { Vector } from '../../model/geometry/vector.js';
import type { Material, Texture, TextureImage } from '../../model/material.js';
import { once } from '../../model/once.js';
import { parseContainer } from '../../read/gltf/container.js';
import { CARRIED_EXTENSIONS } from '../../read/gltf/describe-document.js';
import type { ImageFile } from '../../read/gltf/source-material.js';
import { decodeTextureImage } from '../../read/images/texture-image.js';
import { COMPONENT_TYPES } from './builder.js';
import {
  type FileExtras,
  type MaterialExtras,
  type NodeExtras,
  PREVIEW_UV_ATTRIBUTE,
  type PrimitiveExtras,
  type StoredTexture,
  texCoordOf,
} from './extras.js';
import { placeFromOrigin } from './placement.js';

/** The part of a bake that `scene.glb` holds. */
export interface SceneGeometry extends Pick<Bake, 'origin' | 'materials' | 'dynamic' | 'document'> {
  /** In the bake's order. */
  surfaces: Omit<BakedSurface, 'firstTile' | 'tileCount'>[];
}

interface StoredGlb {
  json: Required<GLTF.IGLTF>;
  binary: Uint8Array;
  file: string;
}

/** Gives back what `encodeSceneGlb` was given, with positions to a float's precision. `file` names the bytes in errors. */
export async function decodeSceneGlb(bytes: Uint8Array, file = 'scene.glb'): Promise<SceneGeometry> {
  const glb = { ...parseContainer(bytes, { file }), file } as StoredGlb;
  try {
    const { asset, extras, materials } = glb.json;
    if (asset.generator !== 'Kiln') throw new Error('another program wrote it');
    const kiln = (extras as FileExtras | undefined)?.kiln;
    const { origin, surfaces, dynamic } = kiln ?? listFirstSurfaces(glb.json);
    const meshes = decodeMeshes(glb, origin);
    const count = kiln
      ? materials.length - kiln.document.materialCopies.length
      : materials.filter(({ extras }) => !(extras as MaterialExtras).kiln.back).length;
    return {
      origin,
      surfaces: surfaces.map((surface) => ({ ...surface, meshes: meshes.get(surface.id) ?? [] })),
      dynamic: dynamic?.flatMap(
        (surface) => meshes.get(surface.id)?.map((mesh) => ({ ...surface, mesh: toWorld(mesh, origin) })) ?? [],
      ),
      document: kiln && decodeDocument(glb, kiln),
      materials: await decodeMaterials(glb, count),
    };
  } catch (cause) {
    if (cause instanceof KilnError) throw cause;
    const message = 'this is not the file that Kiln wrote: it was changed or damaged; bake again';
    throw new InputError({ message, place: { file } }, { cause });
  }
}

/** Kiln 0.1 wrote a node for each surface, under a root at the origin. */
function listFirstSurfaces({ nodes, scenes }: StoredGlb['json']): Omit<FileExtras['kiln'], 'document'> {
  return {
    origin: nodes[scenes[0].nodes[0]].translation as unknown as Vector,
    surfaces: nodes.flatMap(({ extras }) => (extras as NodeExtras | undefined)?.kiln ?? []),
  };
}

/** The file as it was before its materials, cameras and lights were added. */
function decodeDocument({ json, binary }: StoredGlb, { document }: FileExtras['kiln']): SceneDocument {
  const { lightNodes, hasCameras, materialCopies, bytes, ...counts } = document;
  const { materials, textures, samplers, images, ...rest } = json;
  const unlit = <Owner extends GLTF.IProperty>(owner: Owner): Owner => {
    if (!owner.extensions) return owner;
    const { KHR_lights_punctual: _, ...others } = owner.extensions;
    return { ...owner, extensions: Object.keys(others).length > 0 ? others : undefined };
  };
  return {
    json: {
      ...unlit(rest),
      nodes: json.nodes.slice(0, counts.nodes).map(unlit),
      cameras: json.cameras?.slice(0, counts.cameras),
      accessors: json.accessors.slice(0, counts.accessors),
      bufferViews: json.bufferViews.slice(0, counts.bufferViews),
      scenes: json.scenes.map((scene) => ({ ...scene, nodes: scene.nodes.filter((node) => node < counts.nodes) })),
      extensionsUsed: json.extensionsUsed?.filter((name) => CARRIED_EXTENSIONS.includes(name)),
    },
    ...{ binary: binary.subarray(0, bytes), undrawn: [], lightNodes, hasCameras, materialCopies },
  };
}

function toWorld({ positions, normals, indices, uvSets, colors }: BakedMesh, origin: Vector): Mesh {
  return {
    positions: new Float64Array(positions).map((value, i) => value + origin[i % 3]),
    normals,
    indices,
    uvSets,
    colors,
  };
}

/** The meshes of each surface, by its id, as seen from `origin`. Those of a dynamic one lack atlas UVs. */
function decodeMeshes({ json, binary }: StoredGlb, origin: Vector): Map<string, BakedMesh[]> {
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
  const decodeMesh = ({ attributes, indices, extras }: GLTF.IMeshPrimitive, frame: Transform): BakedMesh => {
    const { atlas, kiln } = extras as PrimitiveExtras;
    const [positions, normals] = (kiln.posed ?? [attributes.POSITION, attributes.NORMAL]).map(floats);
    const mesh = {
      atlas: atlas ?? (kiln.previewAtlas as number),
      back: kiln.back,
      positions,
      normals,
      lightmapUvs: kiln.dynamic
        ? new Float32Array(0)
        : floats(attributes[PREVIEW_UV_ATTRIBUTE] ?? attributes.TEXCOORD_1),
      indices: integers(indices as number),
      uvSets: Array.from({ length: kiln.uvSets }, (_, set) => floats(attributes[`TEXCOORD_${texCoordOf(set)}`])),
      ...('COLOR_0' in attributes && { colors: floats(attributes.COLOR_0) }),
      ...('TANGENT' in attributes && { tangents: floats(attributes.TANGENT) }),
    };
    if (String(frame) === String(IDENTITY)) return mesh;
    const moved = transformMesh(frame, { ...mesh, positions: new Float64Array(positions), lightmapUvs: undefined });
    return {
      ...mesh,
      indices: moved.indices === mesh.indices ? mesh.indices : sharedCopy(Uint32Array, moved.indices),
      ...(!kiln.posed && {
        positions: sharedCopy(Float32Array, moved.positions),
        normals: sharedCopy(Float32Array, moved.normals as Float32Array),
        ...(moved.tangents && { tangents: moved.tangents }),
      }),
    };
  };
  const meshes = new Map<string, BakedMesh[]>();
  placeFromOrigin(json, origin).forEach((frame, index) => {
    const { mesh, extras } = json.nodes[index];
    for (const primitive of mesh === undefined ? [] : json.meshes[mesh].primitives) {
      const id = json.extras ? (primitive.extras as PrimitiveExtras).kiln.surface : (extras as NodeExtras).kiln.id;
      if (id !== undefined) once(meshes, id, () => []).push(decodeMesh(primitive, frame));
    }
  });
  return meshes;
}

/** The first `count`. The others are copies. */
function decodeMaterials({ json, binary, file }: StoredGlb, count: number): Promise<Material[]> {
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
  const stored = json.materials.slice(0, count).map(({ extras }) => (extras as MaterialExtras).kiln);
  return Promise.all(
    stored.map(async ({ texture, emissionTexture, gltf, ...fields }) => ({
      ...fields,
      ...(texture && { texture: await decodeTexture(texture) }),
      ...(emissionTexture && { emissionTexture: await decodeTexture(emissionTexture) }),
      ...(gltf && { gltf: { ...gltf, maps: gltf.maps.map((map) => ({ ...map, image: files[map.image] })) } }),
    })),
  );
}
