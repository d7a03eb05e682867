import type { Arena } from '../../compute/arena.js';
import type { Data } from '../../compute/boundary.js';
import { LimitError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import type { SizedScene, Surface } from '../../model/scene.js';
import type { SizedSurvey } from './survey.js';
import type { Unwrapped } from './unwrap.js';

export type Charts = Data['charts'] & {
  /** Of the surfaces' charts. */
  count: number;
  /** Of all charts, with the sensors. */
  total: number;
  /** How many times wider its tiles are than the settings say. They widen with fitted texels, and by `tileGrade`. */
  grades: Float32Array;
};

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

/** Makes a chart of each island, and a second of each whose back can be seen. */
export function listCharts(
  arena: Arena,
  scene: SizedScene,
  survey: SizedSurvey,
  { unwrapping, islands }: Unwrapped,
): Charts {
  const { backs } = survey.sides;
  const sides: number[] = [];
  islands.forEach(({ start, end }, island) => {
    sides.push(2 * island);
    let at = start;
    while (at < end && !backs[unwrapping.order[at]]) at++;
    if (at < end) sides.push(2 * island + 1);
  });
  const total = sides.length + scene.sensors.length;
  const charts: Charts = {
    ...unwrapping,
    count: sides.length,
    total,
    grades: arena.array(Float32Array, total).fill(1),
    budgets: arena.array(Float32Array, total).fill(1),
    firstTexel: arena.array(Int32Array, total + 1),
    width: arena.array(Int32Array, total).fill(1),
    height: arena.array(Int32Array, total).fill(1),
    texelSize: arena.array(Float32Array, total),
    start: arena.array(Int32Array, total),
    end: arena.array(Int32Array, total),
    back: arena.array(Uint8Array, total),
    ofFace: arena.array(Int32Array, 2 * backs.length).fill(-1),
  };
  sides.forEach((side, chart) => {
    const island = islands[side >> 1];
    const back = side & 1;
    charts.start[chart] = island.start;
    charts.end[chart] = island.end;
    charts.width[chart] = island.width;
    charts.height[chart] = island.height;
    charts.texelSize[chart] = island.texelSize;
    charts.back[chart] = back;
    const first = charts.order[charts.start[chart]];
    const surface = scene.surfaces[survey.triangles.surface[first]];
    const stated = Math.fround(scene.settings.texelSize / surface.texelScale);
    charts.grades[chart] = (survey.density.texelSizes[first] / stated) * (scene.fittedTiles ? tileGrade(surface) : 1);
    for (let at = charts.start[chart]; at < charts.end[chart]; at++) {
      if (!back || backs[charts.order[at]]) charts.ofFace[2 * charts.order[at] + back] = chart;
    }
  });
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
  setBudgets(charts);
  return charts;
}

/** Cuts the first `count` charts evenly, into as many columns and rows as `cuts` gives for a side of that length, or `rowCuts`. */
export function cutBlocks(
  arena: Arena,
  charts: Charts,
  count: number,
  cuts: (side: number, chart: number) => number,
  rowCuts = cuts,
): Blocks {
  let total = 0;
  for (let chart = 0; chart < count; chart++)
    total += cuts(charts.width[chart], chart) * rowCuts(charts.height[chart], chart);
  const rectangles = arena.array(Int32Array, 4 * total);
  for (let chart = 0, at = 0; chart < count; chart++) {
    const width = charts.width[chart];
    const height = charts.height[chart];
    const columns = cuts(width, chart);
    const rows = rowCuts(height, chart);
    for (let row = 0; row < rows; row++) {
      const top = Math.floor((row * height) / rows);
      for (let column = 0; column < columns; column++) {
        const left = Math.floor((column * width) / columns);
        rectangles[at++] = charts.firstTexel[chart] + top * width + left;
        rectangles[at++] = chart;
        rectangles[at++] = Math.floor(((column + 1) * width) / columns) - left;
        rectangles[at++] = Math.floor(((row + 1) * height) / rows) - top;
      }
    }
  }
  return { count: total, rectangles };
}
