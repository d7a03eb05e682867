import type { Kernel } from '../../compute/kernel.js';
import type { Scene } from '../../model/scene.js';
import type { SampledScene } from '../atlas/texels.js';
import { findBroad } from './broad.js';
import { cutFacets, type Facet, groupFacets } from './facets.js';

/** The facets of one connected component of one material. */
export interface Emitter {
  material: number;
  facets: Facet[];
  /** Whether gather rays find it well, as they do the sky. It is the same for all the emitters on a surface. */
  broad: boolean;
}

/** The surfaces that some emitters lie on. */
export function surfacesOf({ triangles }: SampledScene, emitters: readonly Emitter[]): Set<number> {
  const surfaces = new Set<number>();
  for (const { facets } of emitters) for (const { triangle } of facets) surfaces.add(triangles.surface[triangle]);
  return surfaces;
}

/** Finds the scene's emissive surfaces: one emitter for each connected component of one material. */
export async function findEmitters(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  tileArea: number,
): Promise<Emitter[]> {
  const all = await cutFacets(kernel, scene, sampled);
  if (all.length === 0) return [];
  const { triangles, components } = sampled;
  const broad = await findBroad(kernel, scene, sampled, all, tileArea);
  const kindOf = ({ triangle }: Facet): number =>
    2 * triangles.material[triangle] + Number(broad.has(triangles.surface[triangle]));
  return [...groupFacets(all, kindOf)].flatMap(([kind, facets]) => {
    const groups = groupFacets(facets, ({ triangle }) => components.ofTriangle[triangle]);
    return [...groups.values()].map((members) => ({ material: kind >> 1, facets: members, broad: kind % 2 === 1 }));
  });
}
