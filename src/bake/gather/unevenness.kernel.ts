// Which way each tile's surface is uneven. Beside a wall, gathered light changes along it only where the wall's light
// does, or where it ends.

import { normalize, scale, xOf } from '../../compute/vector.kernel';
import { chartOf } from '../atlas/patches.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { chartAxis, columnOf, isSensor, rowOf, texelAt } from '../atlas/texel.kernel';
import { darknessOf } from './needs.kernel';
import { guidance, plan } from './tables.kernel';

/** The end of a surface counts as this much of a step in its light. */
const END: f32 = 0.6;

/** How much a tile's radiosity differs from that at some texel, from 0 to 1. */
function stepTo(tile: i32, texel: i32): f32 {
  if (texel < 0 || patches.ofTexel[texel] < 0) return END;
  const own = guidance.radiosity[tile];
  const step = abs(guidance.radiosity[patches.ofTexel[texel]] - own);
  return min<f32>(1, step / (max(own, xOf(plan.survey[tile])) + darknessOf(tile)));
}

/** In texels, were it square. */
export function widthOf(tile: i32): i32 {
  return ceil(sqrt((patches.first[tile + 1] - patches.first[tile]) as f32)) as i32;
}

/** The texel so many of a tile's widths from its anchor, across its chart (axis 0) or down it; or -1. */
export function texelBeside(tile: i32, axis: i32, widths: i32): i32 {
  const anchor = patches.anchors[tile];
  const chart = chartOf(anchor);
  const step = widths * widthOf(tile);
  return texelAt(chart, columnOf(chart, anchor) + (axis ? 0 : step), rowOf(chart, anchor) + (axis ? step : 0));
}

/** @job For each tile: its `plan.unevenness`. */
export function measureUnevenness(tile: i32): void {
  const anchor = patches.anchors[tile];
  if (isSensor(anchor)) return;
  for (let axis = 0; axis < 2; axis++) {
    const step = max(stepTo(tile, texelBeside(tile, axis, -1)), stepTo(tile, texelBeside(tile, axis, 1)));
    plan.unevenness[2 * tile + axis] = scale(normalize(chartAxis(texels.faces[anchor] >> 1, axis)), step);
  }
}
