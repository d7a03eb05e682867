import potpack from 'potpack';
import type { Triangles } from '../../compute/rays/triangles.js';
import type { Scene } from '../../model/scene.js';
import type { Charts } from './charts.js';
import { GUTTER } from './limits.js';

export interface Page {
  width: number;
  height: number;
  previewOnly: boolean;
}

/** Where each chart lies: its page, and the column and row of its first texel there. */
export interface Packing {
  pages: Page[];
  page: Int32Array;
  left: Int32Array;
  top: Int32Array;
}

interface Box {
  chart: number;
  w: number;
  h: number;
  x: number;
  y: number;
}

/** The packer aims at a square that its boxes fill to this share. */
const FILL = 0.95;

/** Packs as many of the boxes, tallest first, as one page holds, and returns the rest. */
function fillPage(packing: Packing, boxes: Box[], size: number, previewOnly: boolean): Box[] {
  let area = 0;
  const chosen = boxes.filter(({ w, h }, index) => {
    const fits = index === 0 || area + w * h <= FILL * size * size;
    if (fits) area += w * h;
    return fits;
  });
  potpack(chosen);
  const placed = chosen.filter(({ x, y, w, h }) => x + w <= size && y + h <= size);
  const page = { width: 0, height: 0, previewOnly };
  // Block-compressed texture formats need sides that are multiples of four.
  const rounded = (side: number): number => Math.min(size, 4 * Math.ceil(side / 4));
  for (const { chart, x, y, w, h } of placed) {
    packing.page[chart] = packing.pages.length;
    packing.left[chart] = x + GUTTER;
    packing.top[chart] = y + GUTTER;
    page.width = Math.max(page.width, rounded(x + w));
    page.height = Math.max(page.height, rounded(y + h));
  }
  packing.pages.push(page);
  return boxes.filter((box) => packing.page[box.chart] < 0);
}

/** Packs the charts, with their gutters, into as many atlases as they need: the exported ones first. */
export function packCharts({ surfaces, settings }: Scene, charts: Charts, triangles: Triangles): Packing {
  const { count, width, height } = charts;
  const packing = {
    pages: [],
    page: new Int32Array(count).fill(-1),
    left: new Int32Array(count),
    top: new Int32Array(count),
  };
  const all = Array.from({ length: count }, (_, chart) => ({
    chart,
    w: width[chart] + 2 * GUTTER,
    h: height[chart] + 2 * GUTTER,
    x: 0,
    y: 0,
  }));
  all.sort((a, b) => b.h - a.h || b.w - a.w);
  for (const previewOnly of [false, true]) {
    let boxes = all.filter(
      ({ chart }) => surfaces[triangles.surface[charts.order[charts.start[chart]]]].lightmap !== previewOnly,
    );
    while (boxes.length > 0) boxes = fillPage(packing, boxes, settings.atlasSize, previewOnly);
  }
  return packing;
}
