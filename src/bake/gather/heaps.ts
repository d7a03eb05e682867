import type { Kernel } from '../../compute/kernel.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { chartOfTile } from '../atlas/tiles.js';
import { collectUntinted, type Hits } from '../matrix/hemisphere.js';

/** The share of its rays that a cell loses, if all that it sees is the thriftiest of heaps. */
const MOST_SPARED = 0.6;

/** Takes rays from the cells of larger charts that see little but a heap of small ones, whose patchy shade hides noise. */
export async function spareShadeOfHeaps(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Hits,
  cells: Patches,
  rays: Float32Array,
): Promise<void> {
  const { thrifts } = sampled.charts;
  if (!thrifts.some((thrift) => thrift > 1)) return;
  const thriftOf = (tile: number): number => thrifts[chartOfTile(sampled, tiles.patches, tile)];
  await kernel.arena.scope(async () => {
    const table = kernel.arena.vectors(tiles.targets);
    for (let tile = 0; tile < tiles.patches.count; tile++) {
      table[4 * tile] = 1 - 1 / thriftOf(tile);
      table[4 * tile + 1] = 1;
    }
    const seen = await collectUntinted(kernel, tiles, table);
    for (let cell = 0; cell < cells.count; cell++) {
      const tile = tiles.patches.ofTexel[cells.anchors[cell]];
      if (tile >= 0 && thriftOf(tile) === 1 && seen[4 * tile + 1] > 0)
        rays[cell] *= 1 - (MOST_SPARED * seen[4 * tile]) / seen[4 * tile + 1];
    }
  });
}
