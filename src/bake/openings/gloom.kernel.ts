// Which tiles are so dim that a rare ray to something far brighter matters to them.
import { Floats, Vectors } from '../../compute/arrays.kernel';
import { add, sum } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { rooms } from '../matrix/rooms.kernel';
import { rows } from '../matrix/tables.kernel';

/** One layer's light, summed over the channels, with a mean irradiance of 1. */
export declare namespace gloom {
  /** For each target of the tiles' rays: its radiosity; and the same, but 0 if photons carry that. */
  const radiosity: Floats;
  const glare: Floats;
  /** For each tile: its irradiance from all but rare, bright rays. It is infinite unless it is in a room. */
  const ambient: Floats;
  /** For each tile: the greatest glare that its rays met, as a multiple of that. It is finite, even in the dark. */
  const contrasts: Floats;
}

/** The same as it was solved. */
declare namespace roughLight {
  const mean: f32;
  /** For each target. */
  const glow: Vectors;
  /** For each tile. */
  const seen: Vectors;
  const direct: Vectors;
  const nearRadii: Floats;
}

/** Rays that are this many times brighter than their tile's mean are rare. */
const RARE: f32 = 8;

/** @job For each target. */
export function measureGlare(target: i32): void {
  const glow = roughLight.glow[target];
  gloom.radiosity[target] = sum(target < patches.count ? add(glow, roughLight.seen[target]) : glow) / roughLight.mean;
  if (target >= patches.count || roughLight.nearRadii[target] === 0) gloom.glare[target] = gloom.radiosity[target];
}

/** The mean, over a tile's rays, of the glare that is at most `most`, and of all that photons carry. */
function meanUpTo(tile: i32, most: f32): f32 {
  let total: f32 = 0;
  for (let at = rows.starts[tile]; at < rows.ends[tile]; at++)
    if (gloom.glare[rows.columns[at]] <= most) total += rows.values[at] * gloom.radiosity[rows.columns[at]];
  return total / ((rows.starts[tile + 1] - rows.starts[tile]) as f32);
}

/** @job For each tile. */
export function measureGloom(tile: i32): void {
  const ambient = meanUpTo(tile, RARE * meanUpTo(tile, Infinity)) + sum(roughLight.direct[tile]) / roughLight.mean;
  gloom.ambient[tile] = rooms.within[tile] ? ambient : Infinity;
  let glare: f32 = 0;
  for (let at = rows.starts[tile]; at < rows.ends[tile]; at++) glare = max(glare, gloom.glare[rows.columns[at]]);
  gloom.contrasts[tile] = glare > 0 ? min<f32>(1e30, glare / gloom.ambient[tile]) : 0;
}
