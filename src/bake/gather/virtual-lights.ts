import { jobs, MAX_PICKS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, type Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Cells } from './cells.js';
import { Smoother } from './denoise.js';
import type { Scouted } from './scouts.js';

/** Samples that measure a cell's noise. It takes fewer if its scouts found little, and some even if they found nothing. */
const PILOT = 12;
const UNSEEN = 2;
/** In each further round, a cell is sampled anew if it needs this many times its samples. The last catches lone, strong ones. */
const GAINS = [2, 3];
/** The share of the noise that plain odds foretell which remains when samples are stratified and guided. */
const ODDS = 0.3;
const MAX_SAMPLES = 2048;
/** Samples go by this power of the noise's power, and that by this power of a cell's size. */
const POWER = 0.65;
const SIZE = 0.3;
/** Samples in all, as a share of the cells' own rays. */
const BUDGET = 0.15;
/** Shadow rays for each sensor, and for all of them. */
const SENSOR_SAMPLES = { each: MAX_PICKS, least: 256, all: 2 ** 21 };

/**
 * How many samples each cell needs, from the relative noise power that those `taken` left. Where that would
 * be over the budget, the noisiest and largest cells get the most.
 */
function countSamples(
  { first }: Patches,
  taken: Float32Array,
  power: Float32Array,
  noise: number,
  budget: number,
): Float32Array {
  const wanted = taken.map((count, cell) => {
    const size = (first[cell + 1] - first[cell]) / 16;
    return Math.min(MAX_SAMPLES, count * ((power[4 * cell] * size ** SIZE) / noise ** 2) ** POWER);
  });
  const factor = Math.min(1, budget / wanted.reduce((a, b) => a + b, 0));
  return wanted.map((count) => count * factor);
}

/**
 * The irradiance that bright tiles cast on each cell from beyond their near radius, with a sample of its noise.
 * A few samples first measure that noise. Cells that need more are then sampled anew, up to twice. Their `moments` come with it.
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
  const result = arena.vectors(cells.count);
  const moments = arena.vectors(cells.count);
  if (!scouted) return { virtual: result, moments };
  await arena.scope(async () => {
    const virtualGather = {
      samples: arena.array(Float32Array, cells.count),
      irradiance: arena.vectors(cells.count),
      moments,
    };
    const sample = async (samples: Float32Array, round: number): Promise<void> => {
      virtualGather.samples.set(samples);
      const random = { seed: ~(seed + round) };
      await jobs.gatherVirtualLights(kernel, cells.count, {
        ...sampled,
        ...scouted,
        ...neighbourhood,
        guide: tiles,
        virtualGather,
        random,
      });
      for (let i = 0; i < result.length; i++) if (samples[i >> 2] > 0) result[i] = virtualGather.irradiance[i];
    };

    const smoother = new Smoother(kernel, neighbourhood);
    const shares = (
      await smoother.blur(await averageTiles(kernel, sampled, cells, tiles, scouted.scouts.shares))
    ).slice();
    const sensors = sampled.charts.total - sampled.charts.count;
    const { each, least, all } = SENSOR_SAMPLES;
    const taken = new Float32Array(cells.count)
      .map((_, cell) => Math.min(PILOT, 4 * PILOT * shares[4 * cell]) + UNSEEN * shares[4 * cell + 1])
      .fill(Math.max(least, Math.min(each, all / sensors)), cells.count - sensors);
    await sample(taken, 1);

    const power = arena.vectors(cells.count);
    const budget = Math.max(effort.virtualSamples, BUDGET * hits.rows.starts[cells.count]);
    for (const [round, gain] of GAINS.entries()) {
      for (let cell = 0, i = 0; cell < cells.count; cell++, i += 4) {
        if (!(shares[i + 2] > 0 && taken[cell] > 0)) continue;
        // Where few samples get through, a pilot often finds none and measures no noise. The scouts' odds foretell it.
        const foretold = round === 0 ? (ODDS * shares[i] * Math.max(0, shares[i + 1] - shares[i])) / taken[cell] : 0;
        power[i] = Math.min(1, (result[i + 3] / shares[i + 2]) ** 2 + foretold);
      }
      const wanted = countSamples(cells, taken, await smoother.blur(power, 2), effort.virtualNoise, budget);
      const samples = wanted.map((count, cell) => (count > gain * taken[cell] ? Math.round(count) : 0));
      await sample(samples, round + 2);
      for (let cell = 0; cell < cells.count; cell++) taken[cell] = samples[cell] || taken[cell];
    }
  });
  return { virtual: result, moments };
}
