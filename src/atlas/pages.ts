import { type ArrayType, sharedArray } from '../parallel/shared.js';
import type { Charts } from './charts.js';
import type { Packing } from './pack.js';
import { GUTTER } from './unwrap.js';

/**
 * Copies a value of each texel into the atlases, repeating each chart's edge into its gutter.
 * Colours are vectors in the charts and three numbers in the atlases; anything else is one number in both.
 */
export function drawPages<T extends Float32Array | Int32Array>(
  charts: Charts,
  packing: Packing,
  values: T,
  { type, channels, background }: { type: ArrayType<T>; channels: 1 | 3; background: number },
): T[] {
  const pages = packing.pages.map(({ width, height }) => sharedArray(type, channels * width * height));
  if (background !== 0) for (const page of pages) page.fill(background);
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
  return pages;
}
