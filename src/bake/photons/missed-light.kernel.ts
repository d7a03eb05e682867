// Counts the photons that land on each tile, to check its texels by.
import { Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { sum } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';

declare namespace catching {
  /** For each photon: the tile that takes it, if that is not negative, and its flux. */
  const photons: i32;
  const tiles: Ints;
  const fluxes: Floats;
  /** For each tile: its irradiance by its texels; the flux that it caught, and the variance of that. */
  const direct: Vectors;
  const caught: Floats;
  const variances: Doubles;
  /** The tiles whose texels have missed light, and then -1. */
  const missed: Ints;
}

/** Texels have missed light if photons bring this many times as much, and as many of their own deviations more. */
const FACTOR: f64 = 1.05;
const DEVIATIONS: f64 = 3;

/** @job Once. */
export function catchPhotons(_: i32): void {
  for (let photon = 0; photon < catching.photons; photon++) {
    const tile = catching.tiles[photon];
    if (tile < 0) continue;
    const flux = catching.fluxes[photon] as f64;
    catching.caught[tile] += flux as f32;
    catching.variances[tile] += flux * flux;
  }
  let count = 0;
  for (let tile = 0; tile < patches.count; tile++) {
    const found = (patches.weights[tile] * sum(catching.direct[tile])) as f64;
    if ((catching.caught[tile] as f64) > FACTOR * found + DEVIATIONS * sqrt(catching.variances[tile]))
      catching.missed[count++] = tile;
  }
  catching.missed[count] = -1;
}
