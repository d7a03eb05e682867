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
const SIZES = { least: 2, usual: 16, open: 96 };
/** Shadow rays for each sensor, and for all of them. */
const SENSOR_SAMPLES = { each: MAX_PICKS, least: 256, all: 2 ** 21 };

/** What the cells' samples are shared out by. */
interface Goal {
  widths: Float32Array;
  /** The relative noise that a usual cell may keep, and the samples of all cells. */
  noise: number;
  budget: number;
}

/** The width of each cell of a surface, as a multiple of a usual one's. */
function widthsOf({ charts, texels: { faces } }: SampledScene, { count, areas, anchors }: Patches): Float32Array {
  const { texelSize, ofFace } = charts;
  const widths = new Float32Array(count - (charts.total - charts.count));
  for (let cell = 0; cell < widths.length; cell++) {
    const side = texelSize[ofFace[faces[anchors[cell]]]];
    const size = Math.max(SIZES.least, areas[cell] / (side * side));
    widths[cell] = Math.sqrt(Math.min(size, Math.sqrt(SIZES.open * size)) / SIZES.usual);
  }
  return widths;
}

/**
 * Sets each cell's samples, for its noise to fall to the goal: more if it is wide. Where that is over the budget, the
 * narrow ones give up most. `powers` has a vector for each cell, with its relative variance after the samples `taken`.
 */
function shareOut(samples: Float32Array, taken: Float32Array, powers: Float32Array, goal: Goal): void {
  const { widths, noise, budget } = goal;
  let factor = Infinity;
  for (let total = Infinity; total > 1.05 * budget; factor = Math.min(factor, 4) * (budget / total)) {
    total = 0;
    for (let cell = 0; cell < widths.length; cell++) {
      const need = (taken[cell] * Math.sqrt(powers[4 * cell])) / noise;
      samples[cell] = Math.round(
        Math.min(MAX_SAMPLES, need * Math.min(Math.sqrt(widths[cell]), factor * widths[cell])),
      );
      total += samples[cell];
    }
  }
}

/**
 * Sets `powers` from the scouts' `shares`. Where few samples get through they often measure no noise, but their odds
 * tell of it.
 */
function foretellNoise(powers: Float32Array, shares: Float32Array): Float32Array {
  for (let at = 0; at < powers.length; at += 4)
    powers[at] = Math.min(1, (shares[at + 3] + shares[at] * Math.max(0, shares[at + 1] - shares[at])) / STRATIFIED);
  return powers;
}

/** Sets `powers` from the cells' own samples. */
function measureNoise(powers: Float32Array, shares: Float32Array, variances: Float32Array): Float32Array {
  for (let at = 0; at < powers.length; at += 4)
    powers[at] = Math.min(1, variances[at >> 2] / (shares[at + 2] * shares[at + 2]) || 0);
  return powers;
}

function addUnseen(samples: Float32Array, shares: Float32Array, widths: Float32Array): void {
  for (let cell = 0; cell < widths.length; cell++)
    samples[cell] += UNSEEN * Math.max(0.5, widths[cell]) * shares[4 * cell + 1];
}

function keepGains(samples: Float32Array, taken: Float32Array): void {
  for (let cell = 0; cell < samples.length; cell++) if (samples[cell] <= GAIN * taken[cell]) samples[cell] = 0;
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
    const goal = { widths, noise: effort.virtualNoise / spare, budget };
    const powers = arena.vectors(cells.count);
    const { each, least, all } = SENSOR_SAMPLES;

    samples.fill(Math.max(least, Math.min(each, all / (cells.count - widths.length))), widths.length);
    const stratified = new Float32Array(widths.length).fill(STRATIFIED);
    shareOut(samples, stratified, await smoother.blur(foretellNoise(powers, shares)), goal);
    addUnseen(samples, shares, widths);
    await sample(1);

    const taken = samples.slice();
    shareOut(samples, taken, await smoother.blur(measureNoise(powers, shares, variances)), goal);
    keepGains(samples, taken);
    await sample(2);
  });
  return { virtual: irradiance, moments };
}
