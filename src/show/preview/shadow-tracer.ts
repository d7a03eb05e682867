import { loadKernel } from '../../compute/node/load-kernel.js';
import { buildWorld } from '../../compute/rays/bvh.js';
import { allocateRays, cast } from '../../compute/rays/rays.js';
import type { Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import { length, vectorAt } from '../../model/geometry/vector.js';

/**
 * Takes segments of nine numbers: a surface point (from the bake's origin), its face normal, and the vector from it
 * to a light. Gives the share of light that gets through each. Calls must not overlap.
 */
export type ShadowTracer = (segments: Float32Array) => Promise<Float32Array>;

/** How far off its surface a ray starts, as a share of the scene's radius. A rasterized point is only so exact. */
const MARGIN = 2e-5;

/** Traces shadows through a finished bake, for the highlights of a preview. */
export async function createShadowTracer(bake: Bake, workers: Workers): Promise<ShadowTracer> {
  const kernel = await loadKernel(workers);
  const parts = bake.surfaces.flatMap(({ meshes, material }) =>
    meshes.filter(({ back }) => !back).map((mesh) => ({ mesh, material })),
  );
  const world = await buildWorld(kernel, parts, bake.materials);
  const { origin, radius } = world.triangles;
  return (segments) =>
    kernel.arena.scope(async () => {
      const rays = allocateRays(kernel.arena, segments.length / 9);
      for (let i = 0; i < rays.count; i++) {
        const distance = length(vectorAt(segments, 3 * i + 2));
        for (let axis = 0; axis < 3; axis++) {
          rays.origins[4 * i + axis] =
            segments[9 * i + axis] - origin[axis] + segments[9 * i + 3 + axis] * MARGIN * radius;
          rays.directions[4 * i + axis] = segments[9 * i + 6 + axis] / distance;
        }
        rays.directions[4 * i + 3] = distance - 2 * MARGIN * radius;
      }
      await cast(kernel, world, 'castShadowRays', rays);
      return rays.results.slice();
    });
}
