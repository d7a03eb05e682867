// How dim the scene's rooms get. The inside of a cupboard is no room, however much of a scene such places are.
import { Ints } from '../../compute/arrays.kernel';
import { length, sub, zOf } from '../../compute/vector.kernel';
import { chartOf } from '../atlas/patches.kernel';
import { charts, patches } from '../atlas/tables.kernel';
import { isSensor } from '../atlas/texel.kernel';
import { hits } from '../matrix/tables.kernel';
import { aim, guidance } from './tables.kernel';

declare namespace dimness {
  /** The texels in rooms, by how many times the scene's mean irradiance must be halved to fall below theirs. */
  const texels: Ints;
}

/** Light is counted down to this many halvings: starlight, if the mean is daylight. @shared */
export const OCTAVES = 26;
/** What is brighter than this many is never too dim to matter. @shared */
export const DIM = 8;
/** In a room, this share of a tile's rays go further than so many metres or texels, and few meet backs. */
const FAR_SHARE: f32 = 0.3;
const FAR_METRES: f32 = 1;
const FAR_TEXELS: f32 = 32;
const MOST_BACKS: f32 = 0.1;

function isInRoom(tile: i32): bool {
  const far = min(FAR_METRES, FAR_TEXELS * charts.texelSize[chartOf(patches.anchors[tile])]);
  let rays: f32 = 0;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    const target = hits.columns[at];
    if (target >= patches.count || length(sub(patches.centers[target], patches.centers[tile])) > far)
      rays += hits.values[at];
  }
  return rays > FAR_SHARE * ((hits.starts[tile + 1] - hits.starts[tile]) as f32) && zOf(aim.survey[tile]) < MOST_BACKS;
}

/** @job For each tile. */
export function measureDimness(tile: i32): void {
  if (isSensor(patches.anchors[tile])) return;
  const octave = ceil(-Mathf.log2(guidance.gathered[tile] + guidance.direct[patches.anchors[tile]]));
  if (!(octave >= (DIM as f32) && octave <= (OCTAVES as f32)) || !isInRoom(tile)) return;
  atomic.add<i32>(dimness.texels.slot(octave as i32), patches.first[tile + 1] - patches.first[tile]);
}
