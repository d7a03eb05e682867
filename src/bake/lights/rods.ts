import {
  add,
  cross,
  dot,
  length,
  normalize,
  scale,
  subtract,
  tangentsOf,
  type UnitVector,
  type Vector,
} from '../../model/geometry/vector.js';
import { areaOf, type Facet, isEven, meanOf } from './facets.js';

/** A long, round tube of even radiance. Its many slivers shine as one line does. */
export interface Rod {
  center: Vector;
  along: UnitVector;
  /** In metres. The radius holds every corner. */
  halfLength: number;
  radius: number;
  /** Of its side, in m². */
  area: number;
  radiance: Vector;
  /** Its flat ends, each as a square of the same power. */
  ends: Facet[];
}

/** A rod's least length, in radii. Within a radius or two of its ends, a line's light is not quite a tube's. */
const SLENDER = 40;
/** The least cosine from a side's normal to one of its corners, about the axis: a prism of 12 sides or more. */
const ROUND = 0.96;

function squareOf(facets: Facet[]): Facet[] {
  if (facets.length <= 2) return facets;
  const [area, center, radiance] = [areaOf(facets) / 2, meanOf(facets, 'center'), meanOf(facets, 'radiance')];
  const [u, v] = tangentsOf(facets[0].normal).map((axis) => scale(axis, Math.sqrt(area)));
  return [1, -1].map((sign) => ({
    ...facets[0],
    corners: [u, v, scale(u, -1)].map((offset) => add(center, scale(offset, sign))),
    center: add(center, scale(v, sign / 3)),
    area,
    radiance,
  }));
}

/** The rod that an emitter's facets make up, if they do. */
export function findRod(facets: Facet[]): Rod | undefined {
  const { normal } = facets.reduce((a, b) => (b.area > a.area ? b : a));
  const spans = facets.map((facet) => scale(cross(normal, facet.normal), facet.area));
  const along = normalize(spans.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a)));
  const sides = facets.filter((facet) => Math.abs(dot(facet.normal, along)) < 0.01);
  const ends = [1, -1].map((sign) => facets.filter((facet) => sign * dot(facet.normal, along) > 0.999));
  if (sides.length === 0 || sides.length + ends[0].length + ends[1].length < facets.length) return undefined;
  const [area, center, radiance] = [areaOf(sides), meanOf(sides, 'center'), meanOf(sides, 'radiance')];
  let [halfLength, radius, nearest] = [0, 0, Infinity];
  for (const side of sides) {
    nearest = Math.min(nearest, dot(side.normal, subtract(side.center, center)));
    for (const corner of side.corners) {
      halfLength = Math.max(halfLength, Math.abs(dot(subtract(corner, center), along)));
      radius = Math.max(radius, length(cross(subtract(corner, center), along)));
    }
  }
  const filled = area / (4 * Math.PI * radius * halfLength);
  const isRod = 2 * halfLength > SLENDER * radius && nearest > ROUND * radius && Math.abs(filled - 1) < 0.02;
  const atEnds = ends.flat().every((end) => dot(end.normal, subtract(end.center, center)) > 0.99 * halfLength);
  return isRod && atEnds && isEven(sides)
    ? { center, along, halfLength, radius, area, radiance, ends: ends.flatMap(squareOf) }
    : undefined;
}
