// Makes a chart safe for bilinear filtering: fills the texels that have no light of their own, and stops light from
// bleeding under walls thinner than a texel.

import { hitDistance, nearestHit, SOLID } from '../../compute/rays/traverse.kernel';
import { addScaled, length, lower, normalize, PI, scale, splat, sub, sum, xOf, yOf } from '../../compute/vector.kernel';
import { hitIsUnlit } from './burial.kernel';
import { isClear } from './links.kernel';
import { charts, repair, texels } from './tables.kernel';
import { CUT, chartAxis, chartPoint, columnOf, isLit, MURKY, neighbourOf, rowOf, texelAt } from './texel.kernel';

/** How many texels deep light is carried into buried and empty parts. */
const RINGS: u8 = 8;
const UNREACHED: u8 = 255;
/** Across a thin wall, the dark side wins if the other is this many times brighter. A dark rim passes for shade. */
const CONTRAST: f32 = 8;
const SEAL_RAYS = 96;
/** How many texels deep the dark side must be to count as a room. */
const DEPTH = 6;
// Until the chart is filled, `repair.rings` holds a verdict on each texel.
const SEALED: u8 = 1;
const HIDDEN: u8 = 2;

/** Of neighbour `index` of the nine around a texel: those at its corners count less. */
function weightOf(index: i32): f32 {
  return index & 1 ? 1 : 0.25;
}

/** Queues the unreached neighbours of a texel, and gives it the mean of those that were reached before it. */
function visit(chart: i32, texel: i32, queued: i32): i32 {
  const ring = repair.rings[texel];
  const column = columnOf(chart, texel);
  const row = rowOf(chart, texel);
  let value = splat(0);
  let total: f32 = 0;
  for (let i = 0; i < 9; i++) {
    const other = texelAt(chart, column + (i % 3) - 1, row + i / 3 - 1);
    if (other < 0) continue;
    if (repair.rings[other] < ring) {
      const weight = weightOf(i);
      value = addScaled(value, repair.irradiance[other], weight);
      total += weight;
      if (i & 1 || total === weight) repair.tiles[texel] = repair.tiles[other];
    } else if (repair.rings[other] === UNREACHED && ring < RINGS) {
      repair.rings[other] = ring + 1;
      repair.queue[queued++] = other;
    }
  }
  repair.irradiance[texel] = scale(value, 1 / total);
  return queued;
}

function touchesLit(chart: i32, column: i32, row: i32): bool {
  for (let i = 0; i < 9; i++) {
    const other = texelAt(chart, column + (i % 3) - 1, row + i / 3 - 1);
    if (other >= 0 && isLit(other)) return true;
  }
  return false;
}

function fillChart(chart: i32): void {
  const first = charts.firstTexel[chart];
  let queued = first;
  for (let row = 0, texel = charts.firstTexel[chart]; row < charts.height[chart]; row++) {
    for (let column = 0; column < charts.width[chart]; column++, texel++) {
      repair.rings[texel] = isLit(texel) ? 0 : touchesLit(chart, column, row) ? 1 : UNREACHED;
      if (repair.rings[texel] === 1) repair.queue[queued++] = texel;
    }
  }
  for (let next = first; next < queued; next++) queued = visit(chart, repair.queue[next], queued);
}

function inSight(texel: i32, other: i32): bool {
  return isClear(texels.origins[texel], texels.faces[texel], texels.origins[other], texels.faces[other]);
}

function outshines(other: i32, texel: i32): bool {
  return sum(repair.irradiance[other]) > CONTRAST * sum(repair.irradiance[texel]);
}

/** Brightens a texel that nobody will see to match the open surface beside it, which filtering mixes it with. */
function giveWay(chart: i32, texel: i32): void {
  let value = splat(0);
  let total: f32 = 0;
  for (let i = 0; i < 9; i++) {
    const other = neighbourOf(chart, texel, i);
    if (other < 0 || !isLit(other) || !(texels.states[other] & CUT) || repair.rings[other] === HIDDEN) continue;
    value = addScaled(value, repair.irradiance[other], weightOf(i));
    total += weightOf(i);
  }
  if (sum(value) > total * sum(repair.irradiance[texel])) repair.irradiance[texel] = scale(value, 1 / total);
}

/** Whether the surface runs on in sight from a texel for some way, with open space over it, in one of the eight directions. */
function runsOn(chart: i32, texel: i32, x: i32, y: i32): bool {
  const other = texelAt(chart, columnOf(chart, texel) + DEPTH * sign(x), rowOf(chart, texel) + DEPTH * sign(y));
  if (other < 0 || !isLit(other) || !inSight(texel, other)) return false;
  // In a room, the far wall shows its front. In a hollow column, it shows its back.
  const onward = normalize(
    addScaled(normalize(sub(texels.origins[other], texels.origins[texel])), texels.normals[other], 0.5),
  );
  if (nearestHit(texels.origins[other], onward, Infinity, SOLID) && hitIsUnlit()) return false;
  if (!nearestHit(texels.origins[other], texels.normals[other], Infinity, SOLID)) return true;
  return hitDistance > charts.texelSize[chart] * 3 && !hitIsUnlit();
}

function sign(value: i32): i32 {
  return max(-1, min(1, value));
}

/**
 * What to do about much brighter light just beyond a wall. There is nothing to do if there is none, or if there is some
 * on this side too, as at the edge of a shadow. A room is kept dark; a stub that pokes through the wall is not.
 */
function judge(chart: i32, texel: i32): u8 {
  const column = columnOf(chart, texel);
  const row = rowOf(chart, texel);
  let verdict: u8 = 0;
  for (let i = 0; i < 25; i++) {
    const other = texelAt(chart, column + (i % 5) - 2, row + i / 5 - 2);
    if (other < 0 || !isLit(other) || !outshines(other, texel)) continue;
    if (inSight(texel, other)) return 0;
    if (verdict !== SEALED) verdict = runsOn(chart, texel, 2 - (i % 5), 2 - i / 5) ? SEALED : HIDDEN;
  }
  return verdict;
}

/** Feels along the surface for the wall, and darkens every bright texel that filtering would read this side of it. */
function seal(chart: i32, texel: i32): void {
  const triangle = texels.faces[texel] >> 1;
  const start = chartPoint(triangle, texels.u[texel], texels.v[texel]);
  for (let ray = 0; ray < SEAL_RAYS; ray++) {
    const x = Mathf.cos((PI * 2 * (ray as f32)) / (SEAL_RAYS as f32));
    const y = Mathf.sin((PI * 2 * (ray as f32)) / (SEAL_RAYS as f32));
    const step = addScaled(scale(chartAxis(triangle, 0), x), chartAxis(triangle, 1), y);
    if (!nearestHit(texels.origins[texel], normalize(step), 2 * length(step), SOLID)) continue;
    const reached: f32 = (0.999 * hitDistance) / length(step);
    const column = floor(xOf(start) + x * reached - 0.5) as i32;
    const row = floor(yOf(start) + y * reached - 0.5) as i32;
    for (let corner = 0; corner < 4; corner++) {
      const other = texelAt(chart, column + (corner & 1), row + (corner >> 1));
      if (other < 0 || sum(repair.irradiance[other]) <= 2 * sum(repair.irradiance[texel])) continue;
      if (!isLit(other) || !inSight(texel, other))
        repair.irradiance[other] = lower(repair.irradiance[other], repair.irradiance[texel]);
    }
  }
}

/** @job For each chart of a surface. */
export function repairChart(chart: i32): void {
  const first = charts.firstTexel[chart];
  const end = charts.firstTexel[chart + 1];
  // The texels to seal are lit and those to fill are not, so their lists can share the chart's part of the queue.
  let sealed = end;
  for (let texel = first; texel < end; texel++) {
    if (texels.states[texel] & MURKY) repair.rings[texel] = HIDDEN;
    else if (texels.states[texel] & CUT && isLit(texel)) repair.rings[texel] = judge(chart, texel);
    if (repair.rings[texel] === SEALED) repair.queue[--sealed] = texel;
  }
  for (let texel = first; texel < end; texel++) if (repair.rings[texel] === HIDDEN) giveWay(chart, texel);
  fillChart(chart);
  for (let at = sealed; at < end; at++) seal(chart, repair.queue[at]);
}
