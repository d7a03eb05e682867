// What a ray from a point in the air sees of a finished bake.

import { hitBack, hitDistance, hitFace, hitTriangle, hitU, hitV } from '../../compute/rays/hit.kernel';
import { followRay, rayDirection, rayGain, rayTint, rayTurns } from '../../compute/rays/optics.kernel';
import { colorAt, emissionAt, translucencyAt } from '../../compute/rays/surface.kernel';
import { materials, triangles } from '../../compute/rays/tables.kernel';
import { add, addScaled, mul, PI, scale, splat, vector } from '../../compute/vector.kernel';
import { locate } from '../atlas/locate.kernel';
import { charts } from '../atlas/tables.kernel';
import { twinAt } from '../atlas/twins.kernel';
import { nearShare, skyBin } from '../matrix/hemisphere.kernel';
import { scenery } from './tables.kernel';

function irradianceAt(texel: i32): v128 {
  const shown = add(scenery.texels[texel], scenery.hiddenSky[scenery.tileOfTexel[texel]]);
  return scenery.hasHidden ? add(shown, scenery.hiddenTexels[texel]) : shown;
}

/** What a point of a face reflects and lets through, less the share that virtual lights bring from this far. */
function scatteredAt(face: i32, u: f32, v: f32, distance: f32): v128 {
  const chart = charts.ofFace[face];
  const texel = chart < 0 ? -1 : locate(face, chart, u, v);
  if (texel < 0) return splat(0);
  const radius = scenery.nearRadii[scenery.tileOfTexel[texel]];
  const twin = twinAt(face, u, v);
  let radiosity = mul(irradianceAt(texel), colorAt(face >> 1, u, v));
  if (twin >= 0) radiosity = add(radiosity, mul(irradianceAt(twin), translucencyAt(face >> 1, u, v)));
  return scale(radiosity, scenery.reflects * (radius > 0 ? nearShare(distance * distance, radius) : 1));
}

/** π times the radiance that comes back along a ray. */
export function seenAlong(origin: v128, direction: v128, chance: u32): v128 {
  let seen: v128;
  if (followRay(origin, direction, Infinity, chance)) {
    const material = triangles.material[hitTriangle];
    const emits =
      scenery.glows[triangles.surface[hitTriangle]] !== 0 && (!hitBack || materials.emitsBoth[material] !== 0);
    const emission = emits ? emissionAt(hitTriangle, hitU, hitV) : splat(0);
    // Virtual lights shine through no mirror.
    const distance: f32 = materials.optics && rayTurns > 0 ? 0 : hitDistance;
    seen = addScaled(scatteredAt(hitFace(), hitU, hitV, distance), emission, PI);
  } else {
    const bin = 3 * skyBin(rayDirection);
    seen = vector(scenery.sky[bin], scenery.sky[bin + 1], scenery.sky[bin + 2]);
  }
  return materials.optics ? scale(mul(seen, rayTint), rayGain) : seen;
}
