import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Effort } from '../../model/effort.js';
import { sumOf } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Neighbourhood } from './neighbours.js';

/**
 * A small scene has time to spare, so its cells' rays are multiplied toward this many times `cellRays` in all:
 * by at most this factor, and by at most 1 for each so many cells.
 */
const SPARE = { rays: 11_000, factor: 2.8, cells: 700 };
/** Fewer rays than these, for a cell or else for the scene, would leave whole walls too bright or too dark. */
const LEAST = { each: 300, all: 600_000 };
/** This many times `cellRays` in all may go to cells that need more than their share for their noise not to show. */
const EVEN_RAYS = 11_000;
const SENSOR_RAYS = { each: 2 ** 18, least: 256, all: 2 ** 23 };

/** The rays of each cell. `survey` is the plan's, of the tiles around each cell. */
export async function countRays(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, neighbours }: Neighbourhood,
  { survey, ...steering }: { survey: Float32Array } & Pick<Data, 'guidance' | 'guide' | 'rooms' | 'openings' | 'views'>,
  { cellRays: unit }: Effort,
): Promise<Int32Array> {
  const { arena } = kernel;
  const sensors = sampled.charts.total - sampled.charts.count;
  const count = patches.count - sensors;
  const needs = { survey, rays: arena.array(Float32Array, count), even: arena.array(Float32Array, count) };
  await jobs.measureNeed(kernel, count, { ...sampled, ...steering, patches, neighbours, needs });
  const total = sumOf(needs.rays);
  const least = Math.min(LEAST.each, LEAST.all / total) / unit;
  const factor = Math.max(1, least, Math.min(SPARE.factor, SPARE.rays / total, patches.count / SPARE.cells));
  await jobs.findLack(kernel, count, { needs, cellRays: { factor } });
  const paid = Math.min(1, EVEN_RAYS / sumOf(needs.even));
  const counts = arena.array(Int32Array, patches.count);
  await jobs.countCellRays(kernel, count, { needs, cellRays: { factor, paid, unit, counts } });
  return counts.slice().fill(Math.max(SENSOR_RAYS.least, Math.min(SENSOR_RAYS.each, SENSOR_RAYS.all / sensors)), count);
}
