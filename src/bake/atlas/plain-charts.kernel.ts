// Finds the charts whose light has no detail that anyone can see.
import { Bytes, Ints } from '../../compute/arrays.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { areaOf, cornerOf, marginOf, normalAt, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { hash, sobolU, sobolV, toUnit } from '../../compute/sampling.kernel';
import { addScaled, length, mix, splat, sub } from '../../compute/vector.kernel';
import { isBorder, outwardOf } from './borders.kernel';
import { isEnclosed, LITTLE_DOUBT, RAYS, seesLight } from './enclosure.kernel';
import { charts, density, sides } from './tables.kernel';
import { planeOf } from './texel.kernel';

declare namespace candidates {
  /** The start and end of each one's triangles in `charts.order`. */
  const ranges: Ints;
  /** For its front and its back. */
  const verdicts: Bytes;
}

/** No part of it can be seen. @shared */
export const HIDDEN_CHART: u8 = 1;
/** It is flat, and no surface lies before it: the sun and sky light all of it alike. @shared */
export const EXPOSED_CHART: u8 = 2;

/** Texels from one point at which a chart is tested to the next. */
const SPACING: f32 = 3;
/** Points along a border lie this many texels within it, since it is there that a hidden face most often peeps out. */
const INSET: f32 = 0.1;

function isExposed(start: i32, end: i32, back: i32): bool {
  const first = charts.order[start];
  for (let at = start; at < end; at++) {
    for (let corner = 0; corner < 3; corner++) {
      const normal = normalAt(charts.order[at], (corner === 1) as f32, (corner === 2) as f32);
      if (length(sub(normal, triangles.planes[first])) > 1e-3) return false;
    }
  }
  const rise: f32 = 0.01 * density.texelSizes[first] + 4 * marginOf(first);
  const far = splat(2 * triangles.radius);
  findOverlaps(f32x4.neg(far), far, cornerOf(first, 0), planeOf(2 * first + back), rise, Infinity);
  return nextOverlap() < 0;
}

function isHiddenAt(face: i32, point: v128, index: i32): bool {
  const plane = planeOf(face);
  const origin = addScaled(point, plane, marginOf(face >> 1));
  const seed = face * 31 + index;
  const thorough = (index & 15) === 0;
  if (!isEnclosed(origin, plane, density.texelSizes[face >> 1], seed, LITTLE_DOUBT, thorough ? RAYS : 2)) return false;
  return !(thorough && seesLight(origin, plane, density.texelSizes[face >> 1], seed));
}

function isHidden(face: i32): bool {
  const triangle = face >> 1;
  const size = density.texelSizes[triangle];
  const chance = toUnit(hash(face));
  for (let i = 0, count = ceil(areaOf(triangle) / (SPACING * SPACING * size * size)) as i32; i < count; i++) {
    const along = sqrt(sobolU(i, hash(face)));
    const across = sobolV(i, hash(~face));
    if (!isHiddenAt(face, pointAt(triangle, along * across, along * (1 - across)), i)) return false;
  }
  for (let edge = 0; edge < 3; edge++) {
    if (!isBorder(triangle, edge)) continue;
    const from = cornerOf(triangle, edge);
    const to = cornerOf(triangle, (edge + 1) % 3);
    const outward = outwardOf(triangle, edge);
    for (let i = 0, count = (length(sub(to, from)) / (SPACING * size) + chance) as i32; i < count; i++) {
      const point = addScaled(mix(from, to, ((i as f32) + 0.5) / (count as f32)), outward, -INSET * size);
      if (!isHiddenAt(face, point, 2 * i + 1)) return false;
    }
  }
  return true;
}

function judgeSide(start: i32, end: i32, back: i32): u8 {
  let hidden = true;
  for (let at = start; hidden && at < end; at++) {
    const triangle = charts.order[at];
    hidden = (back && !sides.backs[triangle]) || isHidden(2 * triangle + back);
  }
  return hidden ? HIDDEN_CHART : isExposed(start, end, back) ? EXPOSED_CHART : 0;
}

/** @job For each candidate. */
export function judgeChart(candidate: i32): void {
  for (let back = 0; back < 2; back++) {
    const verdict = judgeSide(candidates.ranges[2 * candidate], candidates.ranges[2 * candidate + 1], back);
    if (!verdict) return;
    candidates.verdicts[2 * candidate + back] = verdict;
  }
}
