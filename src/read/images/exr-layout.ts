/** What an OpenEXR file says of its picture, and where the pixels lie. Each function throws a plain `Error` on damage. */
export interface ExrLayout {
  /** The index of the part that holds the picture. */
  part: number;
  width: number;
  height: number;
  /** In the order they are stored. */
  channels: ExrChannel[];
  /** The indices of red, green and blue among the channels. A grey picture has one channel three times. */
  rgb: number[];
  compression: number;
  /** The number that the file gives its first row. */
  firstRow: number;
  /** The whole picture, measured from the first pixel that is stored. */
  display: Rectangle;
  /** The CIE x and y of red, green, blue and white. */
  primaries?: number[];
  /** Where the part's table of chunk offsets begins. */
  table: number;
  isMultiPart: boolean;
  /** The size of a whole chunk, in pixels: a tile, or some rows. */
  chunk: { width: number; height: number; isTile: boolean };
}

export interface ExrChannel {
  name: string;
  type: 'uint' | 'half' | 'float';
  isSubsampled: boolean;
}

type Rectangle = Record<'left' | 'top' | 'width' | 'height', number>;

/** A rectangle of the picture, and its data as stored. */
export interface ExrChunk extends Rectangle {
  data: Buffer;
  /** The size of the data once it is decompressed. */
  size: number;
}

export const EXR_MAGIC = 20_000_630;
export const COMPRESSION = { none: 0, zipRow: 2, zip: 3 } as const;
/** The rows in a chunk of scanlines, for each compression: none, RLE, ZIPS, ZIP, PIZ, PXR24, B44, B44A, DWAA, DWAB. */
export const CHUNK_ROWS = [1, 1, 1, 16, 32, 16, 32, 32, 32, 256];

const FLAGS = { tiled: 0x200, deep: 0x800, multiPart: 0x1000 };
const TYPES = ['uint', 'half', 'float'] as const;

export function bytesOf({ type }: ExrChannel): number {
  return type === 'half' ? 2 : 4;
}

/** The layout of the first part that has colour. */
export function readExrLayout(file: Buffer): ExrLayout {
  const flags = file.readUInt32LE(4);
  if (file.readUInt32LE(0) !== EXR_MAGIC) throw new Error('it is not an EXR file');
  if (flags & FLAGS.deep) throw new Error('it is a deep image');
  const isMultiPart = (flags & FLAGS.multiPart) !== 0;
  const headers: Map<string, Buffer>[] = [];
  let at = 8;
  do {
    const attributes = new Map<string, Buffer>();
    // Each attribute is a name, a type, a size and a value.
    while (file.readUInt8(at) !== 0) {
      const start = afterText(file, afterText(file, at)) + 4;
      const end = start + file.readUInt32LE(start - 4);
      attributes.set(file.toString('latin1', at, afterText(file, at) - 1), file.subarray(start, end));
      at = end;
    }
    at++;
    headers.push(attributes);
  } while (isMultiPart && file.readUInt8(at) !== 0);

  let table = isMultiPart ? at + 1 : at;
  for (const [part, attributes] of headers.entries()) {
    const get = (name: string): Buffer => attributes.get(name) ?? missing(name);
    const channels = readChannels(get('channels'));
    const rgb = findColor(channels.map(({ name }) => name));
    if (!rgb) {
      if (isMultiPart) table += 8 * get('chunkCount').readUInt32LE();
      continue;
    }
    const { left, top, width, height } = readBox(get('dataWindow'));
    const shown = readBox(get('displayWindow'));
    const display = { ...shown, left: shown.left - left, top: shown.top - top };
    const colors = attributes.get('chromaticities');
    const primaries = colors && Array.from({ length: 8 }, (_, i) => colors.readFloatLE(4 * i));
    const compression = get('compression').readUInt8();
    if (compression >= CHUNK_ROWS.length) throw new Error('its compression is not ZIP, PIZ, DWA or one as old');
    const isTile = isMultiPart ? get('type').toString() === 'tiledimage' : (flags & FLAGS.tiled) !== 0;
    const chunk = isTile
      ? { width: get('tiles').readUInt32LE(0), height: get('tiles').readUInt32LE(4), isTile }
      : { width, height: CHUNK_ROWS[compression], isTile };
    if (!(Math.min(width, height, chunk.width, chunk.height, shown.width, shown.height) > 0))
      throw new Error('its header gives no usable size');
    return {
      part,
      width,
      height,
      channels,
      rgb,
      compression,
      firstRow: top,
      display,
      primaries,
      table,
      isMultiPart,
      chunk,
    };
  }
  throw new Error('it has no R, G and B channels, nor a Y');
}

/** The chunks of the picture at its full size. Each lies within the file, and is the one that the table says. */
export function* chunksOf(file: Buffer, layout: ExrLayout): Generator<ExrChunk> {
  const { chunk, channels, firstRow } = layout;
  const pixelBytes = channels.reduce((sum, channel) => sum + bytesOf(channel), 0);
  let entry = layout.table;
  for (let top = 0; top < layout.height; top += chunk.height) {
    for (let left = 0; left < layout.width; left += chunk.width, entry += 8) {
      const at = Number(file.readBigUInt64LE(entry)) + (layout.isMultiPart ? 4 : 0);
      const place = chunk.isTile ? [left / chunk.width, top / chunk.height, 0, 0] : [firstRow + top];
      const start = at + 4 * place.length + 4;
      const [width, height] = [Math.min(chunk.width, layout.width - left), Math.min(chunk.height, layout.height - top)];
      const size = width * height * pixelBytes;
      const length = file.readUInt32LE(start - 4);
      if (start + length > file.length) throw new RangeError('a chunk ends past the file');
      if (length === 0 || length > size || place.some((value, i) => file.readInt32LE(at + 4 * i) !== value))
        throw new Error(`row ${top + 1} is damaged`);
      yield { left, top, width, height, data: file.subarray(start, start + length), size };
    }
  }
}

function readBox(box: Buffer): Rectangle {
  const [left, top, right, bottom] = [0, 4, 8, 12].map((offset) => box.readInt32LE(offset));
  return { left, top, width: right - left + 1, height: bottom - top + 1 };
}

function readChannels(list: Buffer): ExrChannel[] {
  const channels: ExrChannel[] = [];
  for (let at = 0; list.readUInt8(at) !== 0; ) {
    const end = afterText(list, at);
    channels.push({
      name: list.toString('latin1', at, end - 1),
      type: TYPES[list.readUInt32LE(end)] ?? missing('channel type'),
      isSubsampled: list.readInt32LE(end + 8) !== 1 || list.readInt32LE(end + 12) !== 1,
    });
    at = end + 16;
  }
  return channels;
}

/** Plain R, G and B or Y; or else a layer's, and by choice those of the one that renderers use for the whole picture. */
function findColor(names: string[]): number[] | undefined {
  const indices = new Map(names.map((name, index) => [name, index]));
  const layers = names.filter((name) => name.endsWith('.R')).map((name) => name.slice(0, -1));
  const wanted = [
    ['R', 'G', 'B'],
    ['Y', 'Y', 'Y'],
    ...[...layers.filter((layer) => /combined|beauty|rgb/i.test(layer)), ...layers].map((layer) =>
      [...'RGB'].map((letter) => layer + letter),
    ),
  ];
  return wanted.find((rgb) => rgb.every((name) => indices.has(name)))?.map((name) => indices.get(name) as number);
}

/** Where the zero-ended text that begins at `at` is over. */
function afterText(bytes: Buffer, at: number): number {
  const end = bytes.indexOf(0, at);
  if (end < 0) throw new RangeError('a name ends past the file');
  return end + 1;
}

function missing(name: string): never {
  throw new Error(`its header has no ${name}`);
}
