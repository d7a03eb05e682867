// Views of the typed arrays that the host keeps in shared memory. A view is only an address: nothing is checked.

@unmanaged
@final
export class Column<T> {
  @inline
  @operator('[]')
  get(index: i32): T {
    return load<T>(this.address(index));
  }

  @inline
  @operator('[]=')
  set(index: i32, value: T): void {
    store<T>(this.address(index), value);
  }

  @inline
  address(index: i32): usize {
    return changetype<usize>(this) + ((index as usize) << alignof<T>());
  }

  /** False for an optional array that the host left out. */
  @inline
  get exists(): bool {
    return changetype<usize>(this) !== 0;
  }
}

export type Bytes = Column<u8>;
export type Ints = Column<i32>;
export type Floats = Column<f32>;
export type Doubles = Column<f64>;
/** Four floats an element: a point, a direction or a colour, and one spare lane. */
export type Vectors = Column<v128>;
