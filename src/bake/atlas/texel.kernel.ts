// What is known of a texel, and how charts map to the surface.

import { hitFace, hitTriangle, hitU, hitV } from '../../compute/rays/hit.kernel';
import { cornerOf, marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { addScaled, dot, scale, sub, wOf } from '../../compute/vector.kernel';
import { blocks, charts, texels } from './tables.kernel';

/** The most texels along a side of a block. */
export const BLOCK_SIZE = 16;
/** Texels in one item of a job that takes them as they come. @shared */
export const TEXEL_BATCH = 1024;

// Bits of `texels.states`.
/** Some surface lies in it. @shared */
export const COVERED: u8 = 1;
/** Part of it lies off the chart. */
export const PARTIAL: u8 = 2;
/** Nearly every ray from it meets a back face. */
export const ENCLOSED: u8 = 4;
/** It is enclosed and no light can see it, so it takes its value from its neighbours. @shared */
export const BURIED: u8 = 8;
/** Other geometry may stand within it, so that its origin does not speak for all of it. */
export const CUT: u8 = 16;
/** No border of its chart passes through it. */
export const INNER: u8 = 32;

// Bits of `texels.links`. A link is open if nothing stands between two origins, and neither if a texel is missing.
export const OPEN_RIGHT: u8 = 1;
export const OPEN_DOWN: u8 = 2;
export const BLOCKED_RIGHT: u8 = 4;
export const BLOCKED_DOWN: u8 = 8;
/** A lid or a sheet lies over the texel. */
export const BLOCKED_ABOVE: u8 = 16;
/** Another face lies on it, or within a texel over it. */
export const OVERHUNG: u8 = 32;
/** It lies in a crack; it lies beside a lit texel that does. These are set as tiles are cut. */
export const NARROW: u8 = 64;
export const MOUTH: u8 = 128;

/** Whether the texel's light is computed. */
export function isLit(texel: i32): bool {
  return (texels.states[texel] & (COVERED | BURIED)) === COVERED;
}

/** Whether the whole texel is open, unbroken surface. */
export function isPlain(texel: i32): bool {
  return (texels.states[texel] & (COVERED | BURIED | PARTIAL | CUT)) === COVERED;
}

export function isSensor(texel: i32): bool {
  return texels.faces[texel] < 0;
}

/** The unit normal of a face, which is twice a triangle's number plus 1 for its back. */
export function planeOf(face: i32): v128 {
  return scale(triangles.planes[face >> 1], face & 1 ? -1 : 1);
}

/** The point just off the last hit, on the side that the ray came from. @inline */
export function offHit(): v128 {
  return addScaled(pointAt(hitTriangle, hitU, hitV), planeOf(hitFace()), marginOf(hitTriangle));
}

/**
 * Where a ray from the texel starts. One that a smooth normal sends below the flat face starts from the curved
 * surface instead; otherwise a coarse mesh would shadow itself in steps along its terminator.
 * @inline
 */
export function departure(texel: i32, direction: v128): v128 {
  return departureFrom(texels.origins[texel], texel, direction);
}

/** The same from a point beside its origin. @inline */
export function departureFrom(point: v128, texel: i32, direction: v128): v128 {
  const normal = texels.normals[texel];
  if (wOf(normal) === 0 || dot(planeOf(texels.faces[texel]), direction) > 0.02) return point;
  return addScaled(point, normal, wOf(normal));
}

export function chartU(triangle: i32, corner: i32): f32 {
  return charts.uvs[6 * triangle + 2 * corner];
}

export function chartV(triangle: i32, corner: i32): f32 {
  return charts.uvs[6 * triangle + 2 * corner + 1];
}

/** A point of a triangle in its chart, in texels, as the first two lanes. */
export function chartPoint(triangle: i32, u: f32, v: f32): v128 {
  const at = charts.uvs.address(6 * triangle);
  const first = v128.load64_zero(at);
  return addScaled(addScaled(first, sub(v128.load64_zero(at, 8), first), u), sub(v128.load64_zero(at, 16), first), v);
}

/** The step on a triangle for one texel to the right (axis 0) or down (axis 1). Zero if it has no area in its chart. */
export function chartAxis(triangle: i32, axis: i32): v128 {
  const u1 = chartU(triangle, 1) - chartU(triangle, 0);
  const v1 = chartV(triangle, 1) - chartV(triangle, 0);
  const u2 = chartU(triangle, 2) - chartU(triangle, 0);
  const v2 = chartV(triangle, 2) - chartV(triangle, 0);
  const span = u1 * v2 - u2 * v1;
  const inverse: f32 = span === 0 ? 0 : 1 / span;
  const first = scale(sub(cornerOf(triangle, 1), cornerOf(triangle, 0)), (axis ? -u2 : v2) * inverse);
  return addScaled(first, sub(cornerOf(triangle, 2), cornerOf(triangle, 0)), (axis ? u1 : -v1) * inverse);
}

/** A rectangle of a chart's texels. */
@unmanaged
export class Block {
  first: i32;
  chart: i32;
  width: i32;
  height: i32;

  /** From one row to the next. */
  get stride(): i32 {
    return charts.width[this.chart];
  }

  get size(): i32 {
    return this.width * this.height;
  }

  /** The texel at this place, counting row by row. */
  texel(place: i32): i32 {
    const row = place / this.width;
    return this.first + row * this.stride + place - row * this.width;
  }
}

export function blockAt(index: i32): Block {
  return changetype<Block>(blocks.rectangles.address(4 * index));
}

export function columnOf(chart: i32, texel: i32): i32 {
  return (texel - charts.firstTexel[chart]) % charts.width[chart];
}

export function rowOf(chart: i32, texel: i32): i32 {
  return (texel - charts.firstTexel[chart]) / charts.width[chart];
}

/** The texel at a column and row of a chart, or -1 if that is outside it. */
export function texelAt(chart: i32, column: i32, row: i32): i32 {
  const inside = (column as u32) < (charts.width[chart] as u32) && (row as u32) < (charts.height[chart] as u32);
  return inside ? charts.firstTexel[chart] + row * charts.width[chart] + column : -1;
}

/** Neighbour `index` of the nine around and including a texel, row by row, or -1. */
export function neighbourOf(chart: i32, texel: i32, index: i32): i32 {
  return texelAt(chart, columnOf(chart, texel) + (index % 3) - 1, rowOf(chart, texel) + index / 3 - 1);
}
