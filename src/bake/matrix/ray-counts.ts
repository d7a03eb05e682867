import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Effort } from '../../model/effort.js';
import type { Patches } from '../atlas/patches.js';
import { sumOf, weightedMean, wholeArea } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';

/** Beyond this many tiles, each shoots fewer rays, since there are more of them to average. */
const MANY_TILES = 50_000;
/** Few tiles shoot more rays each, as if there were up to this many. */
const FEW_TILES = 6000;

/** The direct light that each tile reflects, with the layers evened out. */
async function reflectedDirect(kernel: Kernel, patches: Patches, layers: readonly LitLayer[]): Promise<Float32Array> {
  const [brightness, own] = [0, 1].map(() => kernel.arena.array(Float32Array, patches.count));
  for (const { tiles: irradiance } of layers) {
    const add = (sums: Float32Array, factor: number): Promise<void> =>
      jobs.addReflected(kernel, patches.count, { patches, reflecting: { irradiance, factor, sums } });
    await add(own.fill(0), 1);
    const mean = weightedMean(own, patches.weights);
    if (mean > 0) await add(brightness, 1 / mean);
  }
  return brightness;
}

/** The rays of each tile. */
export async function countTileRays(
  kernel: Kernel,
  sampled: SampledScene,
  patches: Patches,
  layers: readonly LitLayer[],
  effort: Effort,
): Promise<Int32Array> {
  const weights = patches.gradedWeights;
  const area = sumOf(weights);
  const few = Math.min(FEW_TILES, sampled.texels.count / 4 + 500);
  const rays = effort.tileRays * Math.min(MANY_TILES, Math.max(few, area / wholeArea(weights)));
  const brightness = await reflectedDirect(kernel, patches, layers);
  const counts = kernel.arena.array(Int32Array, patches.count);
  const tileRays = { brightness, mean: weightedMean(brightness, weights), density: rays / area, counts };
  await jobs.countTileRays(kernel, patches.count, { ...sampled, patches, tileRays });
  return counts;
}
