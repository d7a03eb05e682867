// The parts of `Guidance` that each texel has.

import { Floats, Vectors } from '../../compute/arrays.kernel';
import { sum } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { TEXEL_BATCH } from '../atlas/texel.kernel';
import { plan } from './tables.kernel';

/** One layer's direct light, for `Guidance.direct`. */
declare namespace drowning {
  const count: i32;
  /** For each texel; and what paths deliver to each tile. */
  const irradiance: Vectors;
  const delivered: Floats;
  /** The layer's mean irradiance. */
  const mean: f32;
  /** Whether no earlier layer has any light. */
  const first: i32;
}

/** Some direct light for each texel, and what scales it to its share of `Guidance.incident`. */
declare namespace incidence {
  const count: i32;
  const irradiance: Vectors;
  const factor: f32;
}

/** @job For each batch of texels. The patches are the tiles. */
export function drownTexels(batch: i32): void {
  for (let texel = batch * TEXEL_BATCH; texel < min(drowning.count, (batch + 1) * TEXEL_BATCH); texel++) {
    const tile = patches.ofTexel[texel];
    const direct = (sum(drowning.irradiance[texel]) + (tile < 0 ? 0 : drowning.delivered[tile])) / drowning.mean;
    plan.direct[texel] = drowning.first ? direct : min(plan.direct[texel], direct);
  }
}

/** @job For each batch of texels. */
export function addIncident(batch: i32): void {
  for (let texel = batch * TEXEL_BATCH; texel < min(incidence.count, (batch + 1) * TEXEL_BATCH); texel++)
    plan.incident[texel] += incidence.factor * sum(incidence.irradiance[texel]);
}
