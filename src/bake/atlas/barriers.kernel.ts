// A barrier is a contact with open surface close on both sides, and no short way round. No chart may hold both.
import { Ints, reserve } from '../../compute/arrays.kernel';
import { focusOn, unfocus } from '../../compute/rays/focus.kernel';
import { hitDistance, hitFace, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { pieceU, pieceV, placeOnPiece } from '../../compute/rays/pieces.kernel';
import { marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit, transmittanceBetween } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  length,
  lower,
  normalize,
  scale,
  splat,
  sub,
  upper,
  withW,
  wOf,
} from '../../compute/vector.kernel';
import { REACH } from './contacts.kernel';
import { GRID_SHIFT, keyOfCell, lookUp, offer } from './dictionary.kernel';
import { isEnclosed, LITTLE_DOUBT, RAYS, SOME_DOUBT, seesLight, startsInSolid } from './enclosure.kernel';
import { barriers, contacts, density } from './tables.kernel';
import { offHit, planeOf } from './texel.kernel';
import { bodyOf, unitOf } from './topology.kernel';

declare namespace listing {
  /** For each host, and one more: the barriers before it. They are counted first, and then written. */
  const first: Ints;
  const writing: i32;
}

/** In texels: the widest gap in a line of barriers that is closed. */
const GAP: f32 = 2;
/** Texels from one point at which a contact is judged to the next. */
const SPACING: f32 = 2.5;
/** A way round that strays no more than this many texels makes two sides one space, as around a chair leg. */
const DETOUR: f32 = 1.5;
/** The most faces that are passed on the way through a wall. */
const MAX_LAYERS = 6;

/** The verdict on a contact behind which the surface runs on, but needs no cut. */
const HARMLESS: u8 = 1;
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

function continuesHost(triangle: i32): bool {
  return (
    unitOf(triangle) === unitOf(hostFace >> 1) && dot(triangles.planes[triangle], triangles.planes[hostFace >> 1]) > 0.3
  );
}

/** Whether the last hit hides the host's surface by coinciding with it, as a second copy or an overlapping slab does. */
function hitCoversHost(): bool {
  const point = pointAt(hitTriangle, hitU, hitV);
  const plane = triangles.planes[hitTriangle];
  findOverlaps(sub(point, splat(margin)), add(point, splat(margin)), point, plane, -margin, margin);
  for (let triangle = nextOverlap(); triangle >= 0; triangle = nextOverlap()) {
    if (!continuesHost(triangle)) continue;
    placeOnPiece(triangle, point);
    if (length(sub(pointAt(triangle, pieceU, pieceV), point)) < margin) return true;
  }
  return false;
}

/** Whether the host's chart could run on under a point, within `depth`. Leaves the hit. */
function landsOnHost(point: v128, depth: f32): bool {
  return (
    nearestHit(point, scale(planeOf(hostFace), -1), depth, SOLID) && (continuesHost(hitTriangle) || hitCoversHost())
  );
}

/** Whether the last hit is on surface that can be seen, as it may be only from far `ahead`. Leaves it in `found`. */
function hitIsOpen(ahead: v128, seed: i32, allowed: i32, thorough: bool): bool {
  const plane = planeOf(hitFace());
  const origin = offHit();
  found[0] = origin;
  // Few other rays find the mouth of a narrow wedge.
  if (!startsInSolid(origin, normalize(addScaled(ahead, plane, 0.02 - dot(ahead, plane))))) return true;
  return (
    !isEnclosed(origin, plane, texelSize, seed, allowed, thorough ? RAYS : 4) ||
    seesLight(origin, plane, texelSize, seed)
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

function verdictOn(contact: i32): u8 {
  let verdict: u8 = 0;
  const blocker = triangles.planes[contacts.blockers[contact]];
  margin = max(marginOf(hostFace >> 1), wOf(blocker));
  const plane = planeOf(hostFace);
  const from = contacts.ends[2 * contact];
  const span = sub(contacts.ends[2 * contact + 1], from);
  const level = addScaled(blocker, plane, -dot(blocker, plane));
  const forward = withW(normalize(level), 0);
  const clearance = (margin * 6) / length(level);
  const up = scale(plane, DETOUR * texelSize);
  const aside = cross(up, forward);
  const count = ceil(length(span) / (SPACING * texelSize)) as i32;
  for (let i = 0; i < count; i++) {
    const point = addScaled(from, span, ((i as f32) + 0.47) / (count as f32));
    const start = withW(addScaled(point, plane, 2 * margin), wOf(point) + 2 * margin);
    const seed = hostFace + 977 * contacts.blockers[contact] + i;
    const behind = lookAcross(start, scale(forward, -1), clearance, MAX_LAYERS, seed, i === 0 && count > 1);
    if (behind === NOTHING) continue;
    verdict = HARMLESS;
    if (behind === BURIED_SURFACE) continue;
    // A wall that hovers by a hair is still a wall.
    const there = addScaled(found[0], plane, wOf(point));
    if (lookAcross(start, forward, clearance, 1, seed, false) !== OPEN_SURFACE) continue;
    if (!areOneSpace(addScaled(found[0], plane, wOf(point)), there, up, aside)) return BARRIER;
  }
  return verdict;
}

/** @job For each contact: whether it is a barrier anywhere along it. */
export function judgeContact(contact: i32): void {
  if (contacts.verdicts[contact] !== UNJUDGED) return;
  hostFace = contacts.faces[contact];
  texelSize = density.texelSizes[hostFace >> 1];
  const from = contacts.ends[2 * contact];
  const to = contacts.ends[2 * contact + 1];
  const reach = splat((REACH + 0.5) * texelSize);
  focusOn(sub(lower(from, to), reach), add(upper(from, to), reach));
  contacts.verdicts[contact] = verdictOn(contact);
  unfocus();
}

/** The cell of a coarse grid in which an end of a contact lies, on its host's surface. */
function cellOf(contact: i32, end: i32): u64 {
  const host = contacts.faces[contact] >> 1;
  const place = scale(contacts.ends[2 * contact + end], 1 / (GAP * density.texelSizes[host]));
  return keyOfCell(f32x4.floor(add(place, splat(GRID_SHIFT))), triangles.surface[host]);
}

/** @job For each contact: notes where it ends, if it is a barrier. */
export function markBarrierEnds(contact: i32): void {
  for (let end = 0; end < 2 && contacts.verdicts[contact] === BARRIER; end++) offer(cellOf(contact, end), 0);
}

function setBarrier(barrier: i32, contact: i32): void {
  const face = contacts.faces[contact];
  for (let end = 0; end < 2; end++) {
    const point = contacts.ends[2 * contact + end];
    barriers.ends[2 * barrier + end] = addScaled(point, planeOf(face), -wOf(point));
  }
  barriers.hosts[barrier] = face >> 1;
  barriers.planes[barrier] = withW(triangles.planes[face >> 1], density.texelSizes[face >> 1]);
  barriers.bodies[barrier] = bodyOf(face >> 1);
}

/**
 * @job For each host: lists its barriers, and its harmless contacts that end near any. A chart could otherwise slip
 * through where a line of barriers is broken, as it is wherever something else covers it.
 */
export function listBarriers(host: i32): void {
  let count = 0;
  for (let contact = contacts.heads[host] - 1; contact >= 0; contact = contacts.links[contact] - 1) {
    if (!contacts.verdicts[contact] || max(lookUp(cellOf(contact, 0)), lookUp(cellOf(contact, 1))) < 0) continue;
    if (listing.writing) setBarrier(listing.first[host] + count, contact);
    count++;
  }
  if (!listing.writing) listing.first[host + 1] = count;
}
