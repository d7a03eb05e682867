import { sharedArray } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import type { Charts } from './charts.js';
import type { Packing } from './pack.js';
import { GUTTER } from './unwrap.js';

type Values = Float32Array | Int32Array;

interface PageJob {
  charts: Charts;
  packing: Packing;
  values: Values;
  channels: 1 | 3;
  pages: Values[];
}

/** The atlases of a vector of light for each texel, as RGB. */
export async function drawLight(
  workers: Workers,
  charts: Charts,
  packing: Packing,
  values: Float32Array,
): Promise<Float32Array[]> {
  const pages = packing.pages.map(({ width, height }) => sharedArray(Float32Array, 3 * width * height));
  await workers.run(DRAW_PAGES, { charts, packing, values, channels: 3, pages });
  return pages;
}

/** The atlases of a number for each texel, with -1 between the charts. */
export async function drawNumbers(
  workers: Workers,
  charts: Charts,
  packing: Packing,
  values: Int32Array,
): Promise<Int32Array[]> {
  const pages = packing.pages.map(({ width, height }) => sharedArray(Int32Array, width * height).fill(-1));
  await workers.run(DRAW_PAGES, { charts, packing, values, channels: 1, pages });
  return pages;
}

/** Copies each chart to its place, repeating its edge into its gutter. It runs on a worker. */
export function drawPages({ charts, packing, values, channels, pages }: PageJob): void {
  for (let chart = 0; chart < charts.count; chart++) {
    const [width, height] = [charts.width[chart], charts.height[chart]];
    const page = pages[packing.page[chart]];
    const pageWidth = packing.pages[packing.page[chart]].width;
    for (let y = -GUTTER; y < height + GUTTER; y++) {
      const row = charts.firstTexel[chart] + Math.min(height - 1, Math.max(0, y)) * width;
      let to = channels * ((packing.top[chart] + y) * pageWidth + packing.left[chart] - GUTTER);
      for (let x = -GUTTER; x < width + GUTTER; x++) {
        const texel = row + (x < 0 ? 0 : x < width ? x : width - 1);
        if (channels === 1) page[to++] = values[texel];
        else {
          page[to++] = values[4 * texel];
          page[to++] = values[4 * texel + 1];
          page[to++] = values[4 * texel + 2];
        }
      }
    }
  }
}

const DRAW_PAGES = { url: import.meta.url, run: drawPages };
