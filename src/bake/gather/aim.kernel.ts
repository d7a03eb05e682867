// Where a cell's rays are worth most. The form factors of the tiles around it list what it can see and how bright
// that is, so a sunlit floor or a window draws more rays than its size would.

import { Floats, Ints } from '../../compute/arrays.kernel';
import { addScaled, length, scale, splat, sub, xOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { offerView, VIEWS } from '../matrix/openings.kernel';
import { raysShotBy } from '../matrix/sparse-rows.kernel';
import { hits, rows, sky } from '../matrix/tables.kernel';
import { aim, guidance, guide, NEIGHBOURS, neighbours } from './tables.kernel';

/** The tiles' `views`. */
declare namespace tileViews {
  const openings: Ints;
  const shares: Floats;
}

/** Any direction is taken to vary by this share of the mean light. What is brighter than that adds to it. */
const ORDINARY: f32 = 0.5;
/** The mean cosine of rays that are not aimed. */
const MEAN_COSINE: f32 = 2.0 / 3;

/** How much more than an ordinary direction's this radiosity's error is likely to be. */
function excessOf(radiosity: f32, ordinary: f32): f32 {
  const excess = max<f32>(0, radiosity - ordinary);
  return sqrt(excess * excess + ordinary * ordinary) - ordinary;
}

/** @job For each tile: how far the mean direction of its error lies from that of even rays. */
export function leanTile(tile: i32): void {
  const ordinary = ORDINARY * xOf(aim.survey[tile]);
  let total: f32 = 0;
  let lean = splat(0);
  for (let at = rows.starts[tile]; at < rows.ends[tile]; at++) {
    const share =
      (excessOf(guidance.farRadiosity[rows.columns[at]], ordinary) * rows.values[at]) / patches.weights[tile];
    const span = sub(patches.centers[rows.columns[at]], patches.centers[tile]);
    lean = addScaled(lean, span, share / (length(span) + 1e-30));
    total += share;
  }
  const rays = raysShotBy(tile) as f32;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    if (hits.columns[at] <= patches.count) continue;
    const share = (excessOf(guidance.farRadiosity[hits.columns[at]], ordinary) * hits.values[at]) / rays;
    lean = addScaled(lean, sky.directions[hits.columns[at] - patches.count - 1], share);
    total += share;
  }
  aim.leans[tile] = scale(addScaled(lean, patches.normals[tile], -MEAN_COSINE * total), 1 / (total + ordinary + 1e-30));
}

/** Offers a cell or a probe the views of a tile, unless that is -1. */
export function inheritFromTile(heir: i32, tile: i32): void {
  for (let view = VIEWS * tile; tile >= 0 && view < VIEWS * (tile + 1); view++)
    offerView(heir, tileViews.openings[view], tileViews.shares[view]);
}

/** @job For each cell: takes the views of its own tile, and of its neighbours'. */
export function inheritViews(cell: i32): void {
  for (let at = cell * NEIGHBOURS, end = at + neighbours.counts[cell]; at < end; at++)
    inheritFromTile(cell, guide.ofTexel[patches.anchors[neighbours.cells[at]]]);
}
