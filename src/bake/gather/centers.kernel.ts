// Rays from one point see one picture, which their spiral samples evenly. From all over a cell, parallax jumbles it.
// A cell is cut until its light is nearly a plane, and so the centre can speak for it, with less noise.

import { Bytes } from '../../compute/arrays.kernel';
import { length, sub } from '../../compute/vector.kernel';
import { isClear } from '../atlas/links.kernel';
import { chartOf, isFlat } from '../atlas/patches.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { CUT, isSensor } from '../atlas/texel.kernel';
import { aimedShareOf } from './needs.kernel';
import { neighbours } from './tables.kernel';

declare namespace centering {
  /** `shooting.centered`. */
  const centered: Bytes;
}

/** With fewer cells than this in its list, a cell is shown nearly flat, for which its mean is the better value. */
const LEAST_COMPANY = 6;

function speaksForCell(cell: i32): bool {
  const anchor = patches.anchors[cell];
  if (isSensor(anchor) || !isFlat(cell) || neighbours.counts[cell] < LEAST_COMPANY) return false;
  // An opening casts beams, which may be narrower than the cell.
  if (aimedShareOf(cell) > 0) return false;
  for (let at = patches.first[cell]; at < patches.first[cell + 1]; at++)
    if (texels.states[patches.members[at]] & CUT) return false;
  // The centre of a cell that runs round a corner may lie in the wall.
  const origin = texels.origins[anchor];
  const face = texels.faces[anchor];
  if (length(sub(patches.centers[cell], origin)) > charts.texelSize[chartOf(anchor)]) return false;
  return isClear(origin, face, patches.centers[cell], face);
}

/** @job For each cell: whether its rays start at its centre. */
export function centerCell(cell: i32): void {
  centering.centered[cell] = speaksForCell(cell) as u8;
}
