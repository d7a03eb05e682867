import type { Mesh } from '../../model/geometry/mesh.js';
import { normalizeAll } from '../../model/geometry/transform.js';

/** Calls `visit` for each corner, with its triangle's unit normal and the angle that the triangle has there. */
function eachCorner(
  { positions: p, indices }: Mesh,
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
