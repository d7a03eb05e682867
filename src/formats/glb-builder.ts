import type { GLTF } from '@gltf-transform/core';
import { boundsOf } from '../model/geometry/vector.js';
import { once } from '../model/once.js';
import { GLB_TAGS } from '../read/gltf/container.js';
import type { ImageFile, SourceMap } from '../read/gltf/source-material.js';

type ListName =
  'accessors' | 'bufferViews' | 'cameras' | 'images' | 'materials' | 'meshes' | 'nodes' | 'samplers' | 'textures';

export const COMPONENT_TYPES = { uint16: 5123, uint32: 5125, float: 5126 } as const;
const VERTEX_BUFFER = 34962;
const INDEX_BUFFER = 34963;

/**
 * Gathers glTF JSON and the arrays that it refers to, and joins them with one copy. It works on plain JSON, because
 * an object model would drop the material extensions that it does not know.
 */
export class GlbBuilder {
  readonly json: GLTF.IGLTF = { asset: { version: '2.0', generator: 'Kiln' } };
  readonly #parts: Uint8Array[] = [];
  #length = 0;
  readonly #images = new Map<Uint8Array, number>();
  readonly #samplers = new Map<string, number>();
  readonly #textures = new Map<string, number>();

  /** Appends to one of the file's lists, and gives the new index. */
  add<Name extends ListName>(name: Name, item: NonNullable<GLTF.IGLTF[Name]>[number]): number {
    this.json[name] ??= [];
    return (this.json[name] as unknown[]).push(item) - 1;
  }

  addAttribute(values: Float32Array, size: 2 | 3 | 4): number {
    return this.add('accessors', {
      bufferView: this.#addView(values, VERTEX_BUFFER),
      componentType: COMPONENT_TYPES.float,
      count: values.length / size,
      type: `VEC${size}`,
    });
  }

  addPositions(positions: Float32Array): number {
    const index = this.addAttribute(positions, 3);
    Object.assign(this.json.accessors?.[index] as GLTF.IAccessor, boundsOf([positions]));
    return index;
  }

  addIndices(indices: Uint32Array, vertices: number): number {
    // Index 65,535 would restart the primitive.
    const narrow = vertices <= 65_535;
    return this.add('accessors', {
      bufferView: this.#addView(narrow ? new Uint16Array(indices) : indices, INDEX_BUFFER),
      componentType: narrow ? COMPONENT_TYPES.uint16 : COMPONENT_TYPES.uint32,
      count: indices.length,
      type: 'SCALAR',
    });
  }

  /** An image that is added again is stored once. */
  addImage({ name, file: { bytes, mimeType } }: ImageFile): number {
    return once(this.#images, bytes, () => this.add('images', { name, mimeType, bufferView: this.#addView(bytes) }));
  }

  addTexture(map: SourceMap): number {
    const source = this.addImage(map.image);
    const sampler = once(this.#samplers, JSON.stringify(map.sampler), () => this.add('samplers', map.sampler));
    const image =
      map.image.file.mimeType === 'image/webp' ? { extensions: { EXT_texture_webp: { source } } } : { source };
    return once(this.#textures, `${source} ${sampler}`, () => this.add('textures', { sampler, ...image }));
  }

  /** The bytes of a GLB whose one scene holds the node `root`. */
  finish(root: GLTF.INode): Uint8Array {
    const { json } = this;
    json.scenes = [{ name: root.name, nodes: [this.add('nodes', root)] }];
    json.scene = 0;
    json.buffers = [{ byteLength: this.#length }];
    const used = new Set(
      listExtensions([json.materials, json.textures, json.extensions && { extensions: json.extensions }]),
    );
    if (used.size > 0) json.extensionsUsed = [...used].sort();
    if (used.has('EXT_texture_webp')) json.extensionsRequired = ['EXT_texture_webp'];

    const text = Buffer.from(JSON.stringify(json));
    const spaces = Buffer.alloc(-text.length & 3, ' ');
    const textLength = text.length + spaces.length;
    const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
    return Buffer.concat([
      words(GLB_TAGS.file, 2, 28 + textLength + this.#length, textLength, GLB_TAGS.json),
      text,
      spaces,
      words(this.#length, GLB_TAGS.binary),
      ...this.#parts,
    ]);
  }

  #addView({ buffer, byteOffset, byteLength }: ArrayBufferView, target?: number): number {
    const index = this.add('bufferViews', { buffer: 0, byteOffset: this.#length, byteLength, target });
    const padding = new Uint8Array(-byteLength & 3);
    this.#parts.push(new Uint8Array(buffer, byteOffset, byteLength), padding);
    this.#length += byteLength + padding.length;
    return index;
  }
}

function listExtensions(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    if (key === 'extras') return [];
    return [...(key === 'extensions' && child ? Object.keys(child) : []), ...listExtensions(child)];
  });
}
