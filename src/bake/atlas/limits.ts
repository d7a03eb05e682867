import type { Scene } from '../../model/scene.js';

/** Texels around each chart in an atlas, which repeat its edge. */
export const GUTTER = 1;

/** The most texels along a side of a chart. */
export function maxChartSize({ settings }: Scene): number {
  return settings.atlasSize - 2 * GUTTER;
}

/** The most that an edge may span, for its triangle to fit a chart. */
export function maxEdgeTexels(scene: Scene): number {
  return maxChartSize(scene) - 2;
}
