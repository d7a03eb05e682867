// How many samples of the virtual lights each cell takes.
import { Floats, Vectors } from '../../compute/arrays.kernel';
import { splat, wOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { sizeOf } from './needs.kernel';
import { virtualGather } from './virtual-lights.kernel';

/** For each cell. */
declare namespace sampleCounts {
  /** `scouts.shares` of the tiles around it. */
  const shares: Vectors;
  /** Its relative variance, in each lane, after so many samples. */
  const powers: Vectors;
  const taken: Floats;
  /** The relative noise that a usual cell may keep. */
  const noise: f32;
  /** Infinite, unless the samples are over their budget. The narrow cells then give up most. */
  const factor: f32;
}

/** A cell's noise is taken to fall in step with its samples, from what plain chance leaves at this many. */
const STRATIFIED: f32 = 32;
/** Samples for a cell in whose direction the scouts found nothing, if what is hidden from it could be all its light. */
const UNSEEN: f32 = 4;
/** A cell is sampled anew if its own noise shows that it needs this many times its samples. */
const GAIN: f32 = 2.5;
const MAX_SAMPLES: f32 = 8192;
/** A cell of fewer texels shows as much as one of this many. */
const LEAST_TEXELS: f32 = 2;

/** As a multiple of a usual cell's. */
function widthOf(cell: i32): f32 {
  return sqrt(sizeOf(cell, LEAST_TEXELS));
}

/** @job For each cell, from its scouts. Where few samples get through they often measure no noise, but their odds tell of it. */
export function foretellNoise(cell: i32): void {
  const shares = sampleCounts.shares[cell];
  const odds = xOf(shares) * max<f32>(0, yOf(shares) - xOf(shares));
  sampleCounts.powers[cell] = splat(min<f32>(1, (wOf(shares) + odds) / STRATIFIED));
  sampleCounts.taken[cell] = STRATIFIED;
}

/** @job For each cell, from its own samples. It then has no more to take. */
export function measureNoise(cell: i32): void {
  const irradiance = zOf(sampleCounts.shares[cell]);
  const variance = virtualGather.variances[cell];
  sampleCounts.powers[cell] = splat(variance > 0 ? min<f32>(1, variance / irradiance / irradiance) : 0);
  sampleCounts.taken[cell] = virtualGather.samples[cell];
  virtualGather.samples[cell] = 0;
}

/** @job For each cell of a surface: the samples for its noise to fall to the goal, and more if it is wide. */
export function shareSamples(cell: i32): void {
  const width = widthOf(cell);
  const need = (sampleCounts.taken[cell] * sqrt(xOf(sampleCounts.powers[cell]))) / sampleCounts.noise;
  virtualGather.samples[cell] = nearest(min(MAX_SAMPLES, need * min(sqrt(width), sampleCounts.factor * width)));
}

/** @job For each cell of a surface. */
export function addUnseen(cell: i32): void {
  virtualGather.samples[cell] += UNSEEN * max<f32>(0.5, widthOf(cell)) * yOf(sampleCounts.shares[cell]);
}

/** @job For each cell of a surface. */
export function keepGain(cell: i32): void {
  if (virtualGather.samples[cell] <= GAIN * sampleCounts.taken[cell]) virtualGather.samples[cell] = 0;
}
