// A slow oracle for rooms of upright boxes. It follows photons from a point, and shares nothing with Kiln.
import { randomDirection, seededRandom } from './random.js';

/** How far along a ray it enters a box, or leaves a room; and the axis of that face. */
function meet({ min, max, inward }, origin, direction) {
  let [enter, exit, enterAxis, exitAxis] = [0, Infinity, -1, -1];
  for (let axis = 0; axis < 3; axis++) {
    const near = ((direction[axis] > 0 ? min : max)[axis] - origin[axis]) / direction[axis];
    const far = ((direction[axis] > 0 ? max : min)[axis] - origin[axis]) / direction[axis];
    if (near > enter) [enter, enterAxis] = [near, axis];
    if (far < exit) [exit, exitAxis] = [far, axis];
  }
  if (inward) return { distance: exit, axis: exitAxis };
  return { distance: enter < exit && enterAxis >= 0 ? enter : Infinity, axis: enterAxis };
}

/** The mean irradiance on the room's wall at its greatest x, from a lamp of 1 cd. Everything has one albedo. */
export function countOnFarWall({ room, boxes, lamp, albedo }, photons) {
  const random = seededRandom(1);
  const shell = { min: [0, 0, 0], max: room, inward: true };
  let count = 0;
  for (let i = 0; i < photons; i++) {
    let [origin, direction] = [lamp, randomDirection(random)];
    do {
      let hit = meet(shell, origin, direction);
      let isWall = hit.axis === 0 && direction[0] > 0;
      for (const box of boxes) {
        const other = meet(box, origin, direction);
        if (other.distance < hit.distance) [hit, isWall] = [other, false];
      }
      if (isWall) count++;
      const side = -Math.sign(direction[hit.axis]);
      origin = origin.map((x, axis) => x + hit.distance * direction[axis] + (axis === hit.axis ? 1e-9 * side : 0));
      // A point of the unit sphere that rests on a surface lies in a cosine-distributed direction.
      direction = randomDirection(random);
      direction[hit.axis] += side;
    } while (random() < albedo);
  }
  return (4 * Math.PI * count) / photons / (room[1] * room[2]);
}
