import type { Kernel } from '../../compute/kernel.js';
import { cutSquares } from './charts.js';
import { collectPatches, type Patches } from './patches.js';
import type { Surfaces } from './texels.js';

/** Cuts each chart into squares about `tileSize` across, and each square into its connected, unburied parts. */
export async function cutTiles(kernel: Kernel, surfaces: Surfaces, tileSize: number): Promise<Patches> {
  const { charts, texels } = surfaces;
  const squares = cutSquares(kernel.arena, charts, charts.count, (side, chart) =>
    Math.max(1, Math.round(side / Math.max(1, Math.round(tileSize / charts.texelSize[chart])))),
  );
  const ofTexel = kernel.arena.array(Int32Array, texels.count).fill(-1, charts.firstTexel[charts.count]);
  await kernel.run('labelSquare', squares.count, { ...surfaces, squares, patches: { ofTexel } });
  return collectPatches(kernel, surfaces, ofTexel);
}
