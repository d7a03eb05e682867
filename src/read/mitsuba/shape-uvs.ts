import type { Mesh } from '../../model/geometry/mesh.js';
import { unweld } from '../../model/geometry/mesh.js';
import {
  add,
  cross,
  normalize,
  scale,
  subtract,
  type UnitVector,
  type Vector,
  vectorAt,
  X_AXIS,
} from '../../model/geometry/vector.js';

/** The UVs of a triangle's corner, from its position and the sum of the three. */
type Mapping = (corner: Vector, sum: Vector) => readonly [u: number, v: number];

/** For the cube from -1 to 1. */
export const CUBE_UVS: Mapping = (corner, [x, y, z]) => {
  const [across, up, along] = corner.map((value) => (value + 1) / 2);
  if (Math.abs(x) > 2) return [up, x > 0 ? 1 - along : along];
  if (Math.abs(y) > 2) return y > 0 ? [1 - across, 1 - along] : [along, across];
  return [z > 0 ? up : 1 - up, across];
};

/** The radius and the turn, for Kiln's disk, whose -Z and -X become Mitsuba's X and Y. */
export const DISK_UVS: Mapping = ([x, , z], sum) => {
  const turnOf = (across: number, along: number): number => (Math.atan2(across, along) / (2 * Math.PI) + 1) % 1;
  const [radius, middle] = [Math.hypot(x, z), turnOf(-sum[0], -sum[2])];
  const turn = radius > 0 ? turnOf(-x, -z) : middle;
  return [radius, turn + Math.round(middle - turn)];
};

/** The X, Y and Z that Mitsuba gives a cylinder along `axis`. Its texture's seam lies toward X. */
export function frameAround(axis: UnitVector, legacy: boolean): [Vector, Vector, Vector] {
  const [x, y, z] = axis;
  if (legacy) {
    const side = normalize(Math.abs(x) > Math.abs(y) ? [z, 0, -x] : [0, z, -y]);
    return [cross(side, axis), side, axis];
  }
  // The world's X, turned the shortest way from the nearer pole.
  const seam = subtract(X_AXIS, scale([x, y, z + (z < 0 ? -1 : 1)], x / (1 + Math.abs(z))));
  return [seam, cross(axis, seam), axis];
}

/** A copy whose textures lie as they do on Mitsuba's shape. */
export function withUvs(mesh: Mesh, mapping: Mapping): Mesh {
  const loose = unweld(mesh);
  const uvs = new Float32Array(2 * loose.indices.length);
  for (let first = 0; first < loose.indices.length; first += 3) {
    const corners = [0, 1, 2].map((k) => vectorAt(loose.positions, first + k));
    uvs.set(
      corners.flatMap((corner) => mapping(corner, corners.reduce(add))),
      2 * first,
    );
  }
  return { ...loose, uvSets: [uvs] };
}
