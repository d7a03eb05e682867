// A fitting is an emitter that shades itself, such as a glowing lampshade or a ring. From some way off, its light is read
// from a web of measurements: on shells around it, each a cube map. A node is measured when it is first needed.

import { reserve, Vectors } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import { laneOf } from '../../compute/rays/node.kernel';
import { hides, overlook } from '../../compute/rays/overlook.kernel';
import {
  addScaled,
  dot,
  length,
  normalize,
  scale,
  splat,
  sub,
  sum,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { radiusOf } from './clusters.kernel';
import { gridBox, gridNormal, texelSize } from './grid.kernel';
import { intensity, measure, shift } from './photometer.kernel';
import { clusters, fittings } from './tables.kernel';

/** Shells lie this far apart in the fitting's radius over their own, from 0. */
const SHELL_STEP: f32 = 1.0 / 6;
const SHELLS = 5;
/** Nodes from the middle of a face to its side. They go as squares, since light changes fastest where a box is seen edge-on. */
const HALF = 7;
const SIDE = 15;
/** Of each fitting: `SHELLS` times six faces of `SIDE` squared. @shared */
export const WEB_NODES = 6750;
/** A fitting that the horizon cuts must lie this many radii away, and any this many texels. */
const CUT_RADII: f32 = 8;
const TEXELS: f32 = 5;
/** In texels: the radius of one that casts a single shadow even from close by. */
const SMALL: f32 = 32;

// The results of `readWeb`.
export let seenIntensity: v128 = splat(0);
export let seenCenter: v128 = splat(0);

/** Whether some of a cluster may lie below the grid's horizon. */
export function dipsBelow(cluster: i32): bool {
  const box = boxAt(clusters.boxes, cluster);
  const span = sub(box.center, gridBox.center);
  const lowest = dot(gridNormal, span) - box.reach(gridNormal) - gridBox.reach(gridNormal);
  return lowest - wOf(gridNormal) * (length(span) + box.radius) < -0.02 * radiusOf(cluster);
}

/** Whether a cluster is a fitting, and the grid lies where its web holds. A sensor has the samples to do better. */
export function isMeasured(cluster: i32): bool {
  if (!clusters.fittings[cluster] || texelSize === 0) return false;
  const span = sub(gridBox.center, clusters.centers[cluster]);
  const distance = length(span) - gridBox.reach(normalize(span));
  const radii: f32 = dipsBelow(cluster) ? CUT_RADII : 1 / (SHELL_STEP * ((SHELLS as f32) - 1));
  return distance > max(radii * radiusOf(cluster), TEXELS * texelSize);
}

/** Whether a cluster is a fitting that is not worth opening, though it may be as sparse as a ring. */
export function isOneLight(cluster: i32): bool {
  return clusters.fittings[cluster] !== 0 && (radiusOf(cluster) < SMALL * texelSize || isMeasured(cluster));
}

/** Has the shaft in hand leave a fitting out. It takes its number as `clusters.fittings` has that. */
export function overlookFitting(number: i32): void {
  overlook(
    fittings.runs,
    fittings.firstRuns[number - 1],
    fittings.firstRuns[number],
    2 * radiusOf(fittings.roots[number - 1]),
  );
}

/** Whether a fitting, if there is one, is in the way of a ray to itself. `blocker` is the leaf that stopped that, or -1 if it was only dimmed. */
export function isHiddenBy(number: i32, origin: v128, span: v128, blocker: i32): bool {
  if (!number) return false;
  overlookFitting(number);
  return hides(origin, span, blocker);
}

/** Where a row or a column of nodes lies across its face, from -1 to 1. */
function placeOf(node: i32): f32 {
  const root = ((node - HALF) as f32) / (HALF as f32);
  return root * abs(root);
}

/** The row or column just before such a place. */
function nodeBefore(place: f32): i32 {
  return min(SIDE - 2, max(0, ((HALF as f32) * (1 + copysign(sqrt(abs(place)), place))) as i32));
}

// The chosen fitting's cluster, and its model.
let chosen: i32 = 0;
let model: i32 = 0;
/** The unit axes of the model's box, which its web lies along; and the same, turned as the chosen fitting is. */
const modelAxes = reserve<v128>(3);
const axes = reserve<v128>(3);

export function chooseFitting(cluster: i32): void {
  const fitting = clusters.fittings[cluster] - 1;
  chosen = cluster;
  model = fittings.models[fitting];
  for (let axis = 0; axis < 3; axis++) {
    modelAxes[axis] = normalize(laneOf(clusters.boxes.address(4 * fittings.roots[model] + 1) + 4 * axis));
    axes[axis] = along(fittings.frames, 3 * fitting, within(fittings.frames, 3 * model, modelAxes[axis]));
  }
}

/** A vector's components along three axes in a row, and the vector that has such components. */
function within(frames: Vectors, first: i32, a: v128): v128 {
  return vector(dot(a, frames[first]), dot(a, frames[first + 1]), dot(a, frames[first + 2]));
}

function along(frames: Vectors, first: i32, a: v128): v128 {
  return addScaled(addScaled(scale(frames[first], xOf(a)), frames[first + 1], yOf(a)), frames[first + 2], zOf(a));
}

/** Two threads may both measure a node, and then write the same. */
function measureNode(at: i32, shell: i32, face: i32, column: i32, row: i32): void {
  const across = modelAxes[((face >> 1) + 1) % 3];
  const middle = scale(modelAxes[face >> 1], face & 1 ? -1 : 1);
  const toward = addScaled(addScaled(middle, across, placeOf(column)), modelAxes[((face >> 1) + 2) % 3], placeOf(row));
  measure(model, normalize(toward), SHELL_STEP * (shell as f32), across);
  fittings.webs[at] = intensity;
  fittings.webs[at + 1] = within(modelAxes, 0, shift);
  atomic.store<i32>(fittings.webs.slot(at) + 12, reinterpret<i32>(1 as f32));
}

/** Finds how the chosen fitting looks from a point, between the eight nodes around that. */
export function readWeb(point: v128): void {
  const span = sub(point, clusters.centers[chosen]);
  const local = within(axes, 0, span);
  const size = f32x4.abs(local);
  const axis = xOf(size) > max(yOf(size), zOf(size)) ? 0 : yOf(size) > zOf(size) ? 1 : 2;
  const turned =
    axis === 0
      ? local
      : axis === 1
        ? vector(yOf(local), zOf(local), xOf(local))
        : vector(zOf(local), xOf(local), yOf(local));
  const face = 2 * axis + ((xOf(turned) < 0) as i32);
  const s = yOf(turned) / abs(xOf(turned));
  const t = zOf(turned) / abs(xOf(turned));
  const depth = radiusOf(chosen) / (SHELL_STEP * length(span));
  const column = nodeBefore(s);
  const row = nodeBefore(t);
  const shell = min(SHELLS - 2, depth as i32);
  const right = (s - placeOf(column)) / (placeOf(column + 1) - placeOf(column));
  const down = (t - placeOf(row)) / (placeOf(row + 1) - placeOf(row));
  const inward = min<f32>(1, depth - (shell as f32));
  const first = fittings.firstNodes[model] + ((6 * shell + face) * SIDE + row) * SIDE + column;
  let light = splat(0);
  let offset = splat(0);
  for (let i = 0; i < 8; i++) {
    const at = 2 * (first + (i & 1) + ((i >> 1) & 1) * SIDE + (i >> 2) * 6 * SIDE * SIDE);
    if (!atomic.load<i32>(fittings.webs.address(at) + 12))
      measureNode(at, shell + (i >> 2), face, column + (i & 1), row + ((i >> 1) & 1));
    const weight = (i & 1 ? right : 1 - right) * (i & 2 ? down : 1 - down) * (i & 4 ? inward : 1 - inward);
    light = addScaled(light, fittings.webs[at], weight);
    offset = addScaled(offset, fittings.webs[at + 1], weight * sum(fittings.webs[at]));
  }
  const zoom = radiusOf(chosen) / radiusOf(fittings.roots[model]);
  seenIntensity = withW(scale(light, zoom * zoom), 0);
  seenCenter = addScaled(clusters.centers[chosen], along(axes, 0, offset), zoom / (sum(light) + 1e-30));
}
