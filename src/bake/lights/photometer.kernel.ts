// Measures the light of a fitting at one point outside it. Its facets are drawn with a depth buffer, as seen from there.
// One that is see-through is peeled: drawn again for each layer behind the last.

import { reserve } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import { cornerOf } from '../../compute/rays/surface.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  dotFour,
  largest,
  lower,
  mul,
  normalize,
  scale,
  splat,
  sub,
  sum,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { isLeaf, radiusOf, shapeOf } from './clusters.kernel';
import { clusters, fittings } from './tables.kernel';

/** Of the picture's side. */
const PIXELS = 56;
/** Its rows lie at an angle whose tangent is the golden ratio, so that no straight edge of the fitting runs along one. */
const SINE: f32 = 0.5257;
const COSINE: f32 = 0.8507;
const COLUMNS = f32x4(0, 1, 2, 3);

/** A row has room for four pixels from its last. */
const ROW = PIXELS + 4;
/** For each pixel, its height toward the eye; and its facet's leaf, or 0 where it is dark. */
const heights = reserve<f32>(PIXELS * ROW);
const leaves = reserve<i32>(PIXELS * ROW);
/** The height below which each pixel's next layer lies. */
const ceilings = reserve<f32>(PIXELS * ROW);
/** Layers lie this share of the fitting's radius apart at least, and end once this little of their light gets out. */
const THINNEST_LAYER: f32 = 1e-3;
const LEAST_PASSED: f32 = 0.005;

/** The results: the intensity, in cd; and where that seems to come from, as an offset from the fitting's centre. */
export let intensity: v128 = splat(0);
export let shift: v128 = splat(0);

let center: v128 = splat(0);
let toEye: v128 = splat(0);
/** 1 over the eye's distance from the centre. */
let nearness: f32 = 0;
// The components of the picture's three axes, the last toward the eye; and what takes those to pixels.
let xs: v128 = splat(0);
let ys: v128 = splat(0);
let zs: v128 = splat(0);
let corner: v128 = splat(0);
let zoom: v128 = splat(0);
/** Of all the facets that face the eye, hidden or not: their area in pixels, and the pixels that they got. Their ratio mends the count. */
let trueArea: f32 = 0;
let drawnArea: f32 = 0;
/** Sums over the pixels: of their light; and, weighted by that, of their two coordinates and of 1. */
let light: v128 = splat(0);
let moment: v128 = splat(0);

/** Onto the plane through the centre. Heights stay linear within a facet. @inline */
function project(point: v128): v128 {
  const offset = dotFour(sub(point, center), xs, ys, zs);
  return scale(offset, 1 / (1 - nearness * zOf(offset)));
}

/** Fits the picture to the corners of a box, as far as the sphere around the fitting reaches. */
function frame(cluster: i32): void {
  const box = boxAt(clusters.boxes, cluster);
  const radius = radiusOf(cluster);
  const most = splat(radius / sqrt<f32>(1 - radius * radius * nearness * nearness));
  let low = most;
  let high = f32x4.neg(most);
  for (let i = 0; i < 8; i++) {
    const point = add(box.center, box.offset(vector(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1)));
    const ahead = nearness * dot(sub(point, center), toEye) < 0.9;
    low = lower(low, ahead ? project(point) : f32x4.neg(most));
    high = upper(high, ahead ? project(point) : most);
  }
  corner = upper(low, f32x4.neg(most));
  zoom = f32x4.div(splat((PIXELS as f32) - 1), upper(sub(lower(high, most), corner), splat(1e-6 * radius)));
  zoom = f32x4.replace_lane(zoom, 2, 1);
}

function fillPicture(pixels: usize, value: f32): void {
  for (let pixel = 0; pixel < PIXELS * ROW; pixel += 4) v128.store(pixels + 4 * pixel, splat(value));
}

/** Corners are in pixels, from the top down. */
function fillTriangle(a: v128, b: v128, c: v128, leaf: i32): void {
  const first = max(0, ceil(yOf(a)) as i32);
  const end = min(PIXELS, ceil(yOf(c)) as i32);
  const plane = cross(sub(b, a), sub(c, a));
  if (leaf) trueArea += abs(zOf(plane)) / 2;
  if (first >= end || zOf(plane) === 0) return;
  const slopeX = -xOf(plane) / zOf(plane);
  const slopeY = -yOf(plane) / zOf(plane);
  const long = (xOf(c) - xOf(a)) / (yOf(c) - yOf(a));
  const top = (xOf(b) - xOf(a)) / (yOf(b) - yOf(a));
  const bottom = (xOf(c) - xOf(b)) / (yOf(c) - yOf(b));
  for (let row = first; row < end; row++) {
    const y = row as f32;
    const one = xOf(a) + long * (y - yOf(a));
    const other = y < yOf(b) ? xOf(a) + top * (y - yOf(a)) : xOf(b) + bottom * (y - yOf(b));
    const right = min<f32>(max(one, other), PIXELS as f32);
    const left = max<f32>(0, ceil(min(one, other)));
    if (leaf) drawnArea += max<f32>(0, ceil(right) - left);
    for (let x = left; x < right; x += 4) {
      const columns = add(COLUMNS, splat(x));
      const height = addScaled(splat(zOf(a) + slopeY * (y - yOf(a))), sub(columns, splat(xOf(a))), slopeX);
      const pixel = row * ROW + (x as i32);
      const held = v128.load(heights.address(pixel));
      const between = v128.and(f32x4.gt(height, held), f32x4.lt(height, v128.load(ceilings.address(pixel))));
      const shows = v128.and(f32x4.lt(columns, splat(right)), between);
      v128.store(heights.slot(pixel), v128.bitselect(height, held, shows));
      v128.store(leaves.slot(pixel), v128.bitselect(i32x4.splat(leaf), v128.load(leaves.address(pixel)), shows));
    }
  }
}

/** @inline */
function toPixels(point: v128): v128 {
  return mul(sub(project(point), corner), zoom);
}

function drawTriangle(first: v128, second: v128, third: v128, leaf: i32): void {
  const a = toPixels(first);
  const b = toPixels(second);
  const c = toPixels(third);
  const higher = yOf(a) < yOf(b) ? a : b;
  const deeper = yOf(a) < yOf(b) ? b : a;
  if (yOf(c) < yOf(higher)) fillTriangle(c, higher, deeper, leaf);
  else if (yOf(c) < yOf(deeper)) fillTriangle(higher, c, deeper, leaf);
  else fillTriangle(higher, deeper, c, leaf);
}

function drawFacets(cluster: i32): void {
  const normal = clusters.axes[cluster];
  if (!isLeaf(cluster)) for (let i = 0; i < 2; i++) drawFacets(clusters.children[cluster] + i);
  else if (dot(normal, toEye) > nearness * dot(normal, sub(shapeOf(cluster, 0), center)))
    drawTriangle(shapeOf(cluster, 0), shapeOf(cluster, 1), shapeOf(cluster, 2), cluster);
}

/** What it holds, and its own triangles, which lie just behind its facets. A two-sided fitting has a facet on every back. */
function drawDark(fitting: i32): void {
  for (
    let run = fittings.firstRuns[fitting] + fittings.twoSided[fitting];
    run < fittings.firstRuns[fitting + 1];
    run++
  ) {
    for (let triangle = fittings.runs[2 * run]; triangle < fittings.runs[2 * run + 1]; triangle++)
      drawTriangle(cornerOf(triangle, 0), cornerOf(triangle, 1), cornerOf(triangle, 2), 0);
  }
}

/** Adds a layer's light, of which a share gets out. */
function addUpPixels(passed: v128): void {
  const width: f32 = 1 / xOf(zoom);
  const height: f32 = 1 / yOf(zoom);
  for (let row = 0; row < PIXELS; row++) {
    const y = yOf(corner) + height * (row as f32);
    for (let column = 0; column < PIXELS; column++) {
      const leaf = leaves[row * ROW + column];
      if (!leaf) continue;
      const x = xOf(corner) + width * (column as f32);
      const slant: f32 = 1 + (x * x + y * y) * nearness * nearness;
      const radiance = scale(mul(clusters.powers[leaf], passed), 1 / (wOf(shapeOf(leaf, 0)) * slant * slant));
      light = add(light, radiance);
      moment = addScaled(moment, vector(x, y, 1), sum(radiance));
    }
  }
}

/** Lowers the ceilings past the layer that was drawn, and tells whether another may lie behind it. */
function peel(gap: f32): bool {
  let any = splat(0);
  for (let pixel = 0; pixel < PIXELS * ROW; pixel += 4) {
    const own = i32x4.ne(v128.load(leaves.address(pixel)), splat(0));
    const below = sub(v128.load(heights.address(pixel)), splat(gap));
    v128.store(ceilings.slot(pixel), v128.bitselect(below, splat(-Infinity), own));
    any = v128.or(any, own);
  }
  return v128.any_true(any);
}

/**
 * From the point in a unit direction from the fitting's centre, at its radius over `depth`. `side` is an axis of its box
 * that does not lie that way.
 */
export function measure(fitting: i32, direction: v128, depth: f32, side: v128): void {
  const cluster = fittings.roots[fitting];
  center = clusters.centers[cluster];
  toEye = direction;
  nearness = depth / radiusOf(cluster);
  const level = normalize(cross(side, direction));
  const across = addScaled(scale(level, COSINE), cross(direction, level), SINE);
  const down = cross(direction, across);
  xs = vector(xOf(across), xOf(down), xOf(direction));
  ys = vector(yOf(across), yOf(down), yOf(direction));
  zs = vector(zOf(across), zOf(down), zOf(direction));
  frame(cluster);
  fillPicture(ceilings.slot(0), Infinity);
  light = moment = splat(0);
  let passed = splat(1);
  do {
    fillPicture(heights.slot(0), -Infinity);
    fillPicture(leaves.slot(0), 0);
    trueArea = drawnArea = 0;
    drawFacets(cluster);
    drawDark(fitting);
    addUpPixels(passed);
    passed = mul(passed, fittings.filters[fitting]);
  } while (largest(passed) > LEAST_PASSED && peel(THINNEST_LAYER * radiusOf(cluster)));
  intensity = withW(scale(light, trueArea / (xOf(zoom) * yOf(zoom) * max<f32>(1, drawnArea))), 0);
  shift = scale(addScaled(scale(across, xOf(moment)), down, yOf(moment)), 1 / (zOf(moment) + 1e-30));
}
