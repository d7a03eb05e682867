// Which tiles are so dim that a little sky matters to them.
import { Floats, Vectors } from '../../compute/arrays.kernel';
import { sum } from '../../compute/vector.kernel';
import { assembly } from '../matrix/tables.kernel';

/** For each tile. */
export declare namespace gloom {
  /**
   * The least, over the layers, of its light from all but the sky, as a share of what an open sky would give.
   * It is 1 if the tile's own rays find enough of the sky.
   */
  const ambient: Floats;
  /** The most, over the layers, of its radiosity, as a share of the sky's. */
  const glare: Floats;
}

/** One layer's light. Floats are summed over the channels. */
declare namespace daylight {
  /** The mean radiosity of its sky. */
  const sky: f32;
  /** For each tile: all its irradiance, that which its rays brought straight from what glows, and its radiosity. */
  const irradiance: Floats;
  const gathered: Vectors;
  const seen: Vectors;
}

/** A tile with more ambient light, or more sky in view, than these is not gloomy. */
const MOST_AMBIENT: f32 = 0.03;
const MOST_SKY: f32 = 0.15;
/** Nor is one with more backs in view, which is probably inside something. */
const MOST_BACKS: f32 = 0.25;
const ROUNDING: f32 = 1e-6;

/** The share of a tile's rays that reached the sky. */
export function skyShareOf(tile: i32): f32 {
  const share: f32 = 1 - assembly.frontShares[tile] - assembly.backShares[tile];
  return share > ROUNDING ? share : 0;
}

/** @job For each tile. */
export function measureGloom(tile: i32): void {
  const ambient = max<f32>(0, daylight.irradiance[tile] - sum(daylight.gathered[tile])) / daylight.sky;
  const isDim = ambient < min(MOST_AMBIENT, gloom.ambient[tile]) && skyShareOf(tile) < MOST_SKY;
  if (isDim && assembly.backShares[tile] < MOST_BACKS) gloom.ambient[tile] = ambient;
  gloom.glare[tile] = max(gloom.glare[tile], sum(daylight.seen[tile]) / daylight.sky);
}
