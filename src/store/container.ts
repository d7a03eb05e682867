import { crc32 } from 'node:zlib';
import type { ArrayType, NumberArray } from '../compute/shared.js';

/*
 * A container holds a JSON value whose typed arrays stay binary. All numbers are little-endian.
 *
 *   bytes 0 to 7    "KILNDATA"
 *   8, 12, 16       the version; the CRC-32 of all that follows it; the length of the JSON text
 *   20              the JSON text, with `{ "$array": type, "offset": bytes, "length": count }` for each typed array
 *   then            the arrays. Offsets count from the first, and each starts at a multiple of 8 bytes
 */

const MAGIC = 'KILNDATA';
const [VERSION_AT, CHECKSUM_AT, LENGTH_AT, TEXT_AT] = [8, 12, 16, 20];

const ARRAY_TYPES: Record<string, ArrayType<NumberArray>> = {
  Int8Array,
  Uint8Array,
  Int32Array,
  Float32Array,
  Float64Array,
};

const aligned = (bytes: number): number => Math.ceil(bytes / 8) * 8;
const padding = (bytes: number): Uint8Array => new Uint8Array(aligned(bytes) - bytes);

/** The file's bytes, in parts that share the memory of the value's arrays. */
export function encodeContainer(value: unknown, version: number): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  let end = 0;
  const json = JSON.stringify(value, (_key, item) => {
    if (!ArrayBuffer.isView(item)) return item;
    const reference = { $array: item.constructor.name, offset: end, length: (item as NumberArray).length };
    arrays.push(new Uint8Array(item.buffer, item.byteOffset, item.byteLength), padding(item.byteLength));
    end += aligned(item.byteLength);
    return reference;
  });
  const text = Buffer.from(json);
  const header = Buffer.alloc(TEXT_AT);
  header.write(MAGIC);
  header.writeUInt32LE(version, VERSION_AT);
  header.writeUInt32LE(text.length, LENGTH_AT);
  const body = [text, padding(TEXT_AT + text.length), ...arrays].filter((part) => part.length > 0);
  const checksum = body.reduce((sum, part) => crc32(part, sum), crc32(header.subarray(LENGTH_AT)));
  header.writeUInt32LE(checksum, CHECKSUM_AT);
  return [header, ...body];
}

/** The version of a container, or nothing if the bytes are not one. */
export function containerVersion(bytes: Buffer): number | undefined {
  if (bytes.length < TEXT_AT || bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;
  return bytes.readUInt32LE(VERSION_AT);
}

/** The value, with its arrays as views of `bytes`; or nothing if the checksum fails. */
export function decodeContainer(bytes: Buffer<SharedArrayBuffer>): unknown {
  if (crc32(bytes.subarray(LENGTH_AT)) !== bytes.readUInt32LE(CHECKSUM_AT)) return undefined;
  const textEnd = TEXT_AT + bytes.readUInt32LE(LENGTH_AT);
  return JSON.parse(bytes.toString('utf8', TEXT_AT, textEnd), (_key, item) =>
    item?.$array ? new ARRAY_TYPES[item.$array](bytes.buffer, aligned(textEnd) + item.offset, item.length) : item,
  );
}
