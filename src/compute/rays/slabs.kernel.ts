// Long, thin triangles at an angle fill little of their boxes, and many such boxes overlap. A node over them also has
// three slabs for each child, at whatever angle fits it, after Woop and others, "Exploiting Local Orientation Similarity".

import { reserve } from '../arrays.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  dotFour,
  largest,
  lower,
  normalize,
  splat,
  sub,
  upper,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../vector.kernel';
import { halfArea } from './build.kernel';
import {
  LEAF_CORNER,
  laneOf,
  leafAt,
  NODE_BYTES,
  NODE_CHILDREN,
  NODE_HIGH,
  NODE_SLABS,
  NODE_WIDTH,
  SLAB_BYTES,
  SLAB_HIGH,
  SLAB_LOW,
} from './node.kernel';
import { bvh, tree, triangles } from './tables.kernel';

/** Testing a node's slabs takes as long as opening about this many children. */
const SLAB_COST: f32 = 2;

/** For each child of the node in hand: three unit axes, and the least and greatest offsets along each. */
const fits = reserve<v128>(5 * NODE_WIDTH);
/** Of the subtree in hand: lows and highs along each axis, with a lane for each triangle of a leaf. */
const bounds = reserve<v128>(6);

function boundOf(node: usize, slot: i32, side: i32): v128 {
  const lane = node + 4 * slot + side * NODE_HIGH;
  return f32x4(load<f32>(lane), load<f32>(lane, 32), load<f32>(lane, 64), 0);
}

/** Half the area of a child's box, or 0 if there is no such child. */
function areaOf(node: usize, slot: i32): f32 {
  return load<f32>(node + 4 * slot) < Infinity ? halfArea(boundOf(node, slot, 0), boundOf(node, slot, 1)) : 0;
}

function childOf(node: usize, slot: i32): i32 {
  return load<i32>(node + 4 * slot, NODE_CHILDREN);
}

/** The leaf that is reached by always taking the largest child. */
function largestLeaf(start: i32): usize {
  let reference = start;
  while (reference >= 0) {
    const node = bvh.nodes.address(reference);
    let best = 0;
    for (let slot = 1; slot < NODE_WIDTH; slot++) if (areaOf(node, slot) > areaOf(node, best)) best = slot;
    reference = childOf(node, best);
  }
  return leafAt(~reference);
}

/** The edge of a leaf's triangle that has the middle length. In half of a rectangle, it is a side. */
function middleEdge(lane: usize): v128 {
  const a = sub(laneOf(lane + LEAF_CORNER), laneOf(lane));
  const b = sub(laneOf(lane + 2 * LEAF_CORNER), laneOf(lane + LEAF_CORNER));
  const c = add(a, b);
  const overB = dot(a, a) > dot(b, b);
  return overB !== dot(a, a) > dot(c, c) ? a : overB === dot(b, b) > dot(c, c) ? b : c;
}

/** Sets axes along a leaf's longest triangle, across it, and out of it. */
function chooseAxes(leaf: usize, at: i32): void {
  let longest: f32 = -1;
  for (let lane = leaf; lane < leaf + 16; lane += 4) {
    const middle = middleEdge(lane);
    if (!(dot(middle, middle) > longest)) continue;
    const a = sub(laneOf(lane + LEAF_CORNER), laneOf(lane));
    const b = sub(laneOf(lane + 2 * LEAF_CORNER), laneOf(lane + LEAF_CORNER));
    longest = dot(middle, middle);
    fits[at] = normalize(middle);
    fits[at + 1] = normalize(cross(cross(normalize(a), normalize(b)), fits[at]));
    fits[at + 2] = cross(fits[at], fits[at + 1]);
  }
}

function measure(reference: i32, at: i32): void {
  if (reference >= 0) {
    const node = bvh.nodes.address(reference);
    for (let slot = 0; slot < NODE_WIDTH && load<f32>(node + 4 * slot) < Infinity; slot++)
      measure(childOf(node, slot), at);
    return;
  }
  const leaf = leafAt(~reference);
  for (let corner = leaf; corner < leaf + 3 * LEAF_CORNER; corner += LEAF_CORNER) {
    for (let axis = 0; axis < 3; axis++) {
      // An unused lane has NaN, which changes no bound.
      const offsets = dotFour(fits[at + axis], v128.load(corner), v128.load(corner, 16), v128.load(corner, 32));
      bounds[axis] = lower(bounds[axis], offsets);
      bounds[3 + axis] = upper(bounds[3 + axis], offsets);
    }
  }
}

function greatest(lanes: v128): f32 {
  return max(largest(lanes), wOf(lanes));
}

/** Sets a child's offsets along its axes, widened so that rounding cannot make a ray miss it. */
function boundChild(node: usize, slot: i32): void {
  const at = 5 * slot;
  for (let i = 0; i < 6; i++) bounds[i] = splat(i < 3 ? Infinity : -Infinity);
  measure(childOf(node, slot), at);
  const margin: f32 = 2e-6 * triangles.radius;
  for (let axis = 0; axis < 3; axis++) {
    store<f32>(fits.slot(at + 3) + 4 * axis, -greatest(f32x4.neg(bounds[axis])) - margin);
    store<f32>(fits.slot(at + 4) + 4 * axis, greatest(bounds[3 + axis]) + margin);
  }
}

/** Fits a box to a child, and returns half its area. */
function fitChild(node: usize, slot: i32): f32 {
  chooseAxes(largestLeaf(childOf(node, slot)), 5 * slot);
  boundChild(node, slot);
  return halfArea(fits[5 * slot + 3], fits[5 * slot + 4]);
}

// Of the subtree in hand: the least and the most that its triangles run across for each step along.
let leastSlope: f32 = 0;
let mostSlope: f32 = 0;

function measureSlopes(reference: i32, at: i32): void {
  if (reference >= 0) {
    const node = bvh.nodes.address(reference);
    for (let slot = 0; slot < NODE_WIDTH && load<f32>(node + 4 * slot) < Infinity; slot++)
      measureSlopes(childOf(node, slot), at);
    return;
  }
  const leaf = leafAt(~reference);
  for (let lane = leaf; lane < leaf + 16; lane += 4) {
    const edge = middleEdge(lane);
    const slope = dot(edge, fits[at + 1]) / dot(edge, fits[at]);
    if (slope < leastSlope) leastSlope = slope;
    if (slope > mostSlope) mostSlope = slope;
  }
}

/**
 * Slivers that spread by as much as their box is wide form a wedge, as in a fan. The boxes of wedges overlap more and
 * more toward the hub, but slabs along their two sides do not.
 */
function fitWedge(node: usize, slot: i32): void {
  const at = 5 * slot;
  leastSlope = mostSlope = 0;
  measureSlopes(childOf(node, slot), at);
  const size = sub(fits[at + 4], fits[at + 3]);
  const spread = ((mostSlope - leastSlope) * xOf(size)) / yOf(size);
  if (!(spread > 0.5 && spread < 1.5) || zOf(size) > yOf(size)) return;
  const along = fits[at];
  fits[at] = normalize(addScaled(fits[at + 1], along, -leastSlope));
  fits[at + 1] = normalize(addScaled(fits[at + 1], along, -mostSlope));
  boundChild(node, slot);
}

/** @job For each node: if slabs would spare rays more than they cost, takes room for them. */
export function judgeNode(index: i32): void {
  const node = bvh.nodes.slot(index * NODE_BYTES);
  let low = splat(Infinity);
  let high = splat(-Infinity);
  let most: f32 = 0;
  for (let slot = 0; slot < NODE_WIDTH; slot++) {
    low = lower(low, boundOf(node, slot, 0));
    high = upper(high, boundOf(node, slot, 1));
    most += areaOf(node, slot);
  }
  const cost = SLAB_COST * halfArea(low, high);
  for (let slot = 0; slot < NODE_WIDTH && most > cost; slot++) {
    if (areaOf(node, slot) > 0) most -= min(areaOf(node, slot), fitChild(node, slot));
  }
  if (most > cost) store<i32>(node, (1 + atomic.add<i32>(tree.counts.slot(3), 1)) * 3 * SLAB_BYTES, NODE_SLABS);
}

/** @job For each node: fills its slabs, if it has room for any. */
export function fillSlabs(index: i32): void {
  const node = bvh.nodes.address(index * NODE_BYTES);
  const start = load<i32>(node, NODE_SLABS);
  for (let slot = 0; start && slot < NODE_WIDTH && areaOf(node, slot) > 0; slot++) {
    fitChild(node, slot);
    fitWedge(node, slot);
    for (let axis = 0; axis < 3; axis++) {
      const lane = bvh.slabs.slot(start + axis * SLAB_BYTES + 4 * slot);
      for (let k = 0; k < 3; k++) store<f32>(lane + 32 * k, load<f32>(fits.address(5 * slot + axis) + 4 * k));
      store<f32>(lane, load<f32>(fits.address(5 * slot + 3) + 4 * axis), SLAB_LOW);
      store<f32>(lane, load<f32>(fits.address(5 * slot + 4) + 4 * axis), SLAB_HIGH);
    }
  }
}
