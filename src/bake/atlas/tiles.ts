import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { cutBlocks } from './charts.js';
import { collectPatches, type Patches } from './patches.js';
import type { SampledScene } from './texels.js';

/**
 * Cuts each chart into blocks about `tileSize` across, times its grade, and each block into its connected, unburied parts.
 * Those end at cracks.
 */
export async function cutTiles(kernel: Kernel, sampled: SampledScene, tileSize: number): Promise<Patches> {
  const { charts, texels } = sampled;
  const blocks = await cutBlocks(kernel, charts, charts.count, jobs.divideIntoTiles, tileSize);
  const ofTexel = kernel.arena.array(Int32Array, texels.count).fill(-1, charts.firstTexel[charts.count]);
  await jobs.findNarrows(kernel, sampled.blocks.count, sampled);
  await jobs.labelTiles(kernel, blocks.count, { ...sampled, blocks, patches: { ofTexel } });
  return collectPatches(kernel, sampled, blocks, ofTexel);
}
