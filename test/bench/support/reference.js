// Scores lightmaps against SCENE.ref.json, whose `points` are rows of position, normal and true RGB irradiance.
import { existsSync, readFileSync } from 'node:fs';
import { cross, dot, length, scale, subtract } from '../../../dist/model/geometry/vector.js';
import { lookUp, trianglesOf } from '../../support/lightmaps.js';

const AXES = [0, 1, 2];

/** The reference beside a scene, if there is one. */
export function readReference(scene) {
  const file = scene.replace(/\.\w+$/, '.ref.json');
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

/** The first index at which `reached` holds, in a list where it holds from there on. */
function bisect(list, reached) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** A point's weights in a triangle, and how far it lies off the plane or beyond an edge, in metres. */
function project(point, { corners, normal, span }) {
  const [a, b, c] = corners.map((corner) => subtract(corner, point));
  const edges = [subtract(c, b), subtract(a, c), subtract(b, a)];
  const areas = [cross(b, c), cross(c, a), cross(a, b)].map((part) => dot(part, normal));
  const gap = Math.max(Math.abs(dot(a, normal)), ...areas.map((area, i) => -area / length(edges[i])));
  return { weights: scale(areas, 1 / length(span)), gap };
}

/** For each point, the nearest triangle that faces its way. One pass over the triangles, with the points sorted by x. */
function locate(bake, points) {
  const tolerance = 1e-5 * Math.max(...points.map(length));
  const places = points.map((point) => ({ point, normal: point.slice(3, 6), gap: tolerance }));
  const sorted = places.toSorted((a, b) => a.point[0] - b.point[0]);
  for (const triangle of trianglesOf(bake)) {
    const [a, b, c] = triangle.corners;
    const low = AXES.map((axis) => Math.min(a[axis], b[axis], c[axis]) - tolerance);
    const high = AXES.map((axis) => Math.max(a[axis], b[axis], c[axis]) + tolerance);
    for (let i = bisect(sorted, ({ point }) => point[0] >= low[0]); sorted[i]?.point[0] <= high[0]; i++) {
      const { point, normal, gap } = sorted[i];
      if (AXES.some((axis) => point[axis] < low[axis] || point[axis] > high[axis])) continue;
      if (dot(normal, triangle.normal) <= 0.9) continue;
      const projected = project(point, triangle);
      if (projected.gap < gap) Object.assign(sorted[i], projected, { triangle });
    }
  }
  return places;
}

/**
 * Compares two flat lists of RGB. A point's error is relative to the brighter of its two values plus 1% of the mean,
 * so dim corners count fully. `bias` is the relative excess of total light.
 */
export function compare(values, truth) {
  const total = (list) => list.reduce((sum, value) => sum + value, 0);
  const count = truth.length / 3;
  const guard = total(truth) / count / 100;
  let errors = 0;
  for (let i = 0; i < truth.length; i += 3) {
    const [got, wanted] = [values.slice(i, i + 3), truth.slice(i, i + 3)];
    errors += total(got.map((lux, c) => Math.abs(lux - wanted[c]))) / (Math.max(total(got), total(wanted)) + guard);
  }
  return { error: errors / count, bias: total(values) / total(truth) - 1 };
}

/** Returns a function that scores any atlases laid out as the bake's. A point on no surface counts as black. */
export function scorer(bake, points) {
  const places = locate(bake, points);
  const truth = points.flatMap((point) => point.slice(6));
  return (atlases) => {
    const lit = { ...bake, lighting: { atlases } };
    const read = ({ triangle, weights }) => AXES.map((c) => (triangle && lookUp(lit, triangle, weights, c)) || 0);
    return compare(places.flatMap(read), truth);
  };
}
