import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Effort } from '../../model/effort.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Neighbourhood } from './neighbours.js';

const MIN_RAYS = 16;
/** A small scene has time to spare, so its cells' rays are multiplied toward this many times `cellRays` in all. */
const SPARE = { rays: 8000, factor: 2 };
/** Fewer rays than these, for a cell or else for the scene, would leave whole walls too bright or too dark. */
const LEAST = { each: 300, all: 600_000 };
/** This many times `cellRays` in all may go to cells that need more than their share for their noise not to show. */
const EVEN_RAYS = 8000;
const SENSOR_RAYS = { each: 2 ** 18, least: 256, all: 2 ** 23 };

/** The rays of each cell. `survey` is the plan's, of the tiles around each cell. */
export async function countRays(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, neighbours }: Neighbourhood,
  { survey, plan }: { survey: Float32Array; plan: Data['plan'] },
  { cellRays }: Effort,
): Promise<Float32Array> {
  const sensors = sampled.charts.total - sampled.charts.count;
  const count = patches.count - sensors;
  const [rays, even] = [0, 1].map(() => kernel.arena.array(Float32Array, count));
  await jobs.measureNeed(kernel, count, { ...sampled, patches, neighbours, plan, needs: { survey, rays, even } });
  let [total, lacking] = [0, 0];
  for (let cell = 0; cell < count; cell++) total += rays[cell];
  const least = Math.min(LEAST.each, LEAST.all / total) / cellRays;
  const factor = Math.max(1, least, Math.min(SPARE.factor, SPARE.rays / total, patches.count / 1000));
  const lackOf = (cell: number): number => Math.max(0, even[cell] - factor * rays[cell]);
  for (let cell = 0; cell < count; cell++) lacking += lackOf(cell);
  const paid = Math.min(1, EVEN_RAYS / lacking);
  const counts = new Float32Array(patches.count);
  for (let cell = 0; cell < count; cell++)
    counts[cell] = Math.max(Math.min(MIN_RAYS, cellRays / 4), cellRays * (factor * rays[cell] + paid * lackOf(cell)));
  return counts.fill(Math.max(SENSOR_RAYS.least, Math.min(SENSOR_RAYS.each, SENSOR_RAYS.all / sensors)), count);
}
