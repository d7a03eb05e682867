import type { Surfaces } from '../atlas/texels.js';
import type { Kernel } from '../parallel/kernel.js';
import type { LitLayer, TileLight } from './bounces.js';
import type { Cells } from './cells.js';
import { addGlow, createCollector } from './hemisphere.js';
import { average, type Patches } from './patches.js';

/**
 * Adds the sky's light and all bounced light to a layer's texels. The cells start from the solved tiles; each pass
 * then gathers from the cells themselves, along the same rays, so the last bounces are as fine as the cells are.
 * With no passes, nothing bounces.
 */
export async function gather(
  kernel: Kernel,
  surfaces: Surfaces,
  { hits, neighbours, shapes }: Cells,
  layer: LitLayer,
  { tiles, solved, passes }: { tiles: Patches; solved: TileLight; passes: number },
): Promise<void> {
  const { arena } = kernel;
  const { patches } = hits;
  const free = arena.mark();
  const collect = createCollector(kernel, hits);
  const direct = await average(kernel, surfaces, patches, layer.texels);
  if (layer.hiddenTexels) {
    const hidden = await average(kernel, surfaces, patches, layer.hiddenTexels);
    for (let i = 0; i < direct.length; i++) direct[i] += hidden[i];
  }
  const shown = addGlow(new Float64Array(4 * hits.targets), surfaces, patches, layer.shown);
  const everything = addGlow(shown.slice(), surfaces, patches, layer.hidden);
  const smoothing = { means: arena.vectors(patches.count), values: arena.vectors(patches.count), slopes: arena.vectors(2 * patches.count), irradiance: layer.texels };
  const data = { ...surfaces, patches, neighbours, shapes, smoothing };
  smoothing.values.set(await average(kernel, surfaces, patches, arena.copy(Float32Array, solved.gathered), tiles.ofTexel));
  for (let pass = Math.min(1, passes); pass <= passes; pass++) {
    const radiosity = (pass < passes ? everything : shown).slice();
    for (let i = 0; pass > 0 && i < direct.length; i++) radiosity[i] += patches.colors[i] * Math.max(0, direct[i] + smoothing.values[i]);
    smoothing.means.set(await collect(radiosity));
    await kernel.run('fitCell', patches.count, data);
  }
  await kernel.run('spreadCell', patches.count, data);
  free();
}
