import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { SampledScene } from '../atlas/texels.js';
import { binDirections } from '../lights/sky.js';
import type { Cells } from './cells.js';
import { Smoother, spread } from './denoise.js';

/** A slope is noisier than light, and shows only on bumps, so it is smoothed further. */
const FITS = 2;

/** The last pass's `radiosity` of each target, the `moments` of each cell's virtual lights, and all that it has `gathered`. */
export type CellLight = Omit<Data['sloping'], 'ofRays'>;

/** Adds to `slopes` the mean slope of the light that each texel gathers, plus `SLOPE_BIAS`. It spoils `light`. */
export async function gatherSlopes(
  kernel: Kernel,
  sampled: SampledScene,
  { hits, neighbourhood }: Cells,
  light: CellLight,
  slopes: Float32Array,
): Promise<void> {
  const { patches, rows } = hits;
  const sloping = { ...light, ofRays: kernel.arena.vectors(patches.count) };
  const sky = { directions: kernel.arena.copy(Float32Array, binDirections(hits.sky)) };
  await jobs.placeTarget(kernel, hits.targets, { patches, sky, sloping });
  const data = { patches, rows, sloping };
  await (hits.traced ? (await hits.traced).sum('ray-moments', data) : jobs.sumRayMoments(kernel, patches.count, data));
  await jobs.divideMoment(kernel, patches.count, { sloping });
  const smoothed = await new Smoother(kernel, neighbourhood).fit(sloping.moments, FITS);
  await spread(kernel, sampled, neighbourhood, smoothed, slopes);
}
