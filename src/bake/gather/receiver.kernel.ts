// Sends shadow rays from a patch to the virtual lights that are picked for it, and adds up what they bring.
import { reserve } from '../../compute/arrays.kernel';
import { passedHue } from '../../compute/rays/hit.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
import { transmittance } from '../../compute/rays/traverse.kernel';
import { add, addScaled, dot, length, mul, PI, scale, splat, sub, sum, withW, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { GATHERED_LOSS, LOWEST_RAY, luminanceOf, slopeOf } from '../lights/moments.kernel';
import { nearShare } from '../matrix/hemisphere.kernel';
import { beginPatch, lookOutFor, nextOrigin, nextRandom, nextUnit } from '../matrix/origins.kernel';
import { pickedFluxes, pickedNormals, pickedPoints, picks, pickVirtualLights } from './picks.kernel';

export const MAX_SEEN = 1024;
/** The lights that the samples saw, and the running total of what they brought. */
export const seen = reserve<i32>(MAX_SEEN);
export const brought = reserve<f32>(MAX_SEEN);

// The patch that is sampling.
export let receiver: v128 = splat(0);
export let total: v128 = splat(0);
export let moment: v128 = splat(0);
export let seenCount: i32 = 0;
/** An estimate of the variance of `total`, summed over the channels. */
export let variance: f32 = 0;

/** Adds one of the picks to the patch, and returns its irradiance, summed over the channels. */
function sampleLight(pick: i32): f32 {
  const texel = nextOrigin();
  const point = pickedPoints[pick];
  const span = sub(point, texels.origins[texel]);
  const squared = dot(span, span);
  const arriving = dot(span, texels.normals[texel]);
  const leaving = -dot(span, pickedNormals[pick]);
  if (!(arriving > 0 && leaving > 0)) return 0;
  const origin = departure(texel, scale(span, 1 / sqrt(squared)));
  const distance = length(sub(point, origin));
  const passed = transmittance(origin, scale(sub(point, origin), 1 / distance), distance);
  if (passed === 0) return 0;
  const factor = (arriving / squared) * (leaving / squared) * (1 - nearShare(squared, wOf(point)));
  const irradiance = scale(mul(pickedFluxes[pick], passedHue), (passed * factor) / PI);
  total = add(total, irradiance);
  // It is gathered, but a tilt loses it as it does a lamp's light. The slope's normal part says so.
  const normal = texels.normals[texel];
  const slope = addScaled(slopeOf(span, normal, LOWEST_RAY * distance), normal, 1 - GATHERED_LOSS);
  moment = addScaled(moment, withW(slope, 1), luminanceOf(irradiance));
  if (seenCount < MAX_SEEN) {
    brought[seenCount] = sum(total);
    seen[seenCount++] = picks[pick];
  }
  return sum(irradiance);
}

export function samplePatch(patch: i32, samples: f32, guideCount: i32): void {
  const count = pickVirtualLights(receiver, patches.normals[patch], samples, nextUnit(), guideCount);
  lookOutFor(count);
  let noise: f32 = 0;
  // Neighbouring samples are alike but for their noise.
  for (let i = 0; i < count; i += 2) {
    const difference = sampleLight(i) - (i + 1 < count ? sampleLight(i + 1) : 0);
    noise += nextRandom() & 1 ? difference : -difference;
    variance += difference * difference;
  }
  total = withW(total, noise);
  dropOutlook();
}

export function beginReceiver(patch: i32): void {
  beginPatch(patch);
  let radius: f32 = 0;
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    radius = max(radius, length(sub(texels.origins[patches.members[at]], patches.centers[patch])));
  }
  receiver = withW(patches.centers[patch], radius);
  total = moment = splat(0);
  seenCount = 0;
  variance = 0;
}
