import type { GLTF } from '@gltf-transform/core';
import { boundsOf } from '../../model/geometry/vector.js';
import { once } from '../../model/once.js';
import { GLB_TAGS } from '../../read/gltf/container.js';
import type { ImageFile, SourceMap } from '../../read/gltf/source-material.js';
import type { Extent } from './extras.js';

type ListName =
  'accessors' | 'bufferViews' | 'cameras' | 'images' | 'materials' | 'meshes' | 'nodes' | 'samplers' | 'textures';

export const COMPONENT_TYPES = { uint16: 5123, uint32: 5125, float: 5126 } as const;
const VERTEX_BUFFER = 34962;
const INDEX_BUFFER = 34963;

/**
 * Adds JSON and arrays to a glTF of one scene, and joins them with one copy. glTF-Transform would drop the material
 * extensions that it does not know, and takes a quarter of a millisecond and 35 kB for each primitive.
 */
export class GlbBuilder {
  readonly json: GLTF.IGLTF;
  readonly #parts: Uint8Array[] = [];
  #length = 0;
  readonly #images = new Map<Uint8Array, number>();
  readonly #samplers = new Map<string, number>();
  readonly #textures = new Map<string, number>();

  /** Starts from a copy of `json`, whose one buffer is `binary`; or else from an empty scene with this name. */
  constructor(name: string, json?: GLTF.IGLTF, binary: Uint8Array = new Uint8Array(0)) {
    this.json = json
      ? structuredClone(json)
      : { asset: { version: '2.0', generator: 'Kiln' }, scene: 0, scenes: [{ name, nodes: [] }] };
    this.#append(binary);
  }

  measure(): Extent {
    const { nodes = [], cameras = [], accessors = [], bufferViews = [] } = this.json;
    return {
      nodes: nodes.length,
      cameras: cameras.length,
      accessors: accessors.length,
      bufferViews: bufferViews.length,
      bytes: this.#length,
    };
  }

  /** Appends to one of the file's lists, and gives the new index. */
  add<Name extends ListName>(name: Name, item: NonNullable<GLTF.IGLTF[Name]>[number]): number {
    this.json[name] ??= [];
    return (this.json[name] as unknown[]).push(item) - 1;
  }

  /** Under `parent`, or at the top of the scene. */
  addNode(node: GLTF.INode, parent?: number): number {
    const index = this.add('nodes', node);
    const { nodes, scenes } = this.json as Required<GLTF.IGLTF>;
    if (parent !== undefined) nodes[parent].children ??= [];
    (parent === undefined ? scenes[0].nodes : nodes[parent].children)?.push(index);
    return index;
  }

  addAttribute(values: Float32Array | Uint16Array, size: number): number {
    return this.add('accessors', {
      bufferView: this.#addView(values, VERTEX_BUFFER),
      componentType: values instanceof Uint16Array ? COMPONENT_TYPES.uint16 : COMPONENT_TYPES.float,
      count: values.length / size,
      type: (size === 1 ? 'SCALAR' : size === 16 ? 'MAT4' : `VEC${size}`) as GLTF.AccessorType,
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

  finish(): Uint8Array {
    const { json } = this;
    for (const node of json.nodes ?? []) if (node.children?.length === 0) node.children = undefined;
    const used = new Set([
      ...(json.extensionsUsed ?? []),
      ...listExtensions([json.materials, json.textures]),
      ...Object.keys(json.extensions ?? {}),
    ]);
    const whole = {
      ...json,
      buffers: [{ byteLength: this.#length }],
      extensionsUsed: [...used].sort(),
      extensionsRequired: used.has('EXT_texture_webp') ? ['EXT_texture_webp'] : [],
    };
    // glTF allows no empty list. The order is fixed, so that a stored bake is written again as it was.
    const filled = Object.entries(whole).filter(
      ([, value]) => typeof value !== 'object' || Object.keys(value).length > 0,
    );
    const text = Buffer.from(JSON.stringify(Object.fromEntries(filled.sort(([a], [b]) => (a < b ? -1 : 1)))));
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

  #addView(values: ArrayBufferView, target?: number): number {
    const view = { buffer: 0, byteOffset: this.#length, byteLength: values.byteLength, target };
    this.#append(values);
    return this.add('bufferViews', view);
  }

  #append({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
    this.#parts.push(new Uint8Array(buffer, byteOffset, byteLength));
    if (byteLength & 3) this.#parts.push(new Uint8Array(-byteLength & 3));
    this.#length += byteLength + (-byteLength & 3);
  }
}

function listExtensions(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    if (key === 'extras') return [];
    return [...(key === 'extensions' && child ? Object.keys(child) : []), ...listExtensions(child)];
  });
}
