import { jobs, TEXEL_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { strength } from '../../compute/shared.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import { gradeWeights } from '../atlas/tiles.js';
import type { LitLayer } from '../lights/direct-light.js';
import { addGlow, type Hits } from '../matrix/hemisphere.js';
import type { Bounces } from '../solve/bounces.js';

/**
 * The solved light as one number a place, for deciding where rays are worth spending. Each layer is scaled to the
 * same mean, since any of them may be turned up later. The whole scene's mean irradiance is 1.
 */
export interface Guidance {
  /** For each target of the tiles' rays. */
  radiosity: Float32Array;
  /** The same, but for the bright tiles, whose light rays need not find. */
  farRadiosity: Float32Array;
  /** For each texel: the irradiance that does not depend on its rays, in the layer that has least to hide their noise. */
  direct: Float32Array;
  /** For each texel: the irradiance from lamps and compact emitters, hidden ones too. */
  incident: Float32Array;
  /** For each tile: the irradiance from all but lamps and compact emitters. */
  gathered: Float32Array;
  /** For each tile: see `BrightTiles`. */
  nearRadii: Float32Array;
}

/** The direct light that each tile reflects, with the layers evened out. */
export function reflectedDirect(
  { count, colors, weights }: Hits['patches'],
  layers: readonly LitLayer[],
): Float32Array {
  const brightness = new Float32Array(count);
  for (const { tiles } of layers) {
    const reflectedBy = (i: number): number =>
      tiles[i] * colors[i] + tiles[i + 1] * colors[i + 1] + tiles[i + 2] * colors[i + 2];
    let flux = 0;
    for (let tile = 0; tile < count; tile++) flux += weights[tile] * reflectedBy(4 * tile);
    for (let tile = 0; flux > 0 && tile < count; tile++) brightness[tile] += reflectedBy(4 * tile) / flux;
  }
  return brightness;
}

export async function guideBy(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, targets }: Hits,
  layers: readonly LitLayer[],
  { tiles, bright, indirect }: Bounces & { indirect: boolean },
): Promise<Guidance> {
  const { arena } = kernel;
  const guidance = {
    radiosity: arena.array(Float32Array, targets),
    farRadiosity: arena.array(Float32Array, targets),
    nearRadii: bright?.nearRadii ?? arena.array(Float32Array, patches.count),
    gathered: new Float32Array(patches.count),
    direct: arena.array(Float32Array, sampled.texels.count),
    incident: arena.array(Float32Array, sampled.texels.count),
  };
  const weights = gradeWeights(sampled, patches);
  const area = totalOf(weights);
  let first = 1;
  for (const [index, layer] of layers.entries()) {
    const { photons, gathered } = tiles[index];
    const irradiance = new Float64Array(gathered.length);
    let mean = 0;
    for (let i = 0; i < irradiance.length; i++) {
      irradiance[i] = Math.max(0, gathered[i] + layer.tiles[i]);
      if (i % 4 < 3) mean += (irradiance[i] * weights[i >> 2]) / area;
    }
    if (!(mean > 0)) continue;
    const { transmitted } = tiles[index].first;
    const table = addGlow(new Float64Array(4 * targets), sampled, patches, layer.shown);
    for (let i = 0; indirect && i < irradiance.length; i++)
      table[i] += irradiance[i] * patches.colors[i] + (transmitted?.[i] ?? 0);
    const factor = 1 / (mean * layers.length);
    for (let target = 0; target < targets; target++) guidance.radiosity[target] += strength(table, target) * factor;
    for (let tile = 0; tile < patches.count; tile++)
      guidance.gathered[tile] += Math.max(0, strength(gathered, tile)) * factor;
    const delivered = arena.array(Float32Array, patches.count);
    for (let tile = 0; photons && tile < patches.count; tile++)
      delivered[tile] = strength(photons.delivered, tile) / patches.weights[tile];
    const { count } = sampled.texels;
    const batches = Math.ceil(count / TEXEL_BATCH);
    const drowning = { irradiance: layer.texels, count, delivered, mean, first };
    await jobs.drownTexels(kernel, batches, { patches, drowning, plan: guidance });
    for (const irradiance of [layer.texels, layer.hiddenTexels])
      if (irradiance)
        await jobs.addIncident(kernel, batches, { incidence: { irradiance, count, factor }, plan: guidance });
    first = 0;
  }
  guidance.farRadiosity.set(guidance.radiosity);
  for (let tile = 0; tile < patches.count; tile++) if (guidance.nearRadii[tile] > 0) guidance.farRadiosity[tile] = 0;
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
