import type { Kernel } from '../compute/kernel.js';
import { times } from '../model/color.js';
import type { EnergyBalance } from '../model/diagnostics.js';
import { add, ORIGIN, subtract, type Vector } from '../model/geometry/vector.js';
import { UNCHANGED } from '../model/mix.js';
import type { SampledScene } from './atlas/texels.js';
import type { Sources } from './lights/layers.js';
import type { FormFactors } from './matrix/form-factors.js';
import { addGlow, collect, type Hits } from './matrix/hemisphere.js';
import { tintOf } from './matrix/sparse-rows.js';
import type { BrightTiles } from './photons/bright-tiles.js';
import type { FirstHits } from './photons/first-hits.js';
import { isSun } from './photons/sources.js';
import type { TileLight } from './solve/tile-system.js';

type Kept = FirstHits['kept'];

/** Of elements of four numbers, from `first` up to `end`. */
function total(first: number, end: number, flux: (i: number, element: number) => number): Vector {
  const sums: [number, number, number] = [0, 0, 0];
  for (let element = first; element < end; element++)
    for (let k = 0; k < 3; k++) sums[k] += flux(4 * element + k, element);
  return sums;
}

/** The flux that a sky casts straight on the surfaces, by the cells' rays. The tiles have too few to tell it within 0.1%. */
export async function measureSkyFlux(
  kernel: Kernel,
  sampled: SampledScene,
  cells: Hits,
  { sky }: Sources,
): Promise<Vector> {
  if (!sky.some((value) => value > 0)) return ORIGIN;
  const { weights, firstOfSurface } = cells.patches;
  return kernel.arena.scope(async () => {
    const glow = addGlow(kernel.arena.vectors(cells.targets), sampled, cells.patches, { sky, broad: [] });
    const irradiance = await collect(kernel, cells, glow);
    return total(0, firstOfSurface[firstOfSurface.length - 2], (i, cell) => weights[cell] * irradiance[i]);
  });
}

/** The shares of each tile's light that tints absorb, as vectors: on its way to other tiles, and on its way out. */
function sharesLostToTints({ patches: { count }, rows }: Hits): Float32Array[] {
  const shares = [new Float32Array(4 * count), new Float32Array(4 * count)];
  for (let tile = 0; rows.tinted && tile < count; tile++) {
    const rays = rows.starts[tile + 1] - rows.starts[tile];
    for (let at = rows.starts[tile]; at < rows.ends[tile]; at++) {
      if (rows.tints[at] === 0 || rows.columns[at] === count) continue;
      const lost = shares[Number(rows.columns[at] > count)];
      for (let k = 0; k < 3; k++) lost[4 * tile + k] += (rows.values[at] * (1 - tintOf(rows, at, k))) / rays;
    }
  }
  return shares;
}

/**
 * One layer's balance. What is emitted comes from the lights' own figures, their first hits and `skyFlux`, what is absorbed from
 * the finished `irradiance` of the tiles, and what is lost after bouncing from the tiles' rays. On bright tiles, the
 * paths tell what is absorbed and lost.
 */
export function balanceEnergy(
  firstHits: readonly FirstHits[],
  skyFlux: Vector,
  { hits, frontShares, backShares }: FormFactors,
  { first, photons }: TileLight,
  irradiance: ArrayLike<number>,
  bright?: BrightTiles,
): EnergyBalance {
  const { patches, targets } = hits;
  const { count, weights, colors } = patches;
  const [tintedWithin, tintedOutward] = sharesLostToTints(hits);
  const overLights = (local: (kept: Kept) => Vector, sun: (kept: Kept) => Vector = () => ORIGIN): Vector =>
    firstHits.reduce((sum, { flux, light, kept }) => add(sum, times(flux, (isSun(light) ? sun : local)(kept))), ORIGIN);
  const overOrdinary = (density: (i: number, tile: number) => number): Vector =>
    total(0, count, (i, tile) => (bright?.nearRadii[tile] ? 0 : weights[tile] * density(i, tile)));
  const delivered = (start: number, end: number): Vector => total(start, end, (i) => photons?.delivered[i] ?? 0);
  const reflected = (i: number): number => first.reflected[i] + colors[i] * (irradiance[i] - first.direct[i]);
  return {
    emitted: [
      overLights(
        () => UNCHANGED,
        ({ front }) => front,
      ),
      skyFlux,
      total(0, count, (i, tile) => weights[tile] * first.hiddenSky[i]),
    ].reduce(add),
    absorbed: [
      overLights(({ front, back, escaped }) => [front, back, escaped].reduce(subtract, UNCHANGED)),
      overOrdinary((i) => irradiance[i] - reflected(i) * (1 - tintedWithin[i] - tintedOutward[i])),
      subtract(
        total(0, 1, (i) => photons?.brought[i] ?? 0),
        delivered(0, targets),
      ),
    ].reduce(add),
    escaped: [
      overLights(({ escaped }) => escaped),
      overOrdinary(
        (i, tile) => reflected(i) * Math.max(0, 1 - frontShares[tile] - backShares[tile] - tintedOutward[i]),
      ),
      delivered(count + 1, targets),
    ].reduce(add),
    lostOnBacks: [
      overLights(({ back }) => back),
      overOrdinary((i, tile) => reflected(i) * backShares[tile]),
      delivered(count, count + 1),
    ].reduce(add),
  };
}
