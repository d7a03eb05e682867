// Lays a run of nearly flat triangles out in a rectangle of texels, or in several.
import { areaOf, cornerOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  dotFour,
  lower,
  normalize,
  PI,
  scale,
  splat,
  sub,
  tangentOf,
  upper,
  vector,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { FREE, OVERLAID } from './claims.kernel';
import { BAND_CELLS, findOverlaid, overdrawn } from './overlap.kernel';
import { charts, density, edges, growth, islands, sides } from './tables.kernel';
import { nextEdge } from './topology.kernel';
import { boundUvs, moveUvs, setIsland, setUv, shareUv, totalArea, uvHigh, uvLow, uvOf } from './uvs.kernel';

/** A chart that fills less of its rectangle than this is cut in two, if that saves room. */
const SPARSE_FILL: f32 = 0.4;
const SPARSE_TEXELS: f32 = 1024;
/** The most cells in the grid that finds overlaps. */
const OVERLAP_CELLS: f32 = 4e6;
/** Normals that agree this well are of one plane. */
const FLAT: f32 = 1 - 1e-6;

// The tightest rectangle so far: the direction of its long side, and its area.
let bestSide: v128 = splat(0);
let bestArea: f32 = 0;

function planeAt(at: i32): v128 {
  return triangles.planes[charts.order[at]];
}

function texelSizeAt(at: i32): f32 {
  return density.texelSizes[charts.order[at]];
}

function swap(a: i32, b: i32): void {
  const triangle = charts.order[a];
  charts.order[a] = charts.order[b];
  charts.order[b] = triangle;
}

function leastCosine(start: i32, end: i32, direction: v128): f32 {
  let least: f32 = 1;
  for (let at = start; at < end; at++) least = min(least, dot(planeAt(at), direction));
  return least;
}

/** Gives the corners their places, in texels along two axes from the first corner. */
function project(start: i32, end: i32, across: v128, down: v128): void {
  const perMetre: f32 = 1 / texelSizeAt(start);
  const xs = scale(vector(xOf(across), xOf(down), 0), perMetre);
  const ys = scale(vector(yOf(across), yOf(down), 0), perMetre);
  const zs = scale(vector(zOf(across), zOf(down), 0), perMetre);
  const origin = cornerOf(charts.order[start], 0);
  for (let at = start; at < end; at++) {
    const triangle = charts.order[at];
    for (let corner = 0; corner < 3; corner++)
      setUv(3 * triangle + corner, dotFour(sub(cornerOf(triangle, corner), origin), xs, ys, zs));
  }
}

/** Frees the triangles that lie over an earlier one, as on a spiral ramp, and returns the end of those that are left. */
export function removeOverlaid(start: i32, end: i32): i32 {
  const normal = planeAt(start);
  if (end - start < 4 || leastCosine(start, end, normal) > FLAT) return end;
  project(start, end, tangentOf(normal), cross(normal, tangentOf(normal)));
  boundUvs(start, end);
  const size = sub(uvHigh, uvLow);
  const zoom = min(min<f32>(1, sqrt(OVERLAP_CELLS / (xOf(size) * yOf(size)))), (BAND_CELLS as f32) / 2 / xOf(size));
  moveUvs(start, end, uvLow, splat(zoom), splat(0));
  const width = ((xOf(size) * zoom) as i32) + 1;
  findOverlaid(start, end, width, ((yOf(size) * zoom) as i32) + 1, normal, texelSizeAt(start) / 2);
  if (!overdrawn) return end;
  let kept = start;
  for (let at = start; at < end; at++) {
    const triangle = charts.order[at];
    if (growth.states[triangle] === OVERLAID) growth.states[triangle] = FREE;
    else charts.order[kept++] = triangle;
  }
  return kept;
}

/** The direction to look at the triangles from: their mean normal, unless that would squash one of them. */
function viewOf(start: i32, end: i32): v128 {
  const spread = leastCosine(start, end, planeAt(start));
  if (spread > FLAT) return planeAt(start);
  const largest = areaOf(charts.order[start]);
  let total = splat(0);
  for (let at = start; at < end; at++) total = addScaled(total, planeAt(at), areaOf(charts.order[at]) / largest);
  return leastCosine(start, end, normalize(total)) > min<f32>(0.6, spread) ? normalize(total) : planeAt(start);
}

/** Tries the rectangle around the projected triangles that has a side along `direction`. */
function tryRectangle(start: i32, end: i32, direction: v128): void {
  const along = normalize(direction);
  const across = vector(-yOf(along), xOf(along), 0);
  const perU = vector(xOf(along), xOf(across), 0);
  const perV = vector(yOf(along), yOf(across), 0);
  let low = splat(Infinity);
  let high = splat(-Infinity);
  for (let at = start; at < end; at++) {
    for (let corner = 3 * charts.order[at], last = corner + 2; corner <= last; corner++) {
      const turned = add(scale(perU, xOf(uvOf(corner))), scale(perV, yOf(uvOf(corner))));
      low = lower(low, turned);
      high = upper(high, turned);
    }
  }
  const size = add(sub(high, low), splat(1));
  if (dot(along, along) === 0 || xOf(size) * yOf(size) >= 0.999 * bestArea) return;
  bestSide = xOf(size) < yOf(size) ? across : along;
  bestArea = xOf(size) * yOf(size);
}

/** Projects the triangles into a tight rectangle, with its long side along u. The first is the largest, so its sides are tried. */
function orient(start: i32, end: i32): void {
  const view = viewOf(start, end);
  const across = tangentOf(view);
  const down = cross(view, across);
  project(start, end, across, down);
  bestArea = Infinity;
  tryRectangle(start, end, vector(1, 0, 0));
  for (let from = 3 * charts.order[start], last = from + 2; from <= last; from++)
    tryRectangle(start, end, sub(uvOf(nextEdge(from)), uvOf(from)));
  for (let turn = PI / 8; turn < 1.5 && dot(view, planeAt(start)) < FLAT; turn += PI / 8)
    tryRectangle(start, end, vector(Mathf.cos(turn), Mathf.sin(turn), 0));
  if (xOf(bestSide) === 1 && yOf(bestSide) === 0) return;
  const along = addScaled(scale(across, xOf(bestSide)), down, yOf(bestSide));
  project(start, end, along, cross(view, along));
}

/**
 * The chart's bounds run through the centres of its outer texels, so bilinear filtering needs nothing beyond them.
 * A hairline gets a single row.
 */
function layOut(start: i32, end: i32): void {
  orient(start, end);
  const texelSize = texelSizeAt(start);
  // Projection shrinks a curved chart. This restores its mean density.
  const stretch = min<f32>(1.3, sqrt(totalArea(start, end, false) / totalArea(start, end, true)) / texelSize);
  boundUvs(start, end);
  const extent = upper(sub(uvHigh, uvLow), splat(1e-20));
  const wanted = scale(extent, stretch);
  const wide = f32x4.ge(wanted, splat(0.5));
  const steps = v128.and(f32x4.ceil(sub(wanted, lower(splat(0.3), scale(wanted, 0.05)))), wide);
  const factors = f32x4.div(upper(steps, splat(0.5)), extent);
  moveUvs(start, end, uvLow, factors, v128.bitselect(splat(0.5), splat(0.25), wide));
  setIsland(start, end, (xOf(steps) as i32) + 1, (yOf(steps) as i32) + 1, texelSize);
}

/** Reorders an island's triangles to either side of the middle of its long side, and returns where the second run starts. */
function halve(start: i32, end: i32): i32 {
  let middle = start;
  for (let at = start; at < end; at++) {
    const corner = 3 * charts.order[at];
    const tripled = xOf(add(uvOf(corner), add(uvOf(corner + 1), uvOf(corner + 2))));
    if (tripled < 1.5 * (islands.width[start] as f32)) swap(at, middle++);
  }
  return middle > start && middle < end ? middle : (start + end) >> 1;
}

function putLargestFirst(start: i32, end: i32): void {
  for (let at = start + 1; at < end; at++) if (areaOf(charts.order[at]) > areaOf(charts.order[start])) swap(start, at);
}

/** Makes one island, or several if one would be too large or too empty. Returns their texels, with the gutters. */
function flatten(start: i32, end: i32): f32 {
  layOut(start, end);
  const width = islands.width[start] as f32;
  const height = islands.height[start] as f32;
  const whole = (width + 2) * (height + 2);
  const fits = max(width, height) <= growth.maxSize;
  if (end - start === 1 || (fits && width * height < SPARSE_TEXELS)) return whole;
  const filled = totalArea(start, end, false) / (texelSizeAt(start) * texelSizeAt(start)) + width + height;
  if (fits && filled > SPARSE_FILL * width * height) return whole;
  const seed = charts.order[start];
  const middle = halve(start, end);
  putLargestFirst(start, middle);
  putLargestFirst(middle, end);
  const parts = flatten(start, middle) + flatten(middle, end);
  if (!fits || parts < 0.7 * width * height) return parts;
  for (let at = start; at < end; at++) if (charts.order[at] === seed) swap(start, at);
  layOut(start, end);
  return whole;
}

/** @job For each place in `charts.order`: flattens the chart that was grown from there, if any. */
export function flattenChart(start: i32): void {
  if (growth.ends[start]) flatten(start, growth.ends[start]);
}

/** @job For each triangle. */
export function markBorders(triangle: i32): void {
  if (sides.backs[triangle]) islands.backed[islands.ofTriangle[triangle]] = 1;
  for (let edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
    const other = edges.opposites[edge];
    const joined = other >= 0 && islands.ofTriangle[other / 3] === islands.ofTriangle[triangle];
    if (!joined || !shareUv(edge, nextEdge(other)) || !shareUv(nextEdge(edge), other))
      charts.borders[triangle] |= 1 << ((edge % 3) as u8);
  }
}
