// A scene with more texels than the arena holds is baked whole on wider ones. Its own texels then pass through a part at
// a time: each gets its own direct light, and takes all other light from the whole.
import { jobs, TEXEL_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { EFFORTS } from '../../model/effort.js';
import type { Scene } from '../../model/scene.js';
import type { Charts } from '../atlas/charts.js';
import { findSeams } from '../atlas/mend.js';
import type { Packing } from '../atlas/pack.js';
import { Pages } from '../atlas/pages.js';
import type { Patches } from '../atlas/patches.js';
import { allocateTexels, countTexels, type SampledScene, sampleTexels, type TexelCounts } from '../atlas/texels.js';
import { allocateDirections, directLight, type Lights, type LitLayer } from '../lights/direct-light.js';
import { drawLayer, drawShade } from '../maps/maps.js';
import { chartsOf, type Part, type Parts } from './split.js';
import { stitchAtlases } from './stitch.js';

/** All that a part reads. It is the same for every part. */
interface PartInput {
  whole: SampledScene;
  tiles: Patches;
  /** With the texels of the atlases. */
  charts: Charts;
  /** For each layer: its lights, and all its light on the whole's texels but their direct light, with any slopes of that. */
  layers: { lights?: Lights; rest: Float32Array; slopes?: Float32Array }[];
  scene: Scene;
}

/** All that a part writes. No two parts write the same element. */
interface PartOutput {
  pages: Pages;
  /** Of every texel of `PartInput.charts`. */
  states: Uint8Array;
}

async function bakePart(
  kernel: Kernel,
  part: Part,
  input: PartInput,
  { pages, states }: PartOutput,
): Promise<TexelCounts> {
  const { whole, tiles: patches, charts, layers, scene } = input;
  const sampled = await allocateTexels(kernel, whole, chartsOf(kernel.arena, charts, part));
  await sampleTexels(kernel, sampled, []);
  const fine = sampled.texels;
  const tiles = kernel.arena.array(Int32Array, fine.count);
  const canvas = { sampled, tiles, pages };
  const refine = (coarse: Float32Array, values: Float32Array): Promise<void> => {
    const refining = { coarse, values, tiles };
    return jobs.refineTexels(kernel, Math.ceil(fine.count / TEXEL_BATCH), { ...whole, patches, fine, refining });
  };
  for (const [layer, { lights, rest, slopes }] of layers.entries()) {
    await kernel.arena.scope(async () => {
      const directions = slopes && allocateDirections(kernel, sampled);
      const texels = await directLight(kernel, sampled, lights, EFFORTS[scene.settings.quality], directions);
      if (directions) await refine(slopes, directions.slopes);
      await refine(rest, texels);
      await drawLayer(kernel, canvas, layer, { texels, directions });
    });
  }
  await drawShade(kernel, canvas, scene);
  states.set(fine.states, charts.firstTexel[part.start]);
  return countTexels(kernel, sampled);
}

/** The atlases of each layer, whose texels hold all their light by now. */
export async function bakeParts(
  kernel: Kernel,
  { sampled: whole, tiles, packing }: { sampled: SampledScene; tiles: Patches; packing: Packing },
  { charts, list }: Parts,
  lit: readonly LitLayer[],
  scene: Scene,
): Promise<TexelCounts & { pages: Pages }> {
  const { arena, onProgress } = kernel;
  const { count } = whole.texels;
  kernel.onProgress = undefined;
  const layers: PartInput['layers'] = [];
  for (const { lights, texels, directions } of lit) {
    const share = await directLight(kernel, whole, lights, EFFORTS[scene.settings.quality]);
    await jobs.removeShare(kernel, Math.ceil(count / TEXEL_BATCH), { removal: { count, whole: texels, share } });
    layers.push({ lights, rest: share, slopes: directions?.slopes });
  }
  const states = arena.array(Uint8Array, charts.firstTexel[charts.total]);
  const output = { pages: new Pages(kernel.workers, packing, layers.length), states };
  const counts = { texels: 0, buriedTexels: 0 };
  for (const part of list) {
    const own = await arena.scope(() => bakePart(kernel, part, { whole, tiles, charts, layers, scene }, output));
    counts.texels += own.texels;
    counts.buriedTexels += own.buriedTexels;
    onProgress?.(charts.firstTexel[part.end] / states.length);
  }
  const seams = await findSeams(kernel, { ...whole, charts, texels: { ...whole.texels, states } });
  await stitchAtlases(kernel, charts, packing, seams, output.pages.listSets());
  return { ...counts, pages: output.pages };
}
