/** A typed array that doubles as it fills, for files that do not say how much they hold. */
export class GrowingArray<T extends Int32Array | Uint32Array | Float32Array | Float64Array> {
  /** The first `length` are in use. Adding may replace the array. */
  values: T;
  length = 0;
  readonly #type: new (
    length: number,
  ) => T;

  constructor(type: new (length: number) => T) {
    this.#type = type;
    this.values = new type(768);
  }

  /** Adds three numbers. */
  push(a: number, b: number, c: number): void {
    if (this.length === this.values.length) {
      const larger = new this.#type(this.length * 2);
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.length++] = a;
    this.values[this.length++] = b;
    this.values[this.length++] = c;
  }

  /** The number of triples. */
  get count(): number {
    return this.length / 3;
  }
}
