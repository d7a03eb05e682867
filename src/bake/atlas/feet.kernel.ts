// A sample stands for all the open surface of its texel, so it must not lie at the very foot of what crosses that texel.

import { unfocus } from '../../compute/rays/focus.kernel';
import { hitBack, hitDistance, hitFace, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { marginOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { add, addScaled, cross, dot, length, normalize, scale, splat, sub } from '../../compute/vector.kernel';
import { anyInBlock, focusOnBlock } from './blocks.kernel';
import { crossedGap, isUnderLid } from './enclosure.kernel';
import { placeTexel } from './rasterize.kernel';
import { charts, texels } from './tables.kernel';
import { blockAt, CUT, chartAxis, isLit, PARTIAL, planeOf } from './texel.kernel';

/** The greatest cosine between a surface and a wall on it. */
const STEEP: f32 = 0.7;
/** In texels: the shade beside something this low is narrower than a texel, and could only show as dashes. */
const LOW: f32 = 0.7;
/** In texels: a sample this far from such a thing is out of its shade. */
const CLEAR: f32 = 1.5;
/** A sheet's shade reaches this many times as far as the sheet is high. */
const SHADE: f32 = 3;

/** Whether the face that lies `span` away from a point of a surface is a wall that rises no more than `LOW` over it. */
export function isLow(origin: v128, normal: v128, span: v128, wall: v128, texelSize: f32): bool {
  const height = dot(span, normal);
  if (height > LOW * texelSize || abs(dot(wall, normal)) > STEEP) return false;
  const over = addScaled(span, normal, LOW * texelSize - height);
  return !nearestHit(origin, normalize(over), 1.5 * length(over), SOLID);
}

/** The way from a texel's sample to about the middle of its open part; or, beside something low, clear of that. */
function wayToMiddle(texel: i32, size: f32): v128 {
  const origin = texels.origins[texel];
  const plane = planeOf(texels.faces[texel]);
  const across = normalize(chartAxis(texels.faces[texel] >> 1, 0));
  let way = splat(0);
  let total: f32 = 0;
  for (let side = 0; side < 4; side++) {
    const direction = scale(side & 1 ? across : cross(plane, across), side & 2 ? -1 : 1);
    if (!nearestHit(origin, direction, 1.5 * size, SOLID)) continue;
    const wall = triangles.planes[hitTriangle];
    if (abs(dot(wall, plane)) > STEEP) continue;
    const away = scale(normalize(addScaled(wall, plane, -dot(wall, plane))), hitBack ? -1 : 1);
    const cosine = -dot(away, direction);
    const gap = hitDistance * cosine;
    const low = isLow(origin, plane, scale(direction, hitDistance), wall, size);
    way = addScaled(way, away, cosine * max<f32>(0, low ? CLEAR * size - gap : (size / 2 - gap) / 2));
    total += cosine;
  }
  return total > 0 ? scale(way, 1 / total) : way;
}

/** The way out of the shade beside a sheet that lies within a texel over the surface. */
function wayFromSheet(texel: i32, size: f32): v128 {
  const plane = planeOf(texels.faces[texel]);
  let direction = normalize(chartAxis(texels.faces[texel] >> 1, 0));
  let away = splat(0);
  let distance: f32 = 0;
  for (let eighth = 0; eighth < 8; eighth++, direction = normalize(add(direction, cross(plane, direction)))) {
    const span = scale(addScaled(plane, direction, SHADE), size);
    const slant = normalize(span);
    if (!nearestHit(texels.origins[texel], slant, length(span), SOLID) || !crossedGap(texels.faces[texel], slant))
      continue;
    away = sub(away, direction);
    distance = max(distance, hitDistance);
  }
  // Between two sheets, there is no way out.
  return length(away) < 0.9 ? splat(0) : scale(normalize(away), min(CLEAR * size, distance));
}

/** @job For each block: moves the samples of cut texels. */
export function clearFeet(index: i32): void {
  const block = blockAt(index);
  if (!anyInBlock(texels.states, CUT, block, 0)) return;
  focusOnBlock(block);
  for (let place = 0; place < block.size; place++) {
    const texel = block.texel(place);
    if ((texels.states[texel] & (CUT | PARTIAL)) !== CUT || !isLit(texel)) continue;
    const face = texels.faces[texel];
    const size = charts.texelSize[block.chart];
    let way = wayToMiddle(texel, size);
    if (length(way) === 0) way = wayFromSheet(texel, size);
    const distance = length(way);
    if (distance === 0 || nearestHit(texels.origins[texel], scale(way, 1 / distance), 2 * distance, SOLID)) continue;
    const moved = add(texels.origins[texel], way);
    if (isUnderLid(moved, face, size)) continue;
    const down = scale(planeOf(face), -1);
    if (!nearestHit(moved, down, distance + 2 * marginOf(face >> 1), SOLID)) continue;
    const landed = hitFace();
    if (charts.ofFace[landed] !== block.chart) continue;
    if (triangles.surface[hitTriangle] !== triangles.surface[face >> 1]) continue;
    texels.faces[texel] = landed;
    texels.u[texel] = hitU;
    texels.v[texel] = hitV;
    placeTexel(texel);
  }
  unfocus();
}
