// A hash table that threads share. Each key keeps the first value that it is given.
import { Doubles, Ints } from '../../compute/arrays.kernel';

export declare namespace dictionary {
  /** Past this many keys it takes no more, but goes on counting. */
  const capacity: i32;
  const count: Ints;
  const slots: i32;
  /** Keys are 64-bit integers, and values are stored plus 1. Zero marks an empty slot. */
  const keys: Doubles;
  const values: Ints;
}

const MULTIPLIER: u64 = ((0x9e37_79b9 as u64) << 32) | 0x7f4a_7c15;

function scramble(bits: u64): u64 {
  const spread = (bits ^ (bits >> 32)) * MULTIPLIER;
  return spread ^ (spread >> 29);
}

/** The key of four integers. Two keys that happen to agree are too rare to matter. */
export function keyOf(lanes: v128): u64 {
  return scramble(scramble(scramble(i64x2.extract_lane(lanes, 0)) + i64x2.extract_lane(lanes, 1))) | 1;
}

/** The slot that has a key, or else the empty one that it would take. */
function slotOf(key: u64): i32 {
  let slot = (((key >> 32) * (dictionary.slots as u64)) >> 32) as i32;
  for (let held = load<u64>(dictionary.keys.address(slot)); held && held !== key; ) {
    if (++slot === dictionary.slots) slot = 0;
    held = load<u64>(dictionary.keys.address(slot));
  }
  return slot;
}

/** The key's value, or -1. */
export function lookUp(key: u64): i32 {
  return dictionary.values[slotOf(key)] - 1;
}

export function isFull(): bool {
  return dictionary.count[0] > dictionary.capacity;
}

/** Offers a value of 0 or more for a key, and returns the one that the key then has. */
export function enter(key: u64, value: i32): i32 {
  while (!isFull()) {
    const slot = slotOf(key);
    const known = dictionary.values[slot];
    if (known && load<u64>(dictionary.keys.address(slot)) === key) return known - 1;
    const held = atomic.cmpxchg<u64>(dictionary.keys.slot(slot), 0, key);
    if (held && held !== key) continue;
    if (!held) atomic.add<i32>(dictionary.count.slot(0), 1);
    const first = atomic.cmpxchg<i32>(dictionary.values.slot(slot), 0, value + 1);
    return first ? first - 1 : value;
  }
  return value;
}

/** A grid lies this share of a cell off the origin, so that no round coordinate is on it. */
export const GRID_SHIFT: f32 = 0.3183;

/** The key of a grid's cell, whose coordinates are whole floats, in one of several sets. */
export function keyOfCell(cell: v128, set: i32): u64 {
  return keyOf(i32x4.replace_lane(i32x4.trunc_sat_f32x4_s(cell), 3, set));
}
