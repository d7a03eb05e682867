import { type Vector, vectorAt } from '../../model/geometry/vector.js';
import type { BakeSummary } from '../../model/summary.js';

/** The places where a measure is largest, from the largest down. Places where it is 0 are left out. */
export interface HotSpots {
  surfaces: { surface: string; value: number }[];
  /** `tile` counts through all surfaces, as the rows of the exported matrix do, but from 0. */
  tiles: { tile: number; surface: string; center: Vector; value: number }[];
}

const LISTED = 5;

/** A surface's residual is the 2-norm of its tiles'. */
export function findLargestResiduals(summary: BakeSummary): HotSpots {
  const { tileResidual } = summary.diagnostics;
  return findHotSpots(summary, tileResidual, (first, end) => {
    let squares = 0;
    for (let tile = first; tile < end; tile++) squares += tileResidual[tile] ** 2;
    return Math.sqrt(squares);
  });
}

/** A surface's share of back faces in view is the mean of its tiles', by area. */
export function findMostBackFaces(summary: BakeSummary): HotSpots {
  return findHotSpots(summary, summary.diagnostics.tileBackShare, (first, end) => meanBackShare(summary, first, end));
}

/** Over the tiles from `first` up to `end`, by area. */
export function meanBackShare({ tiles, diagnostics }: BakeSummary, first: number, end: number): number {
  let [weighted, area] = [0, 0];
  for (let tile = first; tile < end; tile++) {
    weighted += tiles.area[tile] * diagnostics.tileBackShare[tile];
    area += tiles.area[tile];
  }
  return area > 0 ? weighted / area : 0;
}

function findHotSpots(
  { surfaces, tiles }: BakeSummary,
  ofTile: Float32Array,
  measure: (firstTile: number, endTile: number) => number,
): HotSpots {
  const ofSurface = Float64Array.from(surfaces, ({ firstTile, tileCount }) =>
    measure(firstTile, firstTile + tileCount),
  );
  const ownerOf = (tile: number): string =>
    surfaces.find(({ firstTile, tileCount }) => tile >= firstTile && tile < firstTile + tileCount)?.id ?? '';
  return {
    surfaces: largestIndices(ofSurface).map((i) => ({ surface: surfaces[i].id, value: ofSurface[i] })),
    tiles: largestIndices(ofTile).map((tile) => ({
      tile,
      surface: ownerOf(tile),
      center: vectorAt(tiles.center, tile),
      value: ofTile[tile],
    })),
  };
}

/** One pass, since there may be millions of values. Of equal values the earlier wins. */
function largestIndices(values: Float32Array | Float64Array): number[] {
  const best: number[] = [];
  let threshold = 0;
  for (let i = 0; i < values.length; i++) {
    if (!(values[i] > threshold)) continue;
    let place = Math.min(best.length, LISTED - 1);
    for (; place > 0 && values[best[place - 1]] < values[i]; place--) best[place] = best[place - 1];
    best[place] = i;
    if (best.length === LISTED) threshold = values[best[LISTED - 1]];
  }
  return best;
}
