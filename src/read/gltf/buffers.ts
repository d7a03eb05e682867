import type { GLTF } from '@gltf-transform/core';
import { LimitError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { extensionOf, type GltfFile } from './gltf-file.js';

/** The two are alike in their JSON, and one decoder reads both. */
export const MESHOPT_EXTENSIONS = ['EXT_meshopt_compression', 'KHR_meshopt_compression'];

interface MeshoptView extends GLTF.IBufferView {
  count: number;
  byteStride: number;
  mode: string;
  filter?: string;
}

/** The bytes of each buffer view, with meshopt compression undone. */
export async function readBufferViews(file: GltfFile): Promise<Uint8Array[]> {
  const buffers = await Promise.all((file.json.buffers ?? []).map((_, index) => readBuffer(file, index)));
  const slice = (view: GLTF.IBufferView, path: string): Uint8Array => {
    const buffer = file.pick(buffers, 'buffers', view.buffer, `${path}.buffer`);
    const start = file.number(view.byteOffset, 0, `${path}.byteOffset`);
    const end = start + file.number(view.byteLength, undefined, `${path}.byteLength`);
    if (end <= buffer.length) return buffer.subarray(start, end);
    return file.fail(path, `it ends at byte ${end}, but its buffer has ${buffer.length}; export the file again`);
  };
  return Promise.all(
    (file.json.bufferViews ?? []).map(async (view, index) => {
      const path = `bufferViews[${index}]`;
      const packed = MESHOPT_EXTENSIONS.map((name) => extensionOf<MeshoptView>(view, name)).find(Boolean);
      return packed ? unpack(file, packed, slice(packed, path), path) : slice(view, path);
    }),
  );
}

/** Refuses data that would take more memory, once decoded, than the largest file may. */
export function checkDecodedSize(file: GltfFile, bytes: number, path: string): void {
  if (bytes <= LIMITS.fileBytes) return;
  const message = `${path}: this decodes to over ${LIMITS.fileBytes / 2 ** 20} MB; simplify or split the model`;
  throw new LimitError({ message, place: file.place });
}

async function readBuffer(file: GltfFile, index: number): Promise<Uint8Array> {
  const path = `buffers[${index}]`;
  const buffer = file.get('buffers', index, path);
  // A meshopt file names a buffer for the decoded data, which need not exist.
  const isFallback = MESHOPT_EXTENSIONS.some((name) => extensionOf<{ fallback?: boolean }>(buffer, name)?.fallback);
  if (isFallback || (buffer.uri === undefined && index > 0)) return new Uint8Array(0);
  const bytes = buffer.uri === undefined ? file.binary : await file.readUri(buffer.uri, path);
  if (!bytes) file.fail(path, 'it has no uri, and the file has no binary chunk; export the file again');
  if (bytes.length >= buffer.byteLength) return bytes;
  const name = buffer.uri === undefined || buffer.uri.startsWith('data:') ? 'the data' : buffer.uri;
  return file.fail(
    path,
    `${name} is cut short: it has ${bytes.length} bytes and needs ${buffer.byteLength}; copy or export it again`,
  );
}

async function unpack(
  file: GltfFile,
  { count, byteStride, mode, filter }: MeshoptView,
  packed: Uint8Array,
  path: string,
): Promise<Uint8Array> {
  checkDecodedSize(file, count * byteStride, path);
  const { MeshoptDecoder } = await import('meshoptimizer/decoder');
  await MeshoptDecoder.ready;
  try {
    const bytes = new Uint8Array(count * byteStride);
    MeshoptDecoder.decodeGltfBuffer(bytes, count, byteStride, packed, mode, filter);
    return bytes;
  } catch {
    return file.fail(path, 'its meshopt data is damaged; export the file again');
  }
}
