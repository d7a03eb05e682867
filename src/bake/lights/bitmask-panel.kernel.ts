// The masks of one panel, as the eye sees it, and the light that they pass.

import { reserve } from '../../compute/arrays.kernel';
import { Box, boxAt } from '../../compute/rays/box.kernel';
import { halfArea } from '../../compute/rays/build.kernel';
import { passedHue } from '../../compute/rays/hit.kernel';
import { entryOf } from '../../compute/rays/intersect.kernel';
import {
  firstChild,
  LEAF_BYTES,
  LEAF_CORNER,
  LEAF_SIZE,
  laneBits,
  leafAt,
  NODE_WIDTH,
  SEE_THROUGH,
  seeThroughIn,
  storeLanes,
} from '../../compute/rays/node.kernel';
import { RAY_LENGTH } from '../../compute/rays/shaft.kernel';
import { AT_BACK, AT_FRONT, doubts, hasBit, occluders } from '../../compute/rays/shaft-list.kernel';
import { MAX_FRAMES } from '../../compute/rays/steps.kernel';
import { castsPicture } from '../../compute/rays/surface.kernel';
import { bvh } from '../../compute/rays/tables.kernel';
import { transmittanceAlong } from '../../compute/rays/traverse.kernel';
import { veilLeaves } from '../../compute/rays/veil.kernel';
import { golden } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  dots,
  inverseOf,
  largest,
  lower,
  mix,
  mul,
  scale,
  splat,
  sub,
  sumLanes,
  upper,
  vector,
  withW,
  wOf,
  xOf,
} from '../../compute/vector.kernel';
import { boxesInView, drawTriangles, fillMask, loadTriangles } from './bitmask-draw.kernel';
import { aimRows, describeRow, eye, MAX_ROWS, rowCount, spanOf, weightsOf } from './bitmask-rows.kernel';
import { isLeaf, shapeOf } from './clusters.kernel';
import { clusters } from './tables.kernel';

const MAX_LEAVES = 8192;
/** The rays that measure the glass before a panel, and the most that they may differ by. */
const PANE_RAYS = 32;
const PANE_SPREAD: f32 = 0.2;

/** The middle column of each word's first byte. */
const MIDDLES = f32x4(3.5, 35.5, 67.5, 99.5);

// The bits whose rays miss the panel, meet nothing opaque, and meet no glass.
const beside = reserve<v128>(MAX_ROWS);
const open = reserve<v128>(MAX_ROWS);
const bare = reserve<v128>(MAX_ROWS);
/** Those whose light comes through glass. */
const glazed = reserve<v128>(MAX_ROWS);

export const chinkBox = boxAt(reserve<v128>(4), 0);
/** The leaves that may still be drawn. It is negative once rays would do better. */
export let allowance: i32 = 0;
// The shaft's list, if that holds all that can stand before the panel. Else its end is -1.
let listStart: i32 = 0;
let listEnd: i32 = 0;
const facets = reserve<u8>(LEAF_BYTES);
let facetCount: i32 = 0;
const pending = reserve<i32>(MAX_FRAMES * NODE_WIDTH);
const leaves = reserve<i32>(MAX_LEAVES + NODE_WIDTH);

/** `start` and `end` are as `tracePackets` takes them. */
export function allowLeaves(count: i32, start: i32, end: i32): void {
  listStart = start;
  listEnd = veilLeaves > 0 ? -1 : end;
  allowance = min(count, MAX_LEAVES);
}

function drawFacets(): void {
  drawTriangles(beside, loadTriangles(facets.slot(0), 2) & ((1 << facetCount) - 1));
  facetCount = 0;
  allowance--;
}

/** Four at a time. */
function addFacets(cluster: i32): void {
  if (!isLeaf(cluster)) {
    for (let i = 0; i < 2; i++) addFacets(clusters.children[cluster] + i);
    return;
  }
  for (let i = 0; i < 3; i++) storeLanes(facets.slot(4 * facetCount + i * LEAF_CORNER), shapeOf(cluster, i));
  if (++facetCount === LEAF_SIZE) drawFacets();
}

/** Lists the leaves in view, and gives how many. It stops once they are more than `most`. */
function listLeaves(most: i32): i32 {
  let count = 0;
  pending[0] = 0;
  for (let top = 1; top > 0 && count <= most; ) {
    const node = bvh.nodes.address(pending[--top]);
    for (let met = laneBits(boxesInView(node), boxesInView(node + 16)); met; met &= met - 1) {
      const child = firstChild(node, met);
      if (child < 0) leaves[count++] = ~child;
      else pending[top++] = child;
    }
  }
  return count;
}

/** Draws those of a leaf's triangles that have a bit. False if one casts a picture, which only rays can read. @inline */
function drawLeaf(leaf: usize, wanted: i32): bool {
  const lanes = wanted & loadTriangles(leaf, RAY_LENGTH);
  if (!lanes) return true;
  const panes = lanes & i32x4.bitmask(seeThroughIn(leaf));
  for (let rest = panes; rest; rest &= rest - 1)
    if (castsPicture(entryOf(leaf, ctz(rest)) & ~SEE_THROUGH)) return false;
  drawTriangles(bare, panes);
  drawTriangles(open, lanes & ~panes);
  return true;
}

/** Draws all that stands before the panel. False if rays would do better. */
function drawOccluders(): bool {
  const listed = listEnd >= 0;
  const count = listed ? listEnd - listStart : listLeaves(allowance);
  allowance -= count;
  for (let i = 0; i < count && allowance >= 0; i++) {
    const wanted = listed ? i32x4.bitmask(hasBit(doubts[listStart + i], AT_FRONT | AT_BACK)) : -1;
    if (!drawLeaf(leafAt(listed ? occluders[listStart + i] : leaves[i]), wanted)) allowance = -1;
  }
  return allowance >= 0;
}

/** @inline */
function countsAt(counts: v128, byte: i32): v128 {
  return f32x4.convert_i32x4_s(v128.and(i32x4.shr_u(counts, 8 * byte), i32x4.splat(255)));
}

/** Fills `glazed`, and gives the weight of the panel's bits, of those that are open, and of those that are glazed too. */
function weighBits(): v128 {
  let all = splat(0);
  let shown = splat(0);
  let dimmed = splat(0);
  for (let row = 0; row < rowCount; row++) {
    const lit = v128.not(beside[row]);
    glazed[row] = v128.andnot(v128.and(lit, open[row]), bare[row]);
    const litCounts = i8x16.popcnt(lit);
    const shownCounts = i8x16.popcnt(v128.and(lit, open[row]));
    const dimmedCounts = i8x16.popcnt(glazed[row]);
    // The bits of one byte weigh alike.
    const described = describeRow(row);
    for (let byte = 0, columns = MIDDLES; byte < 4; byte++, columns = add(columns, splat(8))) {
      const weights = weightsOf(described, columns);
      all = add(all, mul(weights, countsAt(litCounts, byte)));
      shown = add(shown, mul(weights, countsAt(shownCounts, byte)));
      dimmed = add(dimmed, mul(weights, countsAt(dimmedCounts, byte)));
    }
  }
  return vector(sumLanes(all), sumLanes(shown), sumLanes(dimmed));
}

/** The share of each colour that passes the glass, from rays along some `glazed` bits. It gives up if they differ much. */
export function measurePanes(): v128 {
  const words = glazed.slot(0);
  let count: i32 = 0;
  for (let word = 0; word < 2 * rowCount; word++) count += popcnt(load<u64>(words + 8 * word)) as i32;
  let total = splat(0);
  let least = splat(Infinity);
  let most = splat(0);
  for (let ray = 0, word = 0, passed = 0; ray < PANE_RAYS; ray++) {
    const rank = min(((((ray as f32) + golden(ray, 0)) * (count as f32)) / (PANE_RAYS as f32)) as i32, count - 1);
    let bits = load<u64>(words + 8 * word);
    for (; passed + (popcnt(bits) as i32) <= rank; bits = load<u64>(words + 8 * ++word)) passed += popcnt(bits) as i32;
    for (let skipped = passed; skipped < rank; skipped++) bits &= bits - 1;
    const column = 64 * (word & 1) + (ctz(bits) as i32);
    const share = transmittanceAlong(eye, scale(spanOf(word >> 1, column), RAY_LENGTH));
    const color = scale(passedHue, share);
    least = lower(least, color);
    most = upper(most, color);
    total = addScaled(total, withW(color, 1), xOf(weightsOf(describeRow(word >> 1), splat(column as f32))) + 1e-30);
  }
  if (largest(sub(most, least)) > PANE_SPREAD) allowance = -1;
  return scale(total, 1 / wOf(total));
}

/** Sets `chinkBox` around the bits of a box that are lit and open. False if that is not much smaller. */
export function encloseChink(box: Box): bool {
  const sizes = dots(box.xs, box.ys, box.zs, box.xs, box.ys, box.zs);
  let low = splat(Infinity);
  let high = splat(-Infinity);
  let rows: f32 = 0;
  for (let row = 0; row < rowCount; row++) {
    const bits = v128.andnot(open[row], beside[row]);
    if (!v128.any_true(bits)) continue;
    const left = i64x2.extract_lane(bits, 0);
    const right = i64x2.extract_lane(bits, 1);
    for (let end = 0; end < 2; end++) {
      const column = end ? (right ? 127 - clz(right) : 63 - clz(left)) : left ? ctz(left) : 64 + ctz(right);
      const shares = mul(box.project(sub(add(eye, spanOf(row, column as i32)), box.center)), inverseOf(sizes));
      low = lower(low, shares);
      high = upper(high, shares);
    }
    rows++;
  }
  // Its ends lie somewhere before the next ray that would have found it.
  const margin = addScaled(splat(4 / (rowCount as f32)), sub(high, low), 3 / rows);
  low = upper(sub(low, margin), splat(-1));
  high = lower(add(high, margin), splat(1));
  const halves = scale(sub(high, low), 0.5);
  chinkBox.center = add(box.center, box.offset(mix(low, high, 0.5)));
  chinkBox.xs = mul(box.xs, halves);
  chinkBox.ys = mul(box.ys, halves);
  chinkBox.zs = mul(box.zs, halves);
  const sides = f32x4.sqrt(sizes);
  return halfArea(splat(0), mul(sides, f32x4.abs(halves))) < halfArea(splat(0), sides) / 3;
}

/** Draws the part of a panel that lies in a box, and gives what `weighBits` does. */
export function drawPanel(panel: i32, box: Box, point: v128, normal: v128, rows: i32): v128 {
  if (!aimRows(point, normal, box, clusters.axes[panel], rows)) return splat(0);
  fillMask(beside);
  fillMask(open);
  fillMask(bare);
  if (!drawOccluders()) return splat(0);
  addFacets(panel);
  drawFacets();
  return weighBits();
}
