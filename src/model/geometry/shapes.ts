import type { Mesh } from './mesh.js';
import { polygonNormal, triangulate } from './shapes-polygon.js';
import { type Bounds, boundsOf, cross, dot, length, normalize, subtract, vectorAt } from './vector.js';

/** An image's corners from the bottom left, counter-clockwise. */
const QUAD_UVS = [0, 1, 1, 1, 1, 0, 0, 0];

/** Four corners, three numbers each. A texture's bottom edge runs from the first to the second. */
export function createQuad(points: readonly number[]): Mesh {
  return {
    positions: Float64Array.from(points),
    indices: Uint32Array.from(triangulate(points, [0, 1, 2, 3])),
    uvSets: [Float32Array.from(QUAD_UVS)],
  };
}

/** Corners of three numbers each, which enclose some area. A texture fills the box that stands on the first edge. */
export function createPolygon(points: readonly number[]): Mesh {
  const corners = Array.from({ length: points.length / 3 }, (_, i) => i);
  const normal = normalize(polygonNormal(points, corners));
  const offsets = corners.map((corner) => subtract(vectorAt(points, corner), vectorAt(points, 0)));
  const up = cross(normal, offsets.find((offset) => length(cross(normal, offset)) > 0) ?? normal);
  const right = cross(up, normal);
  const flat = offsets.flatMap((offset) => [dot(offset, right), -dot(offset, up), 0]);
  const { min, max } = boundsOf([flat]);
  const uvs = corners.flatMap((i) => [0, 1].map((k) => (flat[i * 3 + k] - min[k]) / (max[k] - min[k]) || 0));
  return {
    positions: Float64Array.from(points),
    indices: Uint32Array.from(triangulate(points, corners)),
    uvSets: [Float32Array.from(uvs)],
  };
}

/** Each side's corners from its bottom left, seen from outside. Bits 0, 1 and 2 pick the greater x, y and z. */
const BOX_SIDES = [
  [0, 4, 6, 2],
  [5, 1, 3, 7],
  [0, 1, 5, 4],
  [6, 7, 3, 2],
  [1, 0, 2, 3],
  [4, 5, 7, 6],
];

const BOX_CORNERS = { outward: BOX_SIDES.flat(), inward: BOX_SIDES.flatMap(([a, b, c, d]) => [b, a, d, c]) };
// All boxes share these.
const BOX_INDICES = Uint32Array.from(BOX_SIDES.flatMap((_, side) => [0, 1, 2, 0, 2, 3].map((at) => 4 * side + at)));
const BOX_UVS = Float32Array.from(BOX_SIDES.flatMap(() => QUAD_UVS));

/** Six quads, each with a whole texture that is upright and unmirrored from its front. */
export function createBox({ min, max }: Bounds, facing: 'outward' | 'inward'): Mesh {
  const corners = BOX_CORNERS[facing];
  const positions = new Float64Array(3 * corners.length);
  for (let corner = 0; corner < corners.length; corner++) {
    for (let axis = 0; axis < 3; axis++)
      positions[3 * corner + axis] = ((corners[corner] >> axis) & 1 ? max : min)[axis];
  }
  return { positions, indices: BOX_INDICES, uvSets: [BOX_UVS] };
}
