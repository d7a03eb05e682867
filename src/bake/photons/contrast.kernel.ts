// How much surface each tile lights that is far darker than itself. Crevices do not count.
import { Floats, Vectors } from '../../compute/arrays.kernel';
import { patches } from '../atlas/tables.kernel';
import { isCrevice } from '../matrix/rooms.kernel';
import { rows } from '../matrix/tables.kernel';
import { brightness } from './tables.kernel';

export declare namespace contrast {
  /**
   * For each tile: the darker area that it lights, and the irradiance past which a tile that faces it is bright too; or
   * zeros, if it is not bright. Then the same, were it `GAP_GAIN` times as bright.
   */
  const lit: Vectors;
  /** For each tile: its irradiance, as far as that can be trusted to be low. */
  const levels: Floats;
}

/** A tile is bright once its lit part lights this many times its own area, of surface that is darker by the contrast. */
const BRIGHT: f32 = 2;
/** A tile's level is at least this share of what the others cast on it. */
const LEAST_LEVEL: f32 = 0.5;
const CONTRAST: f32 = 12;
/**
 * The first solution spreads light over whole tiles, and so lets it out of a gap too easily. The contrast there may be
 * this many times more.
 */
const GAP_GAIN: f32 = 3;

/**
 * @job For each tile. Beside far brighter light, the diagonal's correction can leave the solution near zero, and any tile
 * would then seem bright against it. What the other tiles cast cannot be so low.
 */
export function measureLevel(tile: i32): void {
  let cast: f32 = 0;
  let links: f32 = 0;
  for (let at = rows.starts[tile], end = rows.ends[tile]; at < end; at++) {
    cast += rows.values[at] * max<f32>(0, brightness.radiosity[rows.columns[at]]);
    links += rows.values[at];
  }
  contrast.levels[tile] = max(brightness.irradiance[tile], (LEAST_LEVEL * cast) / max(links, patches.weights[tile]));
}

function litBy(tile: i32, gain: f32): v128 {
  const radiosity = brightness.radiosity[tile];
  const peak = gain * brightness.peak[tile];
  let area: f32 = 0;
  let logs: f32 = 0;
  for (let at = rows.starts[tile], end = rows.ends[tile]; at < end; at++) {
    const flux = rows.values[at] * radiosity;
    const lux = max(contrast.levels[rows.columns[at]], flux / patches.weights[rows.columns[at]]);
    if (peak <= CONTRAST * lux || lux === 0 || isCrevice(rows.columns[at])) continue;
    // The other tile counts by the share of its light that comes from this one.
    area += flux / lux;
    logs += (flux / lux) * Mathf.log(lux);
  }
  const bright = area * peak > BRIGHT * patches.weights[tile] * radiosity;
  return bright ? f32x4(area, (CONTRAST / GAP_GAIN) * Mathf.exp(logs / area), 0, 0) : f32x4(0, 0, 0, 0);
}

/** @job For each tile. */
export function measureContrast(tile: i32): void {
  // The solver's error leaves some dark tiles below zero.
  if (!(brightness.radiosity[tile] > 0)) return;
  const inGap = litBy(tile, GAP_GAIN);
  if (v128.any_true(inGap)) contrast.lit[tile] = f32x4.shuffle(litBy(tile, 1), inGap, 0, 1, 4, 5);
}
