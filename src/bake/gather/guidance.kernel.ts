// Adds one layer's light to the `Guidance`.

import { Vectors } from '../../compute/arrays.kernel';
import { add, mul, splat, sum, upper } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { TEXEL_BATCH } from '../atlas/texel.kernel';
import { bright } from '../photons/tables.kernel';
import { incoming, solved } from '../solve/tables.kernel';
import { guidance } from './tables.kernel';

declare namespace guiding {
  /** The layer's mean irradiance, and what scales its light to its share of the guidance. */
  const mean: f32;
  const factor: f32;
  /** Whether no earlier layer has any light, and whether light bounces. */
  const first: i32;
  const bounces: i32;
  /** For each target: what it gives off, but for reflected light. */
  const glow: Vectors;
  /** The number of texels, and their direct light from the lamps that are shown, and from any that are hidden. */
  const texels: i32;
  const shown: Vectors;
  const hidden: Vectors;
  const hasHidden: i32;
}

/** @job For each target of the tiles' rays. */
export function guideTarget(target: i32): void {
  const isTile = target < patches.count;
  let radiosity = guiding.glow[target];
  if (isTile) {
    const irradiance = upper(splat(0), add(solved.gathered[target], incoming.direct[target]));
    if (guiding.bounces) radiosity = add(radiosity, mul(irradiance, patches.colors[target]));
    guidance.gathered[target] += guiding.factor * max<f32>(0, sum(solved.gathered[target]));
    guidance.carried[target] += guiding.factor * max<f32>(0, solved.carried[target]);
  }
  guidance.radiosity[target] += guiding.factor * sum(radiosity);
  if (!isTile || bright.nearRadii[target] === 0) guidance.farRadiosity[target] = guidance.radiosity[target];
}

/** @job For each batch of texels. The patches are the tiles. */
export function guideTexels(batch: i32): void {
  for (let texel = batch * TEXEL_BATCH; texel < min(guiding.texels, (batch + 1) * TEXEL_BATCH); texel++) {
    const tile = patches.ofTexel[texel];
    const shown = sum(guiding.shown[texel]);
    const delivered: f32 = tile < 0 || !incoming.hasPaths ? 0 : sum(incoming.delivered[tile]) / patches.weights[tile];
    const direct = (shown + delivered) / guiding.mean;
    guidance.direct[texel] = guiding.first ? direct : min(guidance.direct[texel], direct);
    guidance.incident[texel] += guiding.factor * (guiding.hasHidden ? shown + sum(guiding.hidden[texel]) : shown);
  }
}
