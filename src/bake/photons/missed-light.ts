// Light may land where no texel is sampled: within a hair of a thin glowing strip, or in a narrow spot at a rug's edge.
import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { strength } from '../../compute/shared.js';
import { dot } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { Patches } from '../atlas/patches.js';
import { isPhysical } from '../lights/layers.js';
import type { FirstHits } from './first-hits.js';
import { isSun } from './sources.js';

/** Paths are not worth their time for less than this share of the photons. */
const SLIGHT = 0.003;

/** The flux that photons bring from lamps and emitters, to each tile where that is plainly more than its `direct` irradiance holds. */
export async function findMissedLight(
  kernel: Kernel,
  patches: Patches,
  direct: Float32Array,
  firstHits: readonly FirstHits[],
): Promise<Map<number, number>> {
  const { arena } = kernel;
  const local = firstHits.filter(({ light }) => ('kind' in light ? !isSun(light) && isPhysical(light) : !light.broad));
  const photons = totalOf(local.map(({ tiles }) => tiles.length));
  return arena.scope(async () => {
    const [landings, missed] = [photons, patches.count + 1].map((length) => arena.array(Int32Array, length));
    const [fluxes, caught] = [photons, patches.count].map((length) => arena.array(Float32Array, length));
    for (let i = 0, at = 0; i < local.length; at += local[i++].tiles.length) {
      landings.set(local[i].tiles, at);
      fluxes.fill(dot(local[i].flux, local[i].kept.front) / local[i].landed, at, at + local[i].tiles.length);
    }
    const variances = arena.array(Float64Array, patches.count);
    const catching = { photons, tiles: landings, fluxes, direct, caught, variances, missed };
    await jobs.catchPhotons(kernel, 1, { patches, catching });
    const tiles = [...missed.subarray(0, missed.indexOf(-1))];
    const lackOf = (tile: number): number => caught[tile] - patches.weights[tile] * strength(direct, tile);
    const lacking = totalOf(tiles.map((tile) => (lackOf(tile) * caught[tile]) / variances[tile]));
    return new Map(
      lacking > SLIGHT * totalOf(local.map(({ landed }) => landed)) ? tiles.map((tile) => [tile, caught[tile]]) : [],
    );
  });
}
