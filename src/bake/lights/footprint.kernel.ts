// A texel's footprint: the open surface within it that its origin speaks for, as a quadrilateral on the origin's plane.

import { reserve } from '../../compute/arrays.kernel';
import { hitDistance, SOLID } from '../../compute/rays/hit.kernel';
import { storeLanes } from '../../compute/rays/node.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { cornerOf, marginOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  dotFour,
  length,
  lower,
  mix,
  normalize,
  scale,
  splat,
  sub,
  upper,
  wOf,
  xOf,
  yOf,
} from '../../compute/vector.kernel';
import { HAIR } from '../atlas/enclosure.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { BURIED, CUT, chartAxis, chartPoint, columnOf, isSensor, planeOf, rowOf, texelAt } from '../atlas/texel.kernel';

/** How far a point may go toward something that stands in its way, as a share of the distance. */
export const SHORT_OF: f32 = 0.9;
/** The longest side of a footprint, in texels of its chart. A supplied layout may stretch a sliver much further. */
const LONGEST: f32 = 4;
/** Among more triangles than this, rays are quicker than a search. */
const MAX_NEARBY = 8;
const ALL_CORNERS = 15;

/** The corners from the last `findFootprint`, as the chart has them: top left, top right, bottom left, bottom right. */
export const footprint = reserve<v128>(4);
/** The x, y and z of the spans of the rays toward them. */
const ends = reserve<v128>(3);

/** Whether the surface runs on all around a texel, as far as its chart does, and nowhere rises above its plane. */
function isOpen(chart: i32, column: i32, row: i32, texel: i32): bool {
  if (texels.states[texel] & CUT) return false;
  const face = texels.faces[texel];
  const width = charts.width[chart];
  for (let y = row > 0 ? -1 : 0; y <= (row + 1 < charts.height[chart] ? 1 : 0); y++) {
    for (let x = column > 0 ? -1 : 0; x <= (column + 1 < width ? 1 : 0); x++) {
      const other = texel + y * width + x;
      if (texels.faces[other] === face) continue;
      if (texels.faces[other] < 0) return false;
      const rise = dot(sub(texels.origins[other], texels.origins[texel]), planeOf(face));
      if (rise > marginOf(texels.faces[other] >> 1) - marginOf(face >> 1) / 2) return false;
    }
  }
  return true;
}

function collapse(point: v128): void {
  for (let corner = 0; corner < 4; corner++) footprint[corner] = point;
}

/** Whether a buried texel shares a corner of this one: something then lies over the surface, not far from there. */
function bordersBuried(chart: i32, column: i32, row: i32, corner: i32): bool {
  for (let i = 0; i < 4; i++) {
    const texel = texelAt(chart, column + (corner & 1) - (i & 1), row + (corner >> 1) - (i >> 1));
    if (texel >= 0 && texels.states[texel] & BURIED) return true;
  }
  return false;
}

/** Whether something stands in the way along a span. Beside a barrier, that may hover by a hair. */
function meetsWall(origin: v128, face: i32, span: v128, reach: f32, texelSize: f32): bool {
  if (nearestHit(origin, normalize(span), reach, SOLID)) return true;
  const raised = addScaled(origin, planeOf(face), HAIR * texelSize);
  return charts.flanked[face >> 1] !== 0 && nearestHit(raised, normalize(span), reach, SOLID);
}

/**
 * A bit for each of the spans in `footprint` along which a ray from the origin might meet something, if it goes `beyond` that.
 * One search costs less than the four rays, and mostly finds nothing.
 */
function doubtfulCorners(origin: v128, face: i32, beyond: f32, texelSize: f32): i32 {
  const plane = planeOf(face);
  const margin = marginOf(face >> 1);
  const raised: f32 = charts.flanked[face >> 1] ? HAIR * texelSize : 0;
  let low = splat(0);
  let high = low;
  for (let corner = 0; corner < 4; corner++) {
    const end = addScaled(footprint[corner], normalize(footprint[corner]), beyond);
    storeLanes(ends.slot(0) + 4 * corner, end);
    low = lower(low, end);
    high = upper(high, end);
  }
  const room = splat(raised + margin / 2);
  findOverlaps(add(origin, sub(low, room)), add(origin, add(high, room)), origin, plane, -margin / 2, xOf(room));
  let doubtful = 0;
  for (let count = 0, triangle = nextOverlap(); triangle >= 0; triangle = nextOverlap()) {
    const normal = triangles.planes[triangle];
    const height = dot(normal, sub(origin, cornerOf(triangle, 0)));
    const clearance = abs(height) - raised * abs(dot(normal, plane)) - margin / 4;
    const approach = scale(dotFour(normal, ends[0], ends[1], ends[2]), height > 0 ? -1 : 1);
    doubtful |= i32x4.bitmask(f32x4.ge(approach, splat(clearance)));
    if (!(clearance > 0) || doubtful === ALL_CORNERS || ++count === MAX_NEARBY) return ALL_CORNERS;
  }
  return doubtful;
}

/**
 * On flat, open surface the footprint is exactly the texel's part of the chart. Elsewhere it draws back toward the
 * origin, until nothing stands in it and no part of it lies under the surface. A sensor's is a point.
 */
export function findFootprint(texel: i32): void {
  const origin = texels.origins[texel];
  collapse(origin);
  if (isSensor(texel)) return;
  const face = texels.faces[texel];
  const chart = charts.ofFace[face];
  const column = columnOf(chart, texel);
  const row = rowOf(chart, texel);
  const across = chartAxis(face >> 1, 0);
  const down = chartAxis(face >> 1, 1);
  const at = chartPoint(face >> 1, texels.u[texel], texels.v[texel]);
  const size = charts.texelSize[chart];
  if (max(dot(across, across), dot(down, down)) > LONGEST * LONGEST * size * size) return;

  // A chart ends at the middles of its outer texels, or within its only one. A wall may stand just there.
  const gap: f32 = (2 * marginOf(face >> 1)) / size;
  const rimX: f32 = (charts.width[chart] > 1 ? 0.5 : 0.25) + gap;
  const rimY: f32 = (charts.height[chart] > 1 ? 0.5 : 0.25) + gap;
  const left = max(column as f32, rimX) - xOf(at);
  const right = min((column + 1) as f32, (charts.width[chart] as f32) - rimX) - xOf(at);
  const top = max(row as f32, rimY) - yOf(at);
  const bottom = min((row + 1) as f32, (charts.height[chart] as f32) - rimY) - yOf(at);
  const filled = wOf(origin) / (length(cross(across, down)) * abs((right - left) * (bottom - top)));
  const whole = !(filled < 0.999);
  const open = whole && isOpen(chart, column, row, texel);
  for (let corner = 0; corner < 4; corner++) {
    const span = addScaled(scale(across, corner & 1 ? right : left), down, corner & 2 ? bottom : top);
    footprint[corner] = whole ? span : scale(span, sqrt(filled));
  }
  const beyond = marginOf(face >> 1);
  const doubtful = open ? 0 : doubtfulCorners(origin, face, beyond, size);
  for (let corner = 0; corner < 4; corner++) {
    let span = footprint[corner];
    const reach: f32 = doubtful & (1 << corner) ? length(span) : 0;
    if (reach > 0 && meetsWall(origin, face, span, reach + beyond, size))
      span = scale(span, (SHORT_OF * hitDistance) / reach);
    else if (!open && bordersBuried(chart, column, row, corner)) {
      collapse(origin);
      return;
    }
    footprint[corner] = add(origin, span);
  }
}

/** The point at shares `s` across and `t` down between four corners that are in a footprint's order. @inline */
export function within(a: v128, b: v128, c: v128, d: v128, s: f32, t: f32): v128 {
  return mix(mix(a, b, s), mix(c, d, s), t);
}

/** A point that rays may start from, at shares `s` across and `t` down the last footprint. */
export function pointInFootprint(s: f32, t: f32): v128 {
  return within(footprint[0], footprint[1], footprint[2], footprint[3], s, t);
}
