import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { SampledScene } from './texels.js';

export type Seams = Data['seams'];

export async function findSeams(kernel: Kernel, sampled: SampledScene): Promise<Seams> {
  const { count } = sampled.charts;
  const [starts, ends] = [kernel.arena.array(Int32Array, count + 1), kernel.arena.array(Int32Array, count)];
  await jobs.countSeams(kernel, count, { ...sampled, seams: { ends } });
  for (let chart = 0; chart < count; chart++) starts[chart + 1] = starts[chart] + ends[chart];
  const seams = { count, starts, ends, pairs: kernel.arena.vectors(2 * starts[count]) };
  await jobs.findSeams(kernel, count, { ...sampled, seams });
  return seams;
}

/** Fills the texels that are buried or empty, for bilinear filtering. `tiles`, the tile of each texel, is filled in the same way. */
export async function fill(
  kernel: Kernel,
  sampled: SampledScene,
  irradiance: Float32Array,
  tiles: Int32Array,
): Promise<void> {
  const { arena } = kernel;
  await arena.scope(async () => {
    const { count } = sampled.texels;
    const repair = { irradiance, tiles, rings: arena.array(Uint8Array, count), queue: arena.array(Int32Array, count) };
    await jobs.fillChart(kernel, sampled.charts.count, { ...sampled, repair });
    await jobs.lightRims(kernel, sampled.charts.count, { ...sampled, repair });
  });
}
