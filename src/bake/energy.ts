import { jobs } from '../compute/boundary.js';
import type { Kernel } from '../compute/kernel.js';
import { times } from '../model/color.js';
import type { EnergyBalance } from '../model/diagnostics.js';
import { add, ORIGIN, subtract, type Vector, vectorAt } from '../model/geometry/vector.js';
import { UNCHANGED } from '../model/mix.js';
import type { SampledScene } from './atlas/texels.js';
import type { Sources } from './lights/layers.js';
import type { FormFactors } from './matrix/form-factors.js';
import { addGlow, collect, type Hits } from './matrix/hemisphere.js';
import { type BrightTiles, nearRadiiOf } from './photons/bright-tiles.js';
import type { FirstHits } from './photons/first-hits.js';
import { isSun } from './photons/sources.js';
import type { Incoming } from './solve/tile-system.js';

type Kept = FirstHits['kept'];

/** The sum of some of the kernel's vectors, each times its weight if there are `weights`. */
function total(vectors: Float32Array, start: number, end: number, weights?: Float32Array): Vector {
  let [red, green, blue] = [0, 0, 0];
  for (let i = start; i < end; i++) {
    const weight = weights ? weights[i] : 1;
    red += weight * vectors[4 * i];
    green += weight * vectors[4 * i + 1];
    blue += weight * vectors[4 * i + 2];
  }
  return [red, green, blue];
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
    return total(irradiance, 0, firstOfSurface[firstOfSurface.length - 2], weights);
  });
}

/**
 * One layer's balance. What is emitted comes from the lights' own figures, their first hits and `skyFlux`, what is absorbed from
 * the finished `irradiance` of the tiles, and what is lost after bouncing from the tiles' rays. On bright tiles, the
 * paths tell what is absorbed and lost.
 */
export async function balanceEnergy(
  kernel: Kernel,
  firstHits: readonly FirstHits[],
  skyFlux: Vector,
  { hits, ...assembly }: FormFactors,
  { first, photons, irradiance }: Incoming & { irradiance: Float32Array },
  bright?: BrightTiles,
): Promise<EnergyBalance> {
  const { arena } = kernel;
  const { patches, rows, targets } = hits;
  const { count, weights } = patches;
  const [absorbed, escaped, lostOnBacks] = await arena.scope(async () => {
    const fates = { absorbed: arena.vectors(count), escaped: arena.vectors(count), lostOnBacks: arena.vectors(count) };
    const balance = { irradiance: arena.copy(Float32Array, irradiance), ...fates };
    const data = { patches, rows, assembly, incoming: first, balance };
    await jobs.balanceTile(kernel, count, {
      ...data,
      bright: { nearRadii: nearRadiiOf(kernel, patches, bright) },
    });
    return Object.values(fates).map((densities) => total(densities, 0, count, weights));
  });
  const overLights = (local: (kept: Kept) => Vector, sun: (kept: Kept) => Vector = () => ORIGIN): Vector =>
    firstHits.reduce((sum, { flux, light, kept }) => add(sum, times(flux, (isSun(light) ? sun : local)(kept))), ORIGIN);
  const delivered = (start: number, end: number): Vector => (photons ? total(photons.delivered, start, end) : ORIGIN);
  return {
    emitted: [
      overLights(
        () => UNCHANGED,
        ({ front }) => front,
      ),
      skyFlux,
      total(first.hiddenSky, 0, count, weights),
    ].reduce(add),
    absorbed: [
      overLights(({ front, back, escaped }) => [front, back, escaped].reduce(subtract, UNCHANGED)),
      absorbed,
      subtract(photons ? vectorAt(photons.brought, 0) : ORIGIN, delivered(0, targets)),
    ].reduce(add),
    escaped: [overLights(({ escaped }) => escaped), escaped, delivered(count + 1, targets)].reduce(add),
    lostOnBacks: [overLights(({ back }) => back), lostOnBacks, delivered(count, count + 1)].reduce(add),
  };
}
