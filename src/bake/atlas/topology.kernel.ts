// How triangles are joined. Edge 3 t + k runs from corner k of triangle t to the next.
import { Ints } from '../../compute/arrays.kernel';
import { castsPicture, isPorous, vertexOf } from '../../compute/rays/surface.kernel';
import { triangles, vertices } from '../../compute/rays/tables.kernel';
import { BEND_STEPS } from '../../compute/rays/veil.kernel';
import { add, dot, length, splat, sub } from '../../compute/vector.kernel';
import { keyOf, offer } from './dictionary.kernel';
import { components, edges, units, welding } from './tables.kernel';

declare namespace joining {
  const triangleCount: i32;
  /** For each point that is the root of a component: that component's number, plus 1. */
  const numbers: Ints;
  const count: Ints;
}

/** Edges in buckets, as linked lists. Each link is an edge's number plus 1. */
declare namespace buckets {
  /** Their number, which is a power of two, less 1. */
  const mask: i32;
  const heads: Ints;
  const links: Ints;
}

/** An edge that more triangles share than this joins none of them. */
const MAX_FAN = 32;

export function unitOf(triangle: i32): i32 {
  return units.ofSurface[triangles.surface[triangle]];
}

/** Only triangles of one body can share a chart: a component, or a unit with a supplied layout, which is below 0. */
export function bodyOf(triangle: i32): i32 {
  return units.supplied[triangles.surface[triangle]] ? ~unitOf(triangle) : components.ofTriangle[triangle];
}

export function nextEdge(edge: i32): i32 {
  return edge % 3 === 2 ? edge - 2 : edge + 1;
}

/** The point at which an edge starts. */
export function pointOf(edge: i32): i32 {
  return welding.points[triangles.indices[edge]];
}

/** @job For each triangle: gives its vertices their points. */
export function weldTriangle(triangle: i32): void {
  for (let corner = 0; corner < 3; corner++) {
    const vertex = vertexOf(triangle, corner);
    if (welding.points[vertex] >= 0) continue;
    // Adding zero turns -0 into 0.
    const place = i32x4.replace_lane(add(vertices.positions[vertex], splat(0)), 3, welding.byUnit * unitOf(triangle));
    const known = offer(keyOf(place), vertex);
    welding.points[vertex] = known < 0 ? vertex : known;
  }
}

/** It halves the way as it goes. A point only ever gets one of its ancestors for a parent, so threads may do so at once. */
function rootOf(start: i32): i32 {
  let point = start;
  for (let parent = welding.points[point]; parent !== point; parent = welding.points[point]) {
    const grandparent = welding.points[parent];
    if (grandparent !== parent) welding.points[point] = grandparent;
    point = grandparent;
  }
  return point;
}

/** The greater root goes under the lesser, so no circle forms; and only while it is still a root. */
function joinPoints(a: i32, b: i32): void {
  for (a = rootOf(a), b = rootOf(b); a !== b; a = rootOf(a), b = rootOf(b))
    if (atomic.cmpxchg<i32>(welding.points.slot(max(a, b)), max(a, b), min(a, b)) === max(a, b)) return;
}

/** @job For each triangle: makes the points into a forest, with a tree for each component. */
export function joinCorners(triangle: i32): void {
  joinPoints(vertexOf(triangle, 0), vertexOf(triangle, 1));
  joinPoints(vertexOf(triangle, 0), vertexOf(triangle, 2));
}

/** @job For each triangle: names its component by the root of that. */
export function findRoot(triangle: i32): void {
  components.ofTriangle[triangle] = rootOf(vertexOf(triangle, 0));
}

/** @job Once: numbers the components in the order of their first triangles, which does not depend on the threads. */
export function numberComponents(_: i32): void {
  for (let triangle = 0; triangle < joining.triangleCount; triangle++) {
    const root = components.ofTriangle[triangle];
    if (!joining.numbers[root]) joining.numbers[root] = ++joining.count[0];
    components.ofTriangle[triangle] = joining.numbers[root] - 1;
  }
}

/** Linear, so that a mesh in a sensible order stays in the cache, and the edges at a fan's hub are spread out. */
function bucketOf(from: i32, to: i32): i32 {
  return (5 * from + 2 * to) & buckets.mask;
}

/** @job For each triangle: puts its edges in their buckets. */
export function bucketEdges(triangle: i32): void {
  for (let edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
    const head = buckets.heads.slot(bucketOf(pointOf(edge), pointOf(nextEdge(edge))));
    buckets.links[edge] = atomic.xchg<i32>(head, edge + 1);
  }
}

/** Of several, the one whose triangle continues this edge's most nearly. */
function oppositeOf(edge: i32): i32 {
  const from = pointOf(edge);
  const to = pointOf(nextEdge(edge));
  let best = -1;
  let bestCosine: f32 = -2;
  for (let other = buckets.heads[bucketOf(to, from)] - 1, fan = 0; other >= 0; other = buckets.links[other] - 1) {
    if (pointOf(other) !== to || pointOf(nextEdge(other)) !== from) continue;
    // A cut can make the edges of two components coincide.
    if (components.ofTriangle[other / 3] !== components.ofTriangle[edge / 3]) continue;
    if (++fan > MAX_FAN) return -1;
    const cosine = dot(triangles.planes[edge / 3], triangles.planes[other / 3]);
    if (cosine < bestCosine || (cosine === bestCosine && other > best)) continue;
    best = other;
    bestCosine = cosine;
  }
  return best;
}

/** @job For each triangle. */
export function pairEdges(triangle: i32): void {
  for (let edge = 3 * triangle; edge < 3 * triangle + 3; edge++) edges.opposites[edge] = oppositeOf(edge);
}

/** @job For each triangle, once edges are paired. */
export function measureBend(triangle: i32): void {
  if (!isPorous(triangle) || castsPicture(triangle)) return;
  let chord: f32 = 0;
  for (let edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
    const opposite = edges.opposites[edge];
    if (opposite < 0 || edges.opposites[opposite] !== edge) return;
    if (triangles.surface[opposite / 3] !== triangles.surface[triangle] || castsPicture(opposite / 3)) return;
    chord = max(chord, length(sub(triangles.planes[triangle], triangles.planes[opposite / 3])));
  }
  if (chord < 1) triangles.bends[triangle] = (1 + BEND_STEPS * chord) as u8;
}
