// Fits boxes to the points where rays were pinched.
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
import { rankOf } from '../../model/percentiles.js';
import { totalOf } from '../../model/total.js';
import { findCrack, groupPinches, type Pinch, reachOf, thin } from './pinches.js';

export interface Opening {
  pinches: Pinch[];
  area: number;
  /** The mean of its pinches'. */
  glare: number;
  center: Vector;
  /** Its longest first. */
  axes: { direction: UnitVector; half: number }[];
}

/** Fewer pinches than this tell no shape, and may be of rays that graze two things by chance. */
const LEAST_PINCHES = 6;
/** A pinch is a stray if it lies this many times further from the middle than three quarters of them do. */
const STRAY = 2.5;
/** Half a box is larger than its pinches by this share, by this many of their spacings, and by this share of its opening's side. */
const MARGIN = { share: 0.1, spacings: 3, side: 0.02 };
/** As a share of their reach. Rays would miss a much thinner box by rounding. */
const THINNEST = 0.005;

/** A group is split at a crack that has this share of its pinches, if the boxes then have under this share of the surface. */
const SPLIT = { pinches: 0.15, surface: 0.5 };
/** The pinches of an opening that the next round of the search starts with. */
const REMEMBERED = 64;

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

/** Rays toward a box are spread in step with its surface. */
function surfaceOf({ axes: [a, b, c] }: Opening): number {
  return a.half * b.half + b.half * c.half + c.half * a.half;
}

/** One box; or several, for such as the cracks around a door, which would leave one nearly empty. */
function fitBoxes(group: Pinch[]): Opening[] {
  const whole = fitBox(group);
  const crack = new Set(findCrack(group));
  const rest = group.filter((pinch) => !crack.has(pinch));
  if (crack.size < Math.max(LEAST_PINCHES, SPLIT.pinches * group.length) || rest.length === 0) return [whole];
  const parts = [fitBox([...crack]), ...groupPinches(rest).flatMap(fitBoxes)];
  return totalOf(parts.filter(isSure).map(surfaceOf)) < SPLIT.surface * surfaceOf(whole) ? parts : [whole];
}

/** The largest first. */
export function fitOpenings(pinches: Pinch[]): Opening[] {
  return groupPinches(pinches)
    .flatMap(fitBoxes)
    .sort((a, b) => b.area - a.area);
}

export function isSure({ pinches }: Opening): boolean {
  return pinches.length >= LEAST_PINCHES;
}

/** Enough of its pinches to keep its shape, and both its ends. They stand for half its area, which the next round measures anew. */
export function remember({ pinches, area, axes: [{ direction }] }: Opening): Pinch[] {
  const along = pinches.toSorted((a, b) => dot(subtract(a.point, b.point), direction));
  const kept = [...thin(along.slice(0, -1), REMEMBERED - 1), ...along.slice(-1)];
  return kept.map((pinch) => ({ ...pinch, area: area / (2 * kept.length) }));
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
