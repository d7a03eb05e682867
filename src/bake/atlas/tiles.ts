import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { cutBlocks } from './charts.js';
import { collectPatches, type Patches } from './patches.js';
import type { SampledScene } from './texels.js';

/** Cuts each chart into blocks about `tileSize` across, times its grade, and each block into its connected, unburied parts. */
export async function cutTiles(kernel: Kernel, sampled: SampledScene, tileSize: number): Promise<Patches> {
  const { charts, texels } = sampled;
  const blocks = cutBlocks(kernel.arena, charts, charts.count, (side, chart) =>
    Math.max(
      1,
      Math.round(side / Math.max(1, Math.round((tileSize * charts.grades[chart]) / charts.texelSize[chart]))),
    ),
  );
  const ofTexel = kernel.arena.array(Int32Array, texels.count).fill(-1, charts.firstTexel[charts.count]);
  await jobs.labelBlock(kernel, blocks.count, { ...sampled, blocks, patches: { ofTexel } });
  return collectPatches(kernel, sampled, blocks, ofTexel);
}

export function chartOfTile({ charts, texels }: SampledScene, { anchors }: Patches, tile: number): number {
  return charts.ofFace[texels.faces[anchors[tile]]];
}

/** The tiles' weights as if all texels had the stated size, so that work shared by these goes where texels are fine. */
export function gradeWeights(sampled: SampledScene, tiles: Patches): Float32Array {
  return tiles.weights.map((weight, tile) => weight / sampled.charts.grades[chartOfTile(sampled, tiles, tile)] ** 2);
}
