import type { Place } from '../../model/errors.js';
import { triangulate } from '../../model/geometry/shapes-polygon.js';
import { LIMITS } from '../../model/limits.js';
import { once } from '../../model/once.js';
import { checkLimit } from '../input/check-limit.js';
import { GrowingArray } from '../input/growing-array.js';
import type { LineScanner } from '../input/line-scanner.js';
import { fail, quote } from '../input/problems.js';
import { MAX_MAGNITUDE } from '../input/values.js';

/** The faces that share an object, a group and a material. */
export interface ObjPart {
  object?: string;
  group?: string;
  material?: string;
  /** Pairs of a first corner and the one after the last. */
  runs: number[];
  corners: number;
}

const [SPACE, SLASH, F, N, T, V] = Buffer.from(' /fntv');

/** Statements that add no surface and change none. */
const IGNORED = new Set(
  `l p vp vc vw mg lod bevel c_interp d_interp usemap maplib shadow_obj trace_obj ctech stech
   cstype deg bmat step curv curv2 parm trim hole scrv sp end con`.split(/\s+/),
);

/** Gathers the statements of an OBJ file, a line at a time. Every array holds triples. */
export class ObjParser {
  readonly positions = new GrowingArray(Float64Array);
  /** As written, for each position up to the last that has a colour. NaN where there is none. */
  readonly colors = new GrowingArray(Float32Array);
  /** u, v and an unused 0. */
  readonly uvs = new GrowingArray(Float32Array);
  /** As written: they may have any length, or be NaN. */
  readonly normals = new GrowingArray(Float32Array);
  /** Three corners a triangle, each a position, a UV and a normal, counted from 0. What is absent is -1. */
  readonly corners = new GrowingArray(Int32Array);
  readonly parts = new Map<string, ObjPart>();
  /** The words of each `mtllib`. */
  readonly libraries: { words: string[]; place: Place }[] = [];
  /** For each smoothing group, the corners of its triangles that were given no normals. */
  readonly smoothingGroups = new Map<string, number[]>();
  #smoothingGroup?: string;
  readonly #names: Pick<ObjPart, 'object' | 'group' | 'material'> = {};
  #part?: ObjPart;
  readonly #face: Record<'positions' | 'uvs' | 'normals', number[]> = { positions: [], uvs: [], normals: [] };

  readLine(scanner: LineScanner): void {
    const { bytes, at } = scanner;
    // Nearly every line is one of these four, so they are told apart without making a string.
    if (bytes[at + 1] === SPACE && (bytes[at] === V || bytes[at] === F)) {
      scanner.at += 2;
      if (bytes[at] === V) this.#readPosition(scanner);
      else this.#readFace(scanner);
    } else if (bytes[at] === V && bytes[at + 2] === SPACE && (bytes[at + 1] === N || bytes[at + 1] === T)) {
      scanner.at += 3;
      if (bytes[at + 1] === N) this.#readNormal(scanner);
      else this.#readUv(scanner);
    } else this.#readStatement(scanner);
  }

  #readStatement(scanner: LineScanner): void {
    const place = scanner.place();
    const word = scanner.word();
    const keyword = word.toLowerCase();
    if (keyword === 'v') this.#readPosition(scanner);
    else if (keyword === 'vn') this.#readNormal(scanner);
    else if (keyword === 'vt') this.#readUv(scanner);
    else if (keyword === 'f' || keyword === 'fo') this.#readFace(scanner);
    else if (keyword === 'mtllib') this.libraries.push({ words: scanner.words(), place });
    else if (keyword === 'o') this.#rename({ object: readName(scanner), group: undefined });
    else if (keyword === 'g') this.#rename({ group: readName(scanner) });
    else if (keyword === 'usemtl') this.#rename({ material: readName(scanner) });
    else if (keyword === 's') this.#smoothingGroup = readName(scanner)?.replace(/^(0+|off)$/i, '');
    else if (IGNORED.has(keyword)) while (scanner.word());
    else if (keyword === 'version' && scanner.word().includes('git-lfs'))
      fail('this is only a Git LFS pointer; run git lfs pull', place);
    else if (keyword === 'surf') fail('Kiln does not read free-form surfaces; export the model as polygons', place);
    else fail(`${quote(word)} is not an OBJ statement; put # before the line, or export the file again`, place);
  }

  #rename(names: Partial<ObjPart>): void {
    Object.assign(this.#names, names);
    this.#part = undefined;
  }

  #readPosition(scanner: LineScanner): void {
    this.positions.push(scanner.number(), scanner.number(), scanner.number());
    if (!scanner.hasWord()) return;
    const red = scanner.number();
    if (!scanner.hasWord()) return; // A fourth number alone is a weight, which only curves use.
    while (this.colors.length < this.positions.length - 3) this.colors.push(Number.NaN, Number.NaN, Number.NaN);
    this.colors.push(red, scanner.number(), scanner.number());
  }

  #readUv(scanner: LineScanner): void {
    this.uvs.push(readUvPart(scanner), scanner.hasWord() ? readUvPart(scanner) : 0, 0);
  }

  #readNormal(scanner: LineScanner): void {
    this.normals.push(readNormalPart(scanner), readNormalPart(scanner), readNormalPart(scanner));
  }

  #readFace(scanner: LineScanner): void {
    const { positions, uvs, normals } = this.#face;
    let count = 0;
    for (; scanner.hasWord(); count++) {
      const start = scanner.at;
      positions[count] = readIndex(scanner, start, this.positions.count, 'vertex');
      uvs[count] = hasIndex(scanner) ? readIndex(scanner, start, this.uvs.count, 'texture coordinate') : -1;
      normals[count] = hasIndex(scanner) ? readIndex(scanner, start, this.normals.count, 'normal') : -1;
      if (!scanner.atWordEnd()) failCorner(scanner, start);
    }
    if (count < 3) fail(`a face needs three corners, and this has ${count}; is the file cut short?`, scanner.place());
    if (count > LIMITS.corners) checkLimit('corners', count, scanner.place(0));
    if (positions.length !== count) positions.length = count;

    const part = this.#part ?? this.#startRun(scanner);
    this.#addCorners(part, triangulate(this.positions.values, positions));
    if (this.corners.count > LIMITS.triangles * 3)
      checkLimit('triangles', Infinity, scanner.place(0), 'simplify the mesh');
  }

  /** Those of the face in hand, in this order. */
  #addCorners(part: ObjPart, order: readonly number[]): void {
    const { positions, uvs, normals } = this.#face;
    if (this.#smoothingGroup && normals[0] < 0) {
      const members = once(this.smoothingGroups, this.#smoothingGroup, () => []);
      for (let i = 0; i < order.length; i++) members.push(this.corners.count + i);
    }
    for (let i = 0; i < order.length; i++) this.corners.push(positions[order[i]], uvs[order[i]], normals[order[i]]);
    part.corners += order.length;
    part.runs[part.runs.length - 1] += order.length;
  }

  #startRun(scanner: LineScanner): ObjPart {
    const { object, group, material } = this.#names;
    const key = JSON.stringify([object, group, material]);
    this.#part = this.parts.get(key) ?? { object, group, material, runs: [], corners: 0 };
    this.parts.set(key, this.#part);
    checkLimit('elements', this.parts.size, scanner.place(0), 'join small objects and groups');
    this.#part.runs.push(this.corners.count, this.corners.count);
    return this.#part;
  }
}

/** The rest of the line as one name, or nothing if it is blank. */
export function readName(scanner: LineScanner): string | undefined {
  return scanner.words().join(' ').normalize() || undefined;
}

/** Exporters write `nan` for the normal of a face with no area, which does no harm. */
function readNormalPart(scanner: LineScanner): number {
  return scanner.hasWord() ? scanner.anyNumber() : scanner.number();
}

/** They write it for such a face's UVs too. */
function readUvPart(scanner: LineScanner): number {
  if (!scanner.hasWord()) return scanner.number();
  const start = scanner.at;
  const value = scanner.anyNumber();
  if (Math.abs(value) <= MAX_MAGNITUDE) return value;
  scanner.at = start;
  if (/^-?(nan|1\.#)/i.test(scanner.word())) return 0;
  scanner.at = start;
  return scanner.number();
}

/** Moves past a slash, and tells whether an index follows it. */
function hasIndex(scanner: LineScanner): boolean {
  if (scanner.bytes[scanner.at] !== SLASH) return false;
  return scanner.bytes[++scanner.at] !== SLASH && !scanner.atWordEnd();
}

/** An index counts from 1, or back from the last of the `count` that have been read. */
function readIndex(scanner: LineScanner, corner: number, count: number, what: string): number {
  const written = scanner.integer();
  const index = written < 0 ? count + written : written - 1;
  if (index >= 0 && index < count) return index;
  if (Number.isNaN(written)) failCorner(scanner, corner);
  const message = `there is no ${what} ${written}: they count from 1, and ${count} come before this line`;
  return fail(`${message}; mend the face, or export the file again`, scanner.place(corner));
}

function failCorner(scanner: LineScanner, start: number): never {
  scanner.at = start;
  return fail(`${quote(scanner.word())} is not a corner; write 1, 1/2, 1//3 or 1/2/3`, scanner.place(start));
}
