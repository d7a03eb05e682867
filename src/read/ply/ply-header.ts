import type { Place } from '../../model/errors.js';
import type { LineScanner } from '../input/line-scanner.js';
import { fail, quote } from '../input/problems.js';
import { suggest } from '../input/suggest.js';

export interface PlyType {
  bytes: number;
  /** The value that stands for 1 in a colour. */
  white: number;
  read(view: DataView, at: number, littleEndian: boolean): number;
}

export interface PlyProperty {
  name: string;
  type: PlyType;
  /** For a list, the type of its length. */
  lengthType?: PlyType;
}

export interface PlyElement {
  name: string;
  count: number;
  properties: PlyProperty[];
}

export interface PlyHeader {
  format: (typeof FORMATS)[number];
  elements: PlyElement[];
  /** The images that comments name, as MeshLab writes them. */
  textures: { name: string; place: Place }[];
}

const FORMATS = ['ascii', 'binary_little_endian', 'binary_big_endian'] as const;

/** Each type has two names. */
const TYPES = new Map(
  Object.entries<PlyType>({
    'char int8': { bytes: 1, white: 127, read: (view, at) => view.getInt8(at) },
    'uchar uint8': { bytes: 1, white: 255, read: (view, at) => view.getUint8(at) },
    'short int16': { bytes: 2, white: 255, read: (view, at, little) => view.getInt16(at, little) },
    'ushort uint16': { bytes: 2, white: 65_535, read: (view, at, little) => view.getUint16(at, little) },
    'int int32': { bytes: 4, white: 255, read: (view, at, little) => view.getInt32(at, little) },
    'uint uint32': { bytes: 4, white: 255, read: (view, at, little) => view.getUint32(at, little) },
    'float float32': { bytes: 4, white: 1, read: (view, at, little) => view.getFloat32(at, little) },
    'double float64': { bytes: 8, white: 1, read: (view, at, little) => view.getFloat64(at, little) },
  }).flatMap(([names, type]) => names.split(' ').map((name) => [name, type] as const)),
);

/** Reads the header, and leaves the scanner at the first byte of the data. */
export function readPlyHeader(scanner: LineScanner): PlyHeader {
  if (scanner.word().trim() !== 'ply') fail('this is not a PLY file, which begins with "ply"', scanner.place(0));
  let format: PlyHeader['format'] | undefined;
  const elements: PlyElement[] = [];
  const textures: PlyHeader['textures'] = [];
  const readType = (word: string): PlyType =>
    TYPES.get(word) ?? fail(`unknown type ${quote(word)}; ${suggest(word, TYPES.keys())}`, scanner.place(0));

  // Binary data may begin with the byte of a line feed, so the first line tells whether a lone CR ends the header.
  const endsWithCr = scanner.bytes[scanner.at] === 13 && scanner.bytes[scanner.at + 1] !== 10;
  for (scanner.nextLine(); scanner.hasLines; scanner.nextLine()) {
    const keyword = scanner.word();
    if (keyword === 'format') {
      const word = scanner.word();
      format = FORMATS.find((known) => known === word);
      if (!format) fail(`unknown format ${quote(word)}; ${suggest(word, FORMATS)}`, scanner.place(0));
    } else if (keyword === 'comment' && scanner.word().toLowerCase() === 'texturefile') {
      const name = scanner.words().join(' ');
      if (name) textures.push({ name, place: scanner.place(0) });
    } else if (keyword === 'element') {
      const [name, count] = [scanner.word(), scanner.number()];
      if (!Number.isInteger(count) || count < 0) fail('a count must be a whole number, 0 or more', scanner.place(0));
      elements.push({ name, count, properties: [] });
    } else if (keyword === 'property') {
      const element = elements.at(-1) ?? fail('a property must follow an element', scanner.place(0));
      const word = scanner.word();
      const lengthType = word === 'list' ? readType(scanner.word()) : undefined;
      element.properties.push({ lengthType, type: readType(lengthType ? scanner.word() : word), name: scanner.word() });
    } else if (keyword === 'end_header') {
      if (!format) fail('the header has no format line; export the file again', scanner.place(0));
      if (endsWithCr && format !== 'ascii') scanner.at++;
      else scanner.nextLine();
      return { format, elements, textures };
    }
  }
  return fail('the header has no end_header; is the file cut short?', scanner.place());
}
