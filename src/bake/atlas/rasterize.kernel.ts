// Finds the surface in each texel: its area, and one point to sample it at. Only texels on a chart's border need their
// triangles clipped; any other is wholly covered, and takes the triangle under its sample.
import { reserve } from '../../compute/arrays.kernel';
import { hitDistance, SOLID } from '../../compute/rays/hit.kernel';
import { areaOf, cornerOf, marginOf, normalAt, pointAt, vertexOf } from '../../compute/rays/surface.kernel';
import { triangles, vertices } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  clamp,
  dot,
  largest,
  mul,
  scale,
  smallest,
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
import { clip } from './polygon.kernel';
import { charts, texels } from './tables.kernel';
import { blockAt, COVERED, chartU, chartV, INNER, PARTIAL, planeOf, rowOf } from './texel.kernel';
import { edgeXs, edgeYs, loadWeights, weightsPerX, weightsPerY } from './weights.kernel';

/** A texel is sampled a little off its centre, since walls so often stand exactly on round coordinates. */
const SAMPLE_X: f32 = 0.5137;
const SAMPLE_Y: f32 = 0.5231;
/** A sample nearer than this many texels to the chart's border moves inward. */
const BORDER: f32 = 0.2;
const CENTER_RANK: f32 = 100;

/** In texels: more than rounding can move a point of a chart. */
const SLACK: f32 = 2e-3;

// The rows of the chart that are being worked on, with the last.
let bandTop: i32 = 0;
let bandBottom: i32 = 0;
// No texel of the band between these columns lies on the border.
let clearLeft: i32 = 0;
let clearRight: i32 = 0;

const polygon = reserve<v128>(16);
const clipped = reserve<v128>(16);
/** What is clipped to: normals, with their limits in the fourth lane. */
const lines = reserve<v128>(4);

/** Until it is placed, a border texel's normal holds the rank of its best sample and the share of it that is covered. */
function addFragment(texel: i32, face: i32, area: f32, coverage: f32, rank: f32, u: f32, v: f32): void {
  const held = texels.normals[texel];
  texels.origins[texel] = add(texels.origins[texel], f32x4(0, 0, 0, area));
  texels.normals[texel] = f32x4(max(rank, xOf(held)), yOf(held) + coverage, 0, 0);
  if (rank <= xOf(held) && texels.faces[texel] >= 0) return;
  texels.faces[texel] = face;
  texels.u[texel] = u;
  texels.v[texel] = v;
}

/** The area of the triangle's part of a texel, from the last `centroidOf`. */
let clippedArea: f32 = 0;

/**
 * The centroid of what is left of `polygon` within the `lines` that `limits` has a bit for. Lanes are x and y from
 * the texel's corner, then u and v.
 */
function centroidOf(corners: i32, limits: i32): v128 {
  let a = polygon;
  let b = clipped;
  let count = corners;
  for (let rest = limits; rest; rest &= rest - 1) {
    count = clip(a, count, b, lines[ctz(rest)], wOf(lines[ctz(rest)]));
    const held = a;
    a = b;
    b = held;
  }
  let moment = splat(0);
  clippedArea = 0;
  for (let i = 2; i < count; i++) {
    const first = sub(a[i - 1], a[0]);
    const second = sub(a[i], a[0]);
    const area = abs(xOf(first) * yOf(second) - yOf(first) * xOf(second)) / 2;
    moment = addScaled(moment, add(a[0], add(a[i - 1], a[i])), area);
    clippedArea += area;
  }
  return scale(moment, 1 / (3 * clippedArea));
}

/** Clips a triangle to the texel at (x, y). `sides` has a bit for each side of that which it reaches past. */
function clipTriangle(triangle: i32, x: f32, y: f32, sides: i32): v128 {
  for (let k = 0; k < 3; k++)
    polygon[k] = f32x4(chartU(triangle, k) - x, chartV(triangle, k) - y, (k === 1) as f32, (k === 2) as f32);
  lines[0] = f32x4(-1, 0, 0, 0);
  lines[1] = f32x4(1, 0, 0, 1);
  lines[2] = f32x4(0, -1, 0, 0);
  lines[3] = f32x4(0, 1, 0, 1);
  return centroidOf(3, sides);
}

/** The same part, by clipping the texel to a triangle that has these weights at its middle. `edges` cross the texel. */
function clipTexel(weights: v128, perX: v128, perY: v128, edges: i32): v128 {
  const atCorner = addScaled(weights, add(perX, perY), -0.5);
  const across = f32x4.shuffle(vector(1, 0, 0), perX, 0, 1, 5, 6);
  const down = f32x4.shuffle(vector(0, 1, 0), perY, 0, 1, 5, 6);
  polygon[0] = f32x4.shuffle(splat(0), atCorner, 0, 1, 5, 6);
  polygon[1] = add(polygon[0], across);
  polygon[2] = add(polygon[1], down);
  polygon[3] = add(polygon[0], down);
  lines[0] = f32x4(-xOf(perX), -xOf(perY), 0, xOf(atCorner));
  lines[1] = f32x4(-yOf(perX), -yOf(perY), 0, yOf(atCorner));
  lines[2] = f32x4(-zOf(perX), -zOf(perY), 0, zOf(atCorner));
  return centroidOf(4, edges);
}

function rankOf(coverage: f32, x: f32, y: f32): f32 {
  return coverage / (0.1 + (x - 0.5) * (x - 0.5) + (y - 0.5) * (y - 0.5));
}

/** A point inside a triangle, moved a little toward another, and so off round coordinates. Both are given as weights. */
function leanToward(inside: v128, target: v128): v128 {
  const room = v128.bitselect(f32x4.div(inside, sub(inside, target)), splat(1), f32x4.lt(target, splat(0)));
  return addScaled(inside, sub(target, inside), smallest(room) * 0.073);
}

/** Marks the texels of the band that an edge passes through, or very near. */
function markBorder(chart: i32, triangle: i32, edge: i32): void {
  const next = edge === 2 ? 0 : edge + 1;
  const x = chartU(triangle, edge);
  const y = chartV(triangle, edge);
  const across = chartU(triangle, next) - x;
  const down = chartV(triangle, next) - y;
  const width = charts.width[chart];
  const last = min(bandBottom, (y + max<f32>(down, 0) + SLACK) as i32);
  for (let row = max(bandTop, (y + min<f32>(down, 0) - SLACK) as i32); row <= last; row++) {
    const from = across * (down === 0 ? 0 : clamp(((row as f32) - SLACK - y) / down, 0, 1));
    const to = across * (down === 0 ? 1 : clamp(((row as f32) + 1 + SLACK - y) / down, 0, 1));
    const left = max(0, (x + min(from, to) - SLACK) as i32);
    const right = min(width - 1, (x + max(from, to) + SLACK) as i32);
    if (2 * left < width) clearLeft = max(clearLeft, right);
    else clearRight = min(clearRight, left);
    for (let column = right; column >= left; column--)
      texels.states[charts.firstTexel[chart] + row * width + column] = PARTIAL;
  }
}

function rasterizeTriangle(chart: i32, face: i32): void {
  const triangle = face >> 1;
  const ys = vector(chartV(triangle, 0), chartV(triangle, 1), chartV(triangle, 2));
  const top = max(0, smallest(ys) as i32);
  const bottom = min(charts.height[chart] - 1, largest(ys) as i32);
  if (top > bandBottom || bottom < bandTop) return;
  const span = loadWeights(triangle);
  const nextX = edgeXs;
  const nextY = edgeYs;
  const perX = weightsPerX;
  const perY = weightsPerY;
  const width = charts.width[chart];
  const left = max(0, smallest(nextX) as i32);
  const right = min(width - 1, largest(nextX) as i32);
  const area = areaOf(triangle);
  if (abs(span) < 0.02 && (span === 0 || (left === right && top === bottom))) {
    const x = sum(nextX) / 3;
    const y = sum(ys) / 3;
    const row = min(y as i32, bottom);
    const texel = charts.firstTexel[chart] + row * width + min(x as i32, right);
    const onBorder = row >= bandTop && row <= bandBottom && texels.states[texel] === PARTIAL;
    const rank = rankOf(abs(span) / 2, x - floor(x), y - floor(y));
    if (onBorder) addFragment(texel, face, area, abs(span) / 2, rank, 1.0 / 3, 1.0 / 3);
    if (onBorder || span === 0) return;
  }
  const reach = scale(add(f32x4.abs(perX), f32x4.abs(perY)), 0.5);
  const borders = charts.borders[triangle] as i32;
  const inset = f32x4.mul(
    scale(reach, 2 * BORDER),
    f32x4(((borders >> 1) & 1) as f32, (borders >> 2) as f32, (borders & 1) as f32, 0),
  );
  const density = (area * 2) / abs(span);
  const toSample = addScaled(scale(perX, SAMPLE_X - 0.5), perY, SAMPLE_Y - 0.5);
  const slack = scale(reach, -SLACK);
  // Each edge bounds a row on one side, at the column where it leaves the texel for good.
  const perWeight = f32x4.div(splat(1), perX);
  const starting = f32x4.gt(perX, splat(0));
  const ending = f32x4.lt(perX, splat(0));
  // Clear of the border only samples count, and a sliver passes between most.
  const isSliver = abs(span) < 0.5 * ((right - left + bottom - top) as f32);
  const sampleReach = sub(toSample, scale(slack, 2));
  for (let row = max(top, bandTop), lastRow = min(bottom, bandBottom); row <= lastRow; row++) {
    const y = row as f32;
    const rowSides = (((row > top) as i32) << 2) | (((row < bottom) as i32) << 3);
    const rowWeights = mul(sub(splat(y + 0.5), nextY), perY);
    const bounds = sub(nextX, mul(add(rowWeights, reach), perWeight));
    const starts = v128.and(bounds, starting);
    const ends = v128.bitselect(bounds, splat(1e6), ending);
    let first = max(left, min<f32>(1e6, largest(starts) - 0.5) as i32);
    let last = min(right, clamp(smallest(ends), -1, 1e6) as i32);
    if (isSliver && first > clearLeft && last < clearRight) {
      const tight = sub(sub(nextX, splat(0.5)), mul(add(rowWeights, sampleReach), perWeight));
      first = max(first, min<f32>(1e6, ceil<f32>(largest(v128.and(tight, starting)) - SLACK)) as i32);
      last = min(last, clamp(floor<f32>(SLACK + smallest(v128.bitselect(tight, splat(1e6), ending))), -1, 1e6) as i32);
    }
    for (
      let column = first, texel = charts.firstTexel[chart] + row * width + first;
      column <= last;
      column++, texel++
    ) {
      const x = column as f32;
      const weights = add(rowWeights, mul(sub(splat(x + 0.5), nextX), perX));
      const sample = add(weights, toSample);
      if (texels.states[texel] !== PARTIAL) {
        if (v128.any_true(f32x4.lt(sample, texels.states[texel] ? splat(0) : slack))) continue;
        const inside = upper(sample, splat(0));
        texels.states[texel] = COVERED | INNER;
        texels.origins[texel] = splat(density);
        texels.faces[texel] = face;
        texels.u[texel] = yOf(inside) / sum(inside);
        texels.v[texel] = zOf(inside) / sum(inside);
        continue;
      }
      const sides = ((column > left) as i32) | (((column < right) as i32) << 1) | rowSides;
      const edges = i32x4.bitmask(f32x4.lt(weights, reach)) & 7;
      const centroid =
        popcnt(edges) < popcnt(sides) && !isSliver
          ? clipTexel(weights, perX, perY, edges)
          : clipTriangle(triangle, x, y, sides);
      if (!(clippedArea > 1e-3 * min<f32>(1, abs(span) / ((right - left + bottom - top + 1) as f32)))) continue;
      const central = !i32x4.bitmask(f32x4.lt(sample, inset));
      const rank = central ? CENTER_RANK : rankOf(clippedArea, xOf(centroid), yOf(centroid));
      const at = central
        ? sample
        : leanToward(f32x4(1 - zOf(centroid) - wOf(centroid), zOf(centroid), wOf(centroid), 0), sample);
      addFragment(texel, face, density * clippedArea, clippedArea, rank, yOf(at), zOf(at));
    }
  }
}

/** How far above a point the tangent planes of its triangle's corners lie, after Hanika, "Hacking the Shadow Terminator". */
function bulgeAt(face: i32, point: v128, u: f32, v: f32): f32 {
  let bulge: f32 = 0;
  for (let corner = 0; corner < 3; corner++) {
    const depth = dot(sub(cornerOf(face >> 1, corner), point), vertices.normals[vertexOf(face >> 1, corner)]);
    bulge += max<f32>(0, face & 1 ? -depth : depth) * (corner === 0 ? 1 - u - v : corner === 1 ? u : v);
  }
  return bulge;
}

/** Turns a texel's sample into an origin and a normal. */
export function placeTexel(texel: i32): void {
  const face = texels.faces[texel];
  const triangle = face >> 1;
  const u = texels.u[texel];
  const v = texels.v[texel];
  const point = pointAt(triangle, u, v);
  const origin = addScaled(point, planeOf(face), marginOf(triangle));
  const normal = scale(normalAt(triangle, u, v), face & 1 ? -1 : 1);
  let bulge = bulgeAt(face, point, u, v);
  if (bulge < marginOf(triangle)) bulge = 0;
  // The smooth surface must not poke through a wall.
  else if (nearestHit(origin, normal, bulge, SOLID)) bulge = hitDistance / 2;
  texels.origins[texel] = withW(origin, wOf(texels.origins[texel]));
  texels.normals[texel] = withW(normal, bulge);
}

/** Whether a triangle's shading normals are all its own, so that its texels need no more than their points. */
function isFlat(triangle: i32): bool {
  for (let corner = 0; corner < 3; corner++) {
    const normal = vertices.normals[vertexOf(triangle, corner)];
    const turn = sub(normal, triangles.planes[triangle]);
    if (dot(normal, normal) > 0 && dot(turn, turn) > 1e-12) return false;
  }
  return true;
}

function placeTexels(first: i32, end: i32): void {
  let flat = false;
  let plane = splat(0);
  let corner = plane;
  let toSecond = plane;
  let toThird = plane;
  for (let texel = first, held = -1; texel < end; texel++) {
    const face = texels.faces[texel];
    if (texels.states[texel] === PARTIAL)
      texels.states[texel] = face < 0 ? 0 : yOf(texels.normals[texel]) > 0.98 ? COVERED : COVERED | PARTIAL;
    if (face < 0) continue;
    if (face !== held) {
      held = face;
      flat = isFlat(face >> 1);
      plane = withW(planeOf(face), 0);
      corner = cornerOf(face >> 1, 0);
      toSecond = sub(cornerOf(face >> 1, 1), corner);
      toThird = sub(cornerOf(face >> 1, 2), corner);
    }
    if (flat) {
      const point = addScaled(addScaled(corner, toSecond, texels.u[texel]), toThird, texels.v[texel]);
      texels.origins[texel] = withW(addScaled(point, plane, marginOf(face >> 1)), wOf(texels.origins[texel]));
      texels.normals[texel] = plane;
    } else placeTexel(texel);
  }
}

/** @job For each block that is a band of whole rows. */
export function rasterizeBand(index: i32): void {
  const band = blockAt(index);
  const chart = band.chart;
  bandTop = rowOf(chart, band.first);
  bandBottom = bandTop + band.height - 1;
  clearLeft = -1;
  clearRight = charts.width[chart];
  memory.fill(texels.faces.slot(band.first), 0xff, 4 * band.size);
  for (let at = charts.start[chart]; at < charts.end[chart]; at++) {
    const triangle = charts.order[at];
    for (let edges = charts.borders[triangle] as i32; edges; edges &= edges - 1)
      markBorder(chart, triangle, ctz(edges));
  }
  for (let at = charts.start[chart]; at < charts.end[chart]; at++) {
    const face = 2 * charts.order[at] + charts.back[chart];
    if (charts.ofFace[face] === chart) rasterizeTriangle(chart, face);
  }
  placeTexels(band.first, band.first + band.size);
}
