// Tells whether one fitting is another, moved, turned and scaled.
import { add, cross, dot, length, normalize, scale, subtract, type Vector } from '../../model/geometry/vector.js';
import type { Facet } from './facets.js';

export interface Likeness {
  corners: Vector[];
  /** The numbers of two corners that lie far from the first, and from the line through each other and that. */
  anchors: [number, number];
  facets: Facet[];
  filter: Vector;
  /** The corners of what it holds, and their mean. Copies of that are often cut in different ways, where its parts meet. */
  held: { count: number; middle: Vector };
}

/** Copies differ by less than this share of their size and their radiance. */
const ALIKE = 2e-3;
const HELD_ALIKE = 0.02;

function farthest(corners: Vector[], measure: (offset: Vector) => number): number {
  const distances = corners.map((corner) => measure(subtract(corner, corners[0])));
  return distances.reduce((best, distance, i) => (distance > distances[best] ? i : best), 0);
}

export function likenessOf(
  corners: Vector[],
  { facets, filter }: Pick<Likeness, 'facets' | 'filter'>,
  contents: Vector[],
): Likeness {
  const held = { count: contents.length, middle: scale(contents.reduce(add, corners[0]), 1 / (contents.length + 1)) };
  const far = farthest(corners, length);
  const along = subtract(corners[far], corners[0]);
  return { corners, anchors: [far, farthest(corners, (offset) => length(cross(offset, along)))], facets, filter, held };
}

export function frameOf(corners: Vector[], anchors: Likeness['anchors']): Vector[] {
  const [along, aside] = anchors.map((anchor) => subtract(corners[anchor], corners[0]));
  const normal = normalize(cross(along, aside));
  return [normalize(along), normal, cross(normalize(along), normal)];
}

export function isCopy(copy: Likeness, { corners, anchors, facets, filter, held }: Likeness): boolean {
  if (copy.corners.length !== corners.length || copy.facets.length !== facets.length) return false;
  const [frame, turned] = [corners, copy.corners].map((points) => frameOf(points, anchors));
  const [size, copied] = [corners, copy.corners].map((points) => length(subtract(points[anchors[0]], points[0])));
  const liesAlike = (point: Vector, moved: Vector, share: number): boolean => {
    const [from, to] = [subtract(point, corners[0]), subtract(moved, copy.corners[0])];
    return frame.every((axis, k) => Math.abs(dot(axis, from) / size - dot(turned[k], to) / copied) < share);
  };
  return (
    length(subtract(filter, copy.filter)) < ALIKE &&
    copy.held.count === held.count &&
    liesAlike(held.middle, copy.held.middle, HELD_ALIKE) &&
    corners.every((corner, i) => liesAlike(corner, copy.corners[i], ALIKE)) &&
    facets.every(({ radiance }, i) => length(subtract(radiance, copy.facets[i].radiance)) < ALIKE * length(radiance))
  );
}
