import type { Kernel } from '../compute/kernel.js';
import type { BakedMesh } from '../model/bake.js';
import type { SizedScene } from '../model/scene.js';
import { chartScene, type Grading } from './atlas/chart-scene.js';
import { listCharts } from './atlas/charts.js';
import { findSeams, type Seams } from './atlas/mend.js';
import { buildMeshes } from './atlas/meshes.js';
import { type Packing, packCharts } from './atlas/pack.js';
import type { Patches } from './atlas/patches.js';
import { type SampledScene, sampleTexels } from './atlas/texels.js';
import { cutTiles } from './atlas/tiles.js';
import { checkTiles } from './estimate.js';
import type { Stages } from './stages.js';

/** All that follows from a scene's shape, whatever its lights and colours. */
export interface Layout {
  sampled: SampledScene;
  tiles: Patches;
  seams: Seams;
  packing: Packing;
  /** For each surface. */
  meshes: BakedMesh[][];
  grading: Grading;
  warnings: string[];
}

export async function layOut(kernel: Kernel, scene: SizedScene, stages: Stages): Promise<Layout> {
  const { arena, workers } = kernel;
  const { tileSize } = scene.settings;
  const { survey, unwrapped, grading } = await stages.run('charts', () => chartScene(kernel, scene));
  return stages.run('texels', async () => {
    const charts = listCharts(arena, scene, survey, unwrapped);
    const sampled = await sampleTexels(kernel, survey, charts, scene.sensors);
    const tiles = await cutTiles(kernel, sampled, tileSize);
    checkTiles(scene, tiles.count, tileSize);
    const seams = await findSeams(kernel, sampled);
    const packing = packCharts(scene, charts, survey.triangles);
    const meshes: BakedMesh[][] = [];
    for (const [surface, { mesh }] of survey.parts.entries()) {
      meshes.push(buildMeshes(sampled, packing, surface, mesh));
      await workers.breathe();
    }
    return { sampled, tiles, seams, packing, meshes, grading, warnings: unwrapped.warnings };
  });
}
