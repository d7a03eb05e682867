import { type Document, Extension, Logger, NodeIO, PropertyType, type WriterContext } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTTextureWebP } from '@gltf-transform/extensions';
import { dedup, getTextureColorSpace, prune } from '@gltf-transform/functions';
import { MeshoptEncoder } from 'meshoptimizer';
import sharp from 'sharp';
import type { MaterialExtras } from '../glb/extras.js';
import type { LightmapJson } from '../lightmap-format.js';
import { PACK_EXTENSION, type PackJson } from '../pack-format.js';
import { compressGeometry, type Precision } from './geometry.js';

export interface PackContents {
  lightmap: LightmapJson;
  /** The bytes of each file that it names. */
  files: Map<string, Uint8Array>;
}

/** A colour texture that is smaller than this, in bytes, is left as it is. It may be a palette or pixel art. */
const LEAST_TEXTURE = 2 ** 16;

/** Makes one GLB for the web of `scene.glb` and the bake's light. */
export async function encodePackedGlb(
  sceneGlb: Uint8Array,
  precision: Precision,
  contents: Promise<PackContents>,
): Promise<Uint8Array> {
  await MeshoptEncoder.ready;
  const io = new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions([...ALL_EXTENSIONS, PackExtension])
    .registerDependencies({ 'meshopt.encoder': MeshoptEncoder });
  const document = await io.readBinary(sceneGlb);
  dropRecords(document);
  const { ACCESSOR, MATERIAL, TEXTURE } = PropertyType;
  await document.transform(dedup({ propertyTypes: [ACCESSOR, TEXTURE] }));
  compressGeometry(document, precision);
  await document.transform(
    prune({ propertyTypes: [ACCESSOR, MATERIAL, TEXTURE], keepAttributes: true, keepSolidTextures: true }),
  );
  await compressTextures(document);
  document.createExtension(PackExtension).contents = await contents;
  return io.writeBinary(document);
}

/** Drops what Kiln keeps in `scene.glb` only to read the bake back. */
function dropRecords(document: Document): void {
  const root = document.getRoot();
  const { kiln: _, ...extras } = root.getExtras();
  root.setExtras(extras);
  for (const material of root.listMaterials()) {
    const { kiln } = material.getExtras() as Partial<MaterialExtras>;
    if (kiln) Object.assign(kiln, { texture: undefined, emissionTexture: undefined, gltf: kiln.gltf && {} });
  }
}

/** Normal maps and other data are left alone, since lossy WebP keeps its colours at half size. */
async function compressTextures(document: Document): Promise<void> {
  for (const texture of document.getRoot().listTextures()) {
    const bytes = texture.getImage() as Uint8Array;
    const isPlain = ['image/png', 'image/jpeg'].includes(texture.getMimeType());
    const [width, height] = texture.getSize() ?? [Infinity, Infinity];
    if (!isPlain || bytes.length < LEAST_TEXTURE || Math.max(width, height) > 16_383) continue;
    if (getTextureColorSpace(texture) !== 'srgb') continue;
    // glTF ignores an image's own colour profile.
    const webp = await sharp(bytes, { ignoreIcc: true }).webp({ quality: 90, effort: 2, exact: true }).toBuffer();
    if (webp.length > 0.7 * bytes.length) continue;
    texture.setImage(webp).setMimeType('image/webp');
    document.createExtension(EXTTextureWebP).setRequired(true);
  }
}

class PackExtension extends Extension {
  static override readonly EXTENSION_NAME = PACK_EXTENSION;
  override readonly extensionName = PACK_EXTENSION;
  override readonly prewriteTypes = [PropertyType.BUFFER];
  contents!: PackContents;

  override read(): this {
    return this;
  }

  override prewrite({ otherBufferViews }: WriterContext): this {
    const [buffer] = this.document.getRoot().listBuffers();
    otherBufferViews.set(buffer, [...(otherBufferViews.get(buffer) ?? []), ...this.contents.files.values()]);
    return this;
  }

  override write({ jsonDoc: { json }, otherBufferViewsIndexMap }: WriterContext): this {
    const { lightmap, files } = this.contents;
    const views = [...files].map(([name, bytes]) => [name, otherBufferViewsIndexMap.get(bytes)]);
    json.extensions = {
      ...json.extensions,
      [PACK_EXTENSION]: { lightmap, files: Object.fromEntries(views) } satisfies PackJson,
    };
    return this;
  }
}
