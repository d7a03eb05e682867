// Which gaps a room gets its light through. A tile gives off its mean, so light creeps across it; and slats then pass
// too much, even if they are hardly brighter than the room. Net fluxes tell, since a white room absorbs little.
import { Floats } from '../../compute/arrays.kernel';
import { xOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { rooms } from '../matrix/rooms.kernel';
import { assembly, rows } from '../matrix/tables.kernel';
import { contrast } from './contrast.kernel';
import { brightness } from './tables.kernel';

declare namespace gaps {
  /** For each tile that gaps light: the irradiance that it absorbs, or loses to the sky. Otherwise 0. */
  const losses: Floats;
}

/** Gaps light a tile if they make up for this share of its loss. */
const THROUGH_GAPS: f32 = 0.15;
/** However white, a tile loses this share of its irradiance. */
const LEAST_LOST: f32 = 0.05;
/** A tile in a gap is bright once it makes up for the whole loss of this many times its own area. */
const SUPPLIED: f32 = 0.5;
/** What faces it is then bright too, at this contrast with what it lights. */
const FACING_CONTRAST: f32 = 1.5;

/** What a tile gives along one of its links, less what it gets. @inline */
function netFlux(tile: i32, at: i32): f32 {
  return rows.values[at] * (brightness.radiosity[tile] - brightness.radiosity[rows.columns[at]]);
}

/** @job For each tile. */
export function measureLoss(tile: i32): void {
  if (!rooms.spacious[tile] || rooms.inGap[tile]) return;
  let fromGaps: f32 = 0;
  for (let at = rows.starts[tile], end = rows.ends[tile]; at < end; at++)
    if (rooms.inGap[rows.columns[at]]) fromGaps -= netFlux(tile, at);
  const level = contrast.levels[tile];
  const loss = max(LEAST_LOST * level, level - brightness.radiosity[tile] * assembly.frontShares[tile]);
  if (fromGaps > THROUGH_GAPS * loss * patches.weights[tile]) gaps.losses[tile] = loss;
}

/** @job For each tile: makes it bright, if its contrast has not, by the area that it supplies from a gap. */
export function measureSupply(tile: i32): void {
  if (!rooms.inGap[tile] || xOf(contrast.lit[tile]) > 0) return;
  let area: f32 = 0;
  let levels: f32 = 0;
  for (let at = rows.starts[tile], end = rows.ends[tile]; at < end; at++) {
    const other = rows.columns[at];
    if (gaps.losses[other] === 0) continue;
    const supplied = max<f32>(0, netFlux(tile, at)) / gaps.losses[other];
    area += supplied;
    levels += supplied * contrast.levels[other];
  }
  if (area <= SUPPLIED * patches.weights[tile]) return;
  const lit = f32x4(area, (FACING_CONTRAST * levels) / area, 0, 0);
  contrast.lit[tile] = f32x4.shuffle(lit, contrast.lit[tile], 0, 1, 6, 7);
}
