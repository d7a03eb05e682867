import { Accessor, type GLTF, Logger, NodeIO } from '@gltf-transform/core';
import { checkDecodedSize } from './buffers.js';
import { extensionOf, type GltfFile } from './gltf-file.js';

export const DRACO = 'KHR_draco_mesh_compression';

const COMPONENT_BYTES: Record<number, number | undefined> = { 5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4 };
const SIZES: Record<string, number | undefined> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };
/** What a normalized integer of each component type is divided by. */
const NORMALIZERS: Record<number, number | undefined> = { 5120: 127, 5121: 255, 5122: 32_767, 5123: 65_535 };

/** A file's accessors, decoded: interleaved, sparse, quantized or compressed, they all read alike. */
export class Accessors {
  readonly #file: GltfFile;
  readonly #decoded: Accessor[];

  private constructor(file: GltfFile, decoded: Accessor[]) {
    this.#file = file;
    this.#decoded = decoded;
  }

  static async decode(file: GltfFile, views: Uint8Array[]): Promise<Accessors> {
    const { accessors = [] } = file.json;
    // The library checks no ranges. The indices of a sparse accessor are decoded on their own too, to check those.
    const sparseIndices = accessors.flatMap((accessor, index) => {
      const path = `accessors[${index}]`;
      checkRange(file, accessor, views, path);
      if (!accessor.sparse) return [];
      const { count, indices, values } = accessor.sparse;
      const list = { ...indices, count, type: Accessor.Type.SCALAR };
      checkRange(file, list, views, `${path}.sparse.indices`);
      checkRange(file, { ...accessor, byteOffset: 0, ...values, count }, views, `${path}.sparse.values`);
      return [{ list, path, limit: accessor.count }];
    });
    const decoded = await decodeAll(file, [...accessors, ...sparseIndices.map(({ list }) => list)], views);
    const lists = decoded.splice(accessors.length);
    sparseIndices.forEach(({ path, limit }, i) => {
      checkIndices(file, lists[i].getArray() as Uint32Array, limit, `${path}.sparse.indices`);
    });
    return new Accessors(file, decoded);
  }

  /** The number of components in each element. */
  sizeOf(index: number, path: string): number {
    return this.#file.pick(this.#decoded, 'accessors', index, path).getElementSize();
  }

  /** A new array of an accessor's values. It must have `size` components an element, and `count` elements if given. */
  read<List extends Float32Array | Float64Array | Uint32Array>(
    List: new (values: ArrayLike<number>) => List,
    index: number | undefined,
    path: string,
    size: number,
    count?: number,
  ): List {
    const accessor = this.#file.pick(this.#decoded, 'accessors', index, path);
    const values = new List(accessor.getArray() ?? []);
    if (accessor.getElementSize() !== size)
      this.#file.fail(path, `its accessor cannot be ${accessor.getType()}; export the file again`);
    if (count !== undefined && values.length !== count * size) {
      this.#file.fail(path, `it has ${values.length / size} elements, and needs ${count}; export the file again`);
    }
    const divisor = accessor.getNormalized() && NORMALIZERS[accessor.getComponentType()];
    if (divisor) for (let i = 0; i < values.length; i++) values[i] = Math.max(-1, values[i] / divisor);
    return values;
  }
}

export function checkIndices(file: GltfFile, indices: ArrayLike<number>, count: number, path: string): void {
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] >= 0 && indices[i] < count) continue;
    file.fail(path, `entry ${i} is ${indices[i]}, but there are only ${count} to choose from; export the file again`);
  }
}

function checkRange(file: GltfFile, accessor: GLTF.IAccessor, views: Uint8Array[], path: string): void {
  const elementBytes = (SIZES[accessor.type] ?? 0) * (COMPONENT_BYTES[accessor.componentType] ?? 0);
  if (!elementBytes)
    file.fail(path, `type ${accessor.type} of ${accessor.componentType} is unknown; export the file again`);
  const count = file.number(accessor.count, undefined, `${path}.count`);
  checkDecodedSize(file, count * elementBytes, path);
  if (accessor.bufferView === undefined) return;
  const { byteStride } = file.get('bufferViews', accessor.bufferView, `${path}.bufferView`);
  const stride = file.number(byteStride, elementBytes, `bufferViews[${accessor.bufferView}].byteStride`, 1);
  const end = file.number(accessor.byteOffset, 0, `${path}.byteOffset`) + (count - 1) * stride + elementBytes;
  const { length } = views[accessor.bufferView];
  if (end > length) file.fail(path, `it ends at byte ${end}, but its buffer view has ${length}; export the file again`);
}

/** Hands the library a file of nothing but the accessors and the Draco primitives that fill some of them. */
async function decodeAll(file: GltfFile, accessors: GLTF.IAccessor[], views: Uint8Array[]): Promise<Accessor[]> {
  const packed = (file.json.meshes ?? [])
    .flatMap(({ primitives }) => primitives)
    .filter((primitive) => extensionOf(primitive, DRACO));
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  if (packed.length > 0) {
    const [{ KHRDracoMeshCompression }, { default: draco }] = await Promise.all([
      import('@gltf-transform/extensions'),
      import('draco3dgltf'),
    ]);
    io.registerExtensions([KHRDracoMeshCompression]).registerDependencies({
      'draco3d.decoder': await draco.createDecoderModule(),
    });
  }
  const json: GLTF.IGLTF = {
    asset: { version: '2.0' },
    extensionsUsed: [DRACO],
    accessors,
    buffers: views.map(({ length }, index) => ({ uri: `view${index}`, byteLength: length })),
    bufferViews: views.map(({ length }, index) => ({
      buffer: index,
      byteLength: length,
      byteStride: file.json.bufferViews?.[index].byteStride,
    })),
    meshes: [
      { primitives: packed.map(({ attributes, indices, extensions }) => ({ attributes, indices, extensions })) },
    ],
  };
  const resources = Object.fromEntries(views.map((view, index) => [`view${index}`, view as Uint8Array<ArrayBuffer>]));
  return (await io.readJSON({ json, resources })).getRoot().listAccessors();
}
