const SLAB_INTS = 2 ** 15;

let slab = new ArrayBuffer(0);
let used = 0;

/** A zeroed array. Small ones share a buffer, since making one for each would take longer than a small mesh's charts do. */
export function scratchInts(length: number): Int32Array {
  if (length > SLAB_INTS / 16) return new Int32Array(length);
  if (4 * (used + length) > slab.byteLength) {
    slab = new ArrayBuffer(4 * SLAB_INTS);
    used = 0;
  }
  used += length;
  return new Int32Array(slab, 4 * (used - length), length);
}
