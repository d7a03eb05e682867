import type { Kernel } from '../compute/kernel.js';
import type { Bake } from '../model/bake.js';
import type { SizedScene } from '../model/scene.js';
import { assembleBake } from './assemble.js';
import { paint } from './atlas/patches.js';
import { EFFORTS } from './effort.js';
import { type Cells, traceCells } from './gather/cells.js';
import { gather } from './gather/gather.js';
import { guideBy, reflectedDirect, stillServes } from './gather/guidance.js';
import { type Layout, layOut } from './layout.js';
import { lightLayers } from './lights/direct-light.js';
import { skyGridFor } from './lights/sky.js';
import { estimateFormFactors, type FormFactors } from './matrix/form-factors.js';
import { solveBounces } from './solve/bounces.js';
import type { Stages } from './stages.js';

/** What one bake leaves for the next, if only lights, colours or cameras change. It lies in the kernel's arena. */
export interface Kept {
  layout?: Layout;
  formFactors?: FormFactors;
  cells?: Cells;
}

export interface Extras {
  /** Keeps each iteration's estimate, in `Bake.snapshots`. */
  snapshots?: boolean;
  /** Keeps the system that was solved, in `Bake.system`. */
  exportMatrix?: boolean;
}

/** The pipeline, from a scene to a bake. It fills in whatever `kept` lacks, and reuses the rest. */
export async function computeBake(
  kernel: Kernel,
  scene: SizedScene,
  extras: Extras,
  stages: Stages,
  kept: Kept = {},
): Promise<Bake> {
  const { settings } = scene;
  const sampling = { effort: EFFORTS[settings.quality], seed: 4 * settings.seed };
  kernel.onProgress = (share) => stages.report(share);
  kept.layout ??= await layOut(kernel, scene, stages);
  const { layout } = kept;
  const { surfaces, tiles } = layout;

  const layers = await stages.run('direct light', () => lightLayers(kernel, scene, surfaces, tiles));

  kept.formFactors ??= await stages.run('form factors', () =>
    estimateFormFactors(
      kernel,
      surfaces,
      { patches: tiles, sky: skyGridFor(scene.lights) },
      reflectedDirect(tiles, layers),
      sampling,
    ),
  );
  const { formFactors } = kept;

  const bounces = await stages.run('solve', () =>
    solveBounces(kernel, surfaces, formFactors, layers, { settings, ...extras }),
  );

  const cells = await stages.run('gather rays', async () => {
    const guidance = guideBy(kernel.arena, surfaces, formFactors.hits, layers, { ...bounces, ...settings });
    if (kept.cells && stillServes(kept.cells.cutFor, guidance.radiosity)) return kept.cells;
    return traceCells(kernel, surfaces, formFactors, guidance, sampling);
  });
  kept.cells = cells;

  return stages.run('gather', async () => {
    const passes = settings.indirect ? sampling.effort.passes : 0;
    await paint(kernel, surfaces, cells.hits.patches);
    for (const [index, layer] of layers.entries()) {
      await gather(kernel, surfaces, cells, layer, { tiles, solved: bounces.tiles[index], passes });
    }
    return assembleBake(kernel, { scene, layout, layers, formFactors, bounces }, extras, stages.times);
  });
}
