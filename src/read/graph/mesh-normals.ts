import { type Mesh, unweld } from '../../model/geometry/mesh.js';
import { normalizeAll } from '../../model/geometry/transform.js';
import { once } from '../../model/once.js';

/** Calls `visit` for each corner, with its triangle's unit normal and the angle that the triangle has there. */
export function eachCorner(
  { positions: p, indices }: Pick<Mesh, 'positions' | 'indices'>,
  visit: (corner: number, x: number, y: number, z: number, angle: number) => void,
): void {
  for (let corner = 0; corner < indices.length; corner++) {
    const first = corner - (corner % 3);
    const a = indices[corner] * 3;
    const b = indices[first + ((corner + 1) % 3)] * 3;
    const c = indices[first + ((corner + 2) % 3)] * 3;
    const ux = p[b] - p[a];
    const uy = p[b + 1] - p[a + 1];
    const uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a];
    const vy = p[c + 1] - p[a + 1];
    const vz = p[c + 2] - p[a + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const size = Math.sqrt(x * x + y * y + z * z);
    if (size > 0) visit(corner, x / size, y / size, z / size, Math.atan2(size, ux * vx + uy * vy + uz * vz));
  }
}

/** A copy with smooth normals: at each vertex, the mean of its faces' normals, weighted by their angles. */
export function withSmoothNormals(mesh: Mesh): Mesh {
  const normals = new Float32Array(mesh.positions.length);
  eachCorner(mesh, (corner, x, y, z, angle) => {
    const at = mesh.indices[corner] * 3;
    normals[at] += x * angle;
    normals[at + 1] += y * angle;
    normals[at + 2] += z * angle;
  });
  return { ...mesh, normals: normalizeAll(normals) };
}

/** A fan of more faces than this is no smooth surface, and comparing them all would take quadratic time. */
const MAX_FAN = 256;

/** A copy with normals that are smooth only between faces that meet at less than `degrees`. */
export function withCreasedNormals(mesh: Mesh, degrees: number): Mesh {
  const loose = unweld(mesh);
  const faces = new Float32Array(4 * loose.indices.length);
  const fans = new Map<string, number[]>();
  eachCorner(loose, (corner, ...normalAndAngle) => {
    faces.set(normalAndAngle, 4 * corner);
    once(fans, loose.positions.subarray(3 * corner, 3 * corner + 3).join(), () => []).push(corner);
  });
  const least = Math.cos((degrees * Math.PI) / 180);
  const normals = new Float32Array(loose.positions.length);
  for (const fan of fans.values()) {
    for (const corner of fan) {
      for (const other of fan.length > MAX_FAN ? [corner] : fan) {
        const [a, b] = [4 * corner, 4 * other];
        if (a !== b && faces[a] * faces[b] + faces[a + 1] * faces[b + 1] + faces[a + 2] * faces[b + 2] <= least)
          continue;
        for (let axis = 0; axis < 3; axis++) normals[3 * corner + axis] += faces[b + axis] * faces[b + 3];
      }
    }
  }
  return { ...loose, normals: normalizeAll(normals) };
}

/** A copy whose fronts are on the side that `normals` point to, which is how Mitsuba tells a front. */
export function windTowards(mesh: Mesh, normals: Float32Array): Mesh {
  const agreement = new Float32Array(mesh.indices.length / 3);
  eachCorner(mesh, (corner, x, y, z) => {
    const at = mesh.indices[corner] * 3;
    agreement[Math.floor(corner / 3)] += x * normals[at] + y * normals[at + 1] + z * normals[at + 2];
  });
  const indices = mesh.indices.slice();
  agreement.forEach((sum, triangle) => {
    if (sum < 0) indices.subarray(triangle * 3 + 1, triangle * 3 + 3).reverse();
  });
  return { ...mesh, indices };
}
