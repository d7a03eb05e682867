import { jobs } from '../compute/boundary.js';
import { together } from '../compute/job.js';
import type { Kernel } from '../compute/kernel.js';
import { times } from '../model/color.js';
import type { EnergyBalance } from '../model/diagnostics.js';
import { add, ORIGIN, subtract, type Vector } from '../model/geometry/vector.js';
import { UNCHANGED } from '../model/mix.js';
import { sumVectors } from './atlas/sums.js';
import type { SampledScene } from './atlas/texels.js';
import { glows, type Sources } from './lights/layers.js';
import type { FormFactors } from './matrix/form-factors.js';
import { addGlow, collect, type Hits } from './matrix/hemisphere.js';
import { type BrightTiles, nearRadiiOf } from './photons/bright-tiles.js';
import type { FirstHits } from './photons/first-hits.js';
import { isSun } from './photons/sources.js';
import type { Incoming } from './solve/tile-system.js';

type Kept = FirstHits['kept'];

/** The flux that a sky casts straight on the surfaces, by the cells' rays. The tiles have too few to tell it within 0.1%. */
export async function measureSkyFlux(
  kernel: Kernel,
  sampled: SampledScene,
  cells: Hits,
  { sky }: Sources,
): Promise<Vector> {
  const skyAlone = { sky, broad: [] };
  if (!glows(skyAlone)) return ORIGIN;
  const { weights, firstOfSurface } = cells.patches;
  return kernel.arena.scope(async () => {
    const glow = addGlow(kernel.arena.vectors(cells.targets), sampled, cells.patches, skyAlone);
    const irradiance = await collect(kernel, cells, glow);
    return sumVectors(kernel, irradiance, [0, firstOfSurface[firstOfSurface.length - 2]], weights);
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
  const delivered = (start: number, end: number): Promise<Vector> | Vector =>
    photons ? sumVectors(kernel, photons.delivered, [start, end]) : ORIGIN;
  const [absorbed, escaped, lostOnBacks, hiddenSky, onFronts, onBacks, outward] = await arena.scope(async () => {
    const fates = { absorbed: arena.vectors(count), escaped: arena.vectors(count), lostOnBacks: arena.vectors(count) };
    const balance = { irradiance, hiddenSky: first.hiddenSky, ...fates };
    const data = { patches, rows, assembly, incoming: first, balance };
    await jobs.balanceTile(kernel, count, {
      ...data,
      bright: { nearRadii: nearRadiiOf(kernel, patches, bright) },
    });
    const fluxes = [...Object.values(fates), first.hiddenSky].map((each) =>
      sumVectors(kernel, each, [0, count], weights),
    );
    return together([...fluxes, delivered(0, count), delivered(count, count + 1), delivered(count + 1, targets)]);
  });
  const overLights = (local: (kept: Kept) => Vector, sun: (kept: Kept) => Vector = () => ORIGIN): Vector =>
    firstHits.reduce((sum, { flux, light, kept }) => add(sum, times(flux, (isSun(light) ? sun : local)(kept))), ORIGIN);
  return {
    emitted: [
      overLights(
        () => UNCHANGED,
        ({ front }) => front,
      ),
      skyFlux,
      hiddenSky,
    ].reduce(add),
    absorbed: [
      overLights(({ front, back, escaped }) => [front, back, escaped].reduce(subtract, UNCHANGED)),
      absorbed,
      [onFronts, onBacks, outward].reduce(subtract, photons?.brought ?? ORIGIN),
    ].reduce(add),
    escaped: [overLights(({ escaped }) => escaped), escaped, outward].reduce(add),
    lostOnBacks: [overLights(({ back }) => back), lostOnBacks, onBacks].reduce(add),
  };
}
