// Finds the lines along which one triangle, the blocker, passes through or stands on a face of another, the host.
import { reserve } from '../../compute/arrays.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { cornerOf, isSeeThrough, marginOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  dot,
  largest,
  length,
  lower,
  scale,
  splat,
  sub,
  upper,
  withW,
  wOf,
} from '../../compute/vector.kernel';
import { outwardOf } from './borders.kernel';
import { HAIR } from './enclosure.kernel';
import { components, contacts, density, sides } from './tables.kernel';
import { planeOf } from './texel.kernel';

/** Texels this far apart can share light through the fill and filtering: twice the diagonal of one. */
export const REACH: f32 = 3;
/** The cosine of the least angle at which two triangles meet, rather than lie on each other. */
const FLUSH: f32 = 0.9999;
/** The same for two that share an edge. A gentler fold is the shape of one surface. */
const FOLD: f32 = 0.8;
/** Components of up to this many texels across are clutter, which divides no space. */
const CLUTTER: f32 = 4;

/** The blocker's corners from the lowest, with their heights over the host in the fourth lane. */
const corners = reserve<v128>(3);

/** Of a triangle's component. */
function widthOf(triangle: i32): f32 {
  const component = components.ofTriangle[triangle];
  return largest(sub(components.boxes[2 * component + 1], components.boxes[2 * component]));
}

function isClutter(triangle: i32, texelSize: f32): bool {
  return widthOf(triangle) < CLUTTER * texelSize || isSeeThrough(triangle);
}

function isCornerOf(triangle: i32, point: v128): bool {
  for (let corner = 0; corner < 3; corner++) {
    if ((i32x4.bitmask(f32x4.eq(cornerOf(triangle, corner), point)) & 7) === 7) return true;
  }
  return false;
}

/** The point between two corners at a height. */
function pointAtHeight(a: v128, b: v128, height: f32): v128 {
  return addScaled(a, sub(b, a), (height - wOf(a)) / (wOf(b) - wOf(a)));
}

/** Keeps the part of a line that lies over the host, or along its border. */
function addContact(face: i32, blocker: i32, from: v128, to: v128): void {
  const host = face >> 1;
  const margin = max(marginOf(host), marginOf(blocker));
  let start: f32 = 0;
  let end: f32 = 1;
  for (let edge = 0; edge < 3; edge++) {
    const corner = cornerOf(host, edge);
    const outward = outwardOf(host, edge);
    const here = margin - dot(sub(from, corner), outward);
    const there = margin - dot(sub(to, corner), outward);
    if (here < 0 && there < 0) return;
    if (here < 0) start = max(start, here / (here - there));
    if (there < 0) end = min(end, here / (here - there));
  }
  const span = sub(to, from);
  if ((end - start) * length(span) < 16 * margin) return;
  const contact = atomic.add<i32>(contacts.count.slot(0), 1);
  if (contact >= contacts.capacity) return;
  contacts.links[contact] = contacts.heads[host];
  contacts.heads[host] = contact + 1;
  contacts.sizes[contact] = min(widthOf(host), widthOf(blocker)) / density.texelSizes[host];
  contacts.faces[contact] = face;
  contacts.blockers[contact] = blocker;
  contacts.ends[2 * contact] = addScaled(from, span, start);
  contacts.ends[2 * contact + 1] = addScaled(from, span, end);
}

function sortCorners(i: i32, j: i32): void {
  const first = corners[i];
  if (wOf(first) <= wOf(corners[j])) return;
  corners[i] = corners[j];
  corners[j] = first;
}

/** Adds the line where a blocker passes through a face, and its lowest edge if that is within a hair of the face. */
function meet(face: i32, blocker: i32, plane: v128, texelSize: f32): void {
  const host = face >> 1;
  const cosine = abs(dot(plane, triangles.planes[blocker]));
  if (cosine > FLUSH) return;
  const margin = marginOf(host);
  for (let i = 0; i < 3; i++) {
    const corner = cornerOf(blocker, i);
    const height = dot(sub(corner, cornerOf(host, 0)), plane);
    corners[i] = withW(corner, abs(height) < margin ? 0 : height);
  }
  sortCorners(0, 1);
  sortCorners(1, 2);
  sortCorners(0, 1);
  const low = corners[0];
  const middle = corners[1];
  const high = corners[2];
  const hair = HAIR * texelSize;
  if (wOf(high) <= 0 || wOf(low) > hair) return;
  if (cosine > FOLD && isCornerOf(host, low)) return;
  if (isClutter(host, texelSize) && isClutter(blocker, texelSize)) return;
  const crossing =
    wOf(low) >= 0 ? low : wOf(middle) > 0 ? pointAtHeight(low, middle, 0) : pointAtHeight(middle, high, 0);
  if (wOf(low) < 0) addContact(face, blocker, pointAtHeight(low, high, 0), crossing);
  if (wOf(low) === 0 && wOf(middle) === 0) addContact(face, blocker, low, middle);
  else if (wOf(middle) > 0 && wOf(high) > hair && cosine < FOLD) {
    const last = wOf(middle) > hair ? pointAtHeight(low, middle, hair) : middle;
    if (length(sub(last, crossing)) > 10 * (wOf(last) - wOf(crossing))) addContact(face, blocker, crossing, last);
  }
}

/** @job For each triangle: adds its contacts as a host. */
export function findContacts(host: i32): void {
  const a = cornerOf(host, 0);
  const b = cornerOf(host, 1);
  const c = cornerOf(host, 2);
  const texelSize = density.texelSizes[host];
  const hair = HAIR * texelSize;
  const margin = splat(marginOf(host));
  for (let face = 2 * host; face <= 2 * host + (sides.backs[host] as i32); face++) {
    const plane = planeOf(face);
    const lift = scale(plane, hair);
    const low = add(lower(a, lower(b, c)), sub(lower(lift, splat(0)), margin));
    const high = add(upper(a, upper(b, c)), add(upper(lift, splat(0)), margin));
    // What only lies on the plane, as all of a flat mesh does, is passed over.
    findOverlaps(low, high, a, plane, triangles.radius * 2e-6, hair);
    for (let blocker = nextOverlap(); blocker >= 0; blocker = nextOverlap()) meet(face, blocker, plane, texelSize);
  }
}
