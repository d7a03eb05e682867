// Where a buried part of a chart reaches its border, a strip too thin for any texel may still show.

import { hitFace, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { addScaled, scale, withW, wOf, xOf, yOf } from '../../compute/vector.kernel';
import { anyHas } from './blocks.kernel';
import { alongEdge, insetAt, isBorder, outwardOf, samplesOn } from './borders.kernel';
import { isEnclosed, isUnderLid, MUCH_DOUBT } from './enclosure.kernel';
import { touchesWall } from './links.kernel';
import { placeTexel } from './rasterize.kernel';
import { charts, repair, texels } from './tables.kernel';
import { COVERED, CUT, chartPoint, ENCLOSED, neighbourOf, PARTIAL, planeOf, texelAt } from './texel.kernel';

/** How far within the border a strip is looked for, in texels. */
const INSET: f32 = 0.03;
/** About the share of its texel that such a strip takes. */
const STRIP: f32 = 0.25;
/** A bicubic filter reads this many rings of filled texels with the lit ones. */
const FILTERED_RINGS: u8 = 2;
/** The ring of a texel that has the light of another face. */
const BORROWED: u8 = 254;

function texelOf(chart: i32, triangle: i32, u: f32, v: f32): i32 {
  const point = chartPoint(triangle, u, v);
  return texelAt(chart, xOf(point) as i32, yOf(point) as i32);
}

function isDeeplyEnclosed(chart: i32, texel: i32): bool {
  if (texel < 0 || !(texels.states[texel] & ENCLOSED)) return false;
  for (let i = 0; i < 9; i++) {
    const other = neighbourOf(chart, texel, i);
    if (other >= 0 && (texels.states[other] & (COVERED | ENCLOSED)) === COVERED) return false;
  }
  return true;
}

function uncover(chart: i32, face: i32, edge: i32, share: f32): void {
  const triangle = face >> 1;
  const size = charts.texelSize[chart];
  const rim = alongEdge(edge, share);
  const texel = texelOf(chart, triangle, xOf(rim), yOf(rim));
  if (!isDeeplyEnclosed(chart, texel)) return;
  const plane = planeOf(face);
  const at = insetAt(triangle, rim, 2 * INSET * size + 8 * marginOf(triangle));
  const origin = addScaled(pointAt(triangle, xOf(at), yOf(at)), plane, marginOf(triangle));
  if (isEnclosed(origin, plane, size, texel, MUCH_DOUBT, 1) || isUnderLid(origin, face, size)) return;
  if (touchesWall(origin, plane, size)) return;
  texels.faces[texel] = face;
  texels.u[texel] = xOf(at);
  texels.v[texel] = yOf(at);
  placeTexel(texel);
  texels.origins[texel] = withW(texels.origins[texel], STRIP * wOf(texels.origins[texel]));
  texels.weights[texel] *= STRIP;
  texels.states[texel] = COVERED | PARTIAL | CUT;
}

/** @job For each chart: moves an enclosed texel's sample to the border, if that is open and no texel near it is. */
export function uncoverRims(chart: i32): void {
  if (!anyHas(texels.states, ENCLOSED, chart, 0, 0, charts.width[chart], charts.height[chart])) return;
  for (let at = 3 * charts.start[chart]; at < 3 * charts.end[chart]; at++) {
    const face = 2 * charts.order[at / 3] + charts.back[chart];
    if (charts.ofFace[face] !== chart || !isBorder(face >> 1, at % 3)) continue;
    const count = max(1, samplesOn(face >> 1, at % 3));
    for (let i = 0; i < count; i++) uncover(chart, face, at % 3, ((i as f32) + 0.5) / (count as f32));
  }
}

/** Whether a texel is so far from the lit ones that no filter reads it with them. */
function isRemote(texel: i32): bool {
  return texel >= 0 && repair.rings[texel] > FILTERED_RINGS;
}

/** Gives a point of a border the light around the corner. Returns its texel, or -1 if that is left as it was. */
function borrow(chart: i32, triangle: i32, edge: i32, share: f32): i32 {
  const at = alongEdge(edge, share);
  const texel = texelOf(chart, triangle, xOf(at), yOf(at));
  if (!isRemote(texel) || repair.rings[texel] === BORROWED) return -1;
  const outward = outwardOf(triangle, edge);
  const step = max<f32>(INSET * charts.texelSize[chart], 4 * marginOf(triangle));
  const beside = addScaled(pointAt(triangle, xOf(at), yOf(at)), outward, step);
  const origin = addScaled(beside, planeOf(2 * triangle + charts.back[chart]), -step);
  if (!nearestHit(origin, scale(outward, -1), 2 * step, SOLID)) return -1;
  if (triangles.surface[hitTriangle] !== triangles.surface[triangle]) return -1;
  const other = charts.ofFace[hitFace()];
  const source = other < 0 ? -1 : texelOf(other, hitTriangle, hitU, hitV);
  if (source < 0 || isRemote(source)) return -1;
  lend(source, texel);
  return texel;
}

function lend(source: i32, texel: i32): void {
  repair.irradiance[texel] = repair.irradiance[source];
  repair.rings[texel] = BORROWED;
}

/**
 * @job For each chart, once all are filled: where its border has no light, it takes that of the face around the corner.
 * The crack between two boxes that are flush then shows neither black nor the light of their far side. The texels
 * within take it too, as antialiasing can show a little of a hidden face.
 */
export function lightRims(chart: i32): void {
  const first = charts.firstTexel[chart];
  let queued = first;
  for (let at = 3 * charts.start[chart]; at < 3 * charts.end[chart]; at++) {
    const count = samplesOn(charts.order[at / 3], at % 3);
    for (let i = 0; i < count; i++) {
      const texel = borrow(chart, charts.order[at / 3], at % 3, ((i as f32) + 0.5) / (count as f32));
      if (texel >= 0) repair.queue[queued++] = texel;
    }
  }
  // The neighbours at a texel's sides are odd, and come before those at its corners.
  for (let start = 1; start >= 0; start--) {
    for (let next = first; next < queued; next++) {
      for (let i = start; i < 9; i += 2) {
        const texel = neighbourOf(chart, repair.queue[next], i);
        if (isRemote(texel) && repair.rings[texel] !== BORROWED) lend(repair.queue[next], texel);
      }
    }
  }
}
