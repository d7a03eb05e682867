// Rays that the host asks for directly.

import { seedOf } from '../sampling.kernel';
import { wOf, yOf } from '../vector.kernel';
import { faceOf } from './intersect.kernel';
import { WAVE } from './steps.kernel';
import { rays } from './tables.kernel';
import { transmittance } from './traverse.kernel';
import { putRay, traceWave, waveHit } from './wave.kernel';

/** @job For each wave of rays: the nearest face (twice the triangle, plus 1 for its back; or -1) and its distance. */
export function castRays(wave: i32): void {
  const first = wave * WAVE;
  const end = min(rays.count, first + WAVE);
  for (let i = first; i < end; i++)
    putRay(i - first, rays.origins[i], rays.directions[i], wOf(rays.directions[i]), seedOf(i) | 1);
  traceWave(end - first);
  for (let i = first; i < end; i++) {
    const hit = waveHit(i - first);
    rays.faces[i] = faceOf(hit);
    rays.results[i] = faceOf(hit) < 0 ? Infinity : yOf(hit);
  }
}

/** @job For each wave of rays: the share of light that gets along each ray. */
export function castShadowRays(wave: i32): void {
  for (let i = wave * WAVE; i < min(rays.count, (wave + 1) * WAVE); i++) {
    rays.results[i] = transmittance(rays.origins[i], rays.directions[i], wOf(rays.directions[i]));
  }
}
