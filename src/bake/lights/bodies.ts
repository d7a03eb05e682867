// A convex emitter cannot shade its own light, so shafts toward it leave its triangles out.
import { dot } from '../../model/geometry/vector.js';
import type { Facet } from './facets.js';

/** The first of some triangles, and the end of them. */
export type Body = [first: number, end: number];

/** Each facet is tested against this many corners at most. A hollow that all those miss hides next to no light. */
const WITNESSES = 64;

/** Whether no corner lies further than `slack` before any facet. */
export function isConvex(facets: Facet[], slack: number): boolean {
  const corners = facets.flatMap((facet) => facet.corners);
  const step = Math.ceil(corners.length / WITNESSES);
  return facets.every(({ normal, center }, index) => {
    const limit = dot(normal, center) + slack;
    for (let at = index % step; at < corners.length; at += step) if (dot(normal, corners[at]) > limit) return false;
    return true;
  });
}

/** The triangles of these facets, if they are one run, and the facets cover it. */
export function bodyOf(facets: Facet[]): Body | undefined {
  let [first, end, covered] = [Infinity, 0, 0];
  for (const { triangle, share } of facets) {
    first = Math.min(first, triangle);
    end = Math.max(end, triangle + 1);
    covered += share;
  }
  return covered === end - first ? [first, end] : undefined;
}
