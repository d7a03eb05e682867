// The shadows of live lamps, traced as direct light's are, but for each lamp alone and with full effort.

import { Floats } from '../../compute/arrays.kernel';
import { unfocus } from '../../compute/rays/focus.kernel';
import { forgetBlocker } from '../../compute/rays/traverse.kernel';
import { veilShares } from '../../compute/rays/veil.kernel';
import { length, sub, sum, yOf } from '../../compute/vector.kernel';
import { focusOnBlock } from '../atlas/blocks.kernel';
import { nextRegion } from '../atlas/regions.kernel';
import { texels } from '../atlas/tables.kernel';
import { blockAt } from '../atlas/texel.kernel';
import { isLeaf, radiusOf, strengthAt } from '../lights/clusters.kernel';
import { gridBox, gridHeight, gridNormal, gridTexels, gridWidth, loadGrid, outlineGrid } from '../lights/grid.kernel';
import { DRAWN, drawShadows, prepareDrawing, shade, UNDRAWN } from '../lights/hard-shadows.kernel';
import { factors } from '../lights/irradiance.kernel';
import { forgetPlots, traceShadows, visible } from '../lights/shadows.kernel';
import { clusters } from '../lights/tables.kernel';
import { setEffort, weighLight } from '../lights/tolerance.kernel';
import { clearTotals } from '../lights/totals.kernel';

declare namespace masking {
  /** Four for each texel, from 0 to 255. The green of a lamp's power says which is the lamp's. */
  const levels: Floats;
}

/** Sets `factors` to the share of a lamp that gets to each place. False if none of it does. */
function findShares(lamp: i32): bool {
  const hard = radiusOf(lamp) === 0;
  weighLight(lamp, hard, 1, 1);
  const drawn = hard ? drawShadows(lamp) : UNDRAWN;
  if (drawn !== DRAWN && (drawn !== UNDRAWN || !traceShadows(lamp))) return false;
  for (let place = 0; place < gridWidth * gridHeight; place++)
    factors[place] = sum(drawn === DRAWN ? veilShares() : visible[place]) / 3;
  if (drawn === DRAWN) shade(factors);
  return true;
}

function maskCluster(cluster: i32): void {
  if (!isLeaf(cluster)) {
    for (let i = 0; i < 2; i++) maskCluster(clusters.children[cluster] + i);
    return;
  }
  if (strengthAt(cluster, gridBox, gridNormal) === 0 || !findShares(cluster)) return;
  const channel = yOf(clusters.powers[cluster]) as i32;
  for (let place = 0; place < gridWidth * gridHeight; place++) {
    const texel = gridTexels[place];
    if (texel >= 0 && length(sub(clusters.centers[cluster], texels.origins[texel])) < clusters.ranges[cluster])
      masking.levels[4 * texel + channel] = 255 * factors[place];
  }
}

/** @job For each block. */
export function maskBlock(index: i32): void {
  const block = blockAt(index);
  focusOnBlock(block);
  setEffort(1);
  for (let root = nextRegion(block, -1); root >= 0; root = nextRegion(block, root)) {
    outlineGrid(block, root);
    loadGrid(block, root);
    clearTotals();
    prepareDrawing();
    forgetPlots();
    forgetBlocker();
    maskCluster(0);
  }
  unfocus();
}
