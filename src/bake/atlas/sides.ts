import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { World } from '../../compute/rays/bvh.js';
import type { Scene } from '../../model/scene.js';
import type { Landmarks } from './landmarks.js';

/**
 * For each triangle, whether it is two-sided and its back can be seen. The inside of a closed or grounded object
 * cannot, unless something is in there; leaving it out saves texels, and lets the floor beneath count as buried.
 */
export async function findVisibleBacks(
  kernel: Kernel,
  scene: Scene,
  world: World & { components: Data['components'] },
  landmarks: Landmarks,
): Promise<Uint8Array> {
  const { count, material } = world.triangles;
  const backs = new Uint8Array(count);
  // Within a solid, rays from its backs would be trapped by total reflection.
  const twoSided = scene.materials.map((one) => one.twoSided && !one.ior);
  if (!twoSided.includes(true)) return backs;
  return kernel.arena.scope(async () => {
    const { ofTriangle, first } = world.components;
    const seen = kernel.arena.array(Uint8Array, first.length - 1);
    for (let triangle = 0; triangle < count; triangle++)
      seen[ofTriangle[triangle]] |= Number(twoSided[material[triangle]]);
    await jobs.lookBehindComponent(kernel, seen.length, { ...world, landmarks, insides: { seen } });
    for (let triangle = 0; triangle < count; triangle++) {
      backs[triangle] = seen[ofTriangle[triangle]] & Number(twoSided[material[triangle]]);
    }
    return backs;
  });
}
