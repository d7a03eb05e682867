// Ambient occlusion, by short rays from small patches. Glass and cut-outs stop as much of a ray as they do of light.
import { Vectors } from '../../compute/arrays.kernel';
import { focusOn, unfocus } from '../../compute/rays/focus.kernel';
import { WAVE } from '../../compute/rays/steps.kernel';
import { forgetBlocker, transmittance } from '../../compute/rays/traverse.kernel';
import {
  add,
  allX,
  allY,
  allZ,
  carryTangent,
  cross,
  mul,
  splat,
  sub,
  tangentOf,
  withW,
} from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { beginPatch, nextOrigin, nextRandom } from '../matrix/origins.kernel';
import { beginSpiral, drawSpiral, onSpiral } from '../matrix/spiral.kernel';

declare namespace occluding {
  /** In metres. */
  const reach: f32;
  /** For each texel of a patch, and for any patch at least. */
  const rays: f32;
  const leastRays: i32;
  /** For each patch: its open share, from 0 to 255, in three lanes; and a sample of the noise in their sum. */
  const levels: Vectors;
}

/** @job For each patch. */
export function occludePatch(patch: i32): void {
  const size = (patches.first[patch + 1] - patches.first[patch]) as f32;
  const rays = 2 * (max(occluding.leastRays, (occluding.rays * size) as i32) >> 1);
  let tangent = tangentOf(patches.normals[patch]);
  beginPatch(patch);
  beginSpiral(rays, splat(0));
  forgetBlocker();
  const around = splat(occluding.reach + sqrt(patches.areas[patch]));
  focusOn(sub(patches.centers[patch], around), add(patches.centers[patch], around));
  let open: f32 = 0;
  let noise: f32 = 0;
  let negative = false;
  for (let ray = 0; ray < rays; ray++) {
    const texel = nextOrigin();
    const normal = texels.normals[texel];
    tangent = carryTangent(tangent, normal);
    if (ray % WAVE === 0) drawSpiral(min(WAVE, rays - ray));
    const local = onSpiral[ray % WAVE];
    const level = add(mul(tangent, allX(local)), mul(cross(normal, tangent), allY(local)));
    const direction = add(level, mul(normal, allZ(local)));
    const passed = transmittance(departure(texel, direction), direction, occluding.reach);
    negative = ray & 1 ? !negative : (nextRandom() & 1) !== 0;
    open += passed;
    noise += negative ? -passed : passed;
  }
  unfocus();
  const step = (255 as f32) / (rays as f32);
  occluding.levels[patch] = withW(splat(step * open), 3 * step * noise);
}
