// Rays that the host asks for directly.

import { seedOf } from '../sampling.kernel';
import { wOf, yOf } from '../vector.kernel';
import { hitDistance, hitFace } from './hit.kernel';
import { faceOf, hitOf } from './intersect.kernel';
import { WAVE } from './steps.kernel';
import { rays } from './tables.kernel';
import { nearestHit, transmittance } from './traverse.kernel';
import { hasStrayed, putRay, traceWave, waveHit } from './wave.kernel';

/** @job For each wave of rays: the nearest face (twice the triangle, plus 1 for its back; or -1) and its distance. */
export function castRays(wave: i32): void {
  const first = wave * WAVE;
  const end = min(rays.count, first + WAVE);
  for (let i = first; i < end; i++)
    putRay(i - first, rays.origins[i], rays.directions[i], wOf(rays.directions[i]), seedOf(i) | 1);
  traceWave(end - first);
  for (let i = first; i < end; i++) {
    let hit = waveHit(i - first);
    if (
      hasStrayed(i - first) &&
      nearestHit(rays.origins[i], rays.directions[i], wOf(rays.directions[i]), seedOf(i) | 1)
    )
      hit = hitOf(hitFace(), hitDistance, 0, 0);
    rays.faces[i] = max(-1, faceOf(hit));
    rays.results[i] = faceOf(hit) < 0 ? Infinity : yOf(hit);
  }
}

/** @job For each wave of rays: the share of light that gets along each ray. */
export function castShadowRays(wave: i32): void {
  for (let i = wave * WAVE; i < min(rays.count, (wave + 1) * WAVE); i++) {
    rays.results[i] = transmittance(rays.origins[i], rays.directions[i], wOf(rays.directions[i]));
  }
}
