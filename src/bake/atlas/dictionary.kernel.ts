// A hash table that threads share. Each key keeps the first value that it is given.
import { Doubles, Ints } from '../../compute/arrays.kernel';

export declare namespace dictionary {
  /** Once `enter` has counted more keys than this, it takes no more. */
  const capacity: i32;
  const count: Ints;
  const slots: i32;
  /** 64-bit integers: the low bits of a key above those of its value. Zero marks an empty slot. */
  const entries: Doubles;
}

const VALUE_BITS: u64 = 27;
const MULTIPLIER: u64 = ((0x9e37_79b9 as u64) << 32) | 0x7f4a_7c15;

function scramble(bits: u64): u64 {
  const spread = (bits ^ (bits >> 32)) * MULTIPLIER;
  return spread ^ (spread >> 29);
}

/** The key of four integers. Two keys that happen to agree are too rare to matter. */
export function keyOf(lanes: v128): u64 {
  return scramble(scramble(scramble(i64x2.extract_lane(lanes, 0)) + i64x2.extract_lane(lanes, 1))) | 1;
}

/** The slot that has a key, or else the empty one that it would take. The key's high bits say where to start. */
function slotOf(key: u64): i32 {
  let slot = (((key >> 32) * (dictionary.slots as u64)) >> 32) as i32;
  for (let entry = entryAt(slot); entry && !isFor(entry, key); entry = entryAt(slot))
    if (++slot === dictionary.slots) slot = 0;
  return slot;
}

function entryAt(slot: i32): u64 {
  return load<u64>(dictionary.entries.address(slot));
}

function isFor(entry: u64, key: u64): bool {
  return entry >> VALUE_BITS === (key << VALUE_BITS) >> VALUE_BITS;
}

function valueIn(entry: u64): i32 {
  return (entry & ((1 << VALUE_BITS) - 1)) as i32;
}

/** The key's value, or -1. */
export function lookUp(key: u64): i32 {
  const entry = entryAt(slotOf(key));
  return entry ? valueIn(entry) : -1;
}

/** Gives a key a value of 0 or more, and returns -1; or else returns the one that it has. There must be room. */
export function offer(key: u64, value: i32): i32 {
  while (true) {
    const slot = slotOf(key);
    const held = entryAt(slot) || atomic.cmpxchg<u64>(dictionary.entries.slot(slot), 0, (key << VALUE_BITS) | value);
    if (!held) return -1;
    if (isFor(held, key)) return valueIn(held);
  }
}

export function isFull(): bool {
  return dictionary.count[0] > dictionary.capacity;
}

/** The same for keys whose number is not known beforehand: it counts them. */
export function enter(key: u64, value: i32): void {
  if (!isFull() && offer(key, value) < 0) atomic.add<i32>(dictionary.count.slot(0), 1);
}

/** A grid lies this share of a cell off the origin, so that no round coordinate is on it. */
export const GRID_SHIFT: f32 = 0.3183;

/** The key of a grid's cell, whose coordinates are whole floats, in one of several sets. */
export function keyOfCell(cell: v128, set: i32): u64 {
  return keyOf(i32x4.replace_lane(i32x4.trunc_sat_f32x4_s(cell), 3, set));
}
