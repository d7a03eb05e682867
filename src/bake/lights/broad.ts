// Which emissive surfaces are so broad that gather rays find them well, as they do the sky.
import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, boundsOf, scale, subtract } from '../../model/geometry/vector.js';
import type { Scene } from '../../model/scene.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import { type Facet, groupFacets, liftOf } from './facets.js';

/** Emitters of like brightness are broad once they cover this share of the scene's surface. */
const BROAD = 1 / 8;

/** The area that a ray has to choose from: the surfaces', or that of the box around them if the scene is sparse. */
function areaInView({ vertices }: SampledScene, tileArea: number): number {
  const { positions } = vertices;
  const { min, max } = boundsOf([positions.filter((_, i) => i % 4 < 3)]);
  const [x, y, z] = subtract(max, min);
  return Math.max(tileArea, 2 * (x * y + y * z + z * x));
}

/** The facets of the materials that, with others of like brightness, shine from this area. */
function widespread({ materials }: Scene, { triangles }: SampledScene, all: Facet[], needed: number): Facet[] {
  const byMaterial = [...groupFacets(all, ({ triangle }) => triangles.material[triangle])].map(([index, facets]) => {
    const strengths = facets.map(({ radiance }) => radiance[0] + radiance[1] + radiance[2]);
    const peak = strengths.reduce((a, b) => Math.max(a, b));
    // A texture's bright part may be a small share of its surface.
    const shining = facets.reduce((sum, facet, i) => sum + (facet.area * strengths[i]) / peak, 0);
    return { material: materials[index], facets, peak, shining };
  });
  return byMaterial.flatMap(({ material: { group, mirror, ior, transmission }, facets, peak }) => {
    const alike = byMaterial.filter(
      (other) => other.peak < 4 * peak && peak < 4 * other.peak && other.material.group === group,
    );
    // Rays that turn at an emitter, or pass it, would not find its light.
    return !mirror && !ior && transmission < 1 && totalOf(alike.map(({ shining }) => shining)) >= needed ? facets : [];
  });
}

/** The broad surfaces. A panel indoors is none, though a dome of its brightness may surround the house. */
export async function findBroad(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  all: Facet[],
  tileArea: number,
): Promise<Set<number>> {
  const { arena } = kernel;
  const { triangles } = sampled;
  const needed = BROAD * areaInView(sampled, tileArea);
  const candidates = groupFacets(
    widespread(scene, sampled, all, needed),
    ({ triangle }) => triangles.surface[triangle],
  );
  const small = [...candidates].filter(([, facets]) => totalOf(facets.map(({ area }) => area)) < needed);
  const facets = small.flatMap(([, own]) => own);
  return arena.scope(async () => {
    const [marks, narrow] = [0, 1].map(() => arena.array(Uint8Array, scene.surfaces.length));
    const [surfaces, first] = [0, 1].map((more) => arena.array(Int32Array, small.length + more));
    const [points, normals] = [0, 1].map(() => arena.vectors(facets.length));
    for (const surface of candidates.keys()) marks[surface] = 1;
    for (const [i, [surface, own]] of small.entries()) [surfaces[i], first[i + 1]] = [surface, first[i] + own.length];
    for (const [i, { triangle, center, normal }] of facets.entries()) {
      points.set(add(center, scale(normal, liftOf(triangles, triangle))), 4 * i);
      normals.set(normal, 4 * i);
    }
    const breadth = { candidates: marks, narrow, surfaces, first, points, normals };
    await jobs.judgeBreadth(kernel, small.length, { ...sampled, breadth });
    return new Set([...candidates.keys()].filter((surface) => !narrow[surface]));
  });
}
