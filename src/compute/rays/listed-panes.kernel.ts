// The plain panes in a shaft's list: those that pass the same light everywhere. As for one ray in `panes.kernel.ts`,
// faces that coincide are one pane.

import { reserve } from '../arrays.kernel';
import { dot, sub, withW } from '../vector.kernel';
import { castsPicture, cornerOf, marginOf } from './surface.kernel';
import { materials, triangles } from './tables.kernel';

/** Each is a bit of a word. */
const MAX_PANES = 32;
/** A triangle of each. */
const firsts = reserve<i32>(MAX_PANES);
export let listedPanes = 0;

export function forgetListedPanes(): void {
  listedPanes = 0;
}

function areCoplanar(a: i32, b: i32): bool {
  const plane = triangles.planes[a];
  const gap = abs(dot(plane, sub(cornerOf(b, 0), cornerOf(a, 0))));
  return abs(dot(plane, triangles.planes[b])) > 0.9999 && gap <= max(marginOf(a), marginOf(b));
}

/** The bit of a see-through triangle's pane, or 0 if its rays must be traced one by one. */
export function paneBitOf(triangle: i32): i32 {
  if (castsPicture(triangle)) return 0;
  for (let pane = 0; pane < listedPanes; pane++) {
    if (areCoplanar(firsts[pane], triangle))
      return ((triangles.material[firsts[pane]] === triangles.material[triangle]) as i32) << pane;
  }
  if (listedPanes === MAX_PANES) return 0;
  firsts[listedPanes] = triangle;
  return 1 << listedPanes++;
}

/** A pane's tint, and its transmission in the fourth lane. */
export function filterOfPane(pane: i32): v128 {
  const material = triangles.material[firsts[pane]];
  return withW(materials.tint[material], materials.transmission[material]);
}
