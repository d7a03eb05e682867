import type { Arena } from '../../compute/arena.js';
import { LimitError } from '../../model/errors.js';
import type { Charts } from '../atlas/charts.js';

/** A run of charts, whose texels pass through the arena together. */
export interface Part {
  start: number;
  end: number;
}

/** The charts that the atlases hold, if they are too many for the arena; and their parts. */
export interface Parts {
  charts: Charts;
  list: Part[];
}

/** The texels of one chart, which no part can be smaller than. It is a whole atlas of the default size. */
const MAX_CHART = 4096 ** 2;

/** Runs of charts with up to `texels` each, or with one chart that has more. */
export function splitCharts(charts: Charts, texels: number): Parts {
  const { count, firstTexel } = charts;
  const list: Part[] = [];
  for (let chart = 0, start = 0; chart < count; chart++) {
    if (firstTexel[chart + 1] - firstTexel[chart] > MAX_CHART) {
      const size = `${charts.width[chart]} by ${charts.height[chart]}`;
      throw new LimitError({
        message: `a chart of ${size} texels is too large for a bake in parts; use an atlas size of 4096`,
      });
    }
    if (chart + 1 < count && firstTexel[chart + 2] - firstTexel[start] <= texels) continue;
    list.push({ start, end: chart + 1 });
    start = chart + 1;
  }
  return { charts, list };
}

/** The charts as one part has them. All keep their numbers, but the others have no texels and no triangles. */
export function chartsOf(arena: Arena, charts: Charts, { start, end }: Part): Charts {
  const only = (values: Int32Array, otherwise: ArrayLike<number> = []): Int32Array => {
    const kept = arena.array(Int32Array, values.length);
    kept.set(otherwise);
    kept.set(values.subarray(start, end), start);
    return kept;
  };
  const [first, last] = [charts.firstTexel[start], charts.firstTexel[end]];
  return {
    ...charts,
    total: charts.count,
    width: only(charts.width),
    height: only(charts.height),
    end: only(charts.end, charts.start),
    firstTexel: arena.copy(
      Int32Array,
      charts.firstTexel.map((texel) => Math.min(last, Math.max(first, texel)) - first),
    ),
  };
}
