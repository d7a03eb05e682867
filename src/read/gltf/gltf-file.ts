import { resolve } from 'node:path';
import { unescape as unescapeUri } from 'node:querystring';
import type { GLTF } from '@gltf-transform/core';
import { InputError, KilnError, type Place } from '../../model/errors.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import type { Container } from './container.js';

type ListName = {
  [Key in keyof GLTF.IGLTF]-?: NonNullable<GLTF.IGLTF[Key]> extends object[] ? Key : never;
}[keyof GLTF.IGLTF];

/** One glTF file being read. Its JSON is untrusted: every `path`, such as `nodes[3].mesh`, is for error messages. */
export class GltfFile {
  readonly json: GLTF.IGLTF;
  readonly binary?: Uint8Array;
  readonly place: Place;
  readonly reading: Reading;
  /** The absolute path of every file read so far. */
  readonly files: Set<string>;
  readonly warnings = new Set<string>();

  constructor(file: string, { json, binary }: Container, reading: Reading) {
    this.reading = reading;
    this.json = json;
    this.binary = binary;
    this.place = { file };
    this.files = new Set([resolve(file)]);
  }

  fail(path: string, message: string): never {
    throw new InputError({ message: `${path}: ${message}`, place: this.place });
  }

  warn(message: string): void {
    this.warnings.add(`${this.place.file}: ${message}`);
  }

  /** What `index` refers to in one of the file's lists. */
  get<Name extends ListName>(
    name: Name,
    index: number | undefined,
    path: string,
  ): NonNullable<GLTF.IGLTF[Name]>[number] {
    return this.pick<object>(this.json[name], name, index, path) as NonNullable<GLTF.IGLTF[Name]>[number];
  }

  pick<Item>(list: readonly Item[] | undefined, name: string, index: number | undefined, path: string): Item {
    const item = Number.isInteger(index) ? list?.[index as number] : undefined;
    if (typeof item === 'object' && item !== null) return item;
    const found =
      index === undefined ? 'is missing' : `is ${JSON.stringify(index)}, but there are ${list?.length ?? 0} ${name}`;
    return this.fail(path, `this index ${found}; export the file again`);
  }

  /** `value`, or `fallback` if it is absent. */
  number(value: unknown, fallback: number | undefined, path: string, min = 0): number {
    const number = value ?? fallback;
    if (Number.isFinite(number) && (number as number) >= min) return number as number;
    return this.fail(
      path,
      `expected a number${min > -Infinity ? ` of at least ${min}` : ''}, not ${JSON.stringify(value)}`,
    );
  }

  /** `value`, a list as long as `fallback`, or `fallback` if it is absent. */
  numbers<List extends readonly number[]>(value: unknown, fallback: List, path: string, min = -Infinity): List {
    const list = value ?? fallback;
    if (!Array.isArray(list) || list.length !== fallback.length) this.fail(path, `expected ${fallback.length} numbers`);
    return list.map((item) => this.number(item, undefined, path, min)) as unknown as List;
  }

  /** The bytes of a `data:` URI or of a file nearby. Nothing is ever fetched. */
  async readUri(uri: string, path: string): Promise<Uint8Array> {
    if (/^data:/i.test(uri)) {
      const comma = uri.indexOf(',');
      if (!uri.slice(0, comma).endsWith(';base64')) this.fail(path, 'a data URI must be base64; export the file again');
      return Buffer.from(uri.slice(comma + 1), 'base64');
    }
    const file = await this.within(path, this.reading.locate(unescapeUri(uri), this.place));
    this.files.add(resolve(file));
    return this.within(path, readBytes(file, this.place));
  }

  /** Puts `path` in front of the message of an input error from `work`. */
  async within<T>(path: string, work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const Kind = error.constructor as typeof InputError;
      throw new Kind(
        error.problems.map(({ message, place }) => ({ message: `${path}: ${message}`, place })),
        { cause: error.cause },
      );
    }
  }

  /** For work that is put off until after reading. */
  guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** The error to throw for `cause`. Any that is not Kiln's own comes of JSON that has the wrong shape. */
  explain(cause: unknown): KilnError {
    if (cause instanceof KilnError) return cause;
    const message = `this is not valid glTF (${(cause as Error).message}); check it with the Khronos glTF Validator`;
    return new InputError({ message, place: this.place }, { cause });
  }
}

/** An object's extension of this name, if it has one. */
export function extensionOf<Extension>(object: GLTF.IProperty, name: string): Extension | undefined {
  return object.extensions?.[name] as Extension | undefined;
}

/** An object's name, unless it is absent or empty. */
export function nameOf({ name }: { name?: unknown }): string | undefined {
  return typeof name === 'string' && name !== '' ? name : undefined;
}
