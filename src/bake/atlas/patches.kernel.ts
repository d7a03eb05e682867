// Patches are connected groups of texels: the tiles of the solve, and the cells of the gather.

import { Floats } from '../../compute/arrays.kernel';
import { colorAt, emissionAt, pointAt } from '../../compute/rays/surface.kernel';
import { materials, triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  cross,
  dot,
  length,
  mul,
  normalize,
  scale,
  splat,
  sub,
  sum,
  withW,
  wOf,
  xOf,
  yOf,
} from '../../compute/vector.kernel';
import { averaging, charts, frames, patches, texels } from './tables.kernel';
import { chartAxis, chartPoint, columnOf, isSensor, rowOf } from './texel.kernel';

declare namespace taking {
  const ofTiles: Floats;
  const ofCells: Floats;
}

export function chartOf(texel: i32): i32 {
  return charts.ofFace[texels.faces[texel]];
}

/** Whether its texels have one normal, but for rounding. */
export function isFlat(patch: i32): bool {
  return wOf(patches.normals[patch]) < 1e-4;
}

/** @job For each patch: its centre, normal and anchor. Means are by area that light can meet. */
export function measurePatch(patch: i32): void {
  const first = patches.members[patches.first[patch]];
  let offset = splat(0);
  let normal = splat(0);
  let weight: f32 = 0;
  let area: f32 = 0;
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    const texel = patches.members[at];
    offset = addScaled(offset, sub(texels.origins[texel], texels.origins[first]), texels.weights[texel]);
    normal = addScaled(normal, texels.normals[texel], texels.weights[texel]);
    weight += texels.weights[texel];
    area += wOf(texels.origins[texel]);
  }
  const center = addScaled(texels.origins[first], offset, 1 / weight);
  const unit = normalize(scale(normal, 1 / weight));
  let bend: f32 = 0;
  let nearest: f32 = Infinity;
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    const texel = patches.members[at];
    const span = sub(texels.origins[texel], center);
    bend = max(bend, length(sub(texels.normals[texel], unit)));
    if (dot(span, span) < nearest) patches.anchors[patch] = texel;
    nearest = min(nearest, dot(span, span));
  }
  patches.centers[patch] = center;
  patches.normals[patch] = withW(unit, bend);
  patches.weights[patch] = weight;
  patches.areas[patch] = area;
  const grade: f32 = isSensor(first) ? 1 : charts.grades[chartOf(first)];
  patches.gradedWeights[patch] = weight / (grade * grade);
}

/** @job For each patch: its mean albedo and emission. */
export function paintPatch(patch: i32): void {
  let color = splat(0);
  let emission = splat(0);
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    const texel = patches.members[at];
    const face = texels.faces[texel];
    if (face < 0) break;
    const share = texels.weights[texel] / patches.weights[patch];
    color = addScaled(color, colorAt(face >> 1, texels.u[texel], texels.v[texel]), share);
    if (face & 1 && !materials.emitsBoth[triangles.material[face >> 1]]) continue;
    emission = addScaled(emission, emissionAt(face >> 1, texels.u[texel], texels.v[texel]), share);
  }
  patches.colors[patch] = f32x4.pmin(color, splat(materials.maxAlbedo));
  patches.emissions[patch] = emission;
}

/** @job For each patch: the mean of a value that each texel has. */
export function averagePatch(patch: i32): void {
  let total = splat(0);
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    total = addScaled(total, averaging.values[patches.members[at]], texels.weights[patches.members[at]]);
  }
  averaging.means[patch] = scale(total, 1 / patches.weights[patch]);
}

/**
 * @job For each patch: adds the mean of albedo times a value that each texel has, which is not the product of their
 * means. The fourth lane gets the mean square of that, summed over the channels.
 */
export function reflectPatch(patch: i32): void {
  let total = splat(0);
  for (let at = patches.first[patch]; at < patches.first[patch + 1]; at++) {
    const texel = patches.members[at];
    if (texels.faces[texel] < 0) break;
    const reflected = mul(averaging.values[texel], colorAt(texels.faces[texel] >> 1, texels.u[texel], texels.v[texel]));
    total = addScaled(total, withW(reflected, sum(reflected) * sum(reflected)), texels.weights[texel]);
  }
  averaging.means[patch] = addScaled(averaging.means[patch], total, 1 / patches.weights[patch]);
}

/** @job For each cell: the mean of a value that each tile has. */
export function averageTiles(cell: i32): void {
  let total = splat(0);
  for (let at = patches.first[cell]; at < patches.first[cell + 1]; at++) {
    const tile = averaging.tileOfTexel[patches.members[at]];
    if (tile >= 0) total = addScaled(total, averaging.values[tile], texels.weights[patches.members[at]]);
  }
  averaging.means[cell] = scale(total, 1 / patches.weights[cell]);
}

/** @job For each cell: the number that its anchor's tile has, or else 0. */
export function takeFromTile(cell: i32): void {
  const tile = averaging.tileOfTexel[patches.anchors[cell]];
  taking.ofCells[cell] = tile < 0 ? 0 : taking.ofTiles[tile];
}

/** The middle of a run of texels, and half its length, within the part of a chart's side that holds surface. */
function spanOf(first: i32, last: i32, side: i32): v128 {
  const rim: f32 = side > 1 ? 0.5 : 0.25;
  const low = max(first as f32, rim);
  const high = min((last + 1) as f32, (side as f32) - rim);
  return f32x4((low + high) / 2, (high - low) / 2, 0, 0);
}

/** @job For each tile: the rectangle of its texels, on the plane of its anchor, counter-clockwise from the front. */
export function frameTile(tile: i32): void {
  const anchor = patches.anchors[tile];
  const chart = chartOf(anchor);
  let left = charts.width[chart];
  let right = 0;
  for (let at = patches.first[tile]; at < patches.first[tile + 1]; at++) {
    left = min(left, columnOf(chart, patches.members[at]));
    right = max(right, columnOf(chart, patches.members[at]));
  }
  const across = spanOf(left, right, charts.width[chart]);
  const top = rowOf(chart, patches.members[patches.first[tile]]);
  const down = spanOf(top, rowOf(chart, patches.members[patches.first[tile + 1] - 1]), charts.height[chart]);
  const triangle = texels.faces[anchor] >> 1;
  const at = chartPoint(triangle, texels.u[anchor], texels.v[anchor]);
  const u = chartAxis(triangle, 0);
  const v = chartAxis(triangle, 1);
  const shift = addScaled(scale(u, xOf(across) - xOf(at)), v, xOf(down) - yOf(at));
  frames.centers[tile] = add(pointAt(triangle, texels.u[anchor], texels.v[anchor]), shift);
  frames.u[tile] = scale(u, yOf(across));
  frames.v[tile] = scale(v, dot(cross(u, v), patches.normals[tile]) < 0 ? -yOf(down) : yOf(down));
}
