import { allocateRays } from '../../dist/compute/rays/rays.js';
import { normalize, subtract } from '../../dist/model/geometry/vector.js';
import { cornersOf } from './brute-force.js';
import { randomDirection, seededRandom } from './random.js';

/** From a list of `[origin, direction, reach]`. */
export function listRays(kernel, list) {
  const rays = allocateRays(kernel.arena, list.length);
  list.forEach(([origin, direction, reach = Infinity], i) => {
    rays.origins.set(origin, 4 * i);
    rays.directions.set([...direction, reach], 4 * i);
  });
  return rays;
}

/** A mesh of loose triangles. A `width` below 1 makes slivers of them. */
export function randomTriangles(random, count, width) {
  const positions = Array.from({ length: count }, () => {
    const [center, size] = [randomDirection(random).map((x) => x * random()), random() ** 2 + 0.05];
    const [a, b, c] = [0, 1, 2].map(() => randomDirection(random).map((x, axis) => center[axis] + size * x));
    const along = width < 1 ? 1.4 * random() - 0.2 : 0;
    return [...a, ...b, ...c.map((x, axis) => width * x + (1 - width) * (a[axis] + along * (b[axis] - a[axis])))];
  });
  return {
    positions: Float64Array.from(positions.flat()),
    indices: Uint32Array.from({ length: 3 * count }, (_, i) => i),
    uvSets: [],
  };
}

/** Rays from near the origin, toward the edges and corners of the triangles around it. */
export function raysAtEdges(world, count) {
  const random = seededRandom(5);
  return Array.from({ length: count }, (_, i) => {
    const [a, b] = cornersOf(world, i % world.triangles.count);
    const share = i % 3 ? random() : 0;
    const origin = randomDirection(random).map((x) => Math.fround(0.5 * x));
    return [
      origin,
      normalize(
        subtract(
          a.map((x, axis) => x + share * (b[axis] - x)),
          origin,
        ),
      ),
    ];
  });
}
