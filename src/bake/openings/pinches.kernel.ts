// Finds where the tiles' rays to the sky squeeze through something.
import { Floats, Vectors } from '../../compute/arrays.kernel';
import { hitDistance } from '../../compute/rays/hit.kernel';
import { add, addScaled, cross, normalize, scale, sum, tangentOf, withW } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { escapeDirection, replayToSky, send } from '../matrix/hemisphere.kernel';
import { nextRandom } from '../matrix/origins.kernel';
import { rows } from '../matrix/tables.kernel';

/** For each tile. */
export declare namespace gloom {
  /** The least, over the layers, of its light from all but the sky, as a share of what an open sky would give. */
  const ambient: Floats;
  /** The share of its rays that reached the sky. */
  const skyShares: Floats;
}

/** One layer's light. Floats are summed over the channels. */
declare namespace daylight {
  /** The mean radiosity of its sky. */
  const sky: f32;
  /** For each tile: all its irradiance, and that which its rays brought straight from what glows. */
  const irradiance: Floats;
  const gathered: Vectors;
}

declare namespace pinches {
  /** Only one tile in so many is asked. */
  const stride: i32;
  /** For each: where one of its rays was pinched, and how far from it; or zeros. */
  const points: Vectors;
}

/** A tile with more ambient light, or more sky in view, than these finds enough of the sky by itself. @shared */
export const MOST_AMBIENT: f32 = 0.03;
/** @shared */
export const MOST_SKY: f32 = 0.15;
/** The tangents of the narrowest and the widest cone about a ray that are tried. */
const NARROWEST: f32 = 0.008;
const WIDEST: f32 = 0.3;
/** Two things pinch a ray if neither is this many times further along it. */
const ABREAST: f32 = 1.6;

/** @job For each tile. */
export function measureGloom(tile: i32): void {
  const ambient = max<f32>(0, daylight.irradiance[tile] - sum(daylight.gathered[tile])) / daylight.sky;
  let hits: f32 = 0;
  for (let at = rows.starts[tile]; at < rows.ends[tile]; at++)
    if (rows.columns[at] > patches.count) hits += rows.values[at];
  gloom.ambient[tile] = min(gloom.ambient[tile], ambient);
  gloom.skyShares[tile] = hits / ((rows.starts[tile + 1] - rows.starts[tile]) as f32);
}

export function isGloomy(tile: i32): bool {
  return gloom.ambient[tile] < MOST_AMBIENT && gloom.skyShares[tile] < MOST_SKY;
}

/** One over how far along the ray a probe beside it is stopped, or 0. For a plane, that is linear in `aside`. */
function nearnessOf(texel: i32, direction: v128, aside: v128, widening: f32): f32 {
  const met = send(texel, normalize(add(direction, aside)), Infinity, nextRandom());
  return met < 0 ? 0 : widening / hitDistance;
}

/** How far along a ray lies the narrowest place that stops probes on two opposite sides of it, or 0. */
function findPinch(texel: i32, direction: v128): f32 {
  for (let spread = NARROWEST; spread < WIDEST; spread *= 2) {
    const widening = sqrt<f32>(1 + spread * spread);
    let side = tangentOf(direction);
    for (let eighth = 0; eighth < 4; eighth++, side = normalize(add(side, cross(direction, side)))) {
      const left = nearnessOf(texel, direction, scale(side, spread), widening);
      const right: f32 = left > 0 ? nearnessOf(texel, direction, scale(side, -spread), widening) : 0;
      if (max(left, right) < ABREAST * min(left, right)) return 2 / (left + right);
    }
  }
  return 0;
}

/** @job For each tile that is asked. */
export function pinchRay(item: i32): void {
  const tile = item * pinches.stride;
  const texel = isGloomy(tile) && gloom.skyShares[tile] > 0 ? replayToSky(tile) : -1;
  if (texel < 0) return;
  const distance = findPinch(texel, escapeDirection);
  pinches.points[item] = withW(addScaled(texels.origins[texel], escapeDirection, distance), distance);
}
