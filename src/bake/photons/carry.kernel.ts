// The light that paths carry, once it is known what shines on their starts.
import { Doubles, Vectors } from '../../compute/arrays.kernel';
import { add, mul, splat, upper, withW, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { paths } from './tables.kernel';

declare namespace shining {
  /** The radiosity of skies and broad emitters, for each target of the tiles' rays; and what each tile reflects, unless it is bright. */
  const glow: Vectors;
  const seen: Vectors;
  const tiles: i32;
}

/** In lumens. */
export declare namespace carriage {
  /** In all, onto the bright tiles from elsewhere. */
  const brought: Doubles;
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

/** @job Once. */
export function carryPaths(_: i32): void {
  for (let path = 0; path < paths.count; path++) {
    const flux = withW(add(paths.direct[path], mul(paths.gains[path], radiosityOf(paths.from[path]))), 0);
    carriage.brought[0] += xOf(flux);
    carriage.brought[1] += yOf(flux);
    carriage.brought[2] += zOf(flux);
    carriage.fluxes[path] = mul(flux, paths.reflected[path]);
    carriage.reflected[paths.tiles[path]] = add(carriage.reflected[paths.tiles[path]], carriage.fluxes[path]);
    carriage.delivered[paths.to[path]] = add(carriage.delivered[paths.to[path]], mul(flux, paths.carried[path]));
  }
}
