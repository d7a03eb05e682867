// Sets of the grid's places, as bits, and those that lie on one side of a plane.

import { reserve } from '../../compute/arrays.kernel';
import { add, dot, mul, splat, sub, wOf } from '../../compute/vector.kernel';
import { cellBox, gridAcross, gridBox, gridDown, gridHeight, gridTexels, gridWidth } from './grid.kernel';

/** A byte for each row: of its first eight columns, and of the rest. */
@unmanaged
export class Stencil {
  left: v128;
  right: v128;

  @inline
  set(left: v128, right: v128): void {
    this.left = left;
    this.right = right;
  }

  @inline
  keep(other: Stencil): void {
    this.set(v128.and(this.left, other.left), v128.and(this.right, other.right));
  }

  @inline
  drop(other: Stencil): void {
    this.set(v128.andnot(this.left, other.left), v128.andnot(this.right, other.right));
  }

  @inline
  copy(other: Stencil): void {
    this.set(other.left, other.right);
  }

  @inline
  get isEmpty(): bool {
    return !v128.any_true(v128.or(this.left, this.right));
  }

  /** One of its four words, each of which has eight rows of eight columns. */
  @inline
  word(index: i32): u64 {
    return load<u64>(changetype<usize>(this) + 8 * index);
  }

  @inline
  dropBit(word: i32, bit: i32): void {
    store<u64>(changetype<usize>(this) + 8 * word, this.word(word) & ~((1 as u64) << bit));
  }
}

/** The first of `count` stencils in a row, of the thread's own. */
export function reserveStencils(count: i32): Stencil {
  return changetype<Stencil>(reserve<v128>(2 * count));
}

/** @inline */
export function stencilAt(first: Stencil, index: i32): Stencil {
  return changetype<Stencil>(changetype<usize>(first) + index * offsetof<Stencil>());
}

/** @inline */
export function placeOf(word: i32, bit: i32): i32 {
  return (8 * (word & 1) + (bit >> 3)) * gridWidth + 8 * (word >> 1) + (bit & 7);
}

/** Sets a stencil to the places that have texels. */
export function markTexels(stencil: Stencil): void {
  stencil.set(splat(0), splat(0));
  for (let y = 0, place = 0; y < gridHeight; y++) {
    let row = 0;
    for (let x = 0; x < gridWidth; x++, place++) row |= (~gridTexels[place] >>> 31) << x;
    store<u8>(changetype<usize>(stencil) + y, row);
    store<u8>(changetype<usize>(stencil) + y, row >> 8, 16);
  }
}

/** For each first column, the bits of it and all after it. */
const FROM_LEFT = i8x16(-1, -2, -4, -8, -16, -32, -64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
const FROM_RIGHT = i8x16(-1, -1, -1, -1, -1, -1, -1, -1, -1, -2, -4, -8, -16, -32, -64, -128);

/** Marks the places where `start + column * across + row * down` is positive. Negating all three marks just the others. @inline */
function markPositive(stencil: Stencil, start: f32, across: f32, down: f32): void {
  const inverse = splat(copysign<f32>(1 / max<f32>(abs(across), 1e-30), across < 0 ? -1 : 1));
  const step = splat(4 * down);
  const first = add(splat(start), mul(f32x4(0, 1, 2, 3), splat(down)));
  const second = add(first, step);
  const third = add(second, step);
  const columns = i8x16.narrow_i16x8_u(
    i16x8.narrow_i32x4_s(columnsPast(first, inverse), columnsPast(second, inverse)),
    i16x8.narrow_i32x4_s(columnsPast(third, inverse), columnsPast(add(third, step), inverse)),
  );
  const flip = i32x4.splat(across < 0 ? -1 : 0);
  stencil.set(v128.xor(i8x16.swizzle(FROM_LEFT, columns), flip), v128.xor(i8x16.swizzle(FROM_RIGHT, columns), flip));
}

/** @inline */
function columnsPast(starts: v128, inverse: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(sub(splat(1), mul(starts, inverse)));
}

/**
 * Marks the places whose footprints lie `wholly` before a plane, and those that may `partly`. The plane's fourth lane
 * is its value at the centre of the grid's box.
 */
export function markBefore(plane: v128, wholly: Stencil, partly: Stencil): void {
  const middle = dot(plane, sub(cellBox.center, gridBox.center)) + wOf(plane);
  const across = dot(plane, gridAcross);
  const down = dot(plane, gridDown);
  const reach: f32 = cellBox.reach(plane) + 1e-3 * (abs(across) + abs(down));
  markPositive(wholly, middle - reach, across, down);
  markPositive(partly, middle + reach, across, down);
}
