// Makes a chart safe for bilinear filtering: fills the texels that have no light of their own. Each takes a weighted
// mean of others, and the weights depend on the geometry alone.
import { addScaled, scale, splat } from '../../compute/vector.kernel';
import { charts, repair } from './tables.kernel';
import { columnOf, isLit, rowOf, texelAt } from './texel.kernel';

/** How many texels deep light is carried into buried and empty parts. */
const RINGS: u8 = 8;
const UNREACHED: u8 = 255;

/** Of neighbour `index` of the nine around a texel: those at its corners count less. */
function weightOf(index: i32): f32 {
  return index & 1 ? 1 : 0.25;
}

/** Queues the unreached neighbours of a texel, and gives it the mean of those that were reached before it. */
function visit(chart: i32, texel: i32, queued: i32): i32 {
  const ring = repair.rings[texel];
  const column = columnOf(chart, texel);
  const row = rowOf(chart, texel);
  let value = splat(0);
  let total: f32 = 0;
  for (let i = 0; i < 9; i++) {
    const other = texelAt(chart, column + (i % 3) - 1, row + i / 3 - 1);
    if (other < 0) continue;
    if (repair.rings[other] < ring) {
      const weight = weightOf(i);
      value = addScaled(value, repair.irradiance[other], weight);
      total += weight;
      if (i & 1 || total === weight) repair.tiles[texel] = repair.tiles[other];
    } else if (repair.rings[other] === UNREACHED && ring < RINGS) {
      repair.rings[other] = ring + 1;
      repair.queue[queued++] = other;
    }
  }
  repair.irradiance[texel] = scale(value, 1 / total);
  return queued;
}

function touchesLit(chart: i32, column: i32, row: i32): bool {
  for (let i = 0; i < 9; i++) {
    const other = texelAt(chart, column + (i % 3) - 1, row + i / 3 - 1);
    if (other >= 0 && isLit(other)) return true;
  }
  return false;
}

/** @job For each chart of a surface. */
export function fillChart(chart: i32): void {
  const first = charts.firstTexel[chart];
  let queued = first;
  for (let row = 0, texel = charts.firstTexel[chart]; row < charts.height[chart]; row++) {
    for (let column = 0; column < charts.width[chart]; column++, texel++) {
      repair.rings[texel] = isLit(texel) ? 0 : touchesLit(chart, column, row) ? 1 : UNREACHED;
      if (repair.rings[texel] === 1) repair.queue[queued++] = texel;
    }
  }
  for (let next = first; next < queued; next++) queued = visit(chart, repair.queue[next], queued);
}
