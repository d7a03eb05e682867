// Unshadowed irradiance from emissive surfaces, over the grid. Near triangles are integrated exactly; far ones are
// merged, through a tree of clusters, into small discs.

import { emissionAt, marginOf, opacityAt, pointAt } from '../../compute/rays/surface.kernel';
import { materials, triangles } from '../../compute/rays/tables.kernel';
import { hitTriangle, nearestHit, SOLID } from '../../compute/rays/traverse.kernel';
import { sobolU, sobolV } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  blend,
  cross,
  dot,
  dotFour,
  length,
  lower,
  mul,
  normalize,
  PI,
  scale,
  splat,
  sub,
  sum,
  upper,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import {
  gridHeight,
  gridHigh,
  gridLow,
  gridVectors,
  gridWidth,
  ints,
  POSITION,
  STAND_IN,
  setTriple,
  TEXEL,
  tripleAt,
  UNSHADOWED,
  vectors,
} from './grid.kernel';
import { addUnshadowed, facing } from './lamps.kernel';
import { clusters, emitters } from './tables.kernel';

/** A cluster is one disc once its radius is below this share of its distance. The error is about the square of it. */
const FAR: f32 = 0.1;
/** The same for a cluster of many triangles, whose parts' errors tend to cancel. */
const FAR_CROWD: f32 = 0.2;
const CROWD = 32;
/** The sine of the widest cone of normals that counts as one, even where the cluster is seen edge-on. */
const FLAT: f32 = 0.07;
const RADIANCE_SAMPLES = 16;

/** @job For each facet of emissive triangle: turns its corners from weights into points, and finds its mean radiance. */
export function measureEmitter(facet: i32): void {
  const triangle = emitters.triangles[facet];
  let radiance = splat(0);
  for (let i = 0; i < RADIANCE_SAMPLES; i++) {
    const along = sqrt(sobolU(i, 1 << 27));
    const across = along * sobolV(i, 1 << 27);
    const at = blend(
      emitters.corners[3 * facet],
      emitters.corners[3 * facet + 1],
      emitters.corners[3 * facet + 2],
      along - across,
      across,
    );
    radiance = addScaled(
      radiance,
      emissionAt(triangle, xOf(at), yOf(at)),
      opacityAt(triangle, xOf(at), yOf(at)) / (RADIANCE_SAMPLES as f32),
    );
  }
  let center = splat(0);
  for (let corner = 3 * facet; corner < 3 * facet + 3; corner++) {
    emitters.corners[corner] = pointAt(triangle, xOf(emitters.corners[corner]), yOf(emitters.corners[corner]));
    center = addScaled(center, emitters.corners[corner], 1.0 / 3);
  }
  // A face that is given twice shines once.
  const plane = triangles.planes[triangle];
  const margin = marginOf(triangle);
  const covered =
    nearestHit(addScaled(center, plane, margin), scale(plane, -1), 2 * margin, SOLID) && hitTriangle > triangle;
  const twin =
    covered &&
    dot(triangles.planes[hitTriangle], plane) > 0.9999 &&
    sum(materials.emission[triangles.material[hitTriangle]]) > 0;
  emitters.radiances[facet] = twin ? splat(0) : radiance;
}

/** A disc with an intensity along its axis. Its area only tames the light right beside it. */
function shineDisc(center: v128, axis: v128, intensity: v128, area: f32): void {
  for (let i = 0; i < gridVectors; i++) {
    const xs = sub(splat(xOf(center)), vectors(POSITION)[i]);
    const ys = sub(splat(yOf(center)), vectors(POSITION + 1)[i]);
    const zs = sub(splat(zOf(center)), vectors(POSITION + 2)[i]);
    const squared = add(add(mul(xs, xs), splat(1e-30)), add(mul(ys, ys), mul(zs, zs)));
    const cosines = mul(facing(i, xs, ys, zs), upper(f32x4.neg(dotFour(axis, xs, ys, zs)), splat(0)));
    addUnshadowed(i, f32x4.div(f32x4.div(cosines, squared), add(squared, splat(area / PI))), intensity);
  }
}

/** One edge's term of Lambert's formula, for directions a and b. */
function arc(a: v128, b: v128, normal: v128): f32 {
  const axis = cross(b, a);
  const size = length(axis);
  return size > 0 ? (Mathf.atan2(size, dot(a, b)) * dot(axis, normal)) / size : 0;
}

/** Lambert's formula for the irradiance from a polygon of unit radiance, cut off at the horizon. */
function lambert(facet: i32, point: v128, normal: v128): f32 {
  let total: f32 = 0;
  let setting = splat(0);
  let rising = splat(0);
  let a = sub(emitters.corners[3 * facet + 2], point);
  for (let corner = 0; corner < 3; corner++) {
    const b = sub(emitters.corners[3 * facet + corner], point);
    const heightA = dot(a, normal);
    const heightB = dot(b, normal);
    if (heightA > 0 && heightB > 0) total += arc(a, b, normal);
    else if (heightA > 0 || heightB > 0) {
      const crossing = addScaled(a, sub(b, a), heightA / (heightA - heightB));
      if (heightA > 0) setting = crossing;
      else rising = crossing;
      total += heightA > 0 ? arc(a, crossing, normal) : arc(crossing, b, normal);
    }
    a = b;
  }
  return max<f32>(0, total + arc(setting, rising, normal)) / 2;
}

function shineTriangle(facet: i32, axis: v128): void {
  for (let place = 0; place < gridWidth * gridHeight; place++) {
    const texel = ints(TEXEL)[place];
    if (texel < 0 || dot(sub(texels.origins[texel], emitters.corners[3 * facet]), axis) <= 0) continue;
    const factor = lambert(facet, texels.origins[texel], texels.normals[texel]);
    setTriple(UNSHADOWED, place, addScaled(tripleAt(UNSHADOWED, place), emitters.radiances[facet], factor));
  }
}

// For an emitter that is far off as a whole, its discs' light at the grid's middle is summed here, and they shine as one.
let merging: bool = false;
let mergedAxis: v128 = splat(0);
let mergedLight: v128 = splat(0);

function distanceToGrid(point: v128): f32 {
  return length(sub(point, lower(upper(point, gridLow), gridHigh)));
}

function shineCluster(cluster: i32, nearest: f32): void {
  const center = clusters.centers[cluster];
  const radius = wOf(center);
  const axis = clusters.axes[cluster];
  const sine = wOf(axis);
  const halfSize = scale(sub(gridHigh, gridLow), 0.5);
  const toGrid = sub(add(gridLow, halfSize), center);
  // How far the grid may lie before or behind the cluster's faces, whichever way within their cone those point.
  const height = dot(toGrid, axis) * sqrt(max<f32>(0, 1 - sine * sine));
  const slack =
    dot(halfSize, f32x4.abs(axis)) +
    clusters.thicknesses[cluster] +
    sine * (length(toGrid) + length(halfSize) + radius);
  if (height + slack <= 0) return;

  const distance = distanceToGrid(center);
  const count = clusters.ends[cluster] - clusters.starts[cluster];
  const first = ints(TEXEL)[ints(STAND_IN)[0]];
  const onHorizon = abs(dot(sub(center, texels.origins[first]), texels.normals[first])) < radius;
  const far = radius < nearest || radius < distance * (count > CROWD ? FAR_CROWD : FAR) * (onHorizon ? 0.25 : 1);
  // A speck of an emitter needs less care along its outline.
  const flat: f32 = merging ? FLAT * 2 : FLAT;
  if (far && (sine < flat || height > slack)) {
    const intensity = clusters.intensities[cluster];
    if (!merging) shineDisc(center, axis, intensity, radius < distance * FAR_CROWD ? 0 : wOf(intensity));
    else if (sine === 0 || height > 0) {
      mergedAxis = addScaled(mergedAxis, axis, sum(intensity));
      mergedLight = addScaled(
        mergedLight,
        intensity,
        max<f32>(1e-3, dot(normalize(toGrid), axis)) / dot(toGrid, toGrid),
      );
    }
  } else if (count === 1) shineTriangle(clusters.starts[cluster], axis);
  else {
    shineCluster(clusters.children[cluster], nearest);
    shineCluster(clusters.children[cluster] + 1, nearest);
  }
}

export function shineEmitter(root: i32, nearest: f32): void {
  const center = clusters.centers[root];
  const distance = distanceToGrid(center);
  const curved = wOf(clusters.axes[root]) >= FLAT;
  merging = curved && wOf(center) < (FAR / 4) * distance && length(sub(gridHigh, gridLow)) < 2 * FAR * distance;
  mergedAxis = splat(0);
  mergedLight = splat(0);
  shineCluster(root, nearest);
  if (sum(mergedLight) === 0) return;
  const axis = normalize(mergedAxis);
  const toGrid = sub(scale(add(gridLow, gridHigh), 0.5), center);
  const cosine = dot(axis, normalize(toGrid));
  if (cosine > 0) shineDisc(center, axis, scale(mergedLight, dot(toGrid, toGrid) / cosine), 0);
}
