import { REACH } from '../../compute/boundary.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { add, cross, dot, length, scale, subtract, type Vector } from '../../model/geometry/vector.js';
import type { Barrier } from './barriers.js';
import { axisPlane, type Cutter, type Plane, planeAlong } from './cutter.js';

type Chord = [from: Vector, to: Vector];

/** A plane, and the chords below and above it. */
type Split = [Plane, [Chord[], Chord[]]];

/** A polygon with more chords than this is first halved, which keeps the work near n log n. */
const MANY_CHORDS = 24;

function lengthOf(chord: Chord): number {
  return length(subtract(chord[1], chord[0]));
}

/** The parts of chords that lie below and above a plane, less those that lie in it. */
function splitChords(chords: Chord[], { normal, offset }: Plane, tolerance: number): [Chord[], Chord[]] {
  const sides: [Chord[], Chord[]] = [[], []];
  for (const chord of chords) {
    const { 0: from, 1: to } = chord;
    const here = dot(normal, from) - offset;
    const there = dot(normal, to) - offset;
    const below = Math.min(here, there) < -tolerance;
    const above = Math.max(here, there) > tolerance;
    if (below && above) {
      const middle = add(from, scale(subtract(to, from), here / (here - there)));
      sides[Number(here > 0)].push([from, middle]);
      sides[Number(there > 0)].push([middle, to]);
    } else if (below || above) sides[Number(above)].push(chord);
  }
  return sides;
}

/** Puts about half of the chords on each side, if a plane across an axis can. */
function halveChords(chords: Chord[]): Split | undefined {
  const some = Array.from({ length: MANY_CHORDS }, (_, i) => chords[Math.floor((i * chords.length) / MANY_CHORDS)]);
  const spreads = [0, 1, 2].map((axis) => Float64Array.from(some, ([from, to]) => from[axis] + to[axis]).sort());
  const widths = spreads.map((values) => values[MANY_CHORDS - 1] - values[0]);
  const axis = widths.indexOf(Math.max(...widths));
  const plane = axisPlane(axis, (spreads[axis][MANY_CHORDS / 2 - 1] + spreads[axis][MANY_CHORDS / 2]) / 4);
  const [below, above] = splitChords(chords, plane, 0);
  const halved = Math.max(below.length, above.length) < 0.8 * chords.length;
  return halved && below.length + above.length >= chords.length ? [plane, [below, above]] : undefined;
}

function longestOf(chords: Chord[]): Chord {
  return chords.reduce((best, chord) => (lengthOf(chord) > lengthOf(best) ? chord : best));
}

/** How far points lie along a direction. */
function spanOf(points: Vector[], direction: Vector): { low: number; high: number } {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 0; i < points.length; i++) {
    low = Math.min(low, dot(direction, points[i]));
    high = Math.max(high, dot(direction, points[i]));
  }
  return { low, high };
}

/**
 * Cuts off the widest stretch that has no chord, along or across the longest, and `room` away from them. What must
 * then be a chart of its own is a narrow strip, and the rest of a large floor stays whole.
 */
function trim(corners: Vector[], chords: Chord[], up: Vector, room: number): Split | undefined {
  const across = planeAlong(...longestOf(chords), up).normal;
  let widest = 3 * room;
  let plane: Plane | undefined;
  for (const normal of [across, cross(up, across)]) {
    const spans = chords.map((chord) => spanOf(chord, normal)).sort((a, b) => a.low - b.low);
    const bounds = spanOf(corners, normal);
    spans.push({ low: bounds.high, high: Infinity });
    for (let i = 0, reached = bounds.low; i < spans.length; i++) {
      const { low, high } = spans[i];
      if (low - reached > widest) {
        widest = low - reached;
        plane = { normal, offset: i ? reached + room : low - room };
      }
      reached = Math.max(reached, high);
    }
  }
  return plane && [plane, splitChords(chords, plane, 0)];
}

/** Splits along the longest of the chords; or of many, along the middle one of those that lie beside that. */
function followChord(chords: Chord[], up: Vector, tolerance: number): Split {
  let plane = planeAlong(...longestOf(chords), up);
  if (chords.length > MANY_CHORDS) {
    const { normal } = plane;
    const inOrder = chords.toSorted((a, b) => dot(normal, subtract(a[0], b[0])));
    plane = planeAlong(...inOrder[chords.length >> 1], up);
  }
  return [plane, splitChords(chords, plane, tolerance)];
}

/** Cuts each host into convex pieces that no barrier runs through, by binary space partition. */
export function cutAlong(cutter: Cutter, { triangles }: Geometry, barriers: readonly Barrier[]): void {
  for (let start = 0, end = 0; start < barriers.length; start = end) {
    const { host, normal, texelSize } = barriers[start];
    while (end < barriers.length && barriers[end].host === host) end++;
    const tolerance = 2 * triangles.planes[4 * host + 3];
    const room = (REACH + 1) * texelSize + 2 * tolerance;
    const all = barriers.slice(start, end).map(({ from, to }): Chord => [from, to]);
    const whole = cutter.polygonOf(host).map((point) => cutter.positionOf(point));
    // A wall across much of its host is better followed all the way, which leaves a seam only in its doorways.
    const long = Math.max(...whole.map((corner, i) => lengthOf([corner, whole[(i + 1) % 3]]))) / 5;
    const choose = (corners: Vector[], chords: Chord[]): Split | undefined => {
      if (chords.length === 0) return undefined;
      if (chords.length > MANY_CHORDS) return halveChords(chords) ?? followChord(chords, normal, tolerance);
      const trimmed =
        long > room && lengthOf(longestOf(chords)) < long ? trim(corners, chords, normal, room) : undefined;
      return trimmed ?? followChord(chords, normal, tolerance);
    };
    cutter.cut(host, all, choose, tolerance);
  }
}
