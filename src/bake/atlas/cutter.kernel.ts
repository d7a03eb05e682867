// Cuts triangles into convex polygons as planned, and leaves no T-junction: a point on an edge is recorded for that
// edge's two ends, and so becomes a corner of every triangle that has the edge, in any surface.
import { reserve } from '../../compute/arrays.kernel';
import { pointAt } from '../../compute/rays/surface.kernel';
import { vertices } from '../../compute/rays/tables.kernel';
import { add, mix, scale, vector, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { dictionary, enter, isFull, keyOf, lookUp } from './dictionary.kernel';
import { heightOf, MAX_CORNERS, placeBelow, toleranceOf } from './plans.kernel';
import { cuts, plans } from './tables.kernel';
import { pointOf } from './topology.kernel';

/** Numbers in `cuts.polygons` for each key that the dictionary has room for. @shared */
export const POLYGON_ROOM = 8;

const heights = reserve<f32>(MAX_CORNERS);

let host = 0;
let tolerance: f32 = 0;
let pointCount = 0;
let polygonsEnd = 0;

export function positionOf(point: i32): v128 {
  return point < 0 ? cuts.positions[~point] : vertices.positions[point];
}

/** Of a triangle's corners, at a point of it. Triangles that share an edge get the very same for a point on that. */
export function weightsOf(point: i32, triangle: i32): v128 {
  if (point >= 0) return cornerWeights(point, triangle);
  const maker = cuts.hosts[~point];
  const weights = cuts.weights[~point];
  if (maker === triangle) return weights;
  const first = scale(cornerWeights(pointOf(3 * maker), triangle), xOf(weights));
  const second = scale(cornerWeights(pointOf(3 * maker + 1), triangle), yOf(weights));
  return add(add(first, second), scale(cornerWeights(pointOf(3 * maker + 2), triangle), zOf(weights)));
}

function cornerWeights(point: i32, triangle: i32): v128 {
  const points = i32x4(pointOf(3 * triangle), pointOf(3 * triangle + 1), pointOf(3 * triangle + 2), 0);
  return v128.and(i32x4.eq(points, i32x4.splat(point)), vector(1, 1, 1));
}

function keyOfEdge(a: i32, b: i32): u64 {
  return keyOf(i32x4(min(a, b), max(a, b), 0, 0));
}

/** The new point that splits an edge, or 0. The two halves may be split in turn. */
export function middleOf(a: i32, b: i32): i32 {
  return ~lookUp(keyOfEdge(a, b));
}

function addPolygon(room: i32): i32 {
  polygonsEnd += 1 + room;
  return polygonsEnd - 1 - room;
}

function addCorner(polygon: i32, point: i32): void {
  cuts.polygons[polygon + ++cuts.polygons[polygon]] = point;
}

function heightWithin(point: i32, plane: v128): f32 {
  const height = heightOf(positionOf(point), plane);
  return abs(height) <= tolerance ? 0 : height;
}

/** The point of an edge that lies in a plane. Its ends lie on either side of that. */
function splitEdge(a: i32, b: i32, plane: v128): i32 {
  if (isFull()) return a;
  const middle = middleOf(a, b);
  const start = heightWithin(a, plane);
  if (!middle) {
    const weights = mix(weightsOf(a, host), weightsOf(b, host), start / (start - heightWithin(b, plane)));
    cuts.hosts[pointCount] = host;
    cuts.weights[pointCount] = weights;
    cuts.positions[pointCount] = pointAt(host, yOf(weights), zOf(weights));
    if (a >= 0) cuts.touched[a] = 1;
    if (b >= 0) cuts.touched[b] = 1;
    enter(keyOfEdge(a, b), pointCount);
    return ~pointCount++;
  }
  const height = heightWithin(middle, plane);
  if (height === 0) return middle;
  const beyond = height > 0 === start > 0;
  const point = splitEdge(middle, beyond ? b : a, plane);
  enter(keyOfEdge(beyond ? a : b, point), ~middle);
  return point;
}

/** Walks round a polygon from a corner below a plane, with its `heights`, and stores its parts below and above that. */
function splitAlong(plane: v128, polygon: i32, first: i32, below: i32, above: i32): void {
  const count = cuts.polygons[polygon];
  for (let i = first, part = below; i < first + count; i++) {
    const last = cuts.polygons[polygon + 1 + (i % count)];
    const next = cuts.polygons[polygon + 1 + ((i + 1) % count)];
    if (heights[(i + 1) % count] * (part === below ? 1 : -1) > 0) {
      const crossing = heights[i % count] === 0 ? last : splitEdge(last, next, plane);
      if (crossing !== last) addCorner(part, crossing);
      part = below + above - part;
      addCorner(part, crossing);
    }
    addCorner(part, next);
  }
}

function divide(place: i32, polygon: i32): void {
  const split = plans.splits[place] - 1;
  const count = cuts.polygons[polygon];
  if (split < 0 || count > MAX_CORNERS) {
    cuts.ofPlace[place] = polygon;
    return;
  }
  // The host then tries again, with more room.
  if (polygonsEnd + 4 * count + 6 > POLYGON_ROOM * dictionary.capacity) dictionary.count[0] = dictionary.capacity + 1;
  if (isFull()) return;
  const plane = plans.planes[split];
  let first = -1;
  let rises = false;
  for (let i = count - 1; i >= 0; i--) {
    heights[i] = heightWithin(cuts.polygons[polygon + 1 + i], plane);
    if (heights[i] < 0) first = i;
    if (heights[i] > 0) rises = true;
  }
  if (first < 0 || !rises) {
    divide(placeBelow(split) + ((first < 0) as i32), polygon);
    return;
  }
  const below = addPolygon(2 * count);
  const above = addPolygon(2 * count);
  splitAlong(plane, polygon, first, below, above);
  divide(placeBelow(split), below);
  divide(placeBelow(split) + 1, above);
}

/** @job Once, since a cut takes a neighbour's point where that is near enough. */
export function cutTriangles(_: i32): void {
  pointCount = 0;
  polygonsEnd = 1;
  for (host = 0; host < plans.triangleCount && !isFull(); host++) {
    if (!plans.splits[host]) continue;
    tolerance = toleranceOf(host);
    const polygon = addPolygon(3);
    for (let corner = 0; corner < 3; corner++) addCorner(polygon, pointOf(3 * host + corner));
    divide(host, polygon);
  }
}
