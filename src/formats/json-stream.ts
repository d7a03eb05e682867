import type { NumberArray } from '../compute/shared.js';
import type { Task, Workers } from '../compute/workers.js';
import { once } from '../model/once.js';
import { runInOrder } from './in-order.js';
import { TextBuffer } from './text-buffer.js';

/** Significant digits, or decimals. An `offset` is added to the numbers, three at a time, before they are rounded. */
export type Rounding = { digits: number } | { decimals: number; offset?: readonly number[] };

/** A long JSON array of numbers: those of `values` from `start` up to `end`. They should lie in shared memory. */
export class Column {
  constructor(
    readonly values: NumberArray,
    readonly rounding: Rounding,
    readonly start = 0,
    readonly end = values.length,
  ) {}
}

/** `T`, with a column in place of each array of numbers. */
export type WithColumns<T> = T extends number[]
  ? Column
  : T extends readonly number[]
    ? T
    : T extends object
      ? { [K in keyof T]: WithColumns<T[K]> }
      : T;

/** Text with numbers in it. A scene may have a hundred thousand short columns, so none is an object of its own here. */
interface Passage {
  text: string;
  sources: Pick<Column, 'values' | 'rounding'>[];
  /** Four numbers for each run of numbers: its place in the text, its source, and its start and end in that. */
  runs: Uint32Array;
  /** In all its runs. */
  numbers: number;
}

/** Numbers in one run, and about as many numbers and letters in one job. As a multiple of 3, it keeps an offset in step. */
const JOB_NUMBERS = 3 * 2 ** 14;
const COMMA = 0x2c;

/** The JSON text of `value`, in chunks that the workers format. No string ever holds a column. */
export function streamJson(value: unknown, workers: Workers): AsyncIterable<Uint8Array> {
  return runInOrder(FORMAT_PASSAGE, new PassageWriter().write(value), workers);
}

function holdsColumn(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof Column) return true;
  for (const key in value) if (holdsColumn(value[key as keyof object])) return true;
  return false;
}

class PassageWriter {
  readonly #passages: Passage[] = [];
  /** The text before the value of each key. */
  readonly #labels = new Map<string, string>();
  #text = '';
  #numbers = 0;
  #sources: Passage['sources'] = [];
  #runs: number[] = [];
  /** The latest source of each array, in the passage in hand. */
  readonly #sourceOf = new Map<NumberArray, number>();

  write(value: unknown): Passage[] {
    this.#add(value);
    this.#endPassage();
    return this.#passages;
  }

  #add(value: unknown): void {
    if (value instanceof Column) this.#addColumn(value);
    else if (!holdsColumn(value)) this.#addText(JSON.stringify(value));
    else if (Array.isArray(value)) {
      for (let i = 0; i < value.length; i++) {
        this.#addText(i > 0 ? ',' : '[');
        this.#add(value[i]);
      }
      this.#addText(']');
    } else {
      let separator = '{';
      for (const key in value) {
        if (value[key] === undefined) continue;
        this.#addText(separator + once(this.#labels, key, () => `${JSON.stringify(key)}:`));
        this.#add(value[key]);
        separator = ',';
      }
      this.#addText('}');
    }
  }

  #addColumn({ values, rounding, start, end }: Column): void {
    this.#addText('[');
    for (let from = start; from < end; from += JOB_NUMBERS) {
      if (from > start) this.#addText(',');
      if (this.#sources[this.#sourceOf.get(values) ?? -1]?.rounding !== rounding)
        this.#sourceOf.set(values, this.#sources.push({ values, rounding }) - 1);
      const to = Math.min(end, from + JOB_NUMBERS);
      this.#runs.push(this.#text.length, this.#sourceOf.get(values) as number, from, to);
      this.#numbers += to - from;
    }
    this.#addText(']');
  }

  #addText(text: string): void {
    this.#text += text;
    if (this.#text.length + this.#numbers >= JOB_NUMBERS) this.#endPassage();
  }

  #endPassage(): void {
    this.#passages.push({
      text: this.#text,
      sources: this.#sources,
      runs: new Uint32Array(this.#runs),
      numbers: this.#numbers,
    });
    [this.#text, this.#numbers, this.#sources, this.#runs] = ['', 0, [], []];
    this.#sourceOf.clear();
  }
}

export function formatPassage({ text, sources, runs, numbers }: Passage): Uint8Array {
  const buffer = new TextBuffer(numbers, text.length);
  const offsets = sources.map(({ rounding }) =>
    Float64Array.from(('offset' in rounding && rounding.offset) || [0, 0, 0]),
  );
  let written = 0;
  for (let at = 0; at < runs.length; at += 4) {
    buffer.addText(text.slice(written, runs[at]));
    written = runs[at];
    const { values, rounding } = sources[runs[at + 1]];
    if ('digits' in rounding) addSignificant(buffer, values, runs[at + 2], runs[at + 3], rounding.digits);
    else addFixed(buffer, values, runs[at + 2], runs[at + 3], rounding.decimals, offsets[runs[at + 1]]);
  }
  buffer.addText(text.slice(written));
  return buffer.toBytes();
}

const FORMAT_PASSAGE: Task<Passage, Uint8Array> = {
  url: import.meta.url,
  run: formatPassage,
  staysWarm: true,
  fillsIn: true,
};

function addSignificant(text: TextBuffer, values: NumberArray, start: number, end: number, digits: number): void {
  for (let i = start; i < end; i++) {
    if (i > start) text.addByte(COMMA);
    text.addSignificant(values[i], digits);
  }
}

function addFixed(
  text: TextBuffer,
  values: NumberArray,
  start: number,
  end: number,
  decimals: number,
  offset: Float64Array,
): void {
  for (let i = start; i < end; i++) {
    if (i > start) text.addByte(COMMA);
    text.addFixed(values[i] + offset[(i - start) % 3], decimals);
  }
}
