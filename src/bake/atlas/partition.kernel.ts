// Plans cuts that leave no barrier running through any piece of its host. A chord is the part of a barrier in a polygon.
import { reserve, Vectors } from '../../compute/arrays.kernel';
import {
  add,
  cross,
  dot,
  length,
  lower,
  mix,
  splat,
  sub,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
} from '../../compute/vector.kernel';
import { REACH } from './contacts.kernel';
import {
  corners,
  cornersEnd,
  cornersMiddle,
  heightOf,
  largestAxis,
  planeAlong,
  splitPolygon,
  startPlan,
  toleranceOf,
} from './plans.kernel';
import { barriers } from './tables.kernel';

/** Each host has a stack of chords here, with `CHORDS` of them for each of its barriers. */
declare namespace chords {
  const ends: Vectors;
}

/** @shared */
export const CHORDS = 8;
/** A polygon with more chords than this is first halved, which keeps the work near n log n. */
const MANY = 24;

/** In the order of their first lanes. */
const sorted = reserve<v128>(MANY + 1);

// Of the host in hand.
let up: v128 = splat(0);
let tolerance: f32 = 0;
/** The width to leave beside a chord, and the length from which one is followed across the whole polygon. */
let room: f32 = 0;
let long: f32 = 0;
let stackEnd = 0;

// From the last `splitChords`: those above run from its start to the middle, and those below on to the end.
let chordsMiddle = 0;
let chordsEnd = 0;

function fromOf(chord: i32): v128 {
  return chords.ends[2 * chord];
}

function toOf(chord: i32): v128 {
  return chords.ends[2 * chord + 1];
}

function setChord(chord: i32, from: v128, to: v128): void {
  chords.ends[2 * chord] = from;
  chords.ends[2 * chord + 1] = to;
}

function lengthOf(chord: i32): f32 {
  return length(sub(toOf(chord), fromOf(chord)));
}

function insertSorted(count: i32, entry: v128): void {
  let at = count;
  for (; at > 0 && xOf(sorted[at - 1]) > xOf(entry); at--) sorted[at] = sorted[at - 1];
  sorted[at] = entry;
}

/** Sorts the chords to the two sides of a plane, and drops those that lie within `slack` of it. */
function splitChords(start: i32, end: i32, plane: v128, slack: f32): void {
  let spare = end;
  chordsMiddle = chordsEnd = start;
  for (let chord = start; chord < end; chord++) {
    const here = heightOf(fromOf(chord), plane);
    const there = heightOf(toOf(chord), plane);
    let low = here < there ? fromOf(chord) : toOf(chord);
    const high = here < there ? toOf(chord) : fromOf(chord);
    const dips = min(here, there) < -slack;
    if (max(here, there) > slack) {
      if (dips && spare < stackEnd) {
        const crossing = mix(low, high, min(here, there) / -abs(here - there));
        setChord(spare++, low, crossing);
        low = crossing;
      }
      setChord(chordsEnd++, fromOf(chordsMiddle), toOf(chordsMiddle));
      setChord(chordsMiddle++, low, high);
    } else if (dips) setChord(chordsEnd++, low, high);
  }
  for (let chord = end; chord < spare; chord++) setChord(chordsEnd++, fromOf(chord), toOf(chord));
}

function sampleOf(start: i32, end: i32, index: i32): i32 {
  return start + (index * (end - start)) / MANY;
}

/** Sorts a sample of many chords by how far their middles lie along a direction. The second lane is the chord. */
function sortSample(start: i32, end: i32, direction: v128): void {
  for (let i = 0; i < MANY; i++) {
    const chord = sampleOf(start, end, i);
    insertSorted(i, vector(dot(direction, add(fromOf(chord), toOf(chord))) / 2, chord as f32, 0));
  }
}

/** A plane across an axis with about half of the chords on each side, or zero if there is none. */
function halvingPlane(start: i32, end: i32): v128 {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  for (let i = 0; i < MANY; i++) {
    const doubled = add(fromOf(sampleOf(start, end, i)), toOf(sampleOf(start, end, i)));
    low = lower(low, doubled);
    high = upper(high, doubled);
  }
  const normal = largestAxis(sub(high, low));
  sortSample(start, end, normal);
  const plane = withW(normal, (xOf(sorted[MANY / 2 - 1]) + xOf(sorted[MANY / 2])) / 2);
  let below = 0;
  let above = 0;
  for (let chord = start; chord < end; chord++) {
    const here = heightOf(fromOf(chord), plane);
    const there = heightOf(toOf(chord), plane);
    if (max(abs(here), abs(there)) <= tolerance) return splat(0);
    below += (min(here, there) < 0) as i32;
    above += (max(here, there) > 0) as i32;
  }
  return 5 * max(below, above) < 4 * (end - start) ? plane : splat(0);
}

/**
 * A plane that cuts off the widest stretch with no chord, along or across the longest, and `room` away from them; or
 * zero. What must then be a chart of its own is a narrow strip, and the rest of a large floor stays whole.
 */
function trimmingPlane(firstCorner: i32, endCorner: i32, start: i32, end: i32, across: v128): v128 {
  let widest: f32 = 2 * room;
  let plane = splat(0);
  for (let turn = 0; turn < 2; turn++) {
    const normal = turn ? cross(up, across) : across;
    for (let chord = start; chord < end; chord++) {
      const here = dot(normal, fromOf(chord));
      const there = dot(normal, toOf(chord));
      insertSorted(chord - start, vector(min(here, there), max(here, there), 0));
    }
    let reached: f32 = Infinity;
    let furthest: f32 = -Infinity;
    for (let corner = firstCorner; corner < endCorner; corner++) {
      reached = min(reached, dot(normal, corners[corner]));
      furthest = max(furthest, dot(normal, corners[corner]));
    }
    sorted[end - start] = splat(furthest);
    for (let i = 0; i <= end - start; i++) {
      const low = xOf(sorted[i]);
      if (low - reached > widest) {
        widest = low - reached;
        plane = withW(normal, i ? reached + room : low - room);
      }
      reached = max(reached, yOf(sorted[i]));
    }
  }
  return plane;
}

/** Plans the polygon on top of the stack of corners, with the chords on top of theirs. */
function planPolygon(place: i32, firstCorner: i32, endCorner: i32, start: i32, end: i32): void {
  if (start === end || firstCorner === endCorner) return;
  let longest = start;
  for (let chord = start + 1; chord < end; chord++) if (lengthOf(chord) > lengthOf(longest)) longest = chord;
  const along = planeAlong(fromOf(longest), toOf(longest), up);
  const many = end - start > MANY;
  let plane = splat(0);
  if (many) plane = halvingPlane(start, end);
  else if (long > room && lengthOf(longest) < long) plane = trimmingPlane(firstCorner, endCorner, start, end, along);
  const follows = !v128.any_true(plane);
  if (follows) plane = along;
  if (follows && many) {
    // Of many that lie side by side, the middle one.
    sortSample(start, end, along);
    const middle = yOf(sorted[MANY / 2]) as i32;
    if (lengthOf(middle) > tolerance) plane = planeAlong(fromOf(middle), toOf(middle), up);
  }
  const below = splitPolygon(place, firstCorner, endCorner, plane, tolerance);
  if (!below) return;
  splitChords(start, end, plane, follows ? tolerance : 0);
  const middleCorner = cornersMiddle;
  const middleChord = chordsMiddle;
  planPolygon(below, middleCorner, cornersEnd, middleChord, chordsEnd);
  planPolygon(below + 1, firstCorner, middleCorner, start, middleChord);
}

/** @job For each barrier: if it is the first on its host, plans the cuts of that. */
export function planAtBarriers(first: i32): void {
  const host = barriers.hosts[first];
  if (first > 0 && barriers.hosts[first - 1] === host) return;
  let count = 0;
  for (let barrier = first; barrier < barriers.count && barriers.hosts[barrier] === host; barrier++)
    setChord(CHORDS * first + count++, barriers.ends[2 * barrier], barriers.ends[2 * barrier + 1]);
  stackEnd = CHORDS * (first + count);
  startPlan(host);
  up = barriers.planes[first];
  tolerance = toleranceOf(host);
  room = (REACH + 1) * wOf(up) + 2 * tolerance;
  // A wall across much of its host is better followed all the way, which leaves a seam only in its doorways.
  long = 0;
  for (let i = 0; i < 3; i++) long = max(long, length(sub(corners[i], corners[(i + 1) % 3])) / 5);
  planPolygon(host, 0, 3, CHORDS * first, CHORDS * first + count);
}
