import type { Place } from '../../model/errors.js';
import type { LineScanner } from '../input/line-scanner.js';
import { fail } from '../input/problems.js';
import type { PlyHeader, PlyType } from './ply-header.js';

/** The numbers after a PLY file's header, in order. One that is not a number comes as NaN. */
export interface PlyValues {
  next(type: PlyType): number;
  endRow(): void;
  place(): Place;
}

export function openPlyValues(scanner: LineScanner, format: PlyHeader['format']): PlyValues {
  return format === 'ascii' ? new TextValues(scanner) : new BinaryValues(scanner, format === 'binary_little_endian');
}

export const CUT_SHORT = 'the file holds less than its header says; copy or export it again';

class TextValues implements PlyValues {
  readonly #scanner: LineScanner;
  #inRow = false;

  constructor(scanner: LineScanner) {
    this.#scanner = scanner;
  }

  next(): number {
    const scanner = this.#scanner;
    while (!scanner.hasWord()) {
      if (!scanner.hasLines) fail(CUT_SHORT, scanner.place());
      if (this.#inRow) fail('this row has fewer numbers than the header says; export the file again', scanner.place());
      scanner.nextLine();
    }
    this.#inRow = true;
    return scanner.anyNumber();
  }

  endRow(): void {
    if (this.#scanner.hasWord())
      fail('this row has more numbers than the header says; export the file again', this.place());
    this.#inRow = false;
  }

  place(): Place {
    return this.#scanner.place();
  }
}

class BinaryValues implements PlyValues {
  readonly #file: string;
  readonly #view: DataView;
  readonly #littleEndian: boolean;
  #at: number;

  constructor({ file, bytes, at }: LineScanner, littleEndian: boolean) {
    this.#file = file;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#littleEndian = littleEndian;
    this.#at = at;
  }

  next(type: PlyType): number {
    const at = this.#at;
    this.#at += type.bytes;
    if (this.#at > this.#view.byteLength) fail(CUT_SHORT, this.place());
    return type.read(this.#view, at, this.#littleEndian);
  }

  endRow(): void {}

  place(): Place {
    return { file: this.#file };
  }
}
