import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';

/**
 * Items sorted into groups: those of group g are `members[first[g]]` up to `members[first[g + 1]]`. `members` may have
 * unused places after the last group.
 */
export interface Groups {
  first: Int32Array;
  members: Int32Array;
}

/** Turns counts into running totals, in place, and returns the last. */
export function sumUp(counts: Int32Array): number {
  for (let i = 1; i < counts.length; i++) counts[i] += counts[i - 1];
  return counts[counts.length - 1];
}

/** Sorts the first so many `items` by their group, and keeps their order. Those of group -1 are left out. */
export async function groupBy(
  kernel: Kernel,
  groupOf: Int32Array,
  count: number,
  items = groupOf.length,
): Promise<Groups> {
  const groups = {
    first: kernel.arena.array(Int32Array, count + 1),
    members: kernel.arena.uncleared(Int32Array, items),
  };
  await jobs.groupItems(kernel, 1, { grouping: { ...groups, groupOf, count, items } });
  return groups;
}
