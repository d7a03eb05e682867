import type { EnergyBalance } from '../model/diagnostics.js';
import { add, ORIGIN, scale, subtract, type Vector } from '../model/geometry/vector.js';
import type { FormFactors } from './matrix/form-factors.js';
import type { BrightTiles } from './photons/bright-tiles.js';
import type { FirstHits } from './photons/first-hits.js';
import { isSun } from './photons/sources.js';
import type { TileLight } from './solve/tile-system.js';

/** Of elements of four numbers, from `first` up to `end`. */
function total(first: number, end: number, flux: (i: number, element: number) => number): Vector {
  const sums: [number, number, number] = [0, 0, 0];
  for (let element = first; element < end; element++)
    for (let k = 0; k < 3; k++) sums[k] += flux(4 * element + k, element);
  return sums;
}

/**
 * One layer's balance. What is emitted comes from the lights' own figures and their first hits, what is absorbed from
 * the finished `irradiance` of the tiles, and what is lost after bouncing from the tiles' rays. On bright tiles, the
 * paths tell what is absorbed and lost.
 */
export function balanceEnergy(
  firstHits: readonly FirstHits[],
  { hits: { patches, targets }, frontShares, backShares }: FormFactors,
  { first, photons }: TileLight,
  irradiance: ArrayLike<number>,
  bright?: BrightTiles,
): EnergyBalance {
  const { count, weights, colors } = patches;
  const overLights = (local: (hits: FirstHits) => number, sun: (hits: FirstHits) => number = () => 0): Vector =>
    firstHits.reduce((sum, hits) => add(sum, scale(hits.flux, (isSun(hits.light) ? sun : local)(hits))), ORIGIN);
  const overOrdinary = (density: (i: number, tile: number) => number): Vector =>
    total(0, count, (i, tile) => (bright?.nearRadii[tile] ? 0 : weights[tile] * density(i, tile)));
  const delivered = (start: number, end: number): Vector => total(start, end, (i) => photons?.delivered[i] ?? 0);
  const reflected = (i: number): number => first.reflected[i] + colors[i] * (irradiance[i] - first.direct[i]);
  return {
    emitted: add(
      overLights(
        () => 1,
        ({ front }) => front,
      ),
      total(0, count, (i, tile) => weights[tile] * first.sky[i]),
    ),
    absorbed: add(
      overOrdinary((i) => irradiance[i] - reflected(i)),
      subtract(
        total(0, 1, (i) => photons?.brought[i] ?? 0),
        delivered(0, targets),
      ),
    ),
    escaped: [
      overLights(({ escaped }) => escaped),
      overOrdinary((i, tile) => reflected(i) * Math.max(0, 1 - frontShares[tile] - backShares[tile])),
      delivered(count + 1, targets),
    ].reduce(add),
    lostOnBacks: [
      overLights(({ back }) => back),
      overOrdinary((i, tile) => reflected(i) * backShares[tile]),
      delivered(count, count + 1),
    ].reduce(add),
  };
}
