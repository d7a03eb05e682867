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
  pieceOf: Int32Array,
  landmarks: Landmarks,
): Promise<Uint8Array> {
  const { count, material } = world.triangles;
  const backs = new Uint8Array(count);
  const twoSided = scene.materials.map((one) => one.twoSided);
  if (!twoSided.includes(true)) return backs;
  const free = kernel.arena.mark();
  const numbers = kernel.arena.array(Int32Array, count);
  let pieceCount = 0;
  for (let triangle = 0; triangle < count; triangle++) {
    numbers[triangle] = pieceOf[triangle] === triangle ? pieceCount++ : numbers[pieceOf[triangle]];
  }
  const pieces = {
    ...groupBy(kernel.arena, numbers, pieceCount),
    ofTriangle: numbers,
    boxes: kernel.arena.vectors(2 * pieceCount),
    backSeen: kernel.arena.array(Uint8Array, pieceCount),
  };
  for (let triangle = 0; triangle < count; triangle++)
    pieces.backSeen[numbers[triangle]] |= Number(twoSided[material[triangle]]);
  await kernel.run('boundPiece', pieceCount, { ...world, pieces });
  await kernel.run('lookBehindPiece', pieceCount, { ...world, pieces, landmarks });
  for (let triangle = 0; triangle < count; triangle++) {
    backs[triangle] = pieces.backSeen[numbers[triangle]] & Number(twoSided[material[triangle]]);
  }
  free();
  return backs;
}
