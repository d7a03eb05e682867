import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { average, averageTiles, type Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { addGlow, createCollector } from '../matrix/hemisphere.js';
import type { TileLight } from '../solve/bounces.js';
import type { Cells } from './cells.js';
import { denoise, Smoother } from './denoise.js';

/**
 * Adds the sky's light and all bounced light to a layer's texels. The cells start from the solved tiles; each pass
 * then gathers from the cells themselves, along the same rays, so the last bounces are as fine as the cells are.
 * With no passes, nothing bounces.
 */
export async function gather(
  kernel: Kernel,
  sampled: SampledScene,
  { hits, neighbourhood }: Cells,
  layer: LitLayer,
  { tiles, solved, passes }: { tiles: Patches; solved: TileLight; passes: number },
): Promise<void> {
  const { arena } = kernel;
  const { patches } = hits;
  await arena.scope(async () => {
    const collect = createCollector(kernel, hits);
    const direct = await average(kernel, sampled, patches, layer.texels);
    if (layer.hiddenTexels) {
      const hidden = await average(kernel, sampled, patches, layer.hiddenTexels);
      for (let i = 0; i < direct.length; i++) direct[i] += hidden[i];
    }
    const shown = addGlow(new Float64Array(4 * hits.targets), sampled, patches, layer.shown);
    const everything = addGlow(shown.slice(), sampled, patches, layer.hidden);
    const smoother = new Smoother(kernel, neighbourhood);
    let gathered = await averageTiles(kernel, sampled, patches, tiles, arena.copy(Float32Array, solved.gathered));
    for (let pass = Math.min(1, passes); pass <= passes; pass++) {
      const radiosity = (pass < passes ? everything : shown).slice();
      for (let i = 0; pass > 0 && i < direct.length; i++)
        radiosity[i] += patches.colors[i] * Math.max(0, direct[i] + gathered[i]);
      for (let i = 0; i < radiosity.length; i += 4)
        radiosity[i + 3] = radiosity[i] + radiosity[i + 1] + radiosity[i + 2];
      const means = await collect(radiosity);
      if (pass === passes) await denoise(smoother, means);
      gathered = await smoother.fit(means);
    }
    const smoothing = { ...smoother.arrays, irradiance: layer.texels };
    await jobs.spreadCell(kernel, patches.count, { ...sampled, ...neighbourhood, smoothing });
  });
}
