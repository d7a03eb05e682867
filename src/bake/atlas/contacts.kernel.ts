// Finds the lines along which one triangle, the blocker, passes through or stands on a face of another, the host.
import { reserve, Vectors } from '../../compute/arrays.kernel';
import { focusOn, unfocus } from '../../compute/rays/focus.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { cornerOf, hasTrait, marginOf, porosityOf, REFRACTS } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  dot,
  dots,
  largest,
  length,
  lower,
  scale,
  smallest,
  splat,
  sub,
  upper,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { outwardOf } from './borders.kernel';
import { HAIR } from './enclosure.kernel';
import { CONE } from './grow.kernel';
import { components, contacts, density, sides } from './tables.kernel';
import { planeOf } from './texel.kernel';

/**
 * How far light strays along each axis of a chart, in texels: half of one from a sample to its texel's middle, one to
 * the neighbour that is filled from it, and one to the points where filtering reads that.
 */
const STRAY: f32 = 2.5;
/** The same on the surface, in whole texels: along a diagonal, where the chart's projection shortens it most. */
export const REACH: f32 = ceil<f32>((STRAY * Mathf.SQRT2) / CONE);
/** Triangles in a row mostly lie together, so this many search from one focus. @shared */
export const HOST_BATCH = 16;
/** The cosine of the least angle at which two triangles meet, rather than lie on each other. */
const FLUSH: f32 = 0.9999;
/** The same for two that share an edge. A gentler fold is the shape of one surface. */
const FOLD: f32 = 0.8;
/** Components of up to this many texels across are clutter, which divides no space. */
const CLUTTER: f32 = 4;
/** So is what lets more than this share of light through, as leaves and panes do. A wall with a few holes is not. */
const SHEER: f32 = 0.2;

/** The host's corners, and the unit vectors that leave it across its edges: as x, y and z, with a lane for each. */
const hostCorners = reserve<v128>(3);
const outwards = reserve<v128>(3);

/** Of a triangle's component. */
function widthOf(triangle: i32): f32 {
  const component = components.ofTriangle[triangle];
  return largest(sub(components.boxes[2 * component + 1], components.boxes[2 * component]));
}

function isClutter(triangle: i32, texelSize: f32): bool {
  return widthOf(triangle) < CLUTTER * texelSize || porosityOf(triangle) > SHEER || hasTrait(triangle, REFRACTS);
}

function storeLanes(rows: Vectors, a: v128, b: v128, c: v128): void {
  rows[0] = f32x4(xOf(a), xOf(b), xOf(c), xOf(c));
  rows[1] = f32x4(yOf(a), yOf(b), yOf(c), yOf(c));
  rows[2] = f32x4(zOf(a), zOf(b), zOf(c), zOf(c));
}

/** @inline */
function isHostCorner(point: v128): bool {
  const level = v128.and(f32x4.eq(allX(point), hostCorners[0]), f32x4.eq(allY(point), hostCorners[1]));
  return v128.any_true(v128.and(level, f32x4.eq(allZ(point), hostCorners[2])));
}

/** How far a point lies beyond each of the host's edges. @inline */
function beyondEdges(point: v128): v128 {
  const xs = sub(allX(point), hostCorners[0]);
  const ys = sub(allY(point), hostCorners[1]);
  return dots(xs, ys, sub(allZ(point), hostCorners[2]), outwards[0], outwards[1], outwards[2]);
}

/** The point between two corners at a height. */
function pointAtHeight(a: v128, b: v128, height: f32): v128 {
  return addScaled(a, sub(b, a), (height - wOf(a)) / (wOf(b) - wOf(a)));
}

/** Keeps the part of a line that lies over the host, or along its border. */
function addContact(face: i32, blocker: i32, from: v128, to: v128): void {
  const host = face >> 1;
  const margin = max(marginOf(host), marginOf(blocker));
  const here = sub(splat(margin), beyondEdges(from));
  const there = sub(splat(margin), beyondEdges(to));
  if (v128.any_true(f32x4.lt(upper(here, there), splat(0)))) return;
  const crossings = f32x4.div(here, sub(here, there));
  const start = largest(v128.and(crossings, f32x4.lt(here, splat(0))));
  const end = smallest(v128.bitselect(crossings, splat(1), f32x4.lt(there, splat(0))));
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

/** A point, with its height over the host in the fourth lane. @inline */
function withHeight(point: v128, host: i32, plane: v128): v128 {
  const height = splat(dot(sub(point, cornerOf(host, 0)), plane));
  return withW(point, xOf(v128.and(height, f32x4.ge(f32x4.abs(height), splat(marginOf(host))))));
}

function lowerOf(a: v128, b: v128): v128 {
  const ordered = f32x4.le(a, b);
  return v128.bitselect(a, b, f32x4.shuffle(ordered, ordered, 3, 3, 3, 3));
}

/** Of two vectors, the one that `taken` is not. */
function otherOf(a: v128, b: v128, taken: v128): v128 {
  return v128.xor(v128.xor(a, b), taken);
}

/** Adds the line where a blocker passes through a face, and its lowest edge if that is within a hair of the face. */
function meet(face: i32, blocker: i32, plane: v128, texelSize: f32): void {
  const host = face >> 1;
  const cosine = abs(dot(plane, triangles.planes[blocker]));
  if (cosine > FLUSH) return;
  let low = withHeight(cornerOf(blocker, 0), host, plane);
  let middle = withHeight(cornerOf(blocker, 1), host, plane);
  let high = withHeight(cornerOf(blocker, 2), host, plane);
  // Sorted with no branch, as none could be guessed.
  let swapped = lowerOf(low, middle);
  middle = otherOf(low, middle, swapped);
  low = swapped;
  swapped = lowerOf(middle, high);
  high = otherOf(middle, high, swapped);
  middle = otherOf(low, swapped, lowerOf(low, swapped));
  low = lowerOf(low, swapped);
  const hair = HAIR * texelSize;
  if (wOf(high) <= 0 || wOf(low) > hair) return;
  if (cosine > FOLD && isHostCorner(low)) return;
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

function searchAround(host: i32): void {
  const a = cornerOf(host, 0);
  const b = cornerOf(host, 1);
  const c = cornerOf(host, 2);
  const texelSize = density.texelSizes[host];
  const hair = HAIR * texelSize;
  const margin = splat(marginOf(host));
  storeLanes(hostCorners, a, b, c);
  storeLanes(outwards, outwardOf(host, 0), outwardOf(host, 1), outwardOf(host, 2));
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

/** @job For each batch of triangles: adds their contacts as hosts. */
export function findContacts(batch: i32): void {
  const end = min(contacts.hostCount, (batch + 1) * HOST_BATCH);
  let low = splat(Infinity);
  let high = splat(-Infinity);
  for (let host = batch * HOST_BATCH; host < end; host++) {
    const reach = splat(HAIR * density.texelSizes[host] + 2 * marginOf(host));
    for (let corner = 0; corner < 3; corner++) {
      low = lower(low, sub(cornerOf(host, corner), reach));
      high = upper(high, add(cornerOf(host, corner), reach));
    }
  }
  focusOn(low, high);
  for (let host = batch * HOST_BATCH; host < end; host++) searchAround(host);
  unfocus();
}
