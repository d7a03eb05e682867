// What each chart takes from its triangles, and gives them.
import { Doubles, Floats } from '../../compute/arrays.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { charts, density, sides } from './tables.kernel';

/** For each surface. */
declare namespace grading {
  const statedSizes: Floats;
  const tileGrades: Doubles;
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
