// Sets of the grid's places, as bits, and those that lie on one side of a plane.

import { reserve } from '../../compute/arrays.kernel';
import { add, addScaled, dotFour, mul, scale, splat, sub, upper } from '../../compute/vector.kernel';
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

/** Sixteen integers as bytes. Those that do not fit keep their sign. @inline */
export function toBytes(a: v128, b: v128, c: v128, d: v128): v128 {
  return i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
}

/** A byte with the bits from each of its places on. */
export const TAILS = i8x16(-1, -2, -4, -8, -16, -32, -64, -128, 0, 0, 0, 0, 0, 0, 0, 0);

/** For each of sixteen numbers, a byte with the bits from that one on. @inline */
export function bytesFrom(firsts: v128): v128 {
  return i8x16.swizzle(TAILS, i8x16.max_s(firsts, splat(0)));
}

/** The same for the next eight bits. @inline */
function laterBytesFrom(firsts: v128): v128 {
  return bytesFrom(i8x16.sub_sat_s(firsts, i8x16.splat(8)));
}

/** A column for each row, from those of the first four rows and their step to the next four. @inline */
function columnsFrom(first: v128, step: v128): v128 {
  const second = add(first, step);
  const third = add(second, step);
  return toBytes(
    i32x4.trunc_sat_f32x4_s(first),
    i32x4.trunc_sat_f32x4_s(second),
    i32x4.trunc_sat_f32x4_s(third),
    i32x4.trunc_sat_f32x4_s(add(third, step)),
  );
}

/** Four planes, a lane each: their normals, and their values at the centre of the grid's box. */
@unmanaged
export class Planes {
  x: v128;
  y: v128;
  z: v128;
  value: v128;
}

/**
 * For each of four planes: where it cuts the first row, at its nearest and furthest; its step to the next row; and its
 * side.
 */
const cuts = reserve<v128>(4);

/**
 * For each of four planes, marks the places whose footprints lie `wholly` before it; and keeps those that may `partly`
 * lie before all.
 * @inline
 */
export function markBefore(planes: Planes, wholly: Stencil, partly: Stencil): void {
  const x = planes.x;
  const y = planes.y;
  const z = planes.z;
  const across = dotFour(gridAcross, x, y, z);
  const down = dotFour(gridDown, x, y, z);
  const middle = add(dotFour(sub(cellBox.center, gridBox.center), x, y, z), planes.value);
  const reach = addScaled(cellBox.reachFour(x, y, z), add(f32x4.abs(across), f32x4.abs(down)), 1e-3);
  // A slope too small to show over the grid keeps the columns finite.
  const slope = upper(f32x4.abs(across), addScaled(splat(1e-30), add(reach, f32x4.abs(middle)), 1e-9));
  const flips = i32x4.shr_s(across, 31);
  const inverse = f32x4.div(v128.bitselect(splat(1), splat(-1), flips), slope);
  const first = cuts.slot(0);
  v128.store(first, add(splat(1), mul(sub(middle, reach), inverse)));
  v128.store(first, add(splat(1), mul(add(middle, reach), inverse)), 16);
  v128.store(first, mul(down, inverse), 32);
  v128.store(first, flips, 48);
  let left = partly.left;
  let right = partly.right;
  let lane = 0;
  do {
    const at = first + 4 * lane;
    const step = v128.load32_splat(at, 32);
    const rows = mul(f32x4(0, 1, 2, 3), step);
    const flip = v128.load32_splat(at, 48);
    const inner = columnsFrom(add(v128.load32_splat(at), rows), scale(step, 4));
    const outer = columnsFrom(add(v128.load32_splat(at, 16), rows), scale(step, 4));
    stencilAt(wholly, lane).set(v128.xor(bytesFrom(inner), flip), v128.xor(laterBytesFrom(inner), flip));
    left = v128.and(left, v128.xor(bytesFrom(outer), flip));
    right = v128.and(right, v128.xor(laterBytesFrom(outer), flip));
  } while (++lane < 4);
  partly.set(left, right);
}
