// Finds the triangles near each barrier, of which no chart may hold some from both sides.
import { reserve } from '../../compute/arrays.kernel';
import { findOverlaps, nextOverlap, skipPieces } from '../../compute/rays/overlaps.kernel';
import { cornerOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  dotFour,
  length,
  lower,
  scale,
  splat,
  sub,
  upper,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { REACH } from './contacts.kernel';
import { clip } from './polygon.kernel';
import { barriers, charts, flanks } from './tables.kernel';
import { bodyOf } from './topology.kernel';

/** A triangle in a barrier's frame: along it, across it, and over it. */
const polygon = reserve<v128>(8);
const clipped = reserve<v128>(8);

function addFlank(barrier: i32, triangle: i32, left: bool): void {
  const flank = atomic.add<i32>(flanks.count.slot(0), 1);
  if (flank >= flanks.capacity) return;
  charts.flanked[triangle] = 1;
  flanks.links[flank] = atomic.xchg<i32>(flanks.heads.slot(triangle), flank + 1);
  flanks.sides[flank] = 2 * barrier + (left as i32);
}

/** @job For each barrier: lists the triangles within reach of it, and the side of it that each lies on. */
export function flankBarrier(barrier: i32): void {
  const from = barriers.ends[2 * barrier];
  const to = barriers.ends[2 * barrier + 1];
  const plane = barriers.planes[barrier];
  const size = length(sub(to, from));
  const along = scale(sub(to, from), 1 / size);
  const across = cross(plane, along);
  const reach = REACH * wOf(plane);
  const spread = scale(addScaled(f32x4.abs(across), f32x4.abs(plane), 0.5), reach);
  const end = min(size / 4, 0.01 * wOf(plane));
  const low = sub(lower(from, to), spread);
  const high = add(upper(from, to), spread);
  const xs = vector(xOf(along), xOf(across), xOf(plane));
  const ys = vector(yOf(along), yOf(across), yOf(plane));
  const zs = vector(zOf(along), zOf(across), zOf(plane));
  if (size < 2 * reach) findOverlaps(low, high, from, along, 0, size);
  else findOverlaps(low, high, from, across, -reach, reach);
  for (let triangle = nextOverlap(); triangle >= 0; triangle = nextOverlap()) {
    if (bodyOf(triangle) !== barriers.bodies[barrier] || dot(triangles.planes[triangle], plane) <= 0) {
      skipPieces();
      continue;
    }
    for (let i = 0; i < 3; i++) polygon[i] = dotFour(sub(cornerOf(triangle, i), from), xs, ys, zs);
    const least = lower(polygon[0], lower(polygon[1], polygon[2]));
    const most = upper(polygon[0], upper(polygon[1], polygon[2]));
    if (xOf(most) < end || xOf(least) > size - end || yOf(most) < -reach || yOf(least) > reach) continue;
    // One that lies to one side, and low enough, is a flank whatever part of it is near.
    const aside = max(yOf(least), -yOf(most));
    if (aside > 0 && max(yOf(most), -yOf(least)) < reach && max(zOf(most), -zOf(least)) < aside) {
      addFlank(barrier, triangle, yOf(least) > 0);
      continue;
    }
    let count = clip(polygon, 3, clipped, f32x4(-1, 0, 0, 0), -end);
    count = clip(clipped, count, polygon, f32x4(1, 0, 0, 0), size - end);
    if (count < 3) continue;
    if (max(yOf(most), -yOf(least)) > reach) {
      count = clip(polygon, count, clipped, f32x4(0, -1, 0, 0), reach);
      count = clip(clipped, count, polygon, f32x4(0, 1, 0, 0), reach);
    }
    let middle = splat(0);
    for (let i = 0; i < count; i++) middle = addScaled(middle, polygon[i], 1 / (count as f32));
    if (count < 3 || abs(zOf(middle)) > abs(yOf(middle)) + 0.1 * wOf(plane)) continue;
    addFlank(barrier, triangle, yOf(middle) > 0);
  }
}
