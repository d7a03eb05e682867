import type { Kernel } from '../../compute/kernel.js';
import type { Surfaces } from './texels.js';

/** Points where smooth surface crosses from one chart to another. */
export interface Seams {
  /** Of charts. */
  count: number;
  /** Each chart's points in `pairs`. */
  starts: Int32Array;
  ends: Int32Array;
  /** Two vectors a point: the texels that filtering reads on each side. */
  pairs: Float32Array;
}

export async function findSeams(kernel: Kernel, surfaces: Surfaces): Promise<Seams> {
  const { count } = surfaces.charts;
  const [starts, ends] = [kernel.arena.array(Int32Array, count + 1), kernel.arena.array(Int32Array, count)];
  await kernel.run('countSeams', count, { ...surfaces, seams: { ends } });
  for (let chart = 0; chart < count; chart++) starts[chart + 1] = starts[chart] + ends[chart];
  const seams = { count, starts, ends, pairs: kernel.arena.vectors(2 * starts[count]) };
  await kernel.run('findSeams', count, { ...surfaces, seams });
  return seams;
}

/**
 * Readies the texels' irradiance for bilinear filtering: fills those that are buried or empty, seals thin walls,
 * and stitches seams. `tiles`, the tile of each texel, is filled in the same way.
 */
export async function mend(
  kernel: Kernel,
  surfaces: Surfaces,
  seams: Seams,
  irradiance: Float32Array,
  tiles: Int32Array,
): Promise<void> {
  const { arena } = kernel;
  const free = arena.mark();
  const { count } = surfaces.texels;
  const repair = { irradiance, tiles, rings: arena.array(Uint8Array, count), queue: arena.array(Int32Array, count) };
  await kernel.run('repairChart', surfaces.charts.count, { ...surfaces, repair });
  await kernel.run('stitchSeams', 1, { seams, repair });
  free();
}
