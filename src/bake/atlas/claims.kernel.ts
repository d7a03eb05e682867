// Keeps each chart, as it grows, to one side of every barrier; and says which triangles may start one first.
import { reserve, thread } from '../../compute/arrays.kernel';
import { areaOf } from '../../compute/rays/surface.kernel';
import { barriers, components, flanks, growth } from './tables.kernel';

// `growth.states`
export const FREE: u8 = 0;
const TAKEN: u8 = 1;
export const OVERLAID: u8 = 2;

/** For each exponent of a float, from the greatest. */
const next = reserve<i32>(257);

function rankOf(triangle: i32): i32 {
  return 255 - (reinterpret<i32>(areaOf(triangle)) >> 23);
}

/**
 * Fills `growth.seeds` with a run of the components' triangles, from the largest to the smallest to within a factor of
 * two, so that walls start charts before bevels.
 */
export function orderSeeds(start: i32, end: i32): void {
  let first = 255;
  let last = 0;
  memory.fill(next.slot(0), 0, 4 * 257);
  for (let at = start; at < end; at++) {
    const rank = rankOf(components.members[at]);
    next[rank + 1]++;
    first = min(first, rank);
    last = max(last, rank);
  }
  for (let rank = first; rank < last; rank++) next[rank + 1] += next[rank];
  for (let at = start; at < end; at++)
    growth.seeds[start + next[rankOf(components.members[at])]++] = components.members[at];
}

/** Adds a triangle to the chart that grows from `seed`, and tells whether it could. */
export function claim(seed: i32, triangle: i32): bool {
  const own = 2 * barriers.count * thread.index;
  for (let flank = flanks.heads[triangle] - 1; flank >= 0; flank = flanks.links[flank] - 1)
    if (growth.holders[own + (flanks.sides[flank] ^ 1)] === seed + 1) return false;
  for (let flank = flanks.heads[triangle] - 1; flank >= 0; flank = flanks.links[flank] - 1)
    growth.holders[own + flanks.sides[flank]] = seed + 1;
  growth.states[triangle] = TAKEN;
  return true;
}
