import { type Data, FRAGMENT_BATCH, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { loadKernel } from '../../compute/node/load-kernel.js';
import { buildWorld, type World } from '../../compute/rays/bvh.js';
import { allocateRays, cast } from '../../compute/rays/rays.js';
import type { Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import { length, subtract, vectorAt } from '../../model/geometry/vector.js';
import type { View } from '../camera/view.js';
import { withDynamicLit } from './dynamic.js';
import { tabulateBaked } from './reflections.js';

/** What a band of a picture needs rays for, or their answers. */
export interface Traced {
  /**
   * Nine numbers each: a surface point (from the bake's origin), its face normal, and the vector from it to a light.
   * The answer is the share of light that gets through.
   */
  shadows: Float32Array;
  /** Three numbers each: x and y in the picture, and the depth there. The answer is RGB in cd/m². */
  reflections: Float32Array;
}

/** Calls must not overlap. */
export type Tracer = (wanted: Traced, view: View) => Promise<Traced>;

/** How far off its surface a ray starts, as a share of the scene's radius. A rasterized point is only so exact. */
const MARGIN = 2e-5;

async function traceShadows(kernel: Kernel, world: World, segments: Float32Array): Promise<Float32Array> {
  const { origin, radius } = world.triangles;
  const rays = allocateRays(kernel.arena, segments.length / 9);
  for (let i = 0; i < rays.count; i++) {
    const distance = length(vectorAt(segments, 3 * i + 2));
    for (let axis = 0; axis < 3; axis++) {
      rays.origins[4 * i + axis] = segments[9 * i + axis] - origin[axis] + segments[9 * i + 3 + axis] * MARGIN * radius;
      rays.directions[4 * i + axis] = segments[9 * i + 6 + axis] / distance;
    }
    rays.directions[4 * i + 3] = distance - 2 * MARGIN * radius;
  }
  await cast(kernel, world, 'castShadowRays', rays);
  return rays.results.slice();
}

async function traceReflections(
  kernel: Kernel,
  world: World & Pick<Data, 'baked'>,
  wanted: Float32Array,
  { eye, corner, stepX, stepY }: View,
): Promise<Float32Array> {
  const vectors = [subtract(eye, world.triangles.origin), corner, stepX, stepY].flatMap((vector) => [...vector, 0]);
  const [view, values] = [vectors, wanted].map((numbers) => kernel.arena.copy(Float32Array, numbers));
  const count = wanted.length / 3;
  await jobs.shadeFragments(kernel, Math.ceil(count / FRAGMENT_BATCH), {
    ...world,
    fragments: { count, view, values },
  });
  return values.slice();
}

/** Traces rays through a finished bake, for the highlights and reflections of a preview. */
export async function createTracer(given: Bake, workers: Workers): Promise<Tracer> {
  const bake = await withDynamicLit(given, workers);
  const kernel = await loadKernel(workers);
  // Which way a ray crosses a solid's face tells whether it goes in or out, so a dynamic one has no turned-over copy either.
  const parts = bake.surfaces.flatMap(({ meshes, material }) =>
    meshes.filter(({ back }) => !(back && bake.materials[material].ior)).map((mesh) => ({ mesh, material })),
  );
  const world = await buildWorld(kernel, parts, bake.materials);
  let baked: Data['baked'] | undefined;
  return ({ shadows, reflections }, view) => {
    if (reflections.length > 0) baked ??= tabulateBaked(kernel.arena, bake, parts, world.triangles);
    return kernel.arena.scope(async () => ({
      shadows: await traceShadows(kernel, world, shadows),
      reflections: baked ? await traceReflections(kernel, { ...world, baked }, reflections, view) : reflections,
    }));
  };
}
