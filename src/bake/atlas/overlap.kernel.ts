// Finds the triangles of a flattened run that lie over others, by drawing their depths on a grid, a band at a time.
import { reserve } from '../../compute/arrays.kernel';
import { cornerOf } from '../../compute/rays/surface.kernel';
import {
  add,
  clamp,
  dot,
  largest,
  mul,
  smallest,
  splat,
  sub,
  vector,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { OVERLAID } from './claims.kernel';
import { charts, growth } from './tables.kernel';
import { edgeXs, edgeYs, loadWeights, weightsPerX, weightsPerY } from './weights.kernel';

/** The cells of a band, and so the widest grid. */
export const BAND_CELLS = 1 << 16;

/** A cell counts if all weights at its centre are above this, so that neighbours share none. */
const INSIDE: f32 = 1e-4;

const depths = reserve<f32>(BAND_CELLS);

// From the last `findOverlaid`: how often a cell was drawn, and how often over another depth.
export let drawn = 0;
export let overdrawn = 0;

function drawTriangle(triangle: i32, corners: v128, slack: f32, width: i32, top: i32, bottom: i32): void {
  if (loadWeights(triangle) === 0) return;
  const first = max(top, (0.5 + smallest(edgeYs)) as i32);
  const last = min(bottom - 1, floor<f32>(largest(edgeYs) - 0.5) as i32);
  for (let row = first; row <= last; row++) {
    const rowWeights = mul(sub(splat((row as f32) + 0.5), edgeYs), weightsPerY);
    const bounds = sub(edgeXs, f32x4.div(rowWeights, weightsPerX));
    const left = clamp(largest(v128.and(bounds, f32x4.gt(weightsPerX, splat(0)))), 0, width as f32);
    const right = smallest(v128.bitselect(bounds, splat(width as f32), f32x4.lt(weightsPerX, splat(0))));
    for (let column = (left + 0.5) as i32; (column as f32) + 0.5 < min(right, width as f32); column++) {
      const weights = add(rowWeights, mul(sub(splat((column as f32) + 0.5), edgeXs), weightsPerX));
      if (smallest(weights) <= INSIDE) continue;
      const depth =
        xOf(corners) + yOf(weights) * (yOf(corners) - xOf(corners)) + zOf(weights) * (zOf(corners) - xOf(corners));
      const cell = (row - top) * width + column;
      drawn++;
      if (abs(depths[cell] - depth) > slack) {
        overdrawn++;
        growth.states[triangle] = OVERLAID;
      } else depths[cell] = depth;
    }
  }
}

/**
 * Marks the triangles that lie over an earlier one, and further than `slack` from it along `view`. With a zero view,
 * any other triangle counts.
 */
export function findOverlaid(start: i32, end: i32, width: i32, height: i32, view: v128, slack: f32): void {
  const rows = BAND_CELLS / width;
  drawn = overdrawn = 0;
  for (let top = 0; top < height; top += rows) {
    const bottom = min(height, top + rows);
    // All bits set is NaN, which no depth is far from.
    memory.fill(depths.slot(0), 0xff, 4 * width * (bottom - top));
    for (let at = start; at < end; at++) {
      const triangle = charts.order[at];
      const along = vector(
        dot(cornerOf(triangle, 0), view),
        dot(cornerOf(triangle, 1), view),
        dot(cornerOf(triangle, 2), view),
      );
      drawTriangle(triangle, dot(view, view) > 0 ? along : splat((at - start) as f32), slack, width, top, bottom);
    }
  }
}
