import type { NumberArray } from '../compute/shared.js';
import type { Task, Workers } from '../compute/workers.js';
import { runInOrder } from './in-order.js';
import { TextBuffer } from './text-buffer.js';

/** Significant digits, or decimals. An `offset` is added to the numbers, three at a time, before they are rounded. */
export type Rounding = { digits: number } | { decimals: number; offset?: readonly number[] };

/** A long JSON array of numbers. Its values should lie in shared memory. */
export class Column {
  constructor(
    readonly values: NumberArray,
    readonly rounding: Rounding,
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

type Token = string | Column;

/** Numbers in one job. It is a multiple of 3, so that an offset stays in step. */
const JOB_NUMBERS = 3 * 2 ** 16;
const COMMA = 0x2c;

/** The JSON text of `value`, in chunks that the workers format. No string ever holds a column. */
export function streamJson(value: unknown, workers: Workers): AsyncIterable<Uint8Array> {
  return runInOrder(FORMAT_TOKENS, jobsOf(tokensOf(value)), workers);
}

function* tokensOf(value: unknown): Generator<Token> {
  if (value instanceof Column) {
    yield '[';
    for (let start = 0; start < value.values.length; start += JOB_NUMBERS) {
      if (start > 0) yield ',';
      yield new Column(value.values.subarray(start, start + JOB_NUMBERS), value.rounding);
    }
    yield ']';
  } else if (holdsColumn(value)) {
    const isArray = Array.isArray(value);
    yield isArray ? '[' : '{';
    let separator = '';
    for (const [key, item] of Object.entries(value)) {
      if (item === undefined) continue;
      yield isArray ? separator : `${separator}${JSON.stringify(key)}:`;
      yield* tokensOf(item);
      separator = ',';
    }
    yield isArray ? ']' : '}';
  } else yield JSON.stringify(value);
}

function holdsColumn(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  return value instanceof Column || Object.values(value).some(holdsColumn);
}

function* jobsOf(tokens: Iterable<Token>): Generator<Token[]> {
  let job: Token[] = [];
  let text = '';
  let size = 0;
  for (const token of tokens) {
    if (typeof token === 'string') text += token;
    else {
      job.push(text, token);
      text = '';
    }
    size += typeof token === 'string' ? token.length : token.values.length;
    if (size < JOB_NUMBERS) continue;
    yield [...job, text];
    [job, text, size] = [[], '', 0];
  }
  yield [...job, text];
}

export function formatTokens(tokens: Token[]): Uint8Array {
  const text = new TextBuffer();
  for (const token of tokens) {
    if (typeof token === 'string') text.addText(token);
    else if ('digits' in token.rounding) addSignificant(text, token.values, token.rounding.digits);
    else addFixed(text, token.values, token.rounding.decimals, Float64Array.from(token.rounding.offset ?? [0, 0, 0]));
  }
  return text.toBytes();
}

const FORMAT_TOKENS: Task<Token[], Uint8Array> = { url: import.meta.url, run: formatTokens };

function addSignificant(text: TextBuffer, values: NumberArray, digits: number): void {
  for (let i = 0; i < values.length; i++) {
    if (i > 0) text.addByte(COMMA);
    text.addSignificant(values[i], digits);
  }
}

function addFixed(text: TextBuffer, values: NumberArray, decimals: number, offset: Float64Array): void {
  for (let i = 0; i < values.length; i++) {
    if (i > 0) text.addByte(COMMA);
    text.addFixed(values[i] + offset[i % 3], decimals);
  }
}
