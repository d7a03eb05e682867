import { together } from '../compute/job.js';
import type { Kernel } from '../compute/kernel.js';
import { addTo, triples } from '../compute/shared.js';
import type { Bake, BakeShape, LightGroup } from '../model/bake.js';
import type { EnergyBalance, StageTime } from '../model/diagnostics.js';
import { mixEnergy, mixLighting, withMaps } from '../model/mix.js';
import type { SizedScene } from '../model/scene.js';
import { Pages } from './atlas/pages.js';
import { average } from './atlas/patches.js';
import { countTexels, finestOf, type TexelCounts } from './atlas/texels.js';
import { balanceEnergy, measureSkyFlux } from './energy.js';
import type { Layout } from './layout.js';
import type { LitLayer } from './lights/direct-light.js';
import { groupNames, isPhysical } from './lights/layers.js';
import { type Canvas, drawLayer, drawShade } from './maps/maps.js';
import type { FormFactors } from './matrix/form-factors.js';
import type { Hits } from './matrix/hemisphere.js';
import { bakeParts } from './parts/bake-parts.js';
import type { LightSurvey } from './photons/survey.js';
import type { Bounces } from './solve/bounces.js';
import { residualOfTiles } from './solve/solve.js';
import { warnOfLight } from './warnings.js';

/** What the stages made. The layers' texels hold all their light by now. */
export interface Computed {
  scene: SizedScene;
  layout: Layout;
  shape: BakeShape;
  layers: LitLayer[];
  survey: LightSurvey;
  formFactors: FormFactors;
  bounces: Bounces;
  cells: Hits;
}

/** Readies the texels for bilinear filtering, and draws them. */
async function drawWhole(
  kernel: Kernel,
  { sampled, tiles, packing, seams }: Layout,
  layers: LitLayer[],
  scene: SizedScene,
): Promise<TexelCounts & { pages: Pages }> {
  const prepare = async (): Promise<Canvas> => {
    const pages = new Pages(kernel.workers, packing, layers.length);
    return { sampled, tiles: kernel.arena.copy(Int32Array, tiles.ofTexel), seams, pages };
  };
  const [counts, canvas] = await together([countTexels(kernel, sampled), prepare()]);
  for (const [index, layer] of layers.entries()) await drawLayer(kernel, canvas, index, layer);
  await drawShade(kernel, canvas, scene);
  return { pages: canvas.pages, ...counts };
}

/** For each layer: the mean light of each tile, as vectors, and the balance of its energy. */
async function sumLayers(
  kernel: Kernel,
  { layout: { sampled, tiles }, layers, survey, formFactors, bounces, cells }: Computed,
): Promise<{ means: Float32Array[]; energies: EnergyBalance[] }> {
  const means: Float32Array[] = [];
  const energies: EnergyBalance[] = [];
  for (const [index, { texels, shown, hiddenTiles }] of layers.entries()) {
    means.push(await average(kernel, sampled, tiles, texels));
    const skyFlux = await measureSkyFlux(kernel, sampled, cells, shown);
    const irradiance = hiddenTiles ? addTo(kernel.arena.copy(Float32Array, means[index]), hiddenTiles) : means[index];
    const light = { ...bounces.tiles[index], irradiance };
    energies.push(await balanceEnergy(kernel, survey.layers[index], skyFlux, formFactors, light, bounces.bright));
  }
  return { means, energies };
}

/** Mends the texels, and copies everything out of the kernel's memory, so that the bake does not keep that alive. */
export async function assembleBake(kernel: Kernel, computed: Computed, stages: StageTime[]): Promise<Bake> {
  const { scene, layout, shape, layers, survey, formFactors, bounces } = computed;
  const { sampled, packing, parts } = layout;
  const { charts } = sampled;
  const { means, energies } = await sumLayers(kernel, computed);
  const [{ pages, ...counts }, ofTiles, tileResidual, finest] = await together([
    parts ? bakeParts(kernel, layout, parts, layers, scene) : drawWhole(kernel, layout, layers, scene),
    means.map(triples),
    residualOfTiles(bounces.solution),
    finestOf(charts, scene.settings),
  ]);
  const groups = layers.map(({ name, texels }, index): LightGroup => {
    const sensors = triples(texels.subarray(4 * charts.firstTexel[charts.count]));
    const lighting = { tiles: ofTiles[index], sensors, atlases: pages.light[index] };
    return { name, energy: energies[index], lighting: withMaps(lighting, pages.layerMaps[index]) };
  });
  const lighting = withMaps(mixLighting(groups.map((group) => group.lighting)), pages.maps);
  const bake: Bake = {
    ...shape,
    atlases: packing.pages.map((page, index) => ({ ...page, tileMap: pages.tiles[index] })),
    lighting,
    groups: groupNames(scene).length > 0 ? groups : [],
    solve: bounces.solution.outcome,
    diagnostics: {
      energy: mixEnergy(energies),
      conservative: scene.settings.indirect && scene.lights.every(isPhysical),
      probe: bounces.probe,
      tileResidual,
      tileBackShare: formFactors.backShares.slice(),
      triangles: sampled.triangles.count,
      charts: charts.count,
      ...counts,
      ...finest,
      threads: kernel.workers.threads,
      ...(kernel.device && { device: kernel.device.name }),
      stages,
    },
    warnings: [],
    snapshots: bounces.snapshots?.map((estimate) => triples(estimate.map((value) => Math.max(0, value)))),
    system: bounces.exported,
  };
  return { ...bake, warnings: [...scene.warnings, ...layout.warnings, ...warnOfLight(bake, survey)] };
}
