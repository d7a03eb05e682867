import { jobs, MAX_PICKS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, type Patches } from '../atlas/patches.js';
import { sumOf } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Cells } from './cells.js';
import { Smoother } from './denoise.js';
import type { Scouted } from './scouts.js';

/** Samples in all may be this share of the cells' own rays. */
const BUDGET = 0.12;
/** A scene with fewer cells than this has time to spare, so up to this factor multiplies its samples and divides its noise. */
const SPARE = { cells: 25_000, factor: 2 };
/** Shadow rays for each sensor, and for all of them. */
const SENSOR_SAMPLES = { each: MAX_PICKS, least: 256, all: 2 ** 21 };
/** Most samples go to the few cells around the bright tiles, which lie in runs. */
const GRAIN = 32;

/**
 * The irradiance that bright tiles cast on each cell from beyond their near radius, with a sample of its noise; and its
 * moment. The scouts foretell how many samples a cell needs. One that turns out far noisier is sampled anew.
 */
export async function gatherVirtualLights(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Patches,
  scouted: Scouted | undefined,
  { hits, neighbourhood }: Cells,
  { effort, seed }: Sampling,
): Promise<{ virtual: Float32Array; moments: Float32Array }> {
  const { arena } = kernel;
  const cells = hits.patches;
  const [irradiance, moments] = [0, 1].map(() => arena.vectors(cells.count));
  if (!scouted) return { virtual: irradiance, moments };
  await arena.scope(async () => {
    const [samples, variances, taken] = [0, 1, 2].map(() => arena.array(Float32Array, cells.count));
    const ofTiles = await averageTiles(kernel, sampled, cells, tiles, scouted.scouts.shares);
    const smoother = new Smoother(kernel, neighbourhood);
    const shares = await new Smoother(kernel, neighbourhood).blur(ofTiles);
    const spare = Math.max(1, Math.min(SPARE.factor, SPARE.cells / cells.count));
    const budget = Math.max(spare * effort.virtualSamples, BUDGET * hits.rows.starts[cells.count]);
    const sampleCounts = { shares, powers: arena.vectors(cells.count), taken, noise: effort.virtualNoise / spare };
    const virtualGather = { samples, irradiance, moments, variances };
    const data = { ...sampled, ...scouted, ...neighbourhood, guide: tiles, virtualGather, sampleCounts };
    const sensors = sampled.charts.total - sampled.charts.count;
    const count = cells.count - sensors;
    const shareOut = async (): Promise<void> => {
      const powers = await smoother.blur(sampleCounts.powers);
      for (let factor = Infinity, total = Infinity; total > 1.05 * budget; ) {
        await jobs.shareSamples(kernel, count, { ...data, sampleCounts: { ...sampleCounts, powers, factor } });
        total = sumOf(samples);
        factor = Math.min(factor, 4) * (budget / total);
      }
    };
    const sample = (round: number): Promise<void> =>
      jobs.gatherVirtualLights(kernel, cells.count, { ...data, random: { seed: ~(seed + round) } }, { grain: GRAIN });

    await jobs.foretellNoise(kernel, cells.count, data);
    await shareOut();
    await jobs.addUnseen(kernel, count, data);
    samples.fill(Math.max(SENSOR_SAMPLES.least, Math.min(SENSOR_SAMPLES.each, SENSOR_SAMPLES.all / sensors)), count);
    await sample(1);

    await jobs.measureNoise(kernel, cells.count, data);
    await shareOut();
    await jobs.keepGain(kernel, count, data);
    await sample(2);
  });
  return { virtual: irradiance, moments };
}
