// A flat emitter is often in many triangles: as it was modelled, or as it was cut where it passes through a wall.
// Few large facets are quicker to shine, and far easier to sample from close by.
import { polygonArea, polygonHull } from 'd3-polygon';
import { add, cross, dot, scale, subtract, tangentsOf, type Vector } from '../../model/geometry/vector.js';
import { areaOf, type Facet, groupFacets } from './facets.js';

type Point = [x: number, y: number];

/** The share of a panel's area, width or radiance that is lost in rounding. */
const ROUNDING = 1e-4;

/** The corners of the hull, less those that lie along an edge but for rounding. */
function outlineOf(points: Point[], area: number): Point[] {
  const outline = polygonHull(points) ?? [];
  for (let i = outline.length - 1; i >= 0 && outline.length > 3; i--) {
    const ear = [outline.at(i - 1) as Point, outline[i], outline[(i + 1) % outline.length]];
    if (Math.abs(polygonArea(ear)) < (ROUNDING * area) / points.length) outline.splice(i, 1);
  }
  return outline;
}

/** Like facets as a fan of fewer, if they fill a convex, flat outline. */
function joinPanel(facets: Facet[]): Facet[] {
  if (facets.length < 3) return facets;
  const largest = facets.reduce((a, b) => (b.area > a.area ? b : a));
  const { center, normal } = largest;
  const area = areaOf(facets);
  const [u, v] = tangentsOf(normal);
  const corners = new Map<Point, Vector>();
  for (const corner of facets.flatMap((facet) => facet.corners)) {
    const offset = subtract(corner, center);
    if (Math.abs(dot(offset, normal)) > ROUNDING * Math.sqrt(area)) return facets;
    // The hull runs clockwise, so these axes are the other way round.
    corners.set([dot(offset, v), dot(offset, u)], corner);
  }
  const outline = outlineOf([...corners.keys()], area);
  if (outline.length - 2 >= facets.length || Math.abs(polygonArea(outline) / area - 1) > ROUNDING) return facets;
  const [apex, ...rim] = outline.map((point) => corners.get(point) as Vector);
  return rim.slice(1).map((c, i) => ({
    ...largest,
    corners: [apex, rim[i], c],
    center: scale(add(apex, add(rim[i], c)), 1 / 3),
    area: dot(cross(subtract(rim[i], apex), subtract(c, apex)), normal) / 2,
  }));
}

/** The same light as one emitter's facets give, from as few as its flat, even and convex faces need. */
export function joinPanels(facets: Facet[]): Facet[] {
  const keyOf = ({ normal, radiance }: Facet): string =>
    [...normal.map((x) => Math.round(100 * x)), ...radiance.map((x) => Math.round(Math.log(x) / ROUNDING))].join();
  return [...groupFacets(facets, keyOf).values()].flatMap(joinPanel);
}
