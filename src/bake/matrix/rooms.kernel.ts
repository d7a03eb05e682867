// Which tiles are in a room. Eyes and cameras adapt to a dim one, though the sun shines outside; but not to the inside
// of a cupboard, however much of a scene such places are.
import { Bytes } from '../../compute/arrays.kernel';
import { clamp, dot, length, sub } from '../../compute/vector.kernel';
import { chartOf } from '../atlas/patches.kernel';
import { charts, patches } from '../atlas/tables.kernel';
import { isSensor } from '../atlas/texel.kernel';
import { raysShotBy } from './sparse-rows.kernel';
import { assembly, hits } from './tables.kernel';

/** For each tile, 1 or 0. */
export declare namespace rooms {
  /** Whether it faces open space; and whether it does, or sees tiles that do, as from under a desk. */
  const spacious: Bytes;
  const within: Bytes;
  /** Whether it faces others from less than its own width away, as a slat does. */
  const inGap: Bytes;
}

/** This share of a spacious tile's rays go further than so many metres, kept within so many texels; and few meet backs. */
const FAR_SHARE: f32 = 0.3;
const FAR_METRES: f32 = 1;
const LEAST_TEXELS: f32 = 10;
const MOST_TEXELS: f32 = 32;
const MOST_BACKS: f32 = 0.1;
/** This share of the rays of a tile within a room meet spacious ones. */
const SEEN_SHARE: f32 = 0.05;
/** A tile is in a gap if this share of its rays meet near tiles that face it, to within this cosine. */
const GAP_SHARE: f32 = 0.15;
const FACING: f32 = 0.5;

/** Whether a tile lies deep in a gap, as between books, where no noise shows. */
export function isCrevice(tile: i32): bool {
  return rooms.inGap[tile] > rooms.within[tile];
}

function isInGap(tile: i32): bool {
  const normal = patches.normals[tile];
  const width = sqrt(patches.areas[tile]);
  let rays: f32 = 0;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    const other = hits.columns[at];
    if (other >= patches.count || abs(dot(sub(patches.centers[other], patches.centers[tile]), normal)) > width)
      continue;
    if (dot(patches.normals[other], normal) < -FACING) rays += hits.values[at];
  }
  return rays > GAP_SHARE * (raysShotBy(tile) as f32);
}

/** @job For each tile. */
export function judgeSpace(tile: i32): void {
  if (isSensor(patches.anchors[tile]) || assembly.backShares[tile] > MOST_BACKS) return;
  const chart = chartOf(patches.anchors[tile]);
  // The leaves of a tree make no room.
  if (charts.budgets[chart] < 1) return;
  rooms.inGap[tile] = isInGap(tile) as u8;
  const texelSize = charts.texelSize[chart];
  const far = clamp(FAR_METRES, LEAST_TEXELS * texelSize, MOST_TEXELS * texelSize);
  let rays: f32 = 0;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    const target = hits.columns[at];
    if (target >= patches.count || length(sub(patches.centers[target], patches.centers[tile])) > far)
      rays += hits.values[at];
  }
  rooms.spacious[tile] = (rays > FAR_SHARE * (raysShotBy(tile) as f32)) as u8;
}

/** @job For each tile. */
export function judgeRoom(tile: i32): void {
  let rays: f32 = 0;
  for (let at = hits.starts[tile]; !rooms.spacious[tile] && at < hits.ends[tile]; at++)
    if (hits.columns[at] < patches.count && rooms.spacious[hits.columns[at]]) rays += hits.values[at];
  rooms.within[tile] = rooms.spacious[tile] | ((rays > SEEN_SHARE * (raysShotBy(tile) as f32)) as u8);
}
