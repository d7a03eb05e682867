import type { GLTF, PlatformIO } from '@gltf-transform/core';
import { extensionOf, type GltfFile } from './gltf-file.js';

export const DRACO = 'KHR_draco_mesh_compression';

interface DracoPrimitive {
  bufferView: number;
  /** Draco's own id for each attribute. */
  attributes: Record<string, number>;
}

let decoder: Promise<PlatformIO> | undefined;

/** The values of the accessors that Draco-compressed primitives fill, by their index. */
export async function unpackDraco(file: GltfFile, views: Uint8Array[]): Promise<Map<number, ArrayLike<number>>> {
  const unpacked = new Map<number, ArrayLike<number>>();
  for (const [mesh, { primitives }] of (file.json.meshes ?? []).entries()) {
    for (const [position, primitive] of primitives.entries()) {
      const packed = extensionOf<DracoPrimitive>(primitive, DRACO);
      if (!packed) continue;
      await file.reading.pause();
      const path = `meshes[${mesh}].primitives[${position}]`;
      const names = Object.keys(packed.attributes).filter((name) => name in primitive.attributes);
      const indices = [...names.map((name) => primitive.attributes[name]), ...[primitive.indices ?? []].flat()];
      const bytes = file.pick(views, 'bufferViews', packed.bufferView, path) as Uint8Array<ArrayBuffer>;
      // The library gets a file of this primitive alone, which keeps each call short.
      const alone = {
        attributes: Object.fromEntries(names.map((name, i) => [name, i])),
        indices: indices.length > names.length ? names.length : undefined,
        extensions: {
          [DRACO]: {
            bufferView: 0,
            attributes: Object.fromEntries(names.map((name) => [name, packed.attributes[name]])),
          },
        },
      };
      const json: GLTF.IGLTF = {
        asset: { version: '2.0' },
        extensionsUsed: [DRACO],
        buffers: [{ uri: 'packed', byteLength: bytes.length }],
        bufferViews: [{ buffer: 0, byteLength: bytes.length }],
        accessors: indices.map((index) => ({ ...file.get('accessors', index, path), bufferView: undefined })),
        meshes: [{ primitives: [alone] }],
      };
      decoder ??= createDecoder();
      const document = await (await decoder)
        .readJSON({ json, resources: { packed: bytes } })
        .catch(() => file.fail(path, 'its Draco data is damaged; export the file again'));
      for (const [i, accessor] of document.getRoot().listAccessors().entries())
        unpacked.set(indices[i], accessor.getArray() ?? []);
    }
  }
  return unpacked;
}

async function createDecoder(): Promise<PlatformIO> {
  const [{ Logger, NodeIO }, { KHRDracoMeshCompression }, { default: draco }] = await Promise.all([
    import('@gltf-transform/core'),
    import('@gltf-transform/extensions'),
    import('draco3dgltf'),
  ]);
  return new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions([KHRDracoMeshCompression])
    .registerDependencies({ 'draco3d.decoder': await draco.createDecoderModule() });
}
