// Direct light at every texel. Each region takes a cut through the tree of lights, strongest first. Each cluster of the
// cut gives its unshadowed irradiance times the share of it that gets through, with work in step with its share.

import { reserve } from '../../compute/arrays.kernel';
import { unfocus } from '../../compute/rays/focus.kernel';
import { isBlockedBy } from '../../compute/rays/shaft.kernel';
import { materials, triangles } from '../../compute/rays/tables.kernel';
import { forgetBlocker, lastBlocker } from '../../compute/rays/traverse.kernel';
import { veilShares } from '../../compute/rays/veil.kernel';
import { mul, PI, sum, withW } from '../../compute/vector.kernel';
import { focusOnBlock } from '../atlas/blocks.kernel';
import { nextRegion } from '../atlas/regions.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { blockAt, isSensor } from '../atlas/texel.kernel';
import {
  APART,
  aimAt,
  gap,
  has,
  isLeaf,
  radiusOf,
  SHADOWLESS,
  SPOTS,
  SUNS,
  strengthAt,
  UNBROKEN,
} from './clusters.kernel';
import { isOneLight } from './fittings.kernel';
import {
  gridBox,
  gridHeight,
  gridMiddle,
  gridNormal,
  gridTexels,
  gridWidth,
  loadGrid,
  outlineGrid,
} from './grid.kernel';
import { DRAWN, drawShadows, prepareDrawing, shade, UNDRAWN } from './hard-shadows.kernel';
import { factors } from './irradiance.kernel';
import { addMoments, moments } from './moments.kernel';
import { forgetPlots, traceShadows, visible } from './shadows.kernel';
import { clusters, direct } from './tables.kernel';
import { edgeOf, effort, isSlight, setEffort, weighLight } from './tolerance.kernel';
import { addFilteredLight, addScaledLight, clearTotals, darkest, totals } from './totals.kernel';
import { findFactors, findUnshadowed, isHard, placePoints, unshadowed } from './unshadowed.kernel';
import { glimpse } from './visibility.kernel';

/**
 * A light that seems hidden still counts for this much against those that are no weaker, which bounds the work in the
 * dark. It never counts against a weaker one: the sun outside a room must not coarsen the lamp within.
 */
const HIDDEN: f32 = 0.1;
/** A sensor is one point, and gets this many times the work. */
const SENSOR_EFFORT: f32 = 64;
const MAX_WAITING = 512;

/** A cluster that waits for its turn. */
@unmanaged
class Entry {
  strength: f32;
  /** The part of its strength that seems to get through. */
  seen: f32;
  cluster: i32;
}

/** A heap of entries, strongest first. */
const heap = reserve<v128>(MAX_WAITING + 1);
let waiting: i32 = 0;
/** The light that those in the heap are expected to give. */
let expected: f64 = 0;
/** Of the clusters that have had their turn. */
let done: i32 = 0;
/** What the surface itself gives off, and the ambient light, beside which fainter light shows less. */
let glow: f32 = 0;

function entryAt(index: i32): Entry {
  return changetype<Entry>(heap.slot(index));
}

function expectedOf(entry: Entry): f64 {
  return max(entry.seen, HIDDEN * entry.strength) as f64;
}

/** All the light that a cluster of this strength is weighed against, but for what the grid has got so far. */
function levelBeside(strength: f32): f32 {
  return strength * (1 + HIDDEN * (done as f32)) + glow + (max(0, expected) as f32);
}

/** A cluster's share of the light at the region's darkest place, were it all to get there. */
function shareOf(strength: f32): f32 {
  return strength / (levelBeside(strength) + darkest);
}

function addIrradiance(cluster: i32, strength: f32): void {
  const hard = isHard(cluster);
  weighLight(cluster, hard, strength, levelBeside(strength));
  const drawn = hard && !has(cluster, SHADOWLESS) ? drawShadows(cluster) : UNDRAWN;
  if (drawn === DRAWN) {
    findFactors(cluster);
    shade(factors);
    addScaledLight(mul(clusters.powers[cluster], veilShares()), factors);
  } else if (drawn === UNDRAWN && traceShadows(cluster)) {
    findUnshadowed(cluster, 1 / (effort * sqrt(shareOf(strength))));
    addFilteredLight(unshadowed, visible);
  }
}

function addLight(cluster: i32, strength: f32): void {
  addIrradiance(cluster, strength);
  if (moments.wanted) addMoments(cluster, totals);
}

function enqueue(cluster: i32): void {
  if (has(cluster, APART)) {
    enqueue(clusters.children[cluster]);
    enqueue(clusters.children[cluster] + 1);
    return;
  }
  const strength = strengthAt(cluster, gridBox, gridNormal);
  if (strength === 0) return;
  if (has(cluster, SHADOWLESS) || waiting === MAX_WAITING) {
    addLight(cluster, strength);
    return;
  }
  // One ray says little of a cluster that spreads around the grid, and such a one will be opened.
  const around = radiusOf(cluster) > gap && !has(cluster, UNBROKEN);
  const passed: f32 = around ? 0 : glimpse(cluster, gridMiddle);
  if (passed === 0 && !around) {
    aimAt(cluster, gridBox);
    if (isBlockedBy(lastBlocker, 0)) return;
  }
  let at = waiting++;
  for (; at > 0 && entryAt((at - 1) >> 1).strength < strength; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
  const entry = entryAt(at);
  entry.strength = strength;
  entry.seen = strength * passed;
  entry.cluster = cluster;
  expected += expectedOf(entry);
}

/** Takes the strongest entry off the heap. It stays valid until the next call. */
function dequeue(): Entry {
  heap[MAX_WAITING] = heap[0];
  const strength = entryAt(--waiting).strength;
  let at = 0;
  for (let child = 1; child < waiting; at = child, child = 2 * at + 1) {
    if (child + 1 < waiting && entryAt(child + 1).strength > entryAt(child).strength) child++;
    if (entryAt(child).strength <= strength) break;
    heap[at] = heap[child];
  }
  heap[at] = heap[waiting];
  expected -= expectedOf(entryAt(MAX_WAITING));
  return entryAt(MAX_WAITING);
}

/**
 * Whether a cluster can be sampled as one soft light: no member may be strong enough for its own shadow to show. From
 * close by, any member may give most of its light.
 */
function castsOneShadow(cluster: i32, share: f32): bool {
  if (has(cluster, UNBROKEN) || isOneLight(cluster)) return true;
  strengthAt(cluster, gridBox, gridNormal);
  const peak = max<f32>(clusters.peaks[cluster], radiusOf(cluster) > gap || has(cluster, SPOTS) ? 1 : 1.0 / 8);
  return isSlight(share * peak * edgeOf(cluster) * (effort / (direct.samples as f32)));
}

function lightGrid(): void {
  clearTotals();
  placePoints();
  prepareDrawing();
  forgetPlots();
  forgetBlocker();
  waiting = done = 0;
  expected = 0;
  enqueue(0);
  while (waiting > 0) {
    const entry = dequeue();
    const cluster = entry.cluster;
    if (castsOneShadow(cluster, shareOf(entry.strength)) || waiting + 2 > MAX_WAITING) {
      addLight(cluster, entry.strength);
      done++;
    } else for (let i = 0; i < 2; i++) enqueue(clusters.children[cluster] + i);
  }
  for (let place = 0; place < gridWidth * gridHeight; place++) {
    if (gridTexels[place] >= 0) direct.irradiance[gridTexels[place]] = withW(totals[place], 0);
  }
}

/** The irradiance that would make a white face as bright as this one glows. */
function glowOf(face: i32): f32 {
  const material = triangles.material[face >> 1];
  const dark = (face & 1 && !materials.emitsBoth[material]) || materials.emissionTexture[material] >= 0;
  return dark ? 0 : PI * sum(materials.emission[material]);
}

/** False if a cluster has only suns, and the outlined grid faces away from them all. */
function facesLight(cluster: i32): bool {
  if (!has(cluster, SUNS)) return true;
  if (isLeaf(cluster)) return strengthAt(cluster, gridBox, gridNormal) > 0;
  return facesLight(clusters.children[cluster]) || facesLight(clusters.children[cluster] + 1);
}

/** @job For each block. */
export function lightBlock(index: i32): void {
  const block = blockAt(index);
  focusOnBlock(block);
  for (let root = nextRegion(block, -1); root >= 0; root = nextRegion(block, root)) {
    setEffort(isSensor(root) ? SENSOR_EFFORT : charts.budgets[block.chart]);
    glow = isSensor(root) ? 0 : glowOf(texels.faces[root]) + direct.ambient;
    outlineGrid(block, root);
    if (!facesLight(0)) continue;
    loadGrid(block, root);
    lightGrid();
  }
  unfocus();
}
