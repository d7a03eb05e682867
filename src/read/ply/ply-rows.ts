import { srgbToLinear } from '../../model/color.js';
import type { Place } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import type { ModelOptions } from '../graph/model.js';
import { fail } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import type { PlyElement } from './ply-header.js';
import type { PlyValues } from './ply-values.js';

/** The rows after a PLY file's header, one element after another. */
export class PlyRows {
  readonly encoding: ModelOptions['colorEncoding'];
  readonly #values: PlyValues;
  readonly #reading: Reading;

  constructor(values: PlyValues, reading: Reading, encoding: ModelOptions['colorEncoding']) {
    this.#values = values;
    this.#reading = reading;
    this.encoding = encoding;
  }

  place(): Place {
    return this.#values.place();
  }

  /** Calls `onRow` with each row's plain values and its lists, both by property. */
  async read(
    { name, count, properties }: PlyElement,
    onRow: (index: number, row: Float64Array, lists: number[][]) => void,
  ): Promise<void> {
    const values = this.#values;
    const row = new Float64Array(properties.length);
    const lists = properties.map((): number[] => []);
    for (let index = 0; index < count && properties.length > 0; index++) {
      for (let p = 0; p < properties.length; p++) {
        const { type, lengthType } = properties[p];
        row[p] = values.next(lengthType ?? type);
        if (!lengthType) continue;
        if (!Number.isInteger(row[p]) || row[p] < 0 || row[p] > LIMITS.corners) {
          fail(`${name} ${index} has a list of length ${row[p]}; export the file again`, values.place());
        }
        for (let i = 0; i < row[p]; i++) lists[p][i] = values.next(type);
        if (lists[p].length !== row[p]) lists[p].length = row[p];
      }
      values.endRow();
      onRow(index, row, lists);
      if (index % 16_384 === 0) await this.#reading.pause();
    }
  }
}

/** The places in a row of the first set of names that the element has. */
export function findColumns({ properties }: PlyElement, ...sets: string[]): number[] | undefined {
  return sets
    .map((set) => set.split(' ').map((name) => properties.findIndex((p) => p.name === name && !p.lengthType)))
    .find((places) => !places.includes(-1));
}

/** If the element has colours: a function from a row to one linear channel. */
export function colorColumns(
  element: PlyElement,
  encoding: ModelOptions['colorEncoding'],
): ((row: Float64Array, channel: number) => number) | undefined {
  const rgb = findColumns(element, 'red green blue', 'r g b', 'diffuse_red diffuse_green diffuse_blue');
  if (!rgb) return undefined;
  return (row, channel) => {
    const { white } = element.properties[rgb[channel]].type;
    const value = Math.min(1, Math.max(0, row[rgb[channel]] / white || 0));
    return (encoding ?? (white === 1 ? 'linear' : 'srgb')) === 'srgb' ? srgbToLinear(value) : value;
  };
}
