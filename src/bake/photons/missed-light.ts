// Light may land where no texel is sampled: within a hair of a thin glowing strip, or in a narrow spot at a rug's edge.
import { strength } from '../../compute/shared.js';
import { dot } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { Patches } from '../atlas/patches.js';
import { isPhysical } from '../lights/layers.js';
import type { FirstHits } from './first-hits.js';
import { isSun } from './sources.js';

/** Texels have missed light if photons bring this many times as much, and as many of their own deviations more. */
const MISSED = { factor: 1.05, deviations: 3 };
/** Paths are not worth their time for less than this share of the light. */
const SLIGHT = 0.003;

/** The flux that photons bring from lamps and emitters, to each tile where that is plainly more than its `direct` irradiance holds. */
export function findMissedLight(
  { count, ofTexel, weights }: Patches,
  direct: Float32Array,
  firstHits: readonly FirstHits[],
): Map<number, number> {
  const [fluxes, variances] = [new Float32Array(count), new Float64Array(count)];
  for (const { light, flux, kept, landed, texels } of firstHits) {
    if ('kind' in light ? isSun(light) || !isPhysical(light) : light.broad) continue;
    const each = dot(flux, kept.front) / landed;
    for (let ray = 0; ray < texels.length; ray++) {
      const tile = texels[ray] < 0 ? -1 : ofTexel[texels[ray]];
      if (tile < 0) continue;
      fluxes[tile] += each;
      variances[tile] += each * each;
    }
  }
  const missed = new Map<number, number>();
  let lacking = 0;
  for (let tile = 0; tile < count; tile++) {
    const found = weights[tile] * strength(direct, tile);
    if (!(fluxes[tile] > MISSED.factor * found + MISSED.deviations * Math.sqrt(variances[tile]))) continue;
    missed.set(tile, fluxes[tile]);
    lacking += fluxes[tile] - found;
  }
  return lacking > SLIGHT * totalOf(fluxes) ? missed : new Map();
}
