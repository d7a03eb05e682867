// What a cluster of lights is, and how it looks from a box of surface.

import { Box, boxAt } from '../../compute/rays/box.kernel';
import { overlook } from '../../compute/rays/overlook.kernel';
import { aimShaft } from '../../compute/rays/shaft.kernel';
import { clamp, dot, length, scale, sub, sum, wOf } from '../../compute/vector.kernel';
import { clusters } from './tables.kernel';

// Bits of `clusters.kinds`. The first eight say that it has such members.
/** @shared */
export const POINTS: i32 = 1;
/** @shared */
export const SPOTS: i32 = 2;
/** @shared */
export const FACETS: i32 = 4;
/** @shared */
export const SUNS: i32 = 8;
/** Their light falls as 1 over the distance. @shared */
export const LINEAR: i32 = 16;
/** @shared */
export const SHADOWLESS: i32 = 32;
/** @shared */
export const RODS: i32 = 64;
/** They are points too. @shared */
export const BALLS: i32 = 128;
/** It fills its box, so it casts one soft shadow and not many. */
export const UNBROKEN: i32 = 256;
/** Its members are too unlike, or too few, ever to be taken as one light. */
export const APART: i32 = 512;
/** It has several solid emitters, which crowd every shaft to it with their own triangles. */
export const THICKET: i32 = 1024;
/** It is such a thicket, and some of those are fittings. */
export const FITTINGS: i32 = 2048;
/** It is a few facets of one radiance, in one plane. */
export const PANEL: i32 = 4096;

export function has(cluster: i32, kinds: i32): bool {
  return (clusters.kinds[cluster] & kinds) !== 0;
}

export function isLeaf(cluster: i32): bool {
  return clusters.children[cluster] < 0;
}

export function isBall(cluster: i32): bool {
  return has(cluster, BALLS) && isLeaf(cluster);
}

export function shapeOf(leaf: i32, index: i32): v128 {
  return clusters.shapes[3 * ~clusters.children[leaf] + index];
}

export function radianceOf(panel: i32): v128 {
  if (!isLeaf(panel)) return radianceOf(clusters.children[panel]);
  return scale(clusters.powers[panel], 1 / wOf(shapeOf(panel, 0)));
}

export function radiusOf(cluster: i32): f32 {
  return wOf(clusters.centers[cluster]);
}

/** The mean of its members' axes. */
export function forwardOf(cluster: i32): v128 {
  return scale(clusters.axes[cluster], wOf(clusters.powers[cluster]));
}

/** Aims the shaft from a box of surface at a cluster. */
export function aimAt(cluster: i32, surface: Box): void {
  aimShaft(surface, boxAt(clusters.boxes, cluster), has(cluster, SUNS));
  overlook(clusters.bodies, cluster, cluster + ((clusters.bodies[2 * cluster + 1] > 0) as i32), 0);
}

// The result of `strengthAt`.
/** No more than the distance between the cluster and the surface. */
export let gap: f32 = 0;

/**
 * Roughly the most irradiance, summed over the channels, that a cluster gives to surface within a box; and 0 only if
 * it gives none. The fourth lane of `normal` is how far the surface's unit normals may differ from it.
 */
export function strengthAt(cluster: i32, surface: Box, normal: v128): f32 {
  const box = boxAt(clusters.boxes, cluster);
  const power = sum(clusters.powers[cluster]);
  if (has(cluster, SUNS)) {
    gap = length(clusters.centers[cluster]);
    return power * clamp(dot(normal, clusters.centers[cluster]) / gap + wOf(normal), 0, 1);
  }
  const span = sub(box.center, surface.center);
  const distance = max<f32>(length(span), 1e-18);
  const toward = scale(span, 1 / distance);
  gap = max<f32>(distance - box.reach(toward) - surface.reach(toward), 0);
  const radius = radiusOf(cluster);
  const furthest = distance + 2 * radius + surface.radius;
  const height = dot(normal, span) + box.reach(normal) + surface.reach(normal) + wOf(normal) * furthest;
  if (height <= 0 || gap >= clusters.ranges[cluster]) return 0;
  const axis = clusters.axes[cluster];
  let lobe: f32 = 1;
  if (wOf(axis) > -1) {
    const ahead = box.reach(axis) + surface.reach(axis) - dot(axis, span);
    const cosine = ahead > gap ? (1 as f32) : ahead / (ahead > 0 ? gap : furthest);
    const spread = wOf(axis);
    if (cosine < spread) {
      if (!has(cluster, FACETS)) return 0;
      lobe = max<f32>(0, cosine * spread + sqrt<f32>((1 - cosine * cosine) * (1 - spread * spread)));
    }
  }
  // From within a cluster, or beside a lamp, this stays finite.
  const reach = max<f32>(gap + radius / 2, 1e-3 * furthest);
  return (
    (power * lobe * min<f32>(1, height / max<f32>(gap, reach / 2))) / (has(cluster, LINEAR) ? reach : reach * reach)
  );
}
