// Finds where smooth surface runs from one chart into another, and makes filtering give the same light on both sides.
// Neighbours are found with rays, so separate meshes and T-junctions join as well as shared edges do.

import { hitBack, hitFace, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { marginOf, normalAt, pointAt, presenceAt } from '../../compute/rays/surface.kernel';
import { nearestHit, transmittanceBetween } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  dot,
  length,
  mix,
  mul,
  scale,
  splat,
  sub,
  sumLanes,
  upper,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { alongEdge, insetAt, outwardOf, samplesOn } from './borders.kernel';
import { charts, repair, seams, texels } from './tables.kernel';
import { CUT, chartPoint, isLit, planeOf, texelAt } from './texel.kernel';

/** Shading normals must agree this well for light to be continuous. */
const SMOOTH: f32 = 0.995;
/** A surface with less presence than this hardly shows. */
const CLEAR: f32 = 0.1;
/** No seam of this many points is missed. */
const STRIDE = 4;
const SWEEPS = 6;

/** @job For each chart: the most samples that it can have. */
export function countSeams(chart: i32): void {
  for (let at = 3 * charts.start[chart]; at < 3 * charts.end[chart]; at++)
    seams.ends[chart] += samplesOn(charts.order[at / 3], at % 3);
}

/** Whether a point of a chart has light of its own, with no wall about that a stitch could carry light under. */
function isOpen(chart: i32, point: v128): bool {
  const texel = texelAt(chart, xOf(point) as i32, yOf(point) as i32);
  return texel >= 0 && isLit(texel) && !(texels.states[texel] & CUT);
}

/** The four texels that filtering reads at a point: the first, the step to the next row, and the shares of the others. */
function footprint(chart: i32, point: v128): v128 {
  const width = charts.width[chart];
  const height = charts.height[chart];
  const x = min(max<f32>(0, xOf(point) - 0.5), (width - 1) as f32);
  const y = min(max<f32>(0, yOf(point) - 0.5), (height - 1) as f32);
  const shares = f32x4(x - floor(x), y - floor(y), 0, 0);
  return i32x4.replace_lane(i32x4.replace_lane(shares, 2, texelAt(chart, x as i32, y as i32)), 3, width);
}

/** Adds a point of an edge if it is on a seam. False if no smooth surface lies beyond it. */
function crossEdge(chart: i32, triangle: i32, edge: i32, share: f32): bool {
  const at = alongEdge(edge, share);
  const here = chartPoint(triangle, xOf(at), yOf(at));
  if (!isOpen(chart, here)) return true;
  const plane = planeOf(2 * triangle + charts.back[chart]);
  const outward = outwardOf(triangle, edge);
  const step = max<f32>(0.02 * charts.texelSize[chart], 4 * marginOf(triangle));
  const point = pointAt(triangle, xOf(at), yOf(at));
  const beyond = addScaled(addScaled(point, plane, step), outward, step / 2);
  if (!nearestHit(beyond, scale(plane, -1), 2 * step, SOLID)) return false;
  const other = charts.ofFace[hitFace()];
  const there = chartPoint(hitTriangle, hitU, hitV);
  const agreement = dot(normalAt(triangle, xOf(at), yOf(at)), normalAt(hitTriangle, hitU, hitV));
  if (other < 0 || (hitBack === (charts.back[chart] !== 0) ? agreement : -agreement) < SMOOTH) return false;
  if (!isOpen(other, there) || (other === chart && length(sub(here, there)) < 0.5)) return true;
  // Where either is clear, as a decal is along its border, no seam shows.
  if (min(presenceAt(triangle, xOf(at), yOf(at)), presenceAt(hitTriangle, hitU, hitV)) < CLEAR) return true;
  // The way across starts on the triangle itself, since a wall may lean over the edge.
  const inner = insetAt(triangle, at, 4 * step);
  const start = addScaled(pointAt(triangle, xOf(inner), yOf(inner)), plane, marginOf(triangle));
  if (transmittanceBetween(start, beyond) < 0.5) return true;
  const slot = seams.ends[chart];
  seams.ends[chart] = slot + 1;
  seams.pairs[2 * slot] = footprint(chart, here);
  seams.pairs[2 * slot + 1] = footprint(other, there);
  return true;
}

/** @job For each chart. */
export function findSeams(chart: i32): void {
  seams.ends[chart] = seams.starts[chart];
  for (let at = 3 * charts.start[chart]; at < 3 * charts.end[chart]; at++) {
    const triangle = charts.order[at / 3];
    const count = samplesOn(triangle, at % 3);
    // Most borders are corners all along, so points are skipped until one is on a seam.
    for (let i = 0, done = -1; i < count; ) {
      if (crossEdge(chart, triangle, at % 3, ((i as f32) + 0.3) / (count as f32))) {
        while (++done < i) crossEdge(chart, triangle, at % 3, ((done as f32) + 0.3) / (count as f32));
        i++;
      } else {
        done = i;
        i = max(i + 1, min(i + STRIDE, count - 1));
      }
    }
  }
}

/** Of a footprint's four texels. @inline */
function weightsOf(side: v128): v128 {
  const shares = f32x4.shuffle(side, side, 0, 1, 0, 1);
  const rests = sub(splat(1), shares);
  return mul(f32x4.shuffle(rests, shares, 0, 4, 0, 4), f32x4.shuffle(rests, shares, 1, 1, 5, 5));
}

/** One of them. Where its weight is 0 it may lie off the chart, and so is another of the four. @inline */
function texelOf(side: v128, corner: i32): i32 {
  const right = corner & ((xOf(side) > 0) as i32);
  const down = (corner >> 1) & ((yOf(side) > 0) as i32);
  return i32x4.extract_lane(side, 2) + right + down * i32x4.extract_lane(side, 3);
}

/** @inline */
function filtered(side: v128): v128 {
  const top = mix(repair.irradiance[texelOf(side, 0)], repair.irradiance[texelOf(side, 1)], xOf(side));
  return mix(top, mix(repair.irradiance[texelOf(side, 2)], repair.irradiance[texelOf(side, 3)], xOf(side)), yOf(side));
}

/** @inline */
function moveTexel(texel: i32, step: v128): void {
  repair.irradiance[texel] = upper(add(repair.irradiance[texel], step), scale(repair.irradiance[texel], 0.5));
}

/** @inline */
function moveSide(side: v128, weights: v128, step: v128): void {
  moveTexel(texelOf(side, 0), scale(step, xOf(weights)));
  moveTexel(texelOf(side, 1), scale(step, yOf(weights)));
  moveTexel(texelOf(side, 2), scale(step, zOf(weights)));
  moveTexel(texelOf(side, 3), scale(step, wOf(weights)));
}

/** Moves both sides' texels by the least that makes them agree at one point: a step of Kaczmarz's method. */
function stitch(pair: i32): void {
  const here = seams.pairs[2 * pair];
  const there = seams.pairs[2 * pair + 1];
  const ours = weightsOf(here);
  const theirs = weightsOf(there);
  const squares = sumLanes(add(mul(ours, ours), mul(theirs, theirs)));
  const step = scale(sub(filtered(there), filtered(here)), 0.7 / squares);
  moveSide(here, ours, step);
  moveSide(there, theirs, f32x4.neg(step));
}

/** @job Once. */
export function stitchSeams(_: i32): void {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (let chart = 0; chart < seams.count; chart++) {
      for (let pair = seams.starts[chart]; pair < seams.ends[chart]; pair++) stitch(pair);
    }
  }
}
