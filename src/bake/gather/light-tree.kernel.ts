// A four-wide tree over virtual lights, and what each of its nodes is likely to cast on a receiver.

import { Doubles, Ints, Vectors } from '../../compute/arrays.kernel';
import { storeLanes } from '../../compute/rays/node.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  dot,
  dotFour,
  dots,
  largest,
  length,
  lower,
  mul,
  PI,
  scale,
  splat,
  sub,
  sum,
  sumLanes,
  upper,
  wOf,
} from '../../compute/vector.kernel';
import { carriage } from '../photons/carry.kernel';
import { paths } from '../photons/tables.kernel';

/** Points where photons bounce off bright tiles, in the order of the tree's leaves. */
export declare namespace virtualLights {
  const count: i32;
  /** With the near radius of their tile. */
  const points: Vectors;
  const normals: Vectors;
  /** In lumens. */
  const fluxes: Vectors;
  /** The flux of all before each, and of them all, summed over the channels. */
  const cumulative: Doubles;
  /** For `count` even steps of that flux, and two more: the light that each falls in. */
  const steps: Ints;
}

/** The root is node 0. */
export declare namespace lightTree {
  /** `LIGHT_NODE_ROWS` each, with a lane for each child. */
  const nodes: Vectors;
}

/** The tree is built a level at a time. */
declare namespace lightLevel {
  /** Its first node, and 1 if its nodes may have others below them. */
  const first: i32;
  const forks: i32;
  /** Of all nodes so far, in its one element; and the start and end of each one's lights. */
  const count: Ints;
  const ranges: Ints;
}

// A node's rows.
/** The x, y and z of the centre of a child's flux, and its radius about that. */
const CENTER = 0;
const RADIUS = 3;
/** Its mean normal, and the furthest that any normal lies from that. */
const AXIS = 4;
const SPREAD = 7;
/** Its flux; how far its lights lie behind the centre, along the axis; and its mean near radius. */
const FLUX = 8;
const THICKNESS = 9;
const NEAR = 10;
/** Integers: its first light, the end of its lights, and its node, or 0 for a leaf. */
export const START = 11;
export const END = 12;
export const CHILD = 13;
/** @shared */
export const LIGHT_NODE_ROWS = 14;

const LEAF_LIGHTS = 32;
/** In radians: the most that a speck's lights lie from its centre, as the receiver sees it, and their normals from its axis. */
const SPECK: f32 = 0.4;

/** @inline */
function rowOf(node: i32, row: i32): v128 {
  return lightTree.nodes[node * LIGHT_NODE_ROWS + row];
}

/** @inline */
export function linkOf(node: i32, row: i32, lane: i32): i32 {
  return load<i32>(lightTree.nodes.address(node * LIGHT_NODE_ROWS + row) + 4 * lane);
}

function swap(values: Vectors, a: i32, b: i32): void {
  const held = values[a];
  values[a] = values[b];
  values[b] = held;
}

/** Moves to the front the lights whose point or normal lies below the middle of a box, along its longest side. */
function partition(values: Vectors, low: v128, high: v128, start: i32, end: i32): i32 {
  const size = sub(high, low);
  const longest = 1 << ctz(i32x4.bitmask(f32x4.eq(size, splat(largest(size)))));
  const limit = addScaled(low, size, 0.5);
  let middle = start;
  for (let i = start; i < end; i++) {
    if (i32x4.bitmask(f32x4.ge(values[i], limit)) & longest) continue;
    swap(virtualLights.points, i, middle);
    swap(virtualLights.normals, i, middle);
    swap(virtualLights.fluxes, i, middle++);
  }
  return middle;
}

// What `measure` found of some lights.
let low: v128 = splat(0);
let high: v128 = splat(0);
let normalLow: v128 = splat(0);
let normalHigh: v128 = splat(0);
let center: v128 = splat(0);
let flux: f32 = 0;

function measure(start: i32, end: i32): void {
  low = normalLow = splat(Infinity);
  high = normalHigh = splat(-Infinity);
  flux = 0;
  let moment = splat(0);
  const base = virtualLights.points[start];
  for (let i = start; i < end; i++) {
    low = lower(low, virtualLights.points[i]);
    high = upper(high, virtualLights.points[i]);
    normalLow = lower(normalLow, virtualLights.normals[i]);
    normalHigh = upper(normalHigh, virtualLights.normals[i]);
    moment = addScaled(moment, sub(virtualLights.points[i], base), sum(virtualLights.fluxes[i]));
    flux += sum(virtualLights.fluxes[i]);
  }
  center = addScaled(base, moment, 1 / flux);
}

/** Reorders some lights into two runs, and returns where the second starts. Either may be empty. */
function halve(start: i32, end: i32): i32 {
  if (end - start <= LEAF_LIGHTS) return end;
  measure(start, end);
  // Lights that face apart are parted once they lie within their near radius, or at once if they are far apart in angle.
  return length(sub(normalHigh, normalLow)) * 2 * wOf(center) > largest(sub(high, low))
    ? partition(virtualLights.normals, normalLow, normalHigh, start, end)
    : partition(virtualLights.points, low, high, start, end);
}

function buildChild(node: i32, lane: i32, start: i32, end: i32, forks: bool): void {
  const at = lightTree.nodes.slot(node * LIGHT_NODE_ROWS) + 4 * lane;
  store<i32>(at, start, 16 * START);
  store<i32>(at, end, 16 * END);
  if (start === end) return;
  measure(start, end);
  const axis = scale(add(normalLow, normalHigh), 0.5);
  let thickness: f32 = 0;
  for (let i = start; i < end; i++) thickness = max(thickness, dot(sub(center, virtualLights.points[i]), axis));
  storeLanes(at + 16 * CENTER, center);
  storeLanes(at + 16 * AXIS, axis);
  store<f32>(at, length(upper(sub(high, center), sub(center, low))), 16 * RADIUS);
  store<f32>(at, length(sub(normalHigh, axis)), 16 * SPREAD);
  store<f32>(at, flux, 16 * FLUX);
  store<f32>(at, thickness, 16 * THICKNESS);
  store<f32>(at, wOf(center), 16 * NEAR);
  if (end - start <= LEAF_LIGHTS || !forks) return;
  const child = atomic.add<i32>(lightLevel.count.slot(0), 1);
  store<i32>(at, child, 16 * CHILD);
  lightLevel.ranges[2 * child] = start;
  lightLevel.ranges[2 * child + 1] = end;
}

/** @job For each node of a level. It reorders the node's lights. */
export function buildLightNode(index: i32): void {
  const node = lightLevel.first + index;
  const start = lightLevel.ranges[2 * node];
  const end = lightLevel.ranges[2 * node + 1];
  const middle = halve(start, end);
  const first = halve(start, middle);
  const third = halve(middle, end);
  const forks = lightLevel.forks !== 0 && middle !== start && middle !== end;
  buildChild(node, 0, start, first, forks);
  buildChild(node, 1, first, middle, forks);
  buildChild(node, 2, middle, third, forks);
  buildChild(node, 3, third, end, forks);
}

declare namespace lightList {
  /** Of virtual lights, in its one element. */
  const count: Ints;
}

/** @job Once: makes a light of each path that reflects any. */
export function listVirtualLights(_: i32): void {
  for (let path = 0; path < paths.count; path++) {
    if (!(sum(carriage.fluxes[path]) > 0)) continue;
    const light = lightList.count[0]++;
    virtualLights.points[light] = paths.points[path];
    virtualLights.normals[light] = paths.normals[path];
    virtualLights.fluxes[light] = carriage.fluxes[path];
  }
}

/** @job Once, when the lights are in their order. */
export function sumVirtualLights(_: i32): void {
  for (let i = 0; i < virtualLights.count; i++) {
    virtualLights.cumulative[i + 1] = virtualLights.cumulative[i] + (sum(virtualLights.fluxes[i]) as f64);
  }
  const step = virtualLights.cumulative[virtualLights.count] / virtualLights.count;
  for (let i = 0, light = 0; i < virtualLights.count + 2; i++) {
    while (light + 1 < virtualLights.count && virtualLights.cumulative[light + 1] <= step * i) light++;
    virtualLights.steps[i] = light;
  }
}

/** @inline */
function clampUnit(values: v128): v128 {
  return lower(upper(splat(0), values), splat(1));
}

/** From `estimateChildren`: a bit for each child that is so small and flat that its lights differ mostly in their flux. */
export let specks: i32 = 0;

/**
 * Roughly the irradiance from each child of a node, were nothing in its way; and zero only if there is none. The receiver
 * is a sphere, with a normal and the most that its normals stray from that. A near child is taken `depth` levels apart.
 */
export function estimateChildren(node: i32, receiver: v128, normal: v128, depth: i32): v128 {
  const x = sub(rowOf(node, CENTER), allX(receiver));
  const y = sub(rowOf(node, CENTER + 1), allY(receiver));
  const z = sub(rowOf(node, CENTER + 2), allZ(receiver));
  const squared = dots(x, y, z, x, y, z);
  const distance = f32x4.sqrt(squared);
  const radius = rowOf(node, RADIUS);
  const size = splat(wOf(receiver));
  const stray = splat(wOf(normal));
  const reach = add(distance, add(radius, size));
  const facing = dotFour(normal, rowOf(node, AXIS), rowOf(node, AXIS + 1), rowOf(node, AXIS + 2));
  const level = add(f32x4.sqrt(upper(splat(0), sub(splat(1), mul(facing, facing)))), stray);
  const slack = add(rowOf(node, THICKNESS), add(mul(rowOf(node, SPREAD), reach), mul(level, size)));
  const leaving = sub(slack, dots(rowOf(node, AXIS), rowOf(node, AXIS + 1), rowOf(node, AXIS + 2), x, y, z));
  const arriving = add(dotFour(normal, x, y, z), add(radius, mul(stray, reach)));
  const near = rowOf(node, NEAR);
  const softened = addScaled(squared, dots(radius, near, size, radius, near, size), 0.25);
  const inverse = f32x4.div(splat(1), f32x4.sqrt(upper(softened, splat(1e-30))));
  const cosines = mul(clampUnit(mul(leaving, inverse)), clampUnit(mul(arriving, inverse)));
  let estimates = mul(mul(scale(rowOf(node, FLUX), 1 / PI), cosines), mul(inverse, inverse));
  const close = v128.and(f32x4.lt(distance, add(radius, radius)), rowOf(node, CHILD));
  if (depth > 0 && v128.any_true(close)) {
    for (let lanes = i32x4.bitmask(i32x4.ne(close, splat(0))); lanes; lanes &= lanes - 1) {
      const parts = estimateChildren(linkOf(node, CHILD, ctz(lanes)), receiver, normal, depth - 1);
      estimates = v128.bitselect(
        splat(sumLanes(parts)),
        estimates,
        i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(ctz(lanes))),
      );
    }
  }
  specks = i32x4.bitmask(
    v128.and(f32x4.lt(rowOf(node, SPREAD), splat(SPECK)), f32x4.lt(mul(radius, inverse), splat(SPECK))),
  );
  return estimates;
}
