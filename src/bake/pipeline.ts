import type { Kernel } from '../compute/kernel.js';
import type { Bake } from '../model/bake.js';
import type { SizedScene } from '../model/scene.js';
import { type Layout, layOut } from './layout.js';
import type { Extras, RayCache } from './light-layout.js';
import { planGrids } from './probes/grids.js';
import type { Stages } from './stages.js';

export type { Extras };

/** What one bake leaves for the next, if only lights, colours or cameras change. It lies in the kernel's arena. */
export interface BakeCache extends RayCache {
  layout?: Layout;
}

/** The pipeline, from a scene to a bake. It fills in whatever `cache` lacks, and reuses the rest. */
export async function computeBake(
  kernel: Kernel,
  scene: SizedScene,
  extras: Extras,
  stages: Stages,
  cache: BakeCache = {},
): Promise<Bake> {
  const grids = planGrids(scene);
  kernel.onProgress = (share) => stages.report(share);
  // The later stages load while the workers sample the texels. A failure is thrown when they are needed.
  kernel.meanwhile = () => import('./light-layout.js').catch(() => {});
  cache.layout ??= await layOut(kernel, scene, stages);
  const { lightLayout } = await import('./light-layout.js');
  return lightLayout(kernel, { scene, layout: cache.layout, grids }, extras, stages, cache);
}
