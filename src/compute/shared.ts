export type NumberArray = Int8Array | Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

export interface ArrayType<T extends NumberArray> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: SharedArrayBuffer, byteOffset: number, length: number): T;
}

/** A zeroed array that workers read and write without a copy. */
export function sharedArray<T extends NumberArray>(type: ArrayType<T>, length: number): T {
  return new type(new SharedArrayBuffer(length * type.BYTES_PER_ELEMENT), 0, length);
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
