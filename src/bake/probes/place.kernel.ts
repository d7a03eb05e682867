// Where a light probe stands: at its point of the grid, or in the nearest free space if that is in or on a solid.
import { reserve } from '../../compute/arrays.kernel';
import { hitBack, hitDistance, hitTriangle, SOLID } from '../../compute/rays/hit.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { golden, toDisc } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  allAtMost,
  dot,
  length,
  lower,
  scale,
  splat,
  sub,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
} from '../../compute/vector.kernel';
import { hitIsUnlit } from '../atlas/enclosure.kernel';
import { probes } from './tables.kernel';
import { findWalls, leaveOut } from './walls.kernel';

const RAYS = 32;
/** A point that sees more backs than this is within a solid, or behind a wall that has one side. */
const MOST_BACKS = RAYS / 4;
const EXITS_TRIED = 5;
// In spacings.
const CLEARANCE: f32 = 0.1;
const LONGEST_MOVE: f32 = 0.7;

/** Just outside each back that the last `isBuried` saw. */
const exits = reserve<v128>(RAYS);
let exitCount: i32 = 0;

/** An even spiral of directions over the sphere. `turn` turns it about Y. */
export function sphereDirection(index: i32, count: i32, turn: u32): v128 {
  const y: f32 = 1 - (2 * (index as f32) + 1) / (count as f32);
  // The rim of the unit square maps to a circle at an even pace.
  const along: f32 = 4 * golden(index, turn);
  const edge = along as i32;
  const share = along - (edge as f32);
  const u: f32 = edge === 0 ? share : edge === 1 ? 1 : edge === 2 ? 1 - share : 0;
  const v: f32 = edge === 0 ? 0 : edge === 1 ? share : edge === 2 ? 1 : 1 - share;
  const rim = toDisc(u, v);
  const radius = sqrt<f32>(1 - y * y);
  return vector(radius * xOf(rim), y, radius * yOf(rim));
}

function isBuried(point: v128, clearance: f32, listing: bool): bool {
  let backs = 0;
  for (let i = 0; i < RAYS && (listing || backs <= MOST_BACKS); i++) {
    const direction = sphereDirection(i, RAYS, 0x1234567);
    if (!nearestHit(point, direction, Infinity, SOLID) || !hitIsUnlit()) continue;
    // Straight out through the face's plane, if the ray met it nearly so.
    const plane = triangles.planes[hitTriangle];
    const cosine = dot(plane, direction);
    const at = cosine > 0.8 ? addScaled(point, plane, hitDistance * cosine) : addScaled(point, direction, hitDistance);
    if (listing) exits[backs] = addScaled(at, plane, clearance);
    backs++;
  }
  if (listing) exitCount = backs;
  return backs > MOST_BACKS;
}

/** The nearest exit that is free and within a box, with 1 in its fourth lane; or zeros. */
function findExit(point: v128, low: v128, high: v128, clearance: f32): v128 {
  for (let tried = 0; tried < EXITS_TRIED; tried++) {
    let best = splat(0);
    let least: f32 = Infinity;
    for (let i = 0; i < exitCount; i++) {
      const distance = length(sub(exits[i], point));
      if (!(distance < least && allAtMost(low, exits[i]) && allAtMost(exits[i], high))) continue;
      least = distance;
      best = exits[i];
    }
    if (least === Infinity) break;
    if (!isBuried(best, clearance, false)) return withW(best, 1);
    for (let i = 0; i < exitCount; i++) if (length(sub(exits[i], best)) < 2 * clearance) exits[i] = splat(Infinity);
  }
  return splat(0);
}

/** Steps back from whatever is too near, by no more than half the way to what is behind. */
function keepClear(start: v128, clearance: f32): v128 {
  let point = start;
  for (let round = 0; round < 3; round++) {
    let away = splat(0);
    let gap: f32 = 0.9 * clearance;
    for (let i = 0; i < RAYS / 2; i++) {
      const direction = sphereDirection(i, RAYS / 2, 0x1234567);
      if (!nearestHit(point, direction, 2 * clearance, SOLID)) continue;
      const facing = scale(triangles.planes[hitTriangle], hitBack ? -1 : 1);
      if (!(-hitDistance * dot(facing, direction) < gap)) continue;
      gap = -hitDistance * dot(facing, direction);
      away = facing;
    }
    if (dot(away, away) === 0) break;
    const step = clearance - gap;
    point = addScaled(point, away, nearestHit(point, away, 2 * step, SOLID) ? hitDistance / 2 : step);
  }
  return point;
}

/** @job For each probe. */
export function placeProbe(probe: i32): void {
  const point = probes.points[probe];
  const grid = 3 * (wOf(point) as i32);
  const steps = probes.grids[grid + 2];
  const spacing = wOf(steps);
  const clearance = CLEARANCE * spacing;
  // Grids and walls both tend to lie at round numbers. This takes a probe off a wall, to the grid's inner side.
  const inset = scale(steps, 0.007);
  let place = upper(add(probes.grids[grid], inset), lower(add(point, inset), sub(probes.grids[grid + 1], inset)));
  if (isBuried(place, clearance, true)) {
    const reach = splat(LONGEST_MOVE * spacing);
    const low = upper(sub(point, reach), probes.grids[grid]);
    place = findExit(place, low, lower(add(point, reach), probes.grids[grid + 1]), clearance);
    if (wOf(place) === 0) {
      probes.places[probe] = withW(point, -1);
      leaveOut(probe);
      return;
    }
  }
  place = keepClear(place, clearance);
  probes.places[probe] = withW(place, findWalls(probe, place, steps));
}
