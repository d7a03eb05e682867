import { together } from '../compute/job.js';
import type { Kernel } from '../compute/kernel.js';
import type { Bake, BakeShape } from '../model/bake.js';
import { EFFORTS } from '../model/effort.js';
import type { ProbeGrid } from '../model/probes.js';
import type { SizedScene } from '../model/scene.js';
import { assembleBake } from './assemble.js';
import { paint } from './atlas/patches.js';
import { addCaustics } from './caustics/caustics.js';
import { type Cells, traceCells } from './gather/cells.js';
import { gather } from './gather/gather.js';
import { guideBy } from './gather/guidance.js';
import { scoutLayers } from './gather/scouts.js';
import { rescoutShadedTiles } from './gather/shaded-tiles.js';
import type { Layout } from './layout.js';
import { lightLayers } from './lights/direct-light.js';
import { skyGridFor } from './lights/sky.js';
import { withMaskChannels } from './maps/shadow-mask.js';
import { estimateFormFactors, type FormFactors } from './matrix/form-factors.js';
import { surveyLights } from './photons/survey.js';
import { addProbes } from './probes/add-probes.js';
import { describeShape } from './shape.js';
import { solveBounces } from './solve/bounces.js';
import type { Stages } from './stages.js';

export interface Extras {
  /** Keeps each iteration's estimate, in `Bake.snapshots`. */
  snapshots?: boolean;
  /** Keeps the system that was solved, in `Bake.system`. */
  exportMatrix?: boolean;
  /** Called while the workers trace the gather, if they do. The calling thread has nothing else to do then. */
  onShape?: (shape: BakeShape) => void;
}

/** The rays that serve again if only lights, colours or cameras change. */
export interface RayCache {
  formFactors?: FormFactors;
  cells?: Cells;
}

/** The stages from a layout to a bake. */
export async function lightLayout(
  kernel: Kernel,
  { scene: given, layout, grids }: { scene: SizedScene; layout: Layout; grids: ProbeGrid[] },
  extras: Extras,
  stages: Stages,
  cache: RayCache,
): Promise<Bake> {
  const scene = withMaskChannels(given);
  const { settings } = scene;
  const sampling = { effort: EFFORTS[settings.quality], seed: 4 * settings.seed };
  const { sampled, tiles } = layout;
  kernel.device?.prepare('hemisphere', sampled);
  kernel.device?.prepare('collect', sampled);
  if (grids.length > 0) kernel.device?.prepare('probe-rays', sampled);

  const [layers, survey] = await stages.run('direct light', async () => {
    const lit = await addCaustics(kernel, sampled, tiles, await lightLayers(kernel, scene, sampled, tiles), sampling);
    return [lit, await surveyLights(kernel, scene, { ...sampled, patches: tiles }, lit)] as const;
  });

  cache.formFactors ??= await stages.run('form factors', () =>
    estimateFormFactors(kernel, sampled, { patches: tiles, sky: skyGridFor(scene.lights) }, layers, sampling),
  );
  const { formFactors } = cache;

  const options = { settings, seams: layout.seams, firstHits: survey.layers, ...extras, ...sampling };
  const bounces = await stages.run('solve', () => solveBounces(kernel, sampled, formFactors, layers, options));

  const shape = await describeShape(kernel, scene, layout);
  kernel.meanwhile = () => extras.onShape?.(shape());
  const [cells, scouted] = await stages.run('gather rays', async () => {
    const [scouted, guidance] = await together([
      scoutLayers(kernel, sampled, formFactors, bounces, sampling.seed),
      guideBy(kernel, sampled, formFactors.hits, layers, { ...bounces, ...settings }),
    ]);
    for (const layer of scouted)
      if (layer) await rescoutShadedTiles(kernel, sampled, formFactors.hits, layer, sampling);
    const solved = { formFactors, guidance, scouted, openings: bounces.openings };
    return [await traceCells(kernel, sampled, solved, sampling, cache.cells), scouted] as const;
  });
  cache.cells = cells;

  const bake = await stages.run('gather', async () => {
    await paint(kernel, sampled, cells.hits.patches);
    for (const [index, layer] of layers.entries()) {
      await gather(kernel, sampled, cells, layer, {
        tiles,
        solved: bounces.tiles[index],
        scouted: scouted[index],
        indirect: settings.indirect,
        sampling,
      });
    }
    return assembleBake(
      kernel,
      { scene, layout, shape: shape(), layers, survey, formFactors, bounces, cells: cells.hits },
      stages.times,
    );
  });
  if (grids.length === 0 && !scene.reflectionProbes?.length) return bake;
  const finished = { sampled, tiles, sky: formFactors.hits.sky, layers, bounces, scouted };
  return stages.run('probes', () => addProbes(kernel, bake, scene, grids, finished));
}
