import type { Geometry } from '../../compute/rays/bvh.js';
import { findOpposites, nextEdge, type Span } from './topology.js';

/** Triangles that are being cut into charts, numbered from the span's first. */
export interface Sheet {
  count: number;
  /** See `findOpposites`. */
  opposite: Int32Array;
  /** The scene's vertices, as vectors. */
  positions: Float32Array;
  normals: Float32Array;
  /** Three a triangle, into the scene's vertices. */
  indices: Int32Array;
  planes: Float32Array;
  /** In m². */
  areas: Float32Array;
  /** In metres. A chart's triangles all have the same. */
  texelSizes: Float32Array;
  /** The most texels that a chart may span. */
  maxSize: number;
  /** See `leastSmallCrease`. */
  smallCrease: number;
  /** The result: each corner's place in its chart, in texels. */
  uvs: Float32Array;
}

/** A nearly flat set of triangles, with a rectangle of texels of its own. */
export interface Island {
  triangles: Int32Array;
  width: number;
  height: number;
  /** In metres. */
  texelSize: number;
}

export function createSheet(
  geometry: Geometry,
  span: Span,
  layout: Pick<Sheet, 'texelSizes' | 'maxSize' | 'smallCrease' | 'uvs'>,
): Sheet {
  const { positions, normals } = geometry.vertices;
  const count = span.endTriangle - span.firstTriangle;
  const indices = geometry.triangles.indices.subarray(3 * span.firstTriangle, 3 * span.endTriangle);
  const planes = geometry.triangles.planes.subarray(4 * span.firstTriangle, 4 * span.endTriangle);
  const areas = new Float32Array(count);
  for (let triangle = 0; triangle < count; triangle++) {
    const a = 4 * indices[3 * triangle];
    const b = 4 * indices[3 * triangle + 1];
    const c = 4 * indices[3 * triangle + 2];
    let doubled = 0;
    for (let x = 0; x < 3; x++) {
      const y = (x + 1) % 3;
      const across =
        (positions[b + x] - positions[a + x]) * (positions[c + y] - positions[a + y]) -
        (positions[b + y] - positions[a + y]) * (positions[c + x] - positions[a + x]);
      doubled += across * across;
    }
    areas[triangle] = Math.sqrt(doubled) / 2;
  }
  const { texelSizes, maxSize, smallCrease, uvs } = layout;
  return {
    texelSizes,
    maxSize,
    smallCrease,
    uvs,
    opposite: findOpposites(geometry, span),
    count,
    positions,
    normals,
    indices,
    planes,
    areas,
  };
}

export function edgeLength({ positions: p, indices }: Sheet, edge: number): number {
  const a = 4 * indices[edge];
  const b = 4 * indices[nextEdge(edge)];
  return Math.sqrt((p[a] - p[b]) ** 2 + (p[a + 1] - p[b + 1]) ** 2 + (p[a + 2] - p[b + 2]) ** 2);
}

export function areaOf({ areas }: Sheet, triangles: Int32Array): number {
  let area = 0;
  for (let i = 0; i < triangles.length; i++) area += areas[triangles[i]];
  return area;
}

/** The least and greatest u, then v, of the triangles' corners. */
export function uvBounds(uvs: Float32Array, triangles: Int32Array): [number, number, number, number] {
  let left = Infinity;
  let right = -Infinity;
  let top = Infinity;
  let bottom = -Infinity;
  for (let i = 0; i < triangles.length; i++) {
    for (let at = 6 * triangles[i], end = at + 6; at < end; at += 2) {
      left = Math.min(left, uvs[at]);
      right = Math.max(right, uvs[at]);
      top = Math.min(top, uvs[at + 1]);
      bottom = Math.max(bottom, uvs[at + 1]);
    }
  }
  return [left, right, top, bottom];
}

/** Takes each corner's (u, v) to (u * scaleU + shiftU, v * scaleV + shiftV). */
export function moveUvs(
  uvs: Float32Array,
  triangles: Int32Array,
  move: [scaleU: number, shiftU: number, scaleV: number, shiftV: number],
): void {
  for (let i = 0; i < triangles.length; i++) {
    for (let at = 6 * triangles[i], end = at + 6; at < end; at += 2) {
      uvs[at] = uvs[at] * move[0] + move[1];
      uvs[at + 1] = uvs[at + 1] * move[2] + move[3];
    }
  }
}
