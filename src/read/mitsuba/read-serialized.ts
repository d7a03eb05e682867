import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { constants, inflate, inflateSync } from 'node:zlib';
import { InputError, KilnError, LimitError, type Place } from '../../model/errors.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { normalizeAll } from '../../model/geometry/transform.js';
import { LIMITS } from '../../model/limits.js';
import { totalOf } from '../../model/total.js';
import { checkLimit } from '../input/check-limit.js';
import { fail } from '../input/problems.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { MAX_MAGNITUDE } from '../input/values.js';

/*
 * A file is a series of meshes, then the offset of each, then their number. A mesh is a tag and a version, and then a
 * zlib stream: flags, a name, the numbers of vertices and triangles, each vertex attribute in turn, and the indices.
 * Version 3 has no names, and its offsets take 4 bytes in place of 8.
 */

const TAG = 0x041c;
const FLAGS = { normals: 0x1, uvs: 0x2, colors: 0x8, flat: 0x10, double: 0x2000 };
/** So many bytes of a stream hold its header, unless the name is of a length that no program writes. */
const HEADER_BYTES = 4096;

export interface SerializedMesh {
  /** Its UVs are as Mitsuba has them, with v = 0 at an image's top. */
  mesh: Mesh;
  name?: string;
  isFlat: boolean;
}

interface Archive {
  bytes: Buffer;
  /** The size of the meshes that have been unpacked from it. */
  unpacked: number;
}

/** One mesh of a file in Mitsuba's own format. `place` is where it was asked for. */
export function readSerialized(file: string, index: number, place: Place, reading: Reading): Promise<SerializedMesh> {
  return reading.once(`serialized ${index} ${resolve(file)}`, async () => {
    const archive = await reading.once(`archive ${resolve(file)}`, async (): Promise<Archive> => {
      await reading.admit(file, place);
      return { bytes: (await readBytes(file, place)) as Buffer, unpacked: 0 };
    });
    try {
      return await unpackMesh(archive, index, file, place);
    } catch (cause) {
      if (cause instanceof KilnError) throw cause;
      const message = `mesh ${index} is damaged or cut short; copy or export the file again`;
      throw new InputError({ message, place: { file } }, { cause });
    }
  });
}

async function unpackMesh(archive: Archive, index: number, file: string, place: Place): Promise<SerializedMesh> {
  const { bytes } = archive;
  const version = bytes.length >= 4 && bytes.readUInt16LE(0) === TAG ? bytes.readUInt16LE(2) : 0;
  if (version !== 3 && version !== 4)
    fail('this is not a serialized mesh of version 3 or 4; export it again', { file });
  const stream = bytes.subarray(4 + findMesh(bytes, version === 4 ? 8 : 4, index, place));

  const head = inflateSync(stream.subarray(0, HEADER_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
  const flags = head.readUInt32LE(0);
  const counts = version === 4 ? head.indexOf(0, 4) + 1 : 4;
  const [vertices, triangles] = [0, 8].map((at) => Number(head.readBigUInt64LE(counts + at)));
  checkLimit('triangles', triangles, { file }, 'simplify the mesh');
  const widths = [3, flags & FLAGS.normals ? 3 : 0, flags & FLAGS.uvs ? 2 : 0, flags & FLAGS.colors ? 3 : 0];
  const precision = flags & FLAGS.double ? 8 : 4;
  const size = counts + 16 + vertices * precision * totalOf(widths) + 12 * triangles;
  archive.unpacked += size;
  if (archive.unpacked > LIMITS.fileBytes) {
    const message = `once unpacked, its meshes are over ${LIMITS.fileBytes / 2 ** 20} MB; simplify them`;
    throw new LimitError({ message, place: { file } });
  }
  const data = await promisify(inflate)(stream, { maxOutputLength: size, chunkSize: Math.min(size + 64, 2 ** 24) });
  if (data.length !== size) throw new RangeError('the stream ends early');

  let at = counts + 16;
  const take = (length: number): ArrayBuffer => {
    at += length;
    return new Uint8Array(data.subarray(at - length, at)).buffer;
  };
  const [positions, normals, uvs, rgb] = widths.map(
    (width) => new (precision === 8 ? Float64Array : Float32Array)(take(vertices * width * precision)),
  );
  const indices = new Uint32Array(take(12 * triangles));
  if (indices.some((vertex) => vertex >= vertices)) throw new RangeError('a triangle names no vertex');
  if (positions.some((value) => !(Math.abs(value) <= MAX_MAGNITUDE)))
    fail(`mesh ${index} has a position that is not a finite number within ±1e15; export the file again`, { file });
  const colors = Float32Array.from({ length: (rgb.length / 3) * 4 }, (_, i) =>
    i % 4 === 3 ? 1 : Math.min(1, Math.max(0, rgb[i - (i >> 2)] || 0)),
  );
  const mesh: Mesh = {
    positions: new Float64Array(positions),
    indices,
    normals: normals.some(Boolean) ? normalizeAll(new Float32Array(normals)) : undefined,
    uvSets: uvs.length ? [new Float32Array(uvs).map((value) => (Math.abs(value) <= MAX_MAGNITUDE ? value : 0))] : [],
    colors: colors.length ? colors : undefined,
  };
  const name = version === 4 ? head.toString('utf8', 4, counts - 1) : '';
  return { mesh, name: name || undefined, isFlat: (flags & FLAGS.flat) !== 0 };
}

/** The offset of a mesh. Like Mitsuba, it needs no table for the first. */
function findMesh(bytes: Buffer, width: 4 | 8, index: number, place: Place): number {
  if (index === 0) return 0;
  const count = bytes.readUInt32LE(bytes.length - 4);
  const table = bytes.length - 4 - width * count;
  if (table < 0) throw new RangeError('the table is larger than the file');
  if (index >= count) fail(`there is no shape_index ${index}: the file has ${count} meshes, counted from 0`, place);
  return bytes.readUIntLE(table + width * index, Math.min(width, 6));
}
