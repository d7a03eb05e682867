import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, type Patches, reflect } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { addGlow, createCollector } from '../matrix/hemisphere.js';
import { sum } from '../solve/first-light.js';
import type { TileLight } from '../solve/tile-system.js';
import type { Cells } from './cells.js';
import { denoise, Smoother } from './denoise.js';
import { gatherVirtualLights } from './virtual-lights.js';

/**
 * Adds the sky's light and all bounced light to a layer's texels. The cells start from the solved tiles; each pass
 * then gathers from the cells themselves, along the same rays, so the last bounces are as fine as the cells are.
 * With no passes, nothing bounces.
 */
export async function gather(
  kernel: Kernel,
  sampled: SampledScene,
  cells: Cells,
  layer: LitLayer,
  { tiles, solved, passes, sampling }: { tiles: Patches; solved: TileLight; passes: number; sampling: Sampling },
): Promise<void> {
  const { arena } = kernel;
  const { hits, neighbourhood } = cells;
  const { patches } = hits;
  await arena.scope(async () => {
    const collect = createCollector(kernel, hits);
    const reflected = await reflect(kernel, sampled, patches, [layer.texels, layer.hiddenTexels]);
    const virtual = await gatherVirtualLights(kernel, sampled, tiles, solved, cells, sampling);
    const shown = addGlow(new Float64Array(4 * hits.targets), sampled, patches, layer.shown);
    const everything = addGlow(shown.slice(), sampled, patches, layer.hidden);
    const smoother = new Smoother(kernel, neighbourhood);
    let gathered: Float64Array = Float64Array.from(
      await averageTiles(kernel, sampled, patches, tiles, arena.copy(Float32Array, solved.gathered)),
    );
    for (let pass = Math.min(1, passes); pass <= passes; pass++) {
      const radiosity = (pass < passes ? everything : shown).slice();
      for (let i = 0; pass > 0 && i < reflected.length; i++)
        radiosity[i] += Math.max(0, reflected[i] + patches.colors[i] * gathered[i]);
      for (let i = 0; i < radiosity.length; i += 4)
        radiosity[i + 3] = radiosity[i] + radiosity[i + 1] + radiosity[i + 2];
      gathered = sum(await collect(radiosity), virtual);
    }
    await denoise(smoother, gathered);
    await smoother.fit(gathered);
    const smoothing = { ...smoother.arrays, irradiance: layer.texels };
    await jobs.spreadCell(kernel, patches.count, { ...sampled, ...neighbourhood, smoothing });
  });
}
