import { type Data, jobs, TEXEL_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { addTo } from '../../compute/shared.js';
import { weightedMean } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { addGlow, type Hits } from '../matrix/hemisphere.js';
import { nearRadiiOf } from '../photons/bright-tiles.js';
import type { Bounces } from '../solve/bounces.js';
import { tableOf } from '../solve/tile-system.js';

export type Guidance = Data['guidance'] & Pick<Data['bright'], 'nearRadii'>;

export async function guideBy(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, targets }: Hits,
  layers: readonly LitLayer[],
  { tiles, bright, indirect }: Bounces & { indirect: boolean },
): Promise<Guidance> {
  const { arena } = kernel;
  const texels = sampled.texels.count;
  const floats = (length: number): Float32Array => arena.array(Float32Array, length);
  const [radiosity, farRadiosity] = [targets, targets].map(floats);
  const [gathered, carried, direct, incident] = [patches.count, patches.count, texels, texels].map(floats);
  const nearRadii = nearRadiiOf(kernel, patches, bright);
  const guidance = { radiosity, farRadiosity, gathered, carried, direct, incident, nearRadii };
  let first = 1;
  for (const [index, { texels: shown, hiddenTexels, shown: sources }] of layers.entries()) {
    const solved = tiles[index];
    const mean = weightedMean(solved.irradiance, patches.gradedWeights);
    if (!(mean > 0)) continue;
    const glow = addTo(addGlow(arena.vectors(targets), sampled, patches, sources), solved.first.transmitted);
    const lamps = { texels, shown, hidden: hiddenTexels ?? shown, hasHidden: Number(hiddenTexels !== undefined) };
    const guiding = { ...lamps, mean, factor: 1 / (mean * layers.length), first, bounces: Number(indirect), glow };
    const data = { patches, solved, incoming: tableOf(kernel, solved), bright: guidance, guiding, guidance };
    await jobs.guideTarget(kernel, targets, data);
    await jobs.guideTexels(kernel, Math.ceil(texels / TEXEL_BATCH), data);
    first = 0;
  }
  return guidance;
}

/** The mean relative change of radiosity that cells can bear, and the share of places that may come out of the dark. */
const MAX_DRIFT = 0.08;
const MAX_NEWLY_LIT = 0.002;

/** Whether cells that were cut for one guidance still serve another. Where it was dark, they are few and have few rays. */
export function stillServes({ radiosity: before, nearRadii }: Guidance, guidance: Guidance): boolean {
  if (nearRadii.some((radius, tile) => radius !== guidance.nearRadii[tile])) return false;
  const after = guidance.radiosity;
  let [drift, newlyLit] = [0, 0];
  for (let i = 0; i < before.length; i++) {
    drift += Math.abs(after[i] - before[i]) / (after[i] + before[i] + 0.01);
    if (before[i] < 0.001 && after[i] > 0.03) newlyLit++;
  }
  return drift <= MAX_DRIFT * before.length && newlyLit <= MAX_NEWLY_LIT * before.length;
}
