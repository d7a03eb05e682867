import { LimitError } from '../model/errors.js';
import type { ArrayType, NumberArray } from './shared.js';

const PAGE_BYTES = 65_536;
/** All that 32-bit WebAssembly can address. */
const MAX_PAGES = 65_536;
export const ARENA_BYTES = (MAX_PAGES - 1) * PAGE_BYTES;
/** A cache line, so that two threads' own arrays never share one. The line before an array ends in its length. */
const ALIGNMENT = 64;

/** The shared memory that the kernel works in. Arrays are allocated in a stack, and freed by scope. */
export class Arena {
  readonly memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true });
  /** The first page holds the kernel's constants. */
  #top = PAGE_BYTES;
  /** Memory above this has never been handed out, so it is still zero. */
  #fresh = PAGE_BYTES;

  /** The arrays that have not been freed, from the lowest up. */
  readonly #live = new Set<NumberArray>();

  get usedBytes(): number {
    return this.#top;
  }

  /** A zeroed array. */
  array<T extends NumberArray>(type: ArrayType<T>, length: number): T {
    const fresh = this.#fresh;
    const array = this.uncleared(type, length);
    const stale = Math.min(this.#top, fresh) - array.byteOffset;
    if (stale > 0) new Float64Array(array.buffer, array.byteOffset, stale / 8).fill(0);
    return array;
  }

  /** An array with arbitrary contents, for what is written before it is read. */
  uncleared<T extends NumberArray>(type: ArrayType<T>, length: number): T {
    const start = this.#top + ALIGNMENT;
    const end = start + Math.ceil((length * type.BYTES_PER_ELEMENT) / ALIGNMENT) * ALIGNMENT;
    if (end > ARENA_BYTES) {
      throw new LimitError({
        message: 'the bake needs more than 4 GB of working memory; use a larger texel size or a lower quality',
      });
    }
    const missing = Math.ceil((end - this.memory.buffer.byteLength) / PAGE_BYTES);
    if (missing > 0) this.memory.grow(missing);
    const buffer = this.memory.buffer as unknown as SharedArrayBuffer;
    this.#top = end;
    this.#fresh = Math.max(this.#fresh, end);
    const array = new type(buffer, start, length);
    new Uint32Array(buffer, start - 4, 1)[0] = array.byteLength;
    this.#live.add(array);
    return array;
  }

  copy<T extends NumberArray>(type: ArrayType<T>, values: ArrayLike<number>): T {
    const array = this.uncleared(type, values.length);
    array.set(values);
    return array;
  }

  /** Zeroed room for `count` of the kernel's vectors, which are four floats each. */
  vectors(count: number): Float32Array {
    return this.array(Float32Array, 4 * count);
  }

  /** Whether this very array came from here and has not been freed. A part of one does not count. */
  holds(array: NumberArray): boolean {
    return this.#live.has(array);
  }

  /**
   * Frees every array that is allocated while `work` runs, when it ends or throws. If `keep` holds for its result,
   * they stay instead. Scopes nest, and must not otherwise overlap.
   */
  async scope<T>(work: () => Promise<T>, keep?: (result: T) => boolean): Promise<T> {
    let top = this.#top;
    try {
      const result = await work();
      if (keep?.(result)) top = this.#top;
      return result;
    } finally {
      this.#free(top);
    }
  }

  /**
   * A scope that keeps the arrays that its result holds, and moves them down over the others. It gives a copy of the
   * result, which must be plain objects and lists, and hold no part of an array.
   */
  async compact<T>(work: () => Promise<T>): Promise<T> {
    const top = this.#top;
    const result = await work();
    const moved = new Map<NumberArray, NumberArray>();
    mapArrays(result, (array) => moved.set(array, array));
    const kept = [...this.#live].filter((array) => array.byteOffset > top && moved.has(array));
    this.#free(top);
    const memory = new Float64Array(this.memory.buffer);
    for (const array of kept) {
      const to = this.uncleared(array.constructor as ArrayType<NumberArray>, array.length);
      const from = array.byteOffset / 8;
      if (to.byteOffset < array.byteOffset)
        memory.copyWithin(to.byteOffset / 8, from, from + Math.ceil(array.byteLength / 8));
      moved.set(array, to);
    }
    return mapArrays(result, (array) => moved.get(array)) as T;
  }

  #free(top: number): void {
    for (const array of this.#live) if (array.byteOffset > top) this.#live.delete(array);
    this.#top = Math.min(this.#top, top);
  }
}

function mapArrays(value: unknown, map: (array: NumberArray) => unknown): unknown {
  if (ArrayBuffer.isView(value)) return map(value as NumberArray);
  if (Array.isArray(value)) return value.map((item) => mapArrays(item, map));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapArrays(item, map)]));
}
