import { together } from '../compute/job.js';
import type { Kernel } from '../compute/kernel.js';
import type { BakedMesh } from '../model/bake.js';
import type { SizedScene } from '../model/scene.js';
import { chartScene, type Grading } from './atlas/chart-scene.js';
import { listCharts } from './atlas/charts.js';
import { findSeams, type Seams } from './atlas/mend.js';
import { buildMeshes } from './atlas/meshes.js';
import { type Packing, packCharts } from './atlas/pack.js';
import type { Patches } from './atlas/patches.js';
import { allocateTexels, type SampledScene, sampleTexels } from './atlas/texels.js';
import { cutTiles } from './atlas/tiles.js';
import { checkTiles } from './estimate.js';
import { roomForTexels } from './memory.js';
import { coarsenCharts } from './parts/coarsen.js';
import { type Parts, splitCharts } from './parts/split.js';
import type { Stages } from './stages.js';

/** All that follows from a scene's shape, whatever its lights and colours. */
export interface Layout {
  /** On the charts of the atlases; or, if those come in `parts`, on the same charts with wider texels. */
  sampled: SampledScene;
  parts?: Parts;
  tiles: Patches;
  seams: Seams;
  packing: Packing;
  /** For each surface. */
  meshes: BakedMesh[][];
  grading: Grading;
  warnings: string[];
}

/** In a bake in parts, the shares of the arena's room that the whole and each part take. */
const SHARES = { whole: 0.45, part: 0.25 };

/** `room` is the most texels that are baked at once. */
export async function layOut(
  kernel: Kernel,
  scene: SizedScene,
  stages: Stages,
  room = roomForTexels(scene),
): Promise<Layout> {
  const { arena } = kernel;
  const { tileSize } = scene.settings;
  const { survey, unwrapping, grading, warnings } = await stages.run('charts', () => chartScene(kernel, scene));
  return stages.run('texels', async () => {
    const charts = await listCharts(kernel, scene, survey, unwrapping);
    const parts = charts.firstTexel[charts.count] > room ? splitCharts(charts, SHARES.part * room) : undefined;
    const whole = parts ? coarsenCharts(arena, survey, charts, SHARES.whole * room) : charts;
    // The parts are baked within the gather. Each texel of theirs takes about twice what that stage spends on one.
    if (parts) stages.stretch('gather', (2 * charts.firstTexel[charts.count]) / whole.firstTexel[whole.count]);
    const sampled = await allocateTexels(kernel, survey, whole);
    // Packing and meshes take one thread, so the others sample the texels meanwhile.
    const pack = async (): Promise<Pick<Layout, 'packing' | 'meshes'>> => {
      const packing = packCharts(scene, charts, survey.triangles);
      return { packing, meshes: await buildMeshes(kernel, scene, survey, charts, packing) };
    };
    const [, { packing, meshes }] = await together([sampleTexels(kernel, sampled, scene.sensors), pack()]);
    const tiles = await cutTiles(kernel, sampled, tileSize);
    checkTiles(scene, tiles.count, tileSize);
    const seams = await findSeams(kernel, sampled);
    return { sampled, parts, tiles, seams, packing, meshes, grading, warnings };
  });
}
