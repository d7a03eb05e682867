import { totalOf } from '../../model/total.js';
import type { BrightTiles } from './bright-tiles.js';
import type { FirstHits } from './first-hits.js';
import { isSun, type Light } from './sources.js';

/** The share of the paths that go by flux alone, since a light's few first hits may all have missed the bright tiles. */
const BY_FLUX = 0.2;

/** The tile of each photon that has landed on a bright one. */
function brightLandings(tiles: Int32Array, areasLit: Float32Array): number[] {
  const bright: number[] = [];
  for (let i = 0; i < tiles.length; i++) if (tiles[i] >= 0 && areasLit[tiles[i]] > 0) bright.push(tiles[i]);
  return bright;
}

/**
 * Paths go mostly by the area that each lamp or emitter lights by way of bright tiles. By flux, a floodlight outside
 * would leave none for a cove indoors.
 */
export function boostsOf({ areasLit }: BrightTiles, firstHits: readonly FirstHits[]): Map<Light, number> {
  const local = firstHits.filter(({ light, flux }) => !isSun(light) && totalOf(flux) > 0);
  const fluxes = local.map(({ flux }) => totalOf(flux));
  const landings = local.map(({ tiles }) => brightLandings(tiles, areasLit));
  const caught = new Float64Array(areasLit.length);
  for (const [i, tiles] of landings.entries())
    for (const tile of tiles) caught[tile] += fluxes[i] / local[i].tiles.length;
  // For each lumen.
  const areas = landings.map(
    (tiles, i) => totalOf(tiles.map((tile) => areasLit[tile] / caught[tile])) / local[i].tiles.length,
  );
  const mean = totalOf(areas.map((area, i) => area * fluxes[i])) / totalOf(fluxes);
  return new Map(local.map(({ light }, i) => [light, BY_FLUX + (1 - BY_FLUX) * (areas[i] / mean || 0)]));
}
