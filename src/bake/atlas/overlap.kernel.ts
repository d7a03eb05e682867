// Finds the triangles of a flattened run that lie over others, by drawing their depths on a grid, a band at a time.
import { reserve } from '../../compute/arrays.kernel';
import { cornerOf } from '../../compute/rays/surface.kernel';
import { add, clamp, dot, largest, mul, scale, splat, sub, vector, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { charts, growth } from './tables.kernel';
import { chartU, chartV } from './texel.kernel';

/** The cells of a band, and so the widest grid. */
export const BAND_CELLS = 1 << 16;

// `growth.states`
export const FREE: u8 = 0;
export const TAKEN: u8 = 1;
export const OVERLAID: u8 = 2;

/** A cell counts if all weights at its centre are above this, so that neighbours share none. */
const INSIDE: f32 = 1e-4;

const depths = reserve<f32>(BAND_CELLS);

// From the last `findOverlaid`: how often a cell was drawn, and how often over another depth.
export let drawn = 0;
export let overdrawn = 0;

function drawTriangle(triangle: i32, corners: v128, slack: f32, width: i32, top: i32, bottom: i32): void {
  const xs = vector(chartU(triangle, 0), chartU(triangle, 1), chartU(triangle, 2));
  const ys = vector(chartV(triangle, 0), chartV(triangle, 1), chartV(triangle, 2));
  const first = max(top, (0.5 - largest(f32x4.neg(ys))) as i32);
  const last = min(bottom - 1, floor<f32>(largest(ys) - 0.5) as i32);
  // Lane k is the weight of corner k, which is 0 along the edge that starts at the next corner.
  const nextX = f32x4.shuffle(xs, xs, 1, 2, 0, 3);
  const nextY = f32x4.shuffle(ys, ys, 1, 2, 0, 3);
  const edgeX = sub(f32x4.shuffle(xs, xs, 2, 0, 1, 3), nextX);
  const edgeY = sub(f32x4.shuffle(ys, ys, 2, 0, 1, 3), nextY);
  const span = xOf(edgeX) * yOf(edgeY) - xOf(edgeY) * yOf(edgeX);
  if (first > last || span === 0) return;
  const perX = scale(edgeY, -1 / span);
  for (let row = first; row <= last; row++) {
    const rowWeights = mul(sub(splat((row as f32) + 0.5), nextY), scale(edgeX, 1 / span));
    const bounds = sub(nextX, f32x4.div(rowWeights, perX));
    const left = clamp(largest(v128.and(bounds, f32x4.gt(perX, splat(0)))), 0, width as f32);
    const right = -largest(v128.bitselect(f32x4.neg(bounds), splat(-(width as f32)), f32x4.lt(perX, splat(0))));
    for (let column = (left + 0.5) as i32; (column as f32) + 0.5 < min(right, width as f32); column++) {
      const weights = add(rowWeights, mul(sub(splat((column as f32) + 0.5), nextX), perX));
      if (-largest(f32x4.neg(weights)) <= INSIDE) continue;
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
