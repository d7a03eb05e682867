import { dot, subtract, type Vector } from '../../model/geometry/vector.js';
import { areaOf, type Facet, isEven, meanOf, sphereOf } from './facets.js';

/** A sphere of even radiance. Its many facets shine as one point does, but for where the horizon cuts it. */
export interface Ball {
  center: Vector;
  /** In metres. It holds every corner. */
  radius: number;
  /** In m². */
  area: number;
  radiance: Vector;
}

/** The least distance of a facet's plane from the centre, in radii: that of a sphere of 28 segments or so. */
const ROUND = 0.987;

/** The ball that an emitter's facets make up, if they do. */
export function findBall(facets: Facet[]): Ball | undefined {
  const [area, { center, radius }] = [areaOf(facets), sphereOf(facets)];
  const nearest = facets.reduce(
    (least, facet) => Math.min(least, dot(facet.normal, subtract(facet.center, center))),
    radius,
  );
  const filled = area / (4 * Math.PI * radius ** 2);
  const isBall = nearest > ROUND * radius && Math.abs(filled - 1) < 0.015 && isEven(facets);
  return isBall ? { center, radius, area, radiance: meanOf(facets, 'radiance') } : undefined;
}
