import type { Arena } from '../../compute/arena.js';

/** Items sorted into groups: those of group g are `members[first[g]]` up to `members[first[g + 1]]`. */
export interface Groups {
  first: Int32Array;
  members: Int32Array;
}

/** Turns counts into running totals, in place, and returns the last. */
export function sumUp(counts: Int32Array): number {
  for (let i = 1; i < counts.length; i++) counts[i] += counts[i - 1];
  return counts[counts.length - 1];
}

/** A counting sort of items by their group, which keeps their order. Items of group -1 are left out. */
export function groupBy(arena: Arena, groupOf: Int32Array, count: number): Groups {
  const first = arena.array(Int32Array, count + 1);
  for (let item = 0; item < groupOf.length; item++) first[groupOf[item] + 1]++;
  first[0] = 0;
  const members = arena.array(Int32Array, sumUp(first));
  const next = first.slice();
  for (let item = 0; item < groupOf.length; item++) {
    if (groupOf[item] >= 0) members[next[groupOf[item]]++] = item;
  }
  return { first, members };
}
