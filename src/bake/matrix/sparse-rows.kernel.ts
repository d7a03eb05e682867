// Sparse rows: their rays, and adding entries to them.

import { hits, rows } from './tables.kernel';

/** A tile's row of `hits` has room for as many entries as it shot rays. @inline */
export function raysShotBy(tile: i32): i32 {
  return hits.starts[tile + 1] - hits.starts[tile];
}

/**
 * Adds to a row's entry for a target, a sign and a tint, or appends one. The number at `hint` says where it was last
 * put, which is stale unless the row agrees.
 * @inline
 */
export function addToRow(start: i32, end: i32, target: i32, amount: f32, tint: i32, hint: usize): i32 {
  const slot = load<i32>(hint);
  const listed =
    ((slot - start) as u32) < ((end - start) as u32) && rows.columns[slot] === target && rows.values[slot] * amount > 0;
  if (listed && (!rows.tinted || rows.tints[slot] === tint)) {
    rows.values[slot] += amount;
    return end;
  }
  store<i32>(hint, end);
  return appendToRow(end, target, amount, tint);
}

/** @inline */
export function appendToRow(end: i32, target: i32, amount: f32, tint: i32): i32 {
  rows.columns[end] = target;
  rows.values[end] = amount;
  if (rows.tinted) rows.tints[end] = tint;
  return end + 1;
}
