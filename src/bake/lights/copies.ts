// Tells whether one fitting is another, moved and turned.
import { cross, dot, length, normalize, subtract, type Vector } from '../../model/geometry/vector.js';
import type { Facet } from './facets.js';

export interface Likeness {
  corners: Vector[];
  /** The numbers of two corners that lie far from the first, and from the line through each other and that. */
  anchors: [number, number];
  facets: Facet[];
}

/** Copies differ by less than this share of their size and their radiance. */
const ALIKE = 2e-3;

function farthest(corners: Vector[], measure: (offset: Vector) => number): number {
  const distances = corners.map((corner) => measure(subtract(corner, corners[0])));
  return distances.reduce((best, distance, i) => (distance > distances[best] ? i : best), 0);
}

export function likenessOf(corners: Vector[], facets: Facet[]): Likeness {
  const far = farthest(corners, length);
  const along = subtract(corners[far], corners[0]);
  return { corners, anchors: [far, farthest(corners, (offset) => length(cross(offset, along)))], facets };
}

export function frameOf(corners: Vector[], anchors: Likeness['anchors']): Vector[] {
  const [along, aside] = anchors.map((anchor) => subtract(corners[anchor], corners[0]));
  const normal = normalize(cross(along, aside));
  return [normalize(along), normal, cross(normalize(along), normal)];
}

export function isCopy(copy: Likeness, { corners, anchors, facets }: Likeness): boolean {
  if (copy.corners.length !== corners.length || copy.facets.length !== facets.length) return false;
  const [frame, turned] = [corners, copy.corners].map((points) => frameOf(points, anchors));
  const tolerance = ALIKE * length(subtract(corners[anchors[0]], corners[0]));
  const liesAlike = (corner: Vector, i: number): boolean => {
    const [offset, moved] = [subtract(corner, corners[0]), subtract(copy.corners[i], copy.corners[0])];
    return frame.every((axis, k) => Math.abs(dot(axis, offset) - dot(turned[k], moved)) < tolerance);
  };
  const shinesAlike = ({ radiance }: Facet, i: number): boolean =>
    length(subtract(radiance, copy.facets[i].radiance)) < ALIKE * length(radiance);
  return corners.every(liesAlike) && facets.every(shinesAlike);
}
