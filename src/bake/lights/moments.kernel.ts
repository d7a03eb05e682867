// Where direct light comes from. A light's slope is the share by which its irradiance rises as a normal tilts: the
// tangent of its angle from the normal, as a vector along the surface. A moment is a sum of slopes times luminances.

import { Vectors } from '../../compute/arrays.kernel';
import { addScaled, clamp, dot, length, scale, sub, vector, withW, wOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { has, radiusOf, SUNS } from './clusters.kernel';
import { EXTENT } from './covariance.kernel';
import { gridHeight, gridTexels, gridWidth } from './grid.kernel';
import { clusters } from './tables.kernel';

export declare namespace moments {
  const wanted: i32;
  /** For each texel, if they are wanted. The fourth lane is the sum of the luminances. */
  const sums: Vectors;
}

/** The least cosine that a slope divides by: for a light, and for one ray among many, whose noise must stay bounded. */
const LOWEST_LIGHT: f32 = 0.125;
export const LOWEST_RAY: f32 = 0.25;
/** The light of a lamp falls with the cosine of a tilt, and light from all around by this share as much. */
export const GATHERED_LOSS: f32 = 0.5;
/** The variance of the part of a wide source that lights a point, over its squared distance. */
const FOCUS: f32 = 0.35;

/** @inline */
export function luminanceOf(color: v128): f32 {
  return dot(color, vector(0.2126, 0.7152, 0.0722));
}

/** Of light that comes along a span, which is taken to rise by at least `height`. @inline */
export function slopeOf(span: v128, normal: v128, height: f32): v128 {
  const rise = dot(span, normal);
  return scale(addScaled(span, normal, -rise), 1 / (max(rise, height) + 1e-30));
}

/** Of a wide cluster, whose light seems to come from between its centre and its nearest point. */
function slopeOfWide(cluster: i32, toCenter: v128, normal: v128): v128 {
  let toNearest = toCenter;
  let height: f32 = 0;
  for (let k = 0; k < 3; k++) {
    const way = clusters.deviations[3 * cluster + k];
    toNearest = addScaled(toNearest, way, clamp(-dot(toCenter, way) / (dot(way, way) + 1e-30), -EXTENT, EXTENT));
    height = max(height, abs(dot(way, normal)));
  }
  const focus = FOCUS * dot(toNearest, toNearest) + 1e-30;
  let span = toCenter;
  for (let k = 0; k < 3; k++) {
    const way = clusters.deviations[3 * cluster + k];
    span = addScaled(span, way, clamp(-dot(toCenter, way) / (dot(way, way) + focus), -EXTENT, EXTENT));
  }
  return slopeOf(span, normal, max(min<f32>(height, sqrt(focus)), LOWEST_LIGHT * length(span)));
}

/** Adds the moment of the light that a cluster has just added to the grid's `totals`. */
export function addMoments(cluster: i32, totals: Vectors): void {
  const sun = has(cluster, SUNS);
  const wide = !sun && radiusOf(cluster) > 0;
  for (let place = 0; place < gridWidth * gridHeight; place++) {
    const texel = gridTexels[place];
    if (texel < 0) continue;
    const total = luminanceOf(totals[place]);
    const added = total - wOf(moments.sums[texel]);
    if (!(added > 0)) continue;
    const span = sun ? clusters.centers[cluster] : sub(clusters.centers[cluster], texels.origins[texel]);
    const normal = texels.normals[texel];
    const slope = wide ? slopeOfWide(cluster, span, normal) : slopeOf(span, normal, LOWEST_LIGHT * length(span));
    moments.sums[texel] = withW(addScaled(moments.sums[texel], slope, added), total);
  }
}
