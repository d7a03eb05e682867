import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { EFFORTS } from '../../model/effort.js';
import type { Scene } from '../../model/scene.js';
import type { SampledScene } from '../atlas/texels.js';
import { cutTiles } from '../atlas/tiles.js';
import { denoise, spread } from '../gather/denoise.js';
import { findNeighbours } from '../gather/neighbours.js';

/** Patches are sized so that there are about `count`, and `inReach` across the reach, within these widths in texels. */
const PATCHES = { count: 40_000, inReach: 4, least: 2, most: 6 };
/** The rays of a whole patch, and of the smallest, as shares of the quality's `shadowSamples`. Many patches get half. */
const RAYS = { whole: 0.5, least: 0.125 };

/**
 * The open share of each texel's hemisphere, from 0 to 255, as vectors. The gather's cells will not serve, since light
 * decides where those are fine; but these patches are smoothed and spread as cells are.
 */
export async function traceOcclusion(
  kernel: Kernel,
  sampled: SampledScene,
  { settings: { occlusion: reach, texelSize, quality, seed } }: Scene,
): Promise<Float32Array> {
  const { arena } = kernel;
  const result = arena.vectors(sampled.texels.count);
  await arena.scope(async () => {
    const fitted = Math.min(Math.sqrt(sampled.texels.count / PATCHES.count), reach / texelSize / PATCHES.inReach);
    const width = Math.max(PATCHES.least, Math.min(PATCHES.most, Math.round(fitted)));
    const patches = await cutTiles(kernel, sampled, width * texelSize);
    const samples = EFFORTS[quality].shadowSamples * Math.max(0.5, Math.min(1, PATCHES.count / patches.count));
    const occluding = {
      reach,
      rays: (RAYS.whole * samples) / width ** 2,
      leastRays: Math.ceil(RAYS.least * samples),
      levels: arena.vectors(patches.count),
    };
    await jobs.occludePatch(kernel, patches.count, { ...sampled, patches, occluding, random: { seed } });
    const alike = arena.array(Float32Array, patches.count).fill(1);
    const neighbourhood = await findNeighbours(kernel, sampled, patches, alike);
    await denoise(kernel, neighbourhood, occluding.levels);
    await spread(kernel, sampled, neighbourhood, occluding.levels, result);
  });
  return result;
}
