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

  /** The arrays that have not been freed. */
  readonly #live = new Set<NumberArray>();

  get usedBytes(): number {
    return this.#top;
  }

  /** A zeroed array. */
  array<T extends NumberArray>(type: ArrayType<T>, length: number): T {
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
    if (start < this.#fresh) new Float64Array(buffer, start, (Math.min(end, this.#fresh) - start) / 8).fill(0);
    this.#top = end;
    this.#fresh = Math.max(this.#fresh, end);
    const array = new type(buffer, start, length);
    new Uint32Array(buffer, start - 4, 1)[0] = array.byteLength;
    this.#live.add(array);
    return array;
  }

  copy<T extends NumberArray>(type: ArrayType<T>, values: ArrayLike<number>): T {
    const array = this.array(type, values.length);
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
      for (const array of this.#live) if (array.byteOffset > top) this.#live.delete(array);
      this.#top = Math.min(this.#top, top);
    }
  }
}
