import type { Arena } from '../../compute/arena.js';
import { BLOCK_SIZE, BURIED, COVERED, type Data, jobs } from '../../compute/boundary.js';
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

/** A large chart is shared among threads in bands of rows. Each band looks at all its triangles. */
const BAND_TEXELS = 16_384;
const MAX_BANDS = 64;

/** Room for the texels of the charts. */
export function allocateTexels(arena: Arena, survey: SizedSurvey, charts: Charts): SampledScene {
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
  const blocks = cutBlocks(arena, charts, charts.total, (side) => Math.ceil(side / BLOCK_SIZE));
  const bandsOf = (height: number, chart: number): number =>
    Math.min(MAX_BANDS, height, Math.ceil((height * charts.width[chart]) / BAND_TEXELS));
  return { ...survey, charts, texels, blocks, bands: cutBlocks(arena, charts, charts.count, () => 1, bandsOf) };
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
  await jobs.encloseBlock(kernel, blocks.count, sampled);
  await jobs.uncoverRims(kernel, charts.count, sampled);
  await jobs.buryBlock(kernel, blocks.count, sampled);
  await jobs.finishBlock(kernel, blocks.count, sampled);
  await jobs.clearFeet(kernel, blocks.count, sampled);
}

/** How many buried texels these lights, unlike those that they were buried under, can see. */
export async function countUnearthed(kernel: Kernel, sampled: SampledScene, landmarks: Landmarks): Promise<number> {
  const unearthed = kernel.arena.array(Int32Array, 1);
  await jobs.countUnearthed(kernel, sampled.blocks.count, { ...sampled, landmarks, exposure: { unearthed } });
  return unearthed[0];
}

/** How many texels lie on a surface, how many of those are buried, and how fine they get. */
export function describeTexels(
  charts: Charts,
  states: Uint8Array,
  { texelSize }: Settings,
): Pick<Diagnostics, 'texels' | 'buriedTexels' | 'finestTexelSize'> {
  let [texels, buriedTexels] = [0, 0];
  for (let texel = 0; texel < charts.firstTexel[charts.count]; texel++) {
    if (states[texel] & COVERED) texels++;
    if (states[texel] & BURIED) buriedTexels++;
  }
  const finest = charts.grades.reduce((least, grade) => Math.min(least, grade), 1);
  return { texels, buriedTexels, ...(finest < 1 && { finestTexelSize: Number((finest * texelSize).toPrecision(2)) }) };
}
