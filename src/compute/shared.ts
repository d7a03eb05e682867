export type NumberArray = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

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
