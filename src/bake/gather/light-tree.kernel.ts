// A binary tree over virtual lights, and what each of its nodes is likely to cast on a receiver.
import { Doubles, Ints, Vectors } from '../../compute/arrays.kernel';
import {
  add,
  addScaled,
  clamp,
  dot,
  largest,
  length,
  lower,
  PI,
  scale,
  splat,
  sub,
  sum,
  upper,
  withW,
  wOf,
} from '../../compute/vector.kernel';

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
}

/** The root is node 0. */
export declare namespace lightTree {
  /** Of nodes. Once they run out, leaves are larger. */
  const capacity: i32;
  /** The centre of its flux, and the radius about that. */
  const centers: Vectors;
  /** Its mean normal, and the furthest that any normal lies from that. */
  const axes: Vectors;
  /** Its flux; how far its lights lie behind the centre, along the axis; and its mean near radius. */
  const sizes: Vectors;
  /** Three each: its first light, the end of its lights, and the first of its two children, or 0. */
  const links: Ints;
}

const LEAF_LIGHTS = 32;
const MAX_DEPTH = 48;
/** In radians. */
const SPECK: f32 = 0.1;

let nodes: i32 = 0;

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

function buildNode(node: i32, start: i32, end: i32, depth: i32): void {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  let normalLow = low;
  let normalHigh = high;
  let moment = splat(0);
  let flux: f32 = 0;
  const base = virtualLights.points[start];
  for (let i = start; i < end; i++) {
    low = lower(low, virtualLights.points[i]);
    high = upper(high, virtualLights.points[i]);
    normalLow = lower(normalLow, virtualLights.normals[i]);
    normalHigh = upper(normalHigh, virtualLights.normals[i]);
    moment = addScaled(moment, sub(virtualLights.points[i], base), sum(virtualLights.fluxes[i]));
    flux += sum(virtualLights.fluxes[i]);
  }
  const center = addScaled(base, moment, 1 / flux);
  const axis = scale(add(normalLow, normalHigh), 0.5);
  const spread = length(sub(normalHigh, axis));
  let thickness: f32 = 0;
  for (let i = start; i < end; i++) thickness = max(thickness, dot(sub(center, virtualLights.points[i]), axis));
  lightTree.centers[node] = withW(center, length(upper(sub(high, center), sub(center, low))));
  lightTree.axes[node] = withW(axis, spread);
  lightTree.sizes[node] = f32x4(flux, thickness, wOf(center), 0);
  lightTree.links[3 * node] = start;
  lightTree.links[3 * node + 1] = end;
  if (end - start <= LEAF_LIGHTS || depth === MAX_DEPTH || nodes + 2 > lightTree.capacity) return;
  // Lights that face apart are parted once they lie within their near radius, or at once if they are far apart in angle.
  const middle =
    spread * 4 * wOf(center) > largest(sub(high, low))
      ? partition(virtualLights.normals, normalLow, normalHigh, start, end)
      : partition(virtualLights.points, low, high, start, end);
  if (middle === start || middle === end) return;
  const children = nodes;
  nodes += 2;
  lightTree.links[3 * node + 2] = children;
  buildNode(children, start, middle, depth + 1);
  buildNode(children + 1, middle, end, depth + 1);
}

/** @job Once. It reorders the lights. */
export function buildLightTree(_: i32): void {
  nodes = 1;
  buildNode(0, 0, virtualLights.count, 0);
  for (let i = 0; i < virtualLights.count; i++) {
    virtualLights.cumulative[i + 1] = virtualLights.cumulative[i] + (sum(virtualLights.fluxes[i]) as f64);
  }
}

/**
 * Roughly the irradiance from a node, were nothing in its way; and zero only if there is none. The receiver is a
 * sphere, with a normal and the most that its normals stray from that. A node that is near is taken `depth` levels apart.
 */
export function estimateNode(node: i32, receiver: v128, normal: v128, depth: i32): f32 {
  const center = lightTree.centers[node];
  const span = sub(center, receiver);
  const squared = dot(span, span);
  const radius = wOf(center);
  const children = lightTree.links[3 * node + 2];
  if (depth > 0 && children && squared < 4 * radius * radius) {
    return (
      estimateNode(children, receiver, normal, depth - 1) + estimateNode(children + 1, receiver, normal, depth - 1)
    );
  }
  const distance = sqrt(squared);
  const axis = lightTree.axes[node];
  const sizes = lightTree.sizes[node];
  const reach = distance + radius + wOf(receiver);
  const level = sqrt(max<f32>(0, 1 - dot(axis, normal) * dot(axis, normal))) + wOf(normal);
  const slack = f32x4.extract_lane(sizes, 1) + wOf(axis) * reach + level * wOf(receiver);
  const leaving = slack - dot(axis, span);
  const arriving = dot(normal, span) + radius + wOf(normal) * reach;
  const near = f32x4.extract_lane(sizes, 2);
  const softened = squared + (radius * radius + near * near + wOf(receiver) * wOf(receiver)) / 4;
  const cosines = clamp(leaving / sqrt(softened), 0, 1) * clamp(arriving / sqrt(softened), 0, 1);
  return (f32x4.extract_lane(sizes, 0) * cosines) / (PI * softened);
}

/** Whether a node is so small and flat, seen from a point, that its lights differ only in their flux. */
export function isSpeck(node: i32, point: v128): bool {
  const span = sub(lightTree.centers[node], point);
  return wOf(lightTree.axes[node]) < SPECK && wOf(lightTree.centers[node]) < SPECK * length(span);
}
