import type { Arena } from '../arena.js';
import { type Data, jobs, WAVE } from '../boundary.js';
import type { Kernel } from '../kernel.js';
import type { World } from './bvh.js';

export type Rays = Data['rays'];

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
  return jobs[job](kernel, Math.ceil(rays.count / WAVE), { ...world, rays, random: { seed: 0 } });
}
