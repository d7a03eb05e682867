// What each chart takes from its triangles, and gives them.
import { Doubles, Floats, Ints } from '../../compute/arrays.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { charts, density, islands, sides } from './tables.kernel';

/** For each surface. */
declare namespace grading {
  const statedSizes: Floats;
  const tileGrades: Doubles;
}

declare namespace placing {
  /** For each place in `charts.order`, and one more: the charts of the islands before it. */
  const firstChart: Ints;
}

/** @job For each place in `charts.order`: counts the charts of the island that starts there, if any. */
export function countSides(start: i32): void {
  if (islands.ofTriangle[charts.order[start]] === start) placing.firstChart[start + 1] = 1 + islands.backed[start];
}

/** @job For each place in `charts.order`, once those counts are summed up. */
export function placeIsland(start: i32): void {
  for (let chart = placing.firstChart[start]; chart < placing.firstChart[start + 1]; chart++) {
    charts.start[chart] = start;
    charts.end[chart] = islands.end[start];
    charts.width[chart] = islands.width[start];
    charts.height[chart] = islands.height[start];
    charts.texelSize[chart] = islands.texelSize[start];
    charts.back[chart] = (chart - placing.firstChart[start]) as u8;
  }
}

/** @job For each chart: finds its grade, and claims its faces. */
export function claimFaces(chart: i32): void {
  const first = charts.order[charts.start[chart]];
  const surface = triangles.surface[first];
  const widening = (density.texelSizes[first] as f64) / (grading.statedSizes[surface] as f64);
  charts.grades[chart] = (widening * grading.tileGrades[surface]) as f32;
  const back = charts.back[chart] as i32;
  for (let at = charts.start[chart]; at < charts.end[chart]; at++)
    if (!back || sides.backs[charts.order[at]]) charts.ofFace[2 * charts.order[at] + back] = chart;
}
