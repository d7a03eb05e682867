// A counting sort of items by their group, which keeps their order.
import { Ints } from '../../compute/arrays.kernel';

declare namespace grouping {
  const items: i32;
  const count: i32;
  /** For each item, or -1 to leave it out. */
  const groupOf: Ints;
  /** One more than there are groups. */
  const first: Ints;
  const members: Ints;
}

/** @job Once. */
export function groupItems(_: i32): void {
  for (let item = 0; item < grouping.items; item++)
    if (grouping.groupOf[item] >= 0) grouping.first[grouping.groupOf[item]]++;
  for (let group = 0; group < grouping.count; group++) grouping.first[group + 1] += grouping.first[group];
  for (let item = grouping.items - 1; item >= 0; item--)
    if (grouping.groupOf[item] >= 0) grouping.members[--grouping.first[grouping.groupOf[item]]] = item;
}
