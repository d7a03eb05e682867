// Rays that the host asks for directly.

import { seedOf } from '../sampling.kernel';
import { wOf } from '../vector.kernel';
import { hitDistance, hitFace } from './hit.kernel';
import { rays } from './tables.kernel';
import { nearestHit, transmittance } from './traverse.kernel';

/** Rays in one item of these jobs. @shared */
export const RAY_BATCH = 256;

/** @job For each batch: the nearest face (twice the triangle, plus 1 for its back; or -1) and its distance. */
export function castRays(batch: i32): void {
  for (let i = batch * RAY_BATCH; i < min(rays.count, (batch + 1) * RAY_BATCH); i++) {
    const found = nearestHit(rays.origins[i], rays.directions[i], wOf(rays.directions[i]), seedOf(i) | 1);
    rays.faces[i] = found ? hitFace() : -1;
    rays.results[i] = found ? hitDistance : Infinity;
  }
}

/** @job For each batch: the share of light that gets along each ray. */
export function castShadowRays(batch: i32): void {
  for (let i = batch * RAY_BATCH; i < min(rays.count, (batch + 1) * RAY_BATCH); i++) {
    rays.results[i] = transmittance(rays.origins[i], rays.directions[i], wOf(rays.directions[i]));
  }
}
