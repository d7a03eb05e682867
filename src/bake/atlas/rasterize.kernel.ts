// Finds the surface in each texel: its exact area, and one point to sample it at.
import { reserve } from '../../compute/arrays.kernel';
import { areaOf, cornerOf, marginOf, normalAt, pointAt, vertexOf } from '../../compute/rays/surface.kernel';
import { vertices } from '../../compute/rays/tables.kernel';
import { hitDistance, nearestHit, SOLID } from '../../compute/rays/traverse.kernel';
import { add, addScaled, dot, scale, splat, sub, withW, wOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { clip } from './polygon.kernel';
import { charts, texels } from './tables.kernel';
import { blockAt, COVERED, chartU, chartV, INNER, PARTIAL, planeOf } from './texel.kernel';

/** A texel is sampled a little off its centre, since walls so often stand exactly on round coordinates. */
const SAMPLE_X: f32 = 0.5137;
const SAMPLE_Y: f32 = 0.5231;
/** A sample nearer than this many texels to the chart's border moves inward. */
const BORDER: f32 = 0.2;
const CENTER_RANK: f32 = 100;

const polygon = reserve<v128>(16);
const clipped = reserve<v128>(16);

/** Until `placeBlock`, a texel's normal holds the rank of its best sample and the share of it that is covered. */
function addFragment(texel: i32, face: i32, area: f32, coverage: f32, rank: f32, u: f32, v: f32): void {
  const held = texels.normals[texel];
  texels.origins[texel] = add(texels.origins[texel], f32x4(0, 0, 0, area));
  texels.normals[texel] = f32x4(max(rank, xOf(held)), yOf(held) + coverage, 0, 0);
  if (rank <= xOf(held) && texels.faces[texel] >= 0) return;
  texels.faces[texel] = face;
  texels.u[texel] = u;
  texels.v[texel] = v;
}

/** The area of the triangle's part of the texel at (x, y), from the last `centroidIn`. */
let clippedArea: f32 = 0;

/** The centroid of the triangle's part of a texel. Its lanes are x and y from the texel's corner, then u and v. */
function centroidIn(triangle: i32, x: f32, y: f32): v128 {
  const a = polygon;
  const b = clipped;
  for (let k = 0; k < 3; k++)
    a[k] = f32x4(chartU(triangle, k) - x, chartV(triangle, k) - y, (k === 1) as f32, (k === 2) as f32);
  let count = clip(a, 3, b, f32x4(-1, 0, 0, 0), 0);
  count = clip(b, count, a, f32x4(1, 0, 0, 0), 1);
  count = clip(a, count, b, f32x4(0, -1, 0, 0), 0);
  count = clip(b, count, a, f32x4(0, 1, 0, 0), 1);
  let moment = splat(0);
  clippedArea = 0;
  for (let i = 2; i < count; i++) {
    const first = sub(a[i - 1], a[0]);
    const second = sub(a[i], a[0]);
    const area = abs(xOf(first) * yOf(second) - yOf(first) * xOf(second)) / 2;
    moment = addScaled(moment, add(a[0], add(a[i - 1], a[i])), area / 3);
    clippedArea += area;
  }
  return scale(moment, 1 / clippedArea);
}

function rankOf(coverage: f32, x: f32, y: f32): f32 {
  return coverage / (0.1 + (x - 0.5) * (x - 0.5) + (y - 0.5) * (y - 0.5));
}

/** A point inside a triangle, moved a little toward another, and so off round coordinates. Both are given as weights. */
function leanToward(inside: v128, target: v128): v128 {
  const room = v128.bitselect(f32x4.div(inside, sub(inside, target)), splat(1), f32x4.lt(target, splat(0)));
  return addScaled(inside, sub(target, inside), min(xOf(room), min(yOf(room), zOf(room))) * 0.073);
}

function rasterizeTriangle(chart: i32, face: i32): void {
  const triangle = face >> 1;
  const xs = f32x4(chartU(triangle, 0), chartU(triangle, 1), chartU(triangle, 2), 0);
  const ys = f32x4(chartV(triangle, 0), chartV(triangle, 1), chartV(triangle, 2), 0);
  const width = charts.width[chart];
  const left = max(0, min(xOf(xs), min(yOf(xs), zOf(xs))) as i32);
  const right = min(width - 1, max(xOf(xs), max(yOf(xs), zOf(xs))) as i32);
  const top = max(0, min(xOf(ys), min(yOf(ys), zOf(ys))) as i32);
  const bottom = min(charts.height[chart] - 1, max(xOf(ys), max(yOf(ys), zOf(ys))) as i32);
  // Lane k is the weight of corner k, which is 0 along the edge that starts at the next corner.
  const nextX = f32x4.shuffle(xs, xs, 1, 2, 0, 3);
  const nextY = f32x4.shuffle(ys, ys, 1, 2, 0, 3);
  const edgeX = sub(f32x4.shuffle(xs, xs, 2, 0, 1, 3), nextX);
  const edgeY = sub(f32x4.shuffle(ys, ys, 2, 0, 1, 3), nextY);
  const span = xOf(edgeX) * yOf(edgeY) - xOf(edgeY) * yOf(edgeX);
  const area = areaOf(triangle);
  if (abs(span) < 0.02 && (span === 0 || (left === right && top === bottom))) {
    const x = (xOf(xs) + yOf(xs) + zOf(xs)) / 3;
    const y = (xOf(ys) + yOf(ys) + zOf(ys)) / 3;
    const texel = charts.firstTexel[chart] + min(y as i32, bottom) * width + min(x as i32, right);
    addFragment(texel, face, area, abs(span) / 2, rankOf(abs(span) / 2, x - floor(x), y - floor(y)), 1.0 / 3, 1.0 / 3);
    return;
  }
  const perX = scale(edgeY, -1 / span);
  const perY = scale(edgeX, 1 / span);
  const reach = scale(add(f32x4.abs(perX), f32x4.abs(perY)), 0.5);
  const borders = charts.borders[triangle] as i32;
  const inset = f32x4.mul(
    scale(reach, 2 * BORDER),
    f32x4(((borders >> 1) & 1) as f32, (borders >> 2) as f32, (borders & 1) as f32, 0),
  );
  const density = (area * 2) / abs(span);
  for (let row = top; row <= bottom; row++) {
    const y = row as f32;
    const rowWeights = f32x4.mul(sub(splat(y + 0.5), nextY), perY);
    // Each edge bounds the row on one side, at the column where it leaves the texel for good.
    const bounds = sub(nextX, f32x4.div(add(rowWeights, reach), perX));
    const starts = v128.bitselect(bounds, splat(0), f32x4.gt(perX, splat(0)));
    const ends = v128.bitselect(bounds, splat(1e6), f32x4.lt(perX, splat(0)));
    const last = min(right, min<f32>(1e6, min(xOf(ends), min(yOf(ends), zOf(ends)))) as i32);
    for (
      let column = max(left, min<f32>(1e6, max(xOf(starts), max(yOf(starts), zOf(starts))) - 0.5) as i32);
      column <= last;
      column++
    ) {
      const x = column as f32;
      const weights = add(rowWeights, f32x4.mul(sub(splat(x + 0.5), nextX), perX));
      const sample = addScaled(addScaled(weights, perX, SAMPLE_X - 0.5), perY, SAMPLE_Y - 0.5);
      const texel = charts.firstTexel[chart] + row * width + column;
      if (!i32x4.bitmask(f32x4.lt(weights, reach))) {
        addFragment(texel, face, density, 1, CENTER_RANK, yOf(sample), zOf(sample));
        texels.states[texel] = INNER;
        continue;
      }
      const centroid = centroidIn(triangle, x, y);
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

/** @job For each chart of a surface. */
export function rasterizeChart(chart: i32): void {
  for (let at = charts.start[chart]; at < charts.end[chart]; at++) {
    const face = 2 * charts.order[at] + charts.back[chart];
    if (charts.ofFace[face] === chart) rasterizeTriangle(chart, face);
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

/** @job For each block. */
export function placeBlock(index: i32): void {
  const block = blockAt(index);
  for (let place = 0; place < block.size; place++) {
    const texel = block.texel(place);
    if (texels.faces[texel] < 0) continue;
    texels.states[texel] |= yOf(texels.normals[texel]) > 0.98 ? COVERED : COVERED | PARTIAL;
    placeTexel(texel);
  }
}
