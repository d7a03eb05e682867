// The kernel's arrays: those that the host keeps in the arena, and each thread's own scratch memory.
// An array is an address, with its length in bytes in the word before it. Only the checked build reads that.

/** Of each thread. @shared */
export const SCRATCH_BYTES = 15 << 18;
/** Before each scratch array: room for its length, which keeps vectors aligned. */
const HEADER_BYTES = 16;

export declare namespace thread {
  /** Below the workers' limit, and unique among the threads that are running. */
  const index: i32;
  const scratch: usize;
}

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

  /** Of an element that will only be read. */
  @inline
  address(index: i32): usize {
    // Without the condition, the load would stay in every build, since it can trap.
    if (!ASC_NO_ASSERT) assert((index as u32) < load<u32>(changetype<usize>(this) - 4) >> (alignof<T>() as u32));
    return changetype<usize>(this) + ((index as usize) << alignof<T>());
  }

  /** The address of an element that will be written. */
  @inline
  slot(index: i32): usize {
    return this.address(index);
  }
}

export type Bytes = Column<u8>;
export type Ints = Column<i32>;
export type Floats = Column<f32>;
export type Doubles = Column<f64>;
/** Four floats an element: a point, a direction or a colour, and one spare lane. */
export type Vectors = Column<v128>;

let reserved: usize = 0;

/** An array of the thread's own, with arbitrary contents. Call this at the top level of a file. */
export function reserve<T>(length: i32): Column<T> {
  const start = thread.scratch + reserved + HEADER_BYTES;
  const bytes = length * sizeof<T>();
  reserved += HEADER_BYTES + ((bytes + 15) & ~15);
  if (reserved > (SCRATCH_BYTES as usize)) unreachable();
  store<u32>(start - 4, bytes);
  return changetype<Column<T>>(start);
}

/** Reserves `count` arrays of `bytes` each, a multiple of 16, for `rowAt`. */
export function reserveRows(count: i32, bytes: i32): usize {
  const first = changetype<usize>(reserve<u8>(bytes));
  for (let row = 1; row < count; row++) reserve<u8>(bytes);
  return first;
}

/** @inline */
export function rowAt<T>(first: usize, bytes: i32, row: i32): Column<T> {
  return changetype<Column<T>>(first + row * (bytes + HEADER_BYTES));
}
