import type { Mesh } from './mesh.js';
import { polygonNormal, triangulate } from './shapes-polygon.js';
import { type Bounds, boundsOf, cross, dot, length, normalize, subtract, type Vector, vectorAt } from './vector.js';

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

/** Six quads, each with a whole texture that is upright and unmirrored from its front. */
export function createBox({ min, max }: Bounds, facing: 'outward' | 'inward'): Mesh {
  const cornerAt = (bits: number): Vector => [
    (bits & 1 ? max : min)[0],
    (bits & 2 ? max : min)[1],
    (bits & 4 ? max : min)[2],
  ];
  const sides = facing === 'outward' ? BOX_SIDES : BOX_SIDES.map(([a, b, c, d]) => [b, a, d, c]);
  return {
    positions: Float64Array.from(sides.flat().flatMap(cornerAt)),
    indices: Uint32Array.from(sides.flatMap((_, side) => [0, 1, 2, 0, 2, 3].map((corner) => side * 4 + corner))),
    uvSets: [Float32Array.from(sides.flatMap(() => QUAD_UVS))],
  };
}
