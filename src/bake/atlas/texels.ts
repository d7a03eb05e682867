import { COVERED, type Data, jobs, TEXEL_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Diagnostics } from '../../model/diagnostics.js';
import { add, scale, subtract } from '../../model/geometry/vector.js';
import type { Sensor } from '../../model/scene.js';
import type { Settings } from '../../model/settings.js';
import { type Blocks, type Charts, cutBlocks } from './charts.js';
import type { Landmarks } from './landmarks.js';
import type { SizedSurvey } from './survey.js';

export type Texels = Data['texels'] & {
  count: number;
};

/** The scene, sampled: all that the light stages need of its shape. */
export type SampledScene = SizedSurvey & { charts: Charts; texels: Texels; blocks: Blocks; bands: Blocks };

/** How far off its place a sensor measures, as a share of the scene's radius, so that it may lie on a surface. */
const SENSOR_MARGIN = 4e-6;

/** Room for the texels of the charts. */
export async function allocateTexels(kernel: Kernel, survey: SizedSurvey, charts: Charts): Promise<SampledScene> {
  const { arena } = kernel;
  const count = charts.firstTexel[charts.total];
  const texels: Texels = {
    count,
    origins: arena.vectors(count),
    normals: arena.vectors(count),
    faces: arena.array(Int32Array, count).fill(-1, charts.firstTexel[charts.count]),
    u: arena.array(Float32Array, count),
    v: arena.array(Float32Array, count),
    weights: arena.array(Float32Array, count),
    states: arena.array(Uint8Array, count),
    links: arena.array(Uint8Array, count),
    regions: arena.array(Int32Array, count),
  };
  const blocks = await cutBlocks(kernel, charts, charts.total, jobs.divideIntoBlocks);
  const bands = await cutBlocks(kernel, charts, charts.count, jobs.divideIntoBands);
  return { ...survey, charts, texels, blocks, bands };
}

/** Samples the charts, and finds which texels are connected and which are buried. It allocates nothing. */
export async function sampleTexels(kernel: Kernel, sampled: SampledScene, sensors: readonly Sensor[]): Promise<void> {
  const { charts, texels, blocks, bands } = sampled;
  await jobs.rasterizeBand(kernel, bands.count, { ...sampled, blocks: bands });
  sensors.forEach(({ position, normal }, sensor) => {
    const texel = charts.firstTexel[charts.count + sensor];
    const { origin, radius } = sampled.triangles;
    texels.origins.set(add(subtract(position, origin), scale(normal, SENSOR_MARGIN * radius)), 4 * texel);
    texels.normals.set(normal, 4 * texel);
    texels.weights[texel] = 1;
    texels.states[texel] = COVERED;
  });
  await jobs.linkBlock(kernel, blocks.count, sampled);
  await jobs.encloseBlock(kernel, blocks.count, sampled, { long: true });
  await jobs.uncoverRims(kernel, charts.count, sampled);
  await jobs.buryBlock(kernel, blocks.count, sampled);
  await jobs.finishBlock(kernel, blocks.count, sampled);
  await jobs.clearFeet(kernel, blocks.count, sampled);
  if (sampled.materials.porous) await jobs.liftOverDecals(kernel, blocks.count, sampled);
}

/** How many buried texels these lights, unlike those that they were buried under, can see. */
export async function countUnearthed(kernel: Kernel, sampled: SampledScene, landmarks: Landmarks): Promise<number> {
  const unearthed = kernel.arena.array(Int32Array, 1);
  await jobs.countUnearthed(kernel, sampled.blocks.count, { ...sampled, landmarks, exposure: { unearthed } });
  return unearthed[0];
}

/** How many texels lie on a surface, and how many of those are buried. */
export type TexelCounts = Pick<Diagnostics, 'texels' | 'buriedTexels'>;

export async function countTexels(kernel: Kernel, { charts, texels }: SampledScene): Promise<TexelCounts> {
  const texelTally = { count: charts.firstTexel[charts.count], sums: kernel.arena.array(Int32Array, 2) };
  await jobs.countTexels(kernel, Math.ceil(texelTally.count / TEXEL_BATCH), { texels, texelTally });
  return { texels: texelTally.sums[0], buriedTexels: texelTally.sums[1] };
}

/** Nothing, if no texel is finer than the stated size. */
export function finestOf({ grades }: Charts, { texelSize }: Settings): Pick<Diagnostics, 'finestTexelSize'> {
  const finest = grades.reduce((least, grade) => Math.min(least, grade), 1);
  return finest < 1 ? { finestTexelSize: Number((finest * texelSize).toPrecision(2)) } : {};
}
