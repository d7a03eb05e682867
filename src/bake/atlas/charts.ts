import { type Data, jobs } from '../../compute/boundary.js';
import { type JobFunction, together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { LimitError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import type { SizedScene, Surface } from '../../model/scene.js';
import { statedSizes } from './density.js';
import { sumUp } from './groups.js';
import type { SizedSurvey } from './survey.js';
import type { Unwrapping } from './unwrap.js';

export type Charts = Data['charts'] & Unwrapping;

/** Fitted tiles widen as a `texel-scale` widens texels, so that a vast, coarse ground leaves them to what stands on it. */
export function tileGrade({ texelScale }: Surface): number {
  return Math.max(1, 1 / texelScale);
}

export type Blocks = Data['blocks'] & {
  count: number;
};

/** A chart of up to this many texels is small. */
const SMALL = 64;
/** Past this many small charts, and this share of all texels in their number, each gets less work. */
const MANY_SMALL = { count: 20_000, share: 0.008 };
const LEAST_BUDGET = 1 / 6;

/** A tree's leaves must not take longer than all the rest of a scene. */
function setBudgets({ count, firstTexel, budgets }: Charts): void {
  const isSmall = (chart: number): boolean => firstTexel[chart + 1] - firstTexel[chart] <= SMALL;
  let small = 0;
  for (let chart = 0; chart < count; chart++) small += Number(isSmall(chart));
  const budget = Math.max(LEAST_BUDGET, Math.max(MANY_SMALL.count, MANY_SMALL.share * firstTexel[count]) / small);
  for (let chart = 0; budget < 1 && chart < count; chart++) if (isSmall(chart)) budgets[chart] = budget;
}

/** Numbers the charts' texels, and finds how much work each chart gets. */
export async function listCharts(
  kernel: Kernel,
  scene: SizedScene,
  survey: SizedSurvey,
  unwrapping: Unwrapping,
): Promise<Charts> {
  const { arena } = kernel;
  const { count, total } = unwrapping;
  const charts: Charts = {
    ...unwrapping,
    grades: arena.array(Float32Array, total).fill(1),
    budgets: arena.array(Float32Array, total).fill(1),
    firstTexel: arena.array(Int32Array, total + 1),
    ofFace: arena.array(Int32Array, 2 * survey.sides.backs.length).fill(-1),
  };
  let texels = 0;
  for (let chart = 0; chart < total; chart++) {
    texels += charts.width[chart] * charts.height[chart];
    charts.firstTexel[chart + 1] = texels;
  }
  if (texels > LIMITS.texels) {
    throw new LimitError({
      message: `the scene's charts need ${texels} texels, and the limit is ${LIMITS.texels}; use a larger texel size`,
    });
  }
  const grades = scene.surfaces.map((surface) => (scene.fittedTiles ? tileGrade(surface) : 1));
  const grading = { statedSizes: statedSizes(arena, scene), tileGrades: arena.copy(Float64Array, grades) };
  await together([jobs.claimFaces(kernel, count, { ...survey, charts, grading }), setBudgets(charts)]);
  return charts;
}

/** Cuts the first `count` charts into blocks, as one of the jobs of `rectangles.kernel.ts` divides them. */
export async function cutBlocks(
  kernel: Kernel,
  charts: Charts,
  count: number,
  divide: JobFunction<Pick<Data, 'charts' | 'division'>>,
  tileSize = 0,
): Promise<Blocks> {
  const [columns, first] = [count, count + 1].map((length) => kernel.arena.array(Int32Array, length));
  const division = { tileSize, columns, first };
  await divide(kernel, count, { charts, division });
  const blocks = { count: sumUp(first), rectangles: kernel.arena.array(Int32Array, 4 * first[count]) };
  await jobs.listBlocks(kernel, count, { charts, division, blocks });
  return blocks;
}
