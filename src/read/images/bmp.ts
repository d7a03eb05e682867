import { type RawFormat, unpackMasked } from './raw-image.js';

/** Offsets in the file. OS/2's header is 12 bytes long, and holds narrower numbers. */
const AT = { data: 10, header: 14, masks: 54 };
const OS2_HEADER = 12;
const [PLAIN, RLE8, RLE4, FIELDS, ALPHA_FIELDS] = [0, 1, 2, 3, 6];

export const BMP: RawFormat = {
  matches: (file) => file.toString('latin1', 0, 2) === 'BM',
  measure: (file) =>
    file.readUInt32LE(AT.header) === OS2_HEADER
      ? [file.readUInt16LE(18), file.readUInt16LE(20)]
      : [file.readInt32LE(18), Math.abs(file.readInt32LE(22))],
  decode: decodeBmp,
};

function decodeBmp(file: Buffer, width: number, height: number): Uint8Array {
  const [data, header] = [file.readUInt32LE(AT.data), file.readUInt32LE(AT.header)];
  const isOs2 = header === OS2_HEADER;
  const bits = file.readUInt16LE(isOs2 ? 24 : 28);
  const packing = isOs2 ? PLAIN : file.readUInt32LE(30);
  if (![PLAIN, RLE8, RLE4, FIELDS, ALPHA_FIELDS].includes(packing)) throw new Error('its compression is unknown');
  const stride = 4 * Math.ceil((width * bits) / 32);
  const isTopDown = !isOs2 && file.readInt32LE(22) < 0;
  const rowOf = (y: number): number => (isTopDown ? y : height - 1 - y);
  if (bits > 8) {
    const count = packing === ALPHA_FIELDS || header >= 56 ? 4 : 3;
    const usual = bits === 16 ? [0x7c00, 0x3e0, 0x1f] : [0xff0000, 0xff00, 0xff];
    const masks =
      packing === PLAIN ? usual : Array.from({ length: count }, (_, c) => file.readUInt32LE(AT.masks + 4 * c));
    return unpackMasked(file, width, height, bits / 8, masks, (y) => data + stride * rowOf(y));
  }

  if (![1, 2, 4, 8].includes(bits)) throw new Error(`it has ${bits} bits a pixel`);
  if (packing === PLAIN && data + stride * height > file.length) throw new Error('it is cut short');
  const runs = packing === PLAIN ? undefined : unpackRuns(file, data, width, height, bits);
  const pixels = new Uint8Array(width * height * 4).fill(255);
  for (let y = 0, out = 0; y < height; y++) {
    for (let x = 0; x < width; x++, out += 4) {
      const index = runs ? runs[rowOf(y) * width + x] : indexAt(file, data + stride * rowOf(y), x, bits);
      const entry = AT.header + header + index * (isOs2 ? 3 : 4);
      for (let c = 0; c < 3; c++) pixels[out + c] = file[entry + 2 - c];
    }
  }
  return pixels;
}

/** Entry `x` of the indices from `start`, which fill each byte from its high end. */
function indexAt(file: Buffer, start: number, x: number, bits: number): number {
  return (file[start + ((x * bits) >> 3)] >> (8 - bits - ((x * bits) & 7))) & (2 ** bits - 1);
}

/** Each step is a count and a byte to repeat; or 0, and then a row's end, the last end, a jump, or so many indices. */
function unpackRuns(file: Buffer, start: number, width: number, height: number, bits: number): Uint8Array {
  const indices = new Uint8Array(width * height);
  for (let at = start, x = 0, y = 0; y < height; ) {
    const [count, code] = [file.readUInt8(at++), file.readUInt8(at++)];
    if (count > 0 || code > 2) {
      for (let i = 0; i < (count || code) && x < width; i++)
        indices[y * width + x++] = count ? indexAt(file, at - 1, i % (8 / bits), bits) : indexAt(file, at, i, bits);
      if (!count) at += 2 * Math.ceil((code * bits) / 16);
    } else if (code === 0) [x, y] = [0, y + 1];
    else if (code === 1) break;
    else [x, y] = [x + file.readUInt8(at++), y + file.readUInt8(at++)];
  }
  return indices;
}
