import type { Kernel } from '../../compute/kernel.js';
import { boundsOf, subtract } from '../../model/geometry/vector.js';
import type { Scene } from '../../model/scene.js';
import type { SampledScene } from '../atlas/texels.js';
import { cutFacets, type Facet, groupFacets } from './facets.js';

/** The facets of one connected component of one material. */
export interface Emitter {
  material: number;
  facets: Facet[];
  /** Whether the emitter is so large that gather rays find it well, as they do the sky. */
  broad: boolean;
}

/** Emitters of like brightness are broad once they cover this share of the scene's surface. */
const BROAD = 1 / 8;

/** The area that a ray has to choose from: the surfaces', or that of the box around them if the scene is sparse. */
function areaInView({ vertices }: SampledScene, tileArea: number): number {
  const { positions } = vertices;
  const { min, max } = boundsOf([positions.filter((_, i) => i % 4 < 3)]);
  const [x, y, z] = subtract(max, min);
  return Math.max(tileArea, 2 * (x * y + y * z + z * x));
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
  const byMaterial = [...groupFacets(all, ({ triangle }) => sampled.triangles.material[triangle])].map(
    ([material, facets]) => {
      const strengths = facets.map(({ radiance }) => radiance[0] + radiance[1] + radiance[2]);
      const peak = strengths.reduce((a, b) => Math.max(a, b));
      // A texture's bright part may be a small share of its surface.
      const shining = facets.reduce((sum, facet, i) => sum + (facet.area * strengths[i]) / peak, 0);
      return { material, facets, peak, shining };
    },
  );
  const needed = BROAD * areaInView(sampled, tileArea);
  return byMaterial.flatMap(({ material, facets, peak }) => {
    const alike = byMaterial.filter(
      (other) =>
        other.peak < 4 * peak &&
        peak < 4 * other.peak &&
        scene.materials[other.material].group === scene.materials[material].group,
    );
    // Rays that turn at an emitter, or pass it, would not find its light.
    const { mirror, ior, transmission } = scene.materials[material];
    const broad = !mirror && !ior && transmission < 1 && alike.reduce((sum, { shining }) => sum + shining, 0) >= needed;
    const groups = groupFacets(facets, ({ triangle }) => sampled.components.ofTriangle[triangle]);
    return [...groups.values()].map((members) => ({ material, facets: members, broad }));
  });
}
