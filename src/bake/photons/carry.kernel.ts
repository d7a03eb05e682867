// The light that paths carry, once it is known what shines on their starts.
import { Vectors } from '../../compute/arrays.kernel';
import { add, mul, splat, upper, withW } from '../../compute/vector.kernel';
import { paths } from './tables.kernel';

declare namespace shining {
  /** The radiosity of skies and broad emitters, for each target of the tiles' rays; and what each tile reflects, unless it is bright. */
  const glow: Vectors;
  const seen: Vectors;
  const tiles: i32;
}

/** In lumens. */
export declare namespace carriage {
  /** What each path brings onto the bright tiles from elsewhere. */
  const arrivals: Vectors;
  /** From the chosen bounce of each path, and the sum of those on each tile. */
  const fluxes: Vectors;
  const reflected: Vectors;
  /** To each target of the tiles' rays. */
  const delivered: Vectors;
}

function radiosityOf(target: i32): v128 {
  const glow = shining.glow[target];
  return target < shining.tiles ? add(glow, upper(shining.seen[target], splat(0))) : glow;
}

/** @job For each path. */
export function carryPath(path: i32): void {
  const flux = withW(add(paths.direct[path], mul(paths.gains[path], radiosityOf(paths.from[path]))), 0);
  carriage.arrivals[path] = flux;
  carriage.fluxes[path] = mul(flux, paths.reflected[path]);
}

/** @job Once. */
export function sumReflected(_: i32): void {
  for (let path = 0; path < paths.count; path++)
    carriage.reflected[paths.tiles[path]] = add(carriage.reflected[paths.tiles[path]], carriage.fluxes[path]);
}

/** @job Once. */
export function sumDelivered(_: i32): void {
  for (let path = 0; path < paths.count; path++) {
    const target = paths.to[path];
    carriage.delivered[target] = add(carriage.delivered[target], mul(carriage.arrivals[path], paths.carried[path]));
  }
}
