// Groups the points where rays were pinched, and fits a box to each group.
import {
  add,
  dot,
  length,
  normalize,
  ORIGIN,
  scale,
  subtract,
  tangentsOf,
  type UnitVector,
  type Vector,
  X_AXIS,
} from '../../model/geometry/vector.js';
import { once } from '../../model/once.js';
import { rankOf } from '../../model/percentiles.js';
import { totalOf } from '../../model/total.js';

export interface Pinch {
  point: Vector;
  /** From the tile whose ray it was. */
  distance: number;
  /** The share of an opening's area that it stands for, in m². */
  area: number;
  /** Of what its ray met. */
  glare: number;
}

export interface Opening {
  pinches: Pinch[];
  area: number;
  /** The mean of its pinches'. */
  glare: number;
  center: Vector;
  /** Its longest first. */
  axes: { direction: UnitVector; half: number }[];
}

/** In radians, as their tiles see them: pinches this near each other are of one opening. */
const LINK = 0.12;
/** Fewer pinches than this tell no shape, and may be of rays that graze two things by chance. */
const LEAST_PINCHES = 6;
/** A pinch is a stray if it lies this many times further from the middle than three quarters of them do. */
const STRAY = 2.5;
/** Half a box is larger than its pinches by this share, by this many of their spacings, and by this share of its opening's side. */
const MARGIN = { share: 0.1, spacings: 3, side: 0.02 };
/** As a share of their reach. Rays would miss a much thinner box by rounding. */
const THINNEST = 0.005;

function reachOf(pinches: Pinch[]): number {
  return LINK * rankOf(pinches, 0.5, ({ distance }) => distance);
}

function groupPinches(pinches: Pinch[]): Pinch[][] {
  const reach = reachOf(pinches);
  const cellOf = ({ point }: Pinch, step: number): string =>
    point.map((value, axis) => Math.floor(value / reach) + (Math.floor(step / 3 ** axis) % 3) - 1).join();
  const waiting = new Map<string, Set<Pinch>>();
  for (const pinch of pinches) once(waiting, cellOf(pinch, 13), () => new Set()).add(pinch);
  const groups: Pinch[][] = [];
  for (const own of waiting.values()) {
    for (const first of own) {
      own.delete(first);
      const group = [first];
      for (const pinch of group) {
        for (let step = 0; step < 27; step++) {
          const near = waiting.get(cellOf(pinch, step));
          for (const other of near ?? [])
            if (length(subtract(other.point, pinch.point)) < reach && near?.delete(other)) group.push(other);
        }
      }
      groups.push(group);
    }
  }
  return groups;
}

/** The direction in which some spans spread most, by power iteration from the longest. */
function widestOf(spans: Vector[], otherwise: UnitVector): UnitVector {
  let direction = spans.reduce((a, b) => (length(b) > length(a) ? b : a));
  for (let step = 0; step < 12 && length(direction) > 0; step++) {
    const unit = normalize(direction);
    direction = spans.reduce((sum, span) => add(sum, scale(span, dot(span, unit))), ORIGIN);
  }
  return length(direction) > 0 ? normalize(direction) : otherwise;
}

function principalAxes(points: Vector[]): UnitVector[] {
  const mean = scale(points.reduce(add), 1 / points.length);
  const spans = points.map((point) => subtract(point, mean));
  const first = widestOf(spans, X_AXIS);
  const [u, v] = tangentsOf(first);
  const [x, y] = widestOf(
    spans.map((span) => [dot(span, u), dot(span, v), 0]),
    X_AXIS,
  );
  return [first, normalize(add(scale(u, x), scale(v, y))), normalize(subtract(scale(v, x), scale(u, y)))];
}

function withoutStrays(pinches: Pinch[]): Pinch[] {
  return principalAxes(pinches.map(({ point }) => point)).reduce((kept, axis) => {
    const middle = rankOf(kept, 0.5, ({ point }) => dot(point, axis));
    const offsetOf = ({ point }: Pinch): number => Math.abs(dot(point, axis) - middle);
    const limit = STRAY * rankOf(kept, 0.75, offsetOf);
    return kept.filter((pinch) => offsetOf(pinch) <= limit);
  }, pinches);
}

function fitBox(group: Pinch[]): Opening {
  const pinches = withoutStrays(group);
  const area = totalOf(group.map((pinch) => pinch.area));
  const least = Math.max(MARGIN.side * Math.sqrt(area), THINNEST * reachOf(pinches));
  let center = ORIGIN;
  const axes = principalAxes(pinches.map(({ point }) => point)).map((direction) => {
    const places = pinches.map(({ point }) => dot(point, direction));
    const [low, high] = [Math.min, Math.max].map((pick) => places.reduce((a, b) => pick(a, b)));
    center = add(center, scale(direction, (low + high) / 2));
    const growth = 1 + MARGIN.share + MARGIN.spacings / pinches.length;
    return { direction, half: (growth * (high - low)) / 2 + least };
  });
  const glare = totalOf(group.map((pinch) => pinch.area * pinch.glare)) / area;
  return { pinches, area, glare, center, axes };
}

/** The largest first. */
export function fitOpenings(pinches: Pinch[]): Opening[] {
  return groupPinches(pinches)
    .map(fitBox)
    .sort((a, b) => b.area - a.area);
}

export function isSure({ pinches }: Opening): boolean {
  return pinches.length >= LEAST_PINCHES;
}

/** The box in which to look for more of an opening. */
export function widen(opening: Opening): Opening {
  const reach = reachOf(opening.pinches);
  const axes = opening.axes.map(({ direction, half }, axis) => ({
    direction,
    half: 2 * half + (axis === 0 || !isSure(opening) ? reach : 0),
  }));
  return { ...opening, axes };
}
