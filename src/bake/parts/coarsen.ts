import type { Arena } from '../../compute/arena.js';
import { LimitError } from '../../model/errors.js';
import type { Charts } from '../atlas/charts.js';
import type { SizedSurvey } from '../atlas/survey.js';
import { scaleUvs } from '../atlas/unwrap.js';

/** Each try at a coarser size widens the texels by this. */
const STEP = 1.1;
/** Past this factor, few charts can shrink any further. */
const MAX_FACTOR = 32;

/** A chart's bounds run through the centres of its outer texels, so it is the steps between those that are scaled. */
function shrink(side: number, factor: number): number {
  return Math.ceil((side - 1) / factor) + 1;
}

/** For each chart, how much wider its texels must be for all to fit. The islands of a supplied layout would run together. */
function chooseFactors({ units, triangles }: SizedSurvey, charts: Charts, room: number): Float32Array {
  const { count, width, height, order, start } = charts;
  const supplied = Array.from({ length: count }, (_, chart) => units.supplied[triangles.surface[order[start[chart]]]]);
  for (let factor = STEP; factor < MAX_FACTOR; factor *= STEP) {
    const factors = Float32Array.from(supplied, (kept) => (kept ? 1 : factor));
    const texels = factors.reduce((sum, by, chart) => sum + shrink(width[chart], by) * shrink(height[chart], by), 0);
    if (texels <= room) return factors;
  }
  throw new LimitError({
    message:
      `the scene's supplied lightmap layouts and smallest charts need over ${Math.floor(room / 1e6)} million texels, ` +
      'which is all that a bake in parts has for them; use a larger texel size',
  });
}

/** The same charts with wider texels, of which there are at most `room`. */
export function coarsenCharts(arena: Arena, survey: SizedSurvey, fine: Charts, room: number): Charts {
  const factors = chooseFactors(survey, fine, room);
  const [width, height, firstTexel] = [fine.width, fine.height, fine.firstTexel].map((values) =>
    arena.copy(Int32Array, values),
  );
  const [texelSize, uvs] = [fine.texelSize, fine.uvs].map((values) => arena.copy(Float32Array, values));
  factors.forEach((factor, chart) => {
    texelSize[chart] *= factor;
    const scales = [width, height].map((sides) => {
      const steps = sides[chart] - 1;
      sides[chart] = shrink(sides[chart], factor);
      return (sides[chart] - 1) / steps || 1;
    });
    // A back has the places of its front.
    if (!fine.back[chart]) scaleUvs(uvs, fine.order.subarray(fine.start[chart], fine.end[chart]), scales);
  });
  for (let chart = 0; chart < fine.total; chart++)
    firstTexel[chart + 1] = firstTexel[chart] + width[chart] * height[chart];
  return { ...fine, width, height, firstTexel, texelSize, uvs };
}
