import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { World } from '../../compute/rays/bvh.js';
import type { Scene } from '../../model/scene.js';
import { groupBy } from './groups.js';
import type { Landmarks } from './landmarks.js';

/**
 * For each triangle, whether it is two-sided and its back can be seen. The inside of a closed or grounded object
 * cannot, unless something is in there; leaving it out saves texels, and lets the floor beneath count as buried.
 */
export async function findVisibleBacks(
  kernel: Kernel,
  scene: Scene,
  world: World,
  componentOf: Int32Array,
  landmarks: Landmarks,
): Promise<Uint8Array> {
  const { count, material } = world.triangles;
  const backs = new Uint8Array(count);
  const twoSided = scene.materials.map((one) => one.twoSided);
  if (!twoSided.includes(true)) return backs;
  return kernel.arena.scope(async () => {
    const numbers = kernel.arena.array(Int32Array, count);
    let componentCount = 0;
    for (let triangle = 0; triangle < count; triangle++) {
      numbers[triangle] = componentOf[triangle] === triangle ? componentCount++ : numbers[componentOf[triangle]];
    }
    const components = {
      ...groupBy(kernel.arena, numbers, componentCount),
      ofTriangle: numbers,
      boxes: kernel.arena.vectors(2 * componentCount),
      backSeen: kernel.arena.array(Uint8Array, componentCount),
    };
    for (let triangle = 0; triangle < count; triangle++)
      components.backSeen[numbers[triangle]] |= Number(twoSided[material[triangle]]);
    await jobs.boundComponent(kernel, componentCount, { ...world, components });
    await jobs.lookBehindComponent(kernel, componentCount, { ...world, components, landmarks });
    for (let triangle = 0; triangle < count; triangle++) {
      backs[triangle] = components.backSeen[numbers[triangle]] & Number(twoSided[material[triangle]]);
    }
    return backs;
  });
}
