// A barrier is a contact with open surface close on both sides, and no short way round. No chart may hold both.
import { reserve } from '../../compute/arrays.kernel';
import { hitBack, hitDistance, hitFace, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { cornerOf, marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit, transmittanceBetween } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  dotFour,
  length,
  lower,
  normalize,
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
import { isEnclosed, LITTLE_DOUBT, RAYS, SOME_DOUBT, seesLight, startsInSolid } from './enclosure.kernel';
import { clip } from './polygon.kernel';
import { barriers, contacts, density, flanks, units } from './tables.kernel';
import { planeOf } from './texel.kernel';

/** Texels from one point at which a contact is judged to the next. */
const SPACING: f32 = 2.5;
/** A way round that strays no more than this many texels makes two sides one space, as around a chair leg. */
const DETOUR: f32 = 1.5;
/** The most faces that are passed on the way through a wall. */
const MAX_LAYERS = 6;

/** The verdict on a contact behind which the surface runs on, but needs no cut. @shared */
export const HARMLESS: u8 = 1;
/** @shared */
export const BARRIER: u8 = 2;
/** @shared */
export const UNJUDGED: u8 = 3;

// The contact that is being judged.
let hostFace = 0;
let texelSize: f32 = 0;
let margin: f32 = 0;
/** Where the last search for open surface ended, just off that surface. */
const found = reserve<v128>(1);

/** Whether the host's chart could run on under a point, within `depth`. Leaves the hit. */
function landsOnHost(point: v128, depth: f32): bool {
  const plane = planeOf(hostFace);
  if (!nearestHit(point, scale(plane, -1), depth, SOLID) || (hitBack as i32) !== (hostFace & 1)) return false;
  const same = units.ofSurface[triangles.surface[hitTriangle]] === units.ofSurface[triangles.surface[hostFace >> 1]];
  return same && dot(triangles.planes[hitTriangle], triangles.planes[hostFace >> 1]) > 0.3;
}

/** Whether the last hit is on surface that can be seen, as it may be only from far `ahead`. Leaves it in `found`. */
function hitIsOpen(ahead: v128, seed: i32, allowed: i32, thorough: bool): bool {
  const plane = planeOf(hitFace());
  const origin = addScaled(pointAt(hitTriangle, hitU, hitV), plane, marginOf(hitTriangle));
  found[0] = origin;
  // Few other rays find the mouth of a narrow wedge.
  if (!startsInSolid(origin, normalize(addScaled(ahead, plane, 0.02 - dot(ahead, plane))))) return true;
  return (
    !isEnclosed(origin, plane, texelSize, seed, allowed, thorough ? RAYS : 4) ||
    seesLight(origin, plane, seed, Infinity)
  );
}

// What lies to one side of a contact.
const NOTHING = 0;
const BURIED_SURFACE = 1;
const OPEN_SURFACE = 2;

/** Goes from a point just over a contact, through up to `layers` faces, and tells what it comes to within reach. */
function lookAcross(start: v128, direction: v128, first: f32, layers: i32, seed: i32, thorough: bool): i32 {
  const depth = wOf(start) + 4 * margin;
  let verdict = NOTHING;
  for (let layer = 0, near = first; layer < layers && near < REACH * texelSize; layer++) {
    const entry = addScaled(start, direction, near);
    const met = nearestHit(entry, direction, REACH * texelSize - near, SOLID);
    const room = met ? hitDistance : REACH * texelSize;
    // Well inside the gap if the surface goes so far, since a wedge is too narrow to judge at its tip.
    const far = near + min(room / 2, texelSize);
    if (landsOnHost(addScaled(start, direction, far), depth + far) || landsOnHost(entry, depth + near)) {
      if (hitIsOpen(direction, seed, layers > 1 ? SOME_DOUBT : LITTLE_DOUBT, thorough)) return OPEN_SURFACE;
      verdict = BURIED_SURFACE;
    } else if (verdict === BURIED_SURFACE && !startsInSolid(entry, direction)) {
      // The surface has turned within a thin wall, and may come out of it nearby.
      found[0] = entry;
      return OPEN_SURFACE;
    }
    near += room + 4 * margin;
  }
  return verdict;
}

function isPassable(a: v128, b: v128): bool {
  return transmittanceBetween(a, b) > 0.5;
}

function hasWayRound(a: v128, b: v128, detour: v128): bool {
  return isPassable(add(a, detour), add(b, detour)) && isPassable(a, add(a, detour)) && isPassable(b, add(b, detour));
}

function areOneSpace(a: v128, b: v128, up: v128, aside: v128): bool {
  const low = scale(up, 0.2);
  return (
    isPassable(a, b) ||
    hasWayRound(a, b, up) ||
    hasWayRound(a, b, add(low, aside)) ||
    hasWayRound(a, b, sub(low, aside))
  );
}

/** @job For each contact: whether it is a barrier anywhere along it. */
export function judgeContact(contact: i32): void {
  if (contacts.verdicts[contact] !== UNJUDGED) return;
  contacts.verdicts[contact] = 0;
  hostFace = contacts.faces[contact];
  texelSize = density.texelSizes[hostFace >> 1];
  const blocker = triangles.planes[contacts.blockers[contact]];
  margin = max(marginOf(hostFace >> 1), wOf(blocker));
  const plane = planeOf(hostFace);
  const from = contacts.ends[2 * contact];
  const span = sub(contacts.ends[2 * contact + 1], from);
  const level = addScaled(blocker, plane, -dot(blocker, plane));
  const forward = f32x4.replace_lane(normalize(level), 3, 0);
  const clearance = (margin * 6) / length(level);
  const up = scale(plane, DETOUR * texelSize);
  const aside = cross(up, forward);
  const count = ceil(length(span) / (SPACING * texelSize)) as i32;
  for (let i = 0; i < count; i++) {
    const point = addScaled(from, span, ((i as f32) + 0.47) / (count as f32));
    const start = f32x4.replace_lane(addScaled(point, plane, 2 * margin), 3, wOf(point) + 2 * margin);
    const seed = hostFace + 977 * contacts.blockers[contact] + i;
    const behind = lookAcross(start, scale(forward, -1), clearance, MAX_LAYERS, seed, i === 0 && count > 1);
    if (behind === NOTHING) continue;
    contacts.verdicts[contact] = HARMLESS;
    if (behind === BURIED_SURFACE) continue;
    // A wall that hovers by a hair is still a wall.
    const there = addScaled(found[0], plane, wOf(point));
    if (lookAcross(start, forward, clearance, 1, seed, false) !== OPEN_SURFACE) continue;
    if (areOneSpace(addScaled(found[0], plane, wOf(point)), there, up, aside)) continue;
    contacts.verdicts[contact] = BARRIER;
    return;
  }
}

/** A triangle in a barrier's frame: along it, across it, and over it. */
const polygon = reserve<v128>(8);
const clipped = reserve<v128>(8);

function addFlank(barrier: i32, triangle: i32, left: bool): void {
  const flank = atomic.add<i32>(flanks.count.slot(0), 1);
  if (flank >= flanks.capacity) return;
  flanks.triangles[flank] = triangle;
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
    if (units.ofSurface[triangles.surface[triangle]] !== barriers.units[barrier]) continue;
    if (dot(triangles.planes[triangle], plane) <= 0) continue;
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
    count = clip(polygon, count, clipped, f32x4(0, -1, 0, 0), reach);
    count = clip(clipped, count, polygon, f32x4(0, 1, 0, 0), reach);
    let middle = splat(0);
    for (let i = 0; i < count; i++) middle = addScaled(middle, polygon[i], 1 / (count as f32));
    if (count < 3 || abs(zOf(middle)) > abs(yOf(middle)) + 0.1 * wOf(plane)) continue;
    addFlank(barrier, triangle, yOf(middle) > 0);
  }
}
