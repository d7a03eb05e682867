import type { Arena } from '../arena.js';
import type { Kernel } from '../kernel.js';
import type { World } from './bvh.js';

export interface Rays {
  count: number;
  /** Vectors, from the scene's origin. */
  origins: Float32Array;
  /** Unit vectors, with the ray's length in the fourth lane. */
  directions: Float32Array;
  /** For `castRays`: twice the triangle that was hit, plus 1 for its back; or -1. */
  faces: Int32Array;
  /** The distance to the hit for `castRays`, and the share of light that gets through for `castShadowRays`. */
  results: Float32Array;
}

const BATCH = 256;

export function allocateRays(arena: Arena, count: number): Rays {
  return {
    count,
    origins: arena.vectors(count),
    directions: arena.vectors(count),
    faces: arena.array(Int32Array, count),
    results: arena.array(Float32Array, count),
  };
}

export function cast(kernel: Kernel, world: World, job: 'castRays' | 'castShadowRays', rays: Rays): Promise<void> {
  return kernel.run(job, Math.ceil(rays.count / BATCH), { ...world, rays });
}
