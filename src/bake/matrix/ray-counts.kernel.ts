// How many rays each tile shoots: more for a large one, and for a bright one, whose links matter most.
import { Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { dot } from '../../compute/vector.kernel';
import { chartOf } from '../atlas/patches.kernel';
import { charts, patches } from '../atlas/tables.kernel';

/** For each tile. */
declare namespace reflecting {
  const irradiance: Vectors;
  const factor: f32;
  const sums: Floats;
}

declare namespace tileRays {
  /** For each tile, in any unit; and the mean of that. */
  const brightness: Floats;
  const mean: f32;
  /** Rays for each m² of graded weight, at the mean brightness. */
  const density: f32;
  const counts: Ints;
}

const MIN_RAYS: f32 = 12;
/** However bright, a tile shoots no more than this many times its share. */
const MAX_BOOST: f32 = 32;

/** @job For each tile: adds a multiple of the light that it reflects, over all channels. */
export function addReflected(tile: i32): void {
  reflecting.sums[tile] += reflecting.factor * dot(patches.colors[tile], reflecting.irradiance[tile]);
}

/** @job For each tile. */
export function countTileRays(tile: i32): void {
  const boost: f32 =
    tileRays.mean > 0 ? min<f32>(MAX_BOOST, 0.6 + (0.4 * tileRays.brightness[tile]) / tileRays.mean) : 1;
  const least = MIN_RAYS * max<f32>(0.5, charts.budgets[chartOf(patches.anchors[tile])]);
  tileRays.counts[tile] = nearest(max(least, tileRays.density * boost * patches.gradedWeights[tile])) as i32;
}
