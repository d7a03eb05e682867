// A translucent sheet gives out on each side a share of the light that lands on the other.

import { Floats, Vectors } from '../../compute/arrays.kernel';
import { hasTrait, TRANSLUCENT, translucencyAt } from '../../compute/rays/surface.kernel';
import { add, addScaled, mul, splat, sum, withW } from '../../compute/vector.kernel';
import { locate } from './locate.kernel';
import { averaging, charts, patches, texels } from './tables.kernel';
import { isSensor } from './texel.kernel';

declare namespace twins {
  /** An irradiance for each patch. */
  const gathered: Vectors;
  /** A number for each patch; and the largest that it, or any patch on its other side, has. */
  const marks: Floats;
  const widened: Floats;
}

/** The lit texel on the other side of a translucent face, or -1. */
export function twinAt(face: i32, u: f32, v: f32): i32 {
  const chart = hasTrait(face >> 1, TRANSLUCENT) ? charts.ofFace[face ^ 1] : -1;
  return chart < 0 ? -1 : locate(face ^ 1, chart, u, v);
}

export function twinOf(texel: i32): i32 {
  return twinAt(texels.faces[texel], texels.u[texel], texels.v[texel]);
}

function isTranslucent(patch: i32): bool {
  return !isSensor(patches.anchors[patch]) && hasTrait(texels.faces[patches.anchors[patch]] >> 1, TRANSLUCENT);
}

function transmit(patch: i32, byTexel: bool): void {
  if (!isTranslucent(patch)) return;
  let total = splat(0);
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    const texel = patches.members[at];
    const twin = twinOf(texel);
    if (twin < 0) continue;
    const irradiance = byTexel ? averaging.values[twin] : twins.gathered[patches.ofTexel[twin]];
    const passed = mul(irradiance, translucencyAt(texels.faces[texel] >> 1, texels.u[texel], texels.v[texel]));
    const square: f32 = byTexel ? sum(passed) * sum(passed) : 0;
    total = addScaled(total, withW(passed, square), texels.weights[texel] / patches.weights[patch]);
  }
  averaging.means[patch] = add(averaging.means[patch], total);
}

/** @job For each patch: as `reflectPatch`, for the light that comes through from the texels on its other side. */
export function transmitTexels(patch: i32): void {
  transmit(patch, true);
}

/** @job For each patch: the same, from the patches on its other side. */
export function transmitPatches(patch: i32): void {
  transmit(patch, false);
}

/** @job For each patch. */
export function markTwins(patch: i32): void {
  twins.widened[patch] = twins.marks[patch];
  for (let at = patches.first[patch]; isTranslucent(patch) && at < patches.first[patch + 1]; at++) {
    const twin = twinOf(patches.members[at]);
    if (twin >= 0) twins.widened[patch] = max(twins.widened[patch], twins.marks[patches.ofTexel[twin]]);
  }
}
