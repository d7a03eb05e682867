export type NumberArray = Int8Array | Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

export interface ArrayType<T extends NumberArray> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: SharedArrayBuffer, byteOffset: number, length: number): T;
}

/** A zeroed array that workers read and write without a copy. */
export function sharedArray<T extends NumberArray>(type: ArrayType<T>, length: number): T {
  return new type(new SharedArrayBuffer(length * type.BYTES_PER_ELEMENT), 0, length);
}

const POOL_BYTES = 2 ** 20;

/**
 * Makes arrays as `sharedArray` does, but small ones lie side by side in a few buffers. A buffer costs far more than
 * a small mesh does, and the time to send buffers to a worker grows with the square of their count.
 */
export class SharedPool {
  #buffer = new SharedArrayBuffer(0);
  #used = 0;

  array<T extends NumberArray>(type: ArrayType<T>, length: number): T {
    const bytes = 8 * Math.ceil((length * type.BYTES_PER_ELEMENT) / 8);
    if (bytes > POOL_BYTES / 8) return sharedArray(type, length);
    if (this.#used + bytes > this.#buffer.byteLength)
      [this.#buffer, this.#used] = [new SharedArrayBuffer(POOL_BYTES), 0];
    this.#used += bytes;
    return new type(this.#buffer, this.#used - bytes, length);
  }
}

/** A copy of `values` in shared memory of its own. */
export function sharedCopy<T extends NumberArray>(type: ArrayType<T>, values: ArrayLike<number>): T {
  const copy = sharedArray(type, values.length);
  copy.set(values);
  return copy;
}

/** From the kernel's vectors to triples, in memory of their own. */
export function triples(vectors: Float32Array | Float64Array): Float32Array {
  const result = sharedArray(Float32Array, (3 * vectors.length) / 4);
  for (let from = 0, to = 0; from < vectors.length; from++) if ((from & 3) < 3) result[to++] = vectors[from];
  return result;
}

/** The sum of the three channels of one of the kernel's vectors. */
export function strength(vectors: ArrayLike<number>, index: number): number {
  return vectors[4 * index] + vectors[4 * index + 1] + vectors[4 * index + 2];
}

/** Adds each of `more` to its place in `values`, and gives those. */
export function addTo(values: Float32Array, more?: Float32Array): Float32Array {
  for (let i = 0; more && i < more.length; i++) values[i] += more[i];
  return values;
}
