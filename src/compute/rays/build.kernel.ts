// Builds the hierarchy over `tree.boxes` by the binned surface area heuristic, reordering the boxes in place.
import { reserve } from '../arrays.kernel';
import { add, largest, lower, mul, splat, sub, sum, upper, xOf, yOf, zOf } from '../vector.kernel';
import { LEAF_SIZE, NODE_AXIS, NODE_BYTES, NODE_CHILDREN, NODE_HIGH, NODE_WIDTH } from './node.kernel';
import { tree } from './tables.kernel';

declare namespace growing {
  /** The first branch of this round. */
  const first: i32;
}

/** A branch of so few boxes is not worth another round. */
const SMALL_BRANCH = 1024;
const BINS = 16;
/** Of more boxes than this, an even sample chooses the plane. */
const BINNED = 4096;
/** Below this depth ranges are simply halved, which bounds the stack of a traversal. */
const MAX_DEPTH = 32;
/** A leaf is halved if that leaves less than this share of its box's area, or this of its volume. */
const TIGHTER: f32 = 0.7;
const EMPTIER: f32 = 0.2;
const NODES = 0;
const LEAVES = 1;
const BRANCHES = 2;

/** A range of boxes, with the bounds of the boxes and of their doubled centres. */
@unmanaged
class Range {
  low: v128;
  high: v128;
  centerLow: v128;
  centerHigh: v128;
  start: i32;
  end: i32;
}
const RANGE_BYTES = 80;
const BIN_BYTES = 48;

const binTable = reserve<u8>(3 * BINS * BIN_BYTES);
/** For each plane, the cost of what lies beyond it. */
const farCosts = reserve<f32>(BINS);
/** The ranges of a node's children, for each depth. Halving takes any range down to a leaf within as many again. */
const ranges = reserve<u8>(2 * MAX_DEPTH * NODE_WIDTH * RANGE_BYTES);

function rangeAt(depth: i32, slot: i32): Range {
  return changetype<Range>(ranges.slot((depth * NODE_WIDTH + slot) * RANGE_BYTES));
}

export function halfArea(low: v128, high: v128): f32 {
  const size = sub(high, low);
  return sum(mul(size, f32x4.shuffle(size, size, 1, 2, 0, 3)));
}

function volumeOf(range: Range): f32 {
  const size = sub(range.high, range.low);
  return xOf(size) * yOf(size) * zOf(size);
}

function next(counter: i32): i32 {
  return atomic.add<i32>(tree.counts.slot(counter), 1);
}

/** A box's fourth lanes hold its item's number, which must not be read as a tiny, slow float. */
function corner(index: i32): v128 {
  return v128.and(tree.boxes[index], i32x4(-1, -1, -1, 0));
}

function measure(range: Range, start: i32, end: i32): void {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  let centerLow = low;
  let centerHigh = high;
  for (let i = start; i < end; i++) {
    const a = corner(2 * i);
    const b = tree.boxes[2 * i + 1];
    low = lower(low, a);
    high = upper(high, b);
    centerLow = lower(centerLow, add(a, b));
    centerHigh = upper(centerHigh, add(a, b));
  }
  range.low = low;
  range.high = high;
  range.centerLow = centerLow;
  range.centerHigh = centerHigh;
  range.start = start;
  range.end = end;
}

function binsOf(box: i32, origin: v128, factor: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(mul(sub(add(corner(2 * box), tree.boxes[2 * box + 1]), origin), factor));
}

function addToBin(index: i32, low: v128, high: v128): void {
  const bin = binTable.slot(index * BIN_BYTES);
  v128.store(bin, lower(v128.load(bin), low));
  v128.store(bin, upper(v128.load(bin, 16), high), 16);
  store<i32>(bin, load<i32>(bin, 32) + 1, 32);
}

/** The cheapest plane between the filled bins, as axis * BINS + first bin on its far side, or -1 if there is none. */
function cheapestPlane(bins: i32): i32 {
  let best = -1;
  let bestCost: f32 = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    for (let side = 0; side < 2; side++) {
      let low = splat(Infinity);
      let high = splat(-Infinity);
      let count = 0;
      for (let step = 0; step < bins - 1; step++) {
        const index = side ? step : bins - 1 - step;
        const bin = binTable.slot((axis * BINS + index) * BIN_BYTES);
        low = lower(low, v128.load(bin));
        high = upper(high, v128.load(bin, 16));
        count += load<i32>(bin, 32);
        const cost: f32 = count ? halfArea(low, high) * (((count + LEAF_SIZE - 1) / LEAF_SIZE) as f32) : Infinity;
        if (!side) farCosts[index] = cost;
        else if (cost + farCosts[index + 1] < bestCost) {
          bestCost = cost + farCosts[index + 1];
          best = axis * BINS + index + 1;
        }
      }
    }
  }
  return best;
}

/** Reorders the range's boxes into two runs, and returns where the second starts. */
function partition(range: Range): i32 {
  const start = range.start;
  const end = range.end;
  const bins = min(BINS, 4 + ((end - start) >> 2));
  const extent = sub(range.centerHigh, range.centerLow);
  const origin = range.centerLow;
  const factor = f32x4.div(splat((bins as f32) - 0.01), upper(extent, splat(largest(extent) * 1e-6 + 1e-30)));
  for (let i = 0; i < 3 * bins; i++) {
    const bin = binTable.slot(((i % 3) * BINS + i / 3) * BIN_BYTES);
    v128.store(bin, splat(Infinity));
    v128.store(bin, splat(-Infinity), 16);
    store<i32>(bin, 0, 32);
  }
  for (let i = start, stride = 1 + (end - start) / BINNED; i < end; i += stride) {
    const index = binsOf(i, origin, factor);
    const low = corner(2 * i);
    const high = tree.boxes[2 * i + 1];
    addToBin(i32x4.extract_lane(index, 0), low, high);
    addToBin(BINS + i32x4.extract_lane(index, 1), low, high);
    addToBin(2 * BINS + i32x4.extract_lane(index, 2), low, high);
  }
  const plane = cheapestPlane(bins);
  if (plane < 0) return (start + end) >> 1;
  const onAxis = i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(plane / BINS));
  const limit = v128.and(i32x4.splat(plane % BINS), onAxis);
  let middle = start;
  for (let i = start; i < end; i++) {
    if (!v128.any_true(i32x4.lt_s(binsOf(i, origin, factor), limit))) continue;
    const low = tree.boxes[2 * i];
    const high = tree.boxes[2 * i + 1];
    tree.boxes[2 * i] = tree.boxes[2 * middle];
    tree.boxes[2 * i + 1] = tree.boxes[2 * middle + 1];
    tree.boxes[2 * middle] = low;
    tree.boxes[2 * middle + 1] = high;
    middle++;
  }
  return middle;
}

/**
 * Splits range 0 of this depth into as many as a node holds, largest first, and returns how many. What would fit in a
 * leaf is split too if that makes its box much smaller, as it does for two walls, or for a floor and its ceiling.
 */
function splitWide(depth: i32): i32 {
  let children = 1;
  /** A bit for each range that is to stay a leaf. */
  let leaves = 0;
  while (children < NODE_WIDTH) {
    let widest = -1;
    let widestArea: f32 = -1;
    for (let slot = 0; slot < children; slot++) {
      const range = rangeAt(depth, slot);
      const area = halfArea(range.low, range.high);
      if (range.end - range.start < 2 || leaves & (1 << slot) || area <= widestArea) continue;
      widest = slot;
      widestArea = area;
    }
    if (widest < 0) break;
    const range = rangeAt(depth, widest);
    const other = rangeAt(depth, children);
    const start = range.start;
    const volume = volumeOf(range);
    const middle = depth < MAX_DEPTH ? partition(range) : (start + range.end) >> 1;
    measure(other, middle, range.end);
    measure(range, start, middle);
    const area = halfArea(range.low, range.high) + halfArea(other.low, other.high);
    const tighter = area < TIGHTER * widestArea || volumeOf(range) + volumeOf(other) < EMPTIER * volume;
    if (other.end - start > LEAF_SIZE || tighter) children++;
    else {
      measure(range, start, other.end);
      leaves |= 1 << widest;
    }
  }
  return children;
}

/** Fills a node from range 0 of this depth. If it `forks`, its children are left as new branches. */
function buildNode(node: i32, depth: i32, forks: bool): void {
  const children = splitWide(depth);
  for (let slot = 0; slot < NODE_WIDTH; slot++) {
    const range = rangeAt(depth, slot);
    const lane = tree.nodes.slot(node + slot * 4);
    for (let axis = 0; axis < 3; axis++) {
      const low = changetype<usize>(range) + axis * 4;
      store<f32>(lane + axis * NODE_AXIS, slot < children ? load<f32>(low) : Infinity);
      store<f32>(lane + axis * NODE_AXIS, slot < children ? load<f32>(low, 16) : -Infinity, NODE_HIGH);
    }
    if (slot >= children) continue;
    const count = range.end - range.start;
    if (count <= LEAF_SIZE) {
      const leaf = next(LEAVES);
      tree.leafRanges[2 * leaf] = range.start;
      tree.leafRanges[2 * leaf + 1] = range.end;
      store<i32>(lane, ~leaf, NODE_CHILDREN);
      continue;
    }
    const child = (next(NODES) + 1) * NODE_BYTES;
    store<i32>(lane, child, NODE_CHILDREN);
    if (forks) v128.store(tree.branches.slot(4 * next(BRANCHES)), i32x4(child, depth + 1, range.start, range.end));
    else {
      memory.copy(changetype<usize>(rangeAt(depth + 1, 0)), changetype<usize>(range), RANGE_BYTES);
      buildNode(child, depth + 1, false);
    }
  }
}

/** @job For each branch of a round: builds it whole if it is small, and otherwise its top node. */
export function buildBranch(index: i32): void {
  const branch = v128.load(tree.branches.address(4 * (growing.first + index)));
  const depth = i32x4.extract_lane(branch, 1);
  const range = rangeAt(depth, 0);
  measure(range, i32x4.extract_lane(branch, 2), i32x4.extract_lane(branch, 3));
  buildNode(i32x4.extract_lane(branch, 0), depth, range.end - range.start > max(SMALL_BRANCH, tree.size >> 5));
}

/** Stores a box, before the build. An item may have several. */
export function setBox(place: i32, item: i32, low: v128, high: v128): void {
  tree.boxes[2 * place] = i32x4.replace_lane(low, 3, item);
  tree.boxes[2 * place + 1] = f32x4.replace_lane(high, 3, 0);
}

/** The item whose box lies at this place after the build. */
export function itemAt(place: i32): i32 {
  return i32x4.extract_lane(tree.boxes[2 * place], 3);
}
