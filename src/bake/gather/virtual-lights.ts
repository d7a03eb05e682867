import { jobs, MAX_PICKS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, type Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Cells } from './cells.js';
import { Smoother } from './denoise.js';
import type { Scouted } from './scouts.js';

/** A cell's noise is taken to fall in step with its samples, from what plain chance leaves at this many. */
const STRATIFIED = 32;
/** Samples for a cell in whose direction the scouts found nothing, if what is hidden from it could be all its light. */
const UNSEEN = 4;
/** A cell is sampled anew if its own noise shows that it needs this many times its samples. */
const GAIN = 2.5;
const MAX_SAMPLES = 8192;
/** Samples in all may be this share of the cells' own rays. */
const BUDGET = 0.12;
/** A scene with fewer cells than this has time to spare, so up to this factor multiplies its samples and divides its noise. */
const SPARE = { cells: 25_000, factor: 2 };
/** In texels. A smaller cell shows as much as one of `least`; one past `open` has the samples of many others lent to it. */
const SIZES = { least: 0.5, usual: 16, open: 96 };
/** Shadow rays for each sensor, and for all of them. */
const SENSOR_SAMPLES = { each: MAX_PICKS, least: 256, all: 2 ** 21 };

/** The width of each cell of a surface, as a multiple of a usual one's. */
function widthsOf({ charts, texels }: SampledScene, { count, areas, anchors }: Patches): Float32Array {
  return new Float32Array(count - (charts.total - charts.count)).map((_, cell) => {
    const size = Math.max(SIZES.least, areas[cell] / charts.texelSize[charts.ofFace[texels.faces[anchors[cell]]]] ** 2);
    return Math.sqrt(Math.min(size, Math.sqrt(SIZES.open * size)) / SIZES.usual);
  });
}

/** Each cell's samples: what it needs, and more if it is wide. Where that is over the budget, the narrow ones give up most. */
function shareOut(needs: Float32Array, widths: Float32Array, budget: number): Float32Array {
  const samples = new Float32Array(needs.length);
  let factor = Infinity;
  for (let total = Infinity; total > 1.05 * budget; factor = Math.min(factor, 4) * (budget / total)) {
    total = 0;
    for (let cell = 0; cell < needs.length; cell++) {
      samples[cell] = Math.min(MAX_SAMPLES, needs[cell] * Math.min(Math.sqrt(widths[cell]), factor * widths[cell]));
      total += samples[cell];
    }
  }
  return samples;
}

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
    const [samples, variances] = [0, 1].map(() => arena.array(Float32Array, cells.count));
    const virtualGather = { samples, irradiance, moments, variances };
    const data = { ...sampled, ...scouted, ...neighbourhood, guide: tiles, virtualGather };
    const sample = (round: number): Promise<void> =>
      jobs.gatherVirtualLights(kernel, cells.count, { ...data, random: { seed: ~(seed + round) } });
    const smoother = new Smoother(kernel, neighbourhood);
    const ofTiles = await averageTiles(kernel, sampled, cells, tiles, scouted.scouts.shares);
    const shares = (await smoother.blur(ofTiles)).slice();
    const widths = widthsOf(sampled, cells);
    const spare = Math.max(1, Math.min(SPARE.factor, SPARE.cells / cells.count));
    const budget = Math.max(spare * effort.virtualSamples, BUDGET * hits.rows.starts[cells.count]);
    const powers = arena.vectors(cells.count);
    /** From the relative variance that is left after so many samples. */
    const countSamples = async (powerOf: (cell: number) => number, taken: Float32Array): Promise<Float32Array> => {
      for (let cell = 0; cell < widths.length; cell++) powers[4 * cell] = Math.min(1, powerOf(cell) || 0);
      const blurred = await smoother.blur(powers);
      const needs = taken.map((count, cell) => count * Math.sqrt(blurred[4 * cell]) * (spare / effort.virtualNoise));
      return shareOut(needs, widths, budget);
    };

    // Where few samples get through, scouts often measure no noise. Their odds foretell it.
    const foretold = (at: number): number => shares[at + 3] + shares[at] * Math.max(0, shares[at + 1] - shares[at]);
    const first = await countSamples((cell) => foretold(4 * cell) / STRATIFIED, widths.slice().fill(STRATIFIED));
    const taken = first.map(
      (count, cell) => Math.round(count) + UNSEEN * Math.max(0.5, widths[cell]) * shares[4 * cell + 1],
    );
    const { each, least, all } = SENSOR_SAMPLES;
    samples.fill(Math.max(least, Math.min(each, all / (cells.count - widths.length)))).set(taken);
    await sample(1);

    const second = await countSamples((cell) => variances[cell] / shares[4 * cell + 2] ** 2, taken);
    samples.fill(0).set(second.map((count, cell) => (count > GAIN * taken[cell] ? Math.round(count) : 0)));
    await sample(2);
  });
  return { virtual: irradiance, moments };
}
