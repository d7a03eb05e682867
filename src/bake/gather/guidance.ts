import type { Arena } from '../../compute/arena.js';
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
  /** For each tile: the irradiance from all but lamps and compact emitters. */
  gathered: Float32Array;
  /** For each tile: see `BrightTiles`. */
  nearRadii: Float32Array;
}

function strength(values: ArrayLike<number>, index: number): number {
  return values[4 * index] + values[4 * index + 1] + values[4 * index + 2];
}

/** The direct light that each tile reflects, with the layers evened out. */
export function reflectedDirect(
  { count, colors, weights }: Hits['patches'],
  layers: readonly LitLayer[],
): Float32Array {
  const brightness = new Float32Array(count);
  for (const { tiles } of layers) {
    const reflected = tiles.map((irradiance, i) => irradiance * colors[i]);
    const flux = weights.reduce((sum, weight, tile) => sum + weight * strength(reflected, tile), 0);
    for (let tile = 0; flux > 0 && tile < count; tile++) brightness[tile] += strength(reflected, tile) / flux;
  }
  return brightness;
}

export function guideBy(
  arena: Arena,
  sampled: SampledScene,
  { patches, targets }: Hits,
  layers: readonly LitLayer[],
  { tiles, bright, indirect }: Bounces & { indirect: boolean },
): Guidance {
  const guidance = {
    radiosity: arena.array(Float32Array, targets),
    farRadiosity: arena.array(Float32Array, targets),
    nearRadii: bright?.nearRadii ?? arena.array(Float32Array, patches.count),
    gathered: new Float32Array(patches.count),
    direct: arena.array(Float32Array, sampled.texels.count),
  };
  const weights = gradeWeights(sampled, patches);
  const area = weights.reduce((sum, weight) => sum + weight, 0);
  let lit = false;
  layers.forEach((layer, index) => {
    const irradiance = tiles[index].gathered.map((gathered, i) => Math.max(0, gathered + layer.tiles[i]));
    const mean = weights.reduce((sum, weight, tile) => sum + weight * strength(irradiance, tile), 0) / area;
    if (!(mean > 0)) return;
    const { transmitted } = tiles[index].first;
    const table = addGlow(new Float64Array(4 * targets), sampled, patches, layer.shown);
    for (let i = 0; indirect && i < irradiance.length; i++)
      table[i] += irradiance[i] * patches.colors[i] + (transmitted?.[i] ?? 0);
    const factor = 1 / (mean * layers.length);
    for (let target = 0; target < targets; target++) guidance.radiosity[target] += strength(table, target) * factor;
    const { photons, gathered } = tiles[index];
    for (let tile = 0; tile < patches.count; tile++)
      guidance.gathered[tile] += Math.max(0, strength(gathered, tile)) * factor;
    const delivered = patches.weights.map((area, tile) => (photons ? strength(photons.delivered, tile) / area : 0));
    for (let texel = 0; texel < guidance.direct.length; texel++) {
      const tile = patches.ofTexel[texel];
      const direct = (strength(layer.texels, texel) + (tile < 0 ? 0 : delivered[tile])) / mean;
      guidance.direct[texel] = lit ? Math.min(guidance.direct[texel], direct) : direct;
    }
    lit = true;
  });
  guidance.farRadiosity.set(guidance.radiosity.map((value, target) => (guidance.nearRadii[target] > 0 ? 0 : value)));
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
