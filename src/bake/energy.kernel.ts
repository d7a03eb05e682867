// The tiles' part in the energy balance.
import { Vectors } from '../compute/arrays.kernel';
import { add, addScaled, mul, scale, splat, sub, upper } from '../compute/vector.kernel';
import { patches } from './atlas/tables.kernel';
import { assembly, rows } from './matrix/tables.kernel';
import { unpackTint } from './matrix/tints.kernel';
import { bright } from './photons/tables.kernel';
import { incoming } from './solve/tables.kernel';

/** For each tile. */
declare namespace balance {
  /** All but that from a sky whose direct light is not baked; and that. */
  const irradiance: Vectors;
  const hiddenSky: Vectors;
  /** What becomes of the light on it. */
  const absorbed: Vectors;
  const escaped: Vectors;
  const lostOnBacks: Vectors;
}

/** The share of a tile's light that tints absorb on its way to the targets from `first` up to `end`. */
function lostToTints(tile: i32, first: i32, end: i32): v128 {
  let lost = splat(0);
  for (let at = rows.starts[tile]; rows.tinted && at < rows.ends[tile]; at++) {
    if (rows.columns[at] >= first && rows.columns[at] < end)
      lost = addScaled(lost, sub(splat(1), unpackTint(rows.tints[at])), rows.values[at]);
  }
  return scale(lost, 1 / ((rows.starts[tile + 1] - rows.starts[tile]) as f32));
}

/** @job For each tile: what becomes of the light on each m² of it. A bright one is left to the paths. */
export function balanceTile(tile: i32): void {
  if (bright.nearRadii[tile] > 0) return;
  const irradiance = add(balance.irradiance[tile], balance.hiddenSky[tile]);
  const reflected = add(incoming.reflected[tile], mul(patches.colors[tile], sub(irradiance, incoming.direct[tile])));
  const outward = lostToTints(tile, patches.count + 1, i32.MAX_VALUE);
  const kept = sub(splat(1), add(lostToTints(tile, 0, patches.count), outward));
  const open = splat(1 - assembly.frontShares[tile] - assembly.backShares[tile]);
  balance.absorbed[tile] = sub(irradiance, mul(reflected, kept));
  balance.escaped[tile] = mul(reflected, upper(splat(0), sub(open, outward)));
  balance.lostOnBacks[tile] = scale(reflected, assembly.backShares[tile]);
}
