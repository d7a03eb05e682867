import earcut from 'earcut';
import { cross, dot, length, normalize, subtract, tangentsOf, type Vector, vectorAt } from './vector.js';

/** The polygon's normal, as long as twice its area. `corners` are indices into `positions`. */
export function polygonNormal(positions: ArrayLike<number>, corners: readonly number[]): Vector {
  const first = vectorAt(positions, corners[0]);
  let [x, y, z] = [0, 0, 0];
  let previous = subtract(vectorAt(positions, corners[1]), first);
  for (let i = 2; i < corners.length; i++) {
    const next = subtract(vectorAt(positions, corners[i]), first);
    const part = cross(previous, next);
    x += part[0];
    y += part[1];
    z += part[2];
    previous = next;
  }
  return [x, y, z];
}

/**
 * Cuts a polygon, which may be concave or slightly bent, into triangles that face the way it does.
 * The result has three places in `corners` for each triangle.
 */
export function triangulate(positions: ArrayLike<number>, corners: readonly number[]): readonly number[] {
  if (corners.length === 3) return TRIANGLE;
  if (corners.length === 4) return foldsOver(positions, corners) ? QUAD_FROM_SECOND : QUAD_FROM_FIRST;
  const normal = polygonNormal(positions, corners);
  if (!(length(normal) > 0)) return [];
  const [u, v] = tangentsOf(normalize(normal));
  const first = vectorAt(positions, corners[0]);
  const flat = corners.flatMap((corner) => {
    const point = subtract(vectorAt(positions, corner), first);
    return [dot(point, u), dot(point, v)];
  });
  // Seen along the normal the outline runs counter-clockwise, and so do earcut's triangles.
  return earcut(flat);
}

const TRIANGLE = [0, 1, 2];
const QUAD_FROM_FIRST = [0, 1, 2, 0, 2, 3];
const QUAD_FROM_SECOND = [1, 2, 3, 1, 3, 0];

/** Whether the halves on either side of the diagonal from the first corner face opposite ways. */
function foldsOver(p: ArrayLike<number>, corners: readonly number[]): boolean {
  // With edges b, c and d from the first corner, (b × c) · (c × d) = (b · c)(c · d) - (b · d)(c · c).
  let [bc, cd, bd, cc] = [0, 0, 0, 0];
  for (let axis = 0; axis < 3; axis++) {
    const first = p[corners[0] * 3 + axis];
    const b = p[corners[1] * 3 + axis] - first;
    const c = p[corners[2] * 3 + axis] - first;
    const d = p[corners[3] * 3 + axis] - first;
    bc += b * c;
    cd += c * d;
    bd += b * d;
    cc += c * c;
  }
  return bc * cd < bd * cc;
}
