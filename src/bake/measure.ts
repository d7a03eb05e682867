import type { Kernel } from '../compute/kernel.js';
import type { Scene } from '../model/scene.js';
import { countTexels } from './atlas/texels.js';
import { type Estimate, estimateBake, withTileSize } from './estimate.js';
import { layOut } from './layout.js';
import { peakBytes } from './memory.js';
import { Stages } from './stages.js';

/** Lays a scene out just as its bake would, and counts what that made. */
export async function measureLayout(kernel: Kernel, scene: Scene): Promise<Estimate> {
  const rough = estimateBake(scene);
  const { sampled, parts, tiles, packing } = await layOut(kernel, withTileSize(scene, rough), new Stages());
  const { charts } = parts ?? sampled;
  const chartTexels = charts.firstTexel[charts.count];
  const atlasTexels = packing.pages.reduce((sum, { width, height }) => sum + width * height, 0);
  const { texels } = await countTexels(kernel, sampled);
  return {
    ...rough,
    // The parts are taken to be as full as the whole's wider texels are.
    texels: Math.round((texels * chartTexels) / sampled.charts.firstTexel[charts.count]),
    tiles: tiles.count,
    bytes: peakBytes(scene, { triangles: sampled.triangles.count, chartTexels, atlasTexels, tiles: tiles.count }),
  };
}
