import type { GLTF } from '@gltf-transform/core';
import type { Attribute } from '../../model/document.js';
import { checkDecodedSize } from './buffers.js';
import type { GltfFile } from './gltf-file.js';

type Values = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

interface ComponentType {
  List: { BYTES_PER_ELEMENT: number; new (buffer: ArrayBuffer): Values };
  /** What a normalized integer is divided by. */
  one?: number;
}

const COMPONENT_TYPES: Record<number, ComponentType | undefined> = {
  5120: { List: Int8Array, one: 127 },
  5121: { List: Uint8Array, one: 255 },
  5122: { List: Int16Array, one: 32_767 },
  5123: { List: Uint16Array, one: 65_535 },
  5125: { List: Uint32Array },
  5126: { List: Float32Array },
};
const SIZES: Record<string, number | undefined> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/**
 * Reads a file's accessors on demand: interleaved, sparse, quantized or compressed, they all read alike.
 * glTF-Transform's reader checks no ranges, and takes seconds to build its graph for a file of many small meshes.
 */
export class Accessors {
  readonly #file: GltfFile;
  readonly #views: Uint8Array[];
  readonly #unpacked: Map<number, ArrayLike<number>>;

  /** `unpacked` has the values of the accessors that Draco fills. */
  constructor(file: GltfFile, views: Uint8Array[], unpacked: Map<number, ArrayLike<number>>) {
    this.#file = file;
    this.#views = views;
    this.#unpacked = unpacked;
  }

  /** A new array of an accessor's values. It must have `size` components an element, and `count` elements if given. */
  read<List extends Float32Array | Float64Array | Uint32Array>(
    List: new (values: ArrayLike<number>) => List,
    index: number | undefined,
    path: string,
    size: number,
    count?: number,
  ): List {
    const file = this.#file;
    const accessor = file.get('accessors', index, path);
    if (SIZES[accessor.type] !== size)
      file.fail(path, `its accessor cannot be ${accessor.type}; export the file again`);
    const values = new List(this.#unpacked.get(index as number) ?? this.#decode(accessor, size, `accessors[${index}]`));
    if (count !== undefined && values.length !== count * size) {
      file.fail(path, `it has ${values.length / size} elements, and needs ${count}; export the file again`);
    }
    const one = accessor.normalized && COMPONENT_TYPES[accessor.componentType]?.one;
    if (one) for (let i = 0; i < values.length; i++) values[i] = Math.max(-1, values[i] / one);
    return values;
  }

  /** The same for an accessor of any type. Exporters leave NaN where a face has no area, and that becomes 0. */
  readAttribute(index: number | undefined, path: string, count?: number, size?: number): Attribute {
    const wanted = size ?? SIZES[this.#file.get('accessors', index, path).type] ?? 0;
    const values = this.read(Float32Array, index, path, wanted, count);
    for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) values[i] = 0;
    return { values, size: wanted };
  }

  #decode(accessor: GLTF.IAccessor, size: number, path: string): Values {
    const values = this.#gather(accessor, size, path);
    if (!accessor.sparse) return values;
    const { count, indices, values: source } = accessor.sparse;
    const places = this.#gather({ ...indices, count }, 1, `${path}.sparse.indices`);
    const changes = this.#gather(
      { ...source, count, componentType: accessor.componentType },
      size,
      `${path}.sparse.values`,
    );
    checkIndices(this.#file, places, accessor.count, `${path}.sparse.indices`);
    for (let i = 0; i < changes.length; i++) values[places[Math.floor(i / size)] * size + (i % size)] = changes[i];
    return values;
  }

  /** Copies elements out of a buffer view. Without one, they are zeros. */
  #gather(
    { bufferView, byteOffset, componentType, count }: Omit<GLTF.IAccessor, 'type'>,
    size: number,
    path: string,
  ): Values {
    const file = this.#file;
    const { List } =
      COMPONENT_TYPES[componentType] ??
      file.fail(path, `component type ${componentType} is unknown; export the file again`);
    const elementBytes = size * List.BYTES_PER_ELEMENT;
    checkDecodedSize(file, file.number(count, undefined, `${path}.count`) * elementBytes, path);
    const bytes = new Uint8Array(count * elementBytes);
    if (bufferView === undefined) return new List(bytes.buffer);

    const { byteStride } = file.get('bufferViews', bufferView, `${path}.bufferView`);
    const view = this.#views[bufferView];
    const stride = file.number(
      byteStride || undefined,
      elementBytes,
      `bufferViews[${bufferView}].byteStride`,
      elementBytes,
    );
    const start = file.number(byteOffset, 0, `${path}.byteOffset`);
    const end = start + (count - 1) * stride + elementBytes;
    if (end > view.length)
      file.fail(path, `it ends at byte ${end}, but its buffer view has ${view.length}; export the file again`);
    if (stride === elementBytes) bytes.set(view.subarray(start, end));
    else {
      for (let from = start, to = 0; to < bytes.length; from += stride) {
        for (let i = 0; i < elementBytes; i++) bytes[to++] = view[from + i];
      }
    }
    return new List(bytes.buffer);
  }
}

export function checkIndices(file: GltfFile, indices: ArrayLike<number>, count: number, path: string): void {
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] >= 0 && indices[i] < count) continue;
    file.fail(path, `entry ${i} is ${indices[i]}, but there are only ${count} to choose from; export the file again`);
  }
}
