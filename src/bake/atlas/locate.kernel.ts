// From a ray's hit to the texel that speaks for it.

import { marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { addScaled, xOf, yOf } from '../../compute/vector.kernel';
import { isClear } from './links.kernel';
import { charts, texels } from './tables.kernel';
import { BURIED, COVERED, CUT, chartPoint, columnOf, isLit, planeOf, rowOf, texelAt } from './texel.kernel';

/** The texel that a point of a face lies in. @inline */
export function nearestTexel(face: i32, chart: i32, u: f32, v: f32): i32 {
  const at = chartPoint(face >> 1, u, v);
  const column = min(xOf(at), (charts.width[chart] - 1) as f32) as i32;
  const row = min(yOf(at), (charts.height[chart] - 1) as f32) as i32;
  return charts.firstTexel[chart] + row * charts.width[chart] + column;
}

/** Whether a texel is lit, and speaks for all that lies in it. @inline */
export function isWhole(texel: i32): bool {
  return (texels.states[texel] & (COVERED | BURIED | CUT)) === COVERED;
}

/**
 * The lit texel for a point of a face, or -1 if there is none in sight. Where a wall stands on the chart, it is one
 * on the point's own side; so no light crosses the wall, however thin that is.
 */
export function locate(face: i32, chart: i32, u: f32, v: f32): i32 {
  const nearest = nearestTexel(face, chart, u, v);
  if (isWhole(nearest)) return nearest;

  const at = chartPoint(face >> 1, u, v);
  const column = columnOf(chart, nearest);
  const row = rowOf(chart, nearest);
  const point = addScaled(pointAt(face >> 1, u, v), planeOf(face), marginOf(face >> 1));
  const towardX = xOf(at) - (column as f32) < 0.5 ? -1 : 1;
  const towardY = yOf(at) - (row as f32) < 0.5 ? -1 : 1;
  // Two bits of each constant give a step of 0, 1 or -1 toward the point: the nine texels around, nearest first.
  for (
    let xs = 0b10_01_10_00_10_01_00_01_00, ys = 0b10_10_01_10_00_01_01_00_00, i = 0;
    i < 9;
    i++, xs >>= 2, ys >>= 2
  ) {
    const texel = texelAt(
      chart,
      column + towardX * ((xs & 1) - ((xs >> 1) & 1)),
      row + towardY * ((ys & 1) - ((ys >> 1) & 1)),
    );
    if (texel >= 0 && isLit(texel) && isClear(point, face, texels.origins[texel], texels.faces[texel])) return texel;
  }
  return -1;
}

/** What `texelOfHit` gives for a point so deep in other geometry that no texel takes its light. @shared */
export const BURIED_HIT = -2;

/** As `locate`, for any face. */
export function texelOfHit(face: i32, u: f32, v: f32): i32 {
  const chart = charts.ofFace[face];
  if (chart < 0) return -1;
  const texel = locate(face, chart, u, v);
  return texel < 0 && texels.states[nearestTexel(face, chart, u, v)] & BURIED ? BURIED_HIT : texel;
}
