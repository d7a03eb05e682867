import { cross, dot, subtract } from '../../dist/model/geometry/vector.js';

export function cornersOf({ vertices, triangles }, triangle) {
  return [0, 1, 2].map((corner) => {
    const at = 4 * triangles.indices[3 * triangle + corner];
    return [...vertices.positions.subarray(at, at + 3)];
  });
}

/** The nearest face and its distance, from every triangle in turn, in double precision. */
export function bruteForceHit(world, origin, direction) {
  let nearest = { face: -1, distance: Infinity };
  for (let triangle = 0; triangle < world.triangles.count; triangle++) {
    const [a, b, c] = cornersOf(world, triangle).map((corner) => subtract(corner, origin));
    const sides = [cross(a, b), cross(b, c), cross(c, a)].map((side) => dot(side, direction));
    if (!sides.every((side) => side >= 0) && !sides.every((side) => side <= 0)) continue;
    const normal = cross(subtract(b, a), subtract(c, a));
    const distance = dot(normal, a) / dot(normal, direction);
    if (distance > 0 && distance < nearest.distance) {
      nearest = { face: 2 * triangle + Number(dot(normal, direction) > 0), distance };
    }
  }
  return nearest;
}
