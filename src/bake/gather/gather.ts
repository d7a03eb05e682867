import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { average, averageTiles, type Patches, reflect } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { addTransmitted } from '../atlas/twins.js';
import { gatherCaustics } from '../caustics/caustics.js';
import type { LitLayer } from '../lights/direct-light.js';
import { addGlow, createCollector } from '../matrix/hemisphere.js';
import { sum } from '../solve/first-light.js';
import type { TileLight } from '../solve/tile-system.js';
import type { Cells } from './cells.js';
import { denoise, Smoother } from './denoise.js';
import type { Neighbourhood } from './neighbours.js';
import type { Scouted } from './scouts.js';
import { gatherVirtualLights } from './virtual-lights.js';

/** The most that a cell's plane is scaled by, either way, to undo what blending does to its mean. */
const MAX_CORRECTION = 1.5;

/**
 * Adds the blend of the cells' planes to the texels. Where light is steep, a blend moves it from cell to cell and
 * makes more of it; so a trial blend is measured first, and each plane is scaled to make up for that.
 */
async function spread(
  kernel: Kernel,
  sampled: SampledScene,
  neighbourhood: Neighbourhood,
  planes: Smoother['arrays'],
  texels: Float32Array,
): Promise<void> {
  const { patches } = neighbourhood;
  const blendInto = (irradiance: Float32Array): Promise<void> =>
    jobs.spreadCell(kernel, patches.count, { ...sampled, ...neighbourhood, smoothing: { ...planes, irradiance } });
  const trial = kernel.arena.vectors(sampled.texels.count);
  await blendInto(trial);
  const blended = await average(kernel, sampled, patches, trial);
  const { values, slopes } = planes;
  for (let i = 0; i < values.length; i++) {
    if (!(blended[i] > 0)) continue;
    const factor = Math.min(MAX_CORRECTION, Math.max(1 / MAX_CORRECTION, values[i] / blended[i]));
    const slope = 8 * (i >> 2) + (i & 3);
    values[i] *= factor;
    slopes[slope] *= factor;
    slopes[slope + 4] *= factor;
  }
  await blendInto(texels);
}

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
  {
    tiles,
    solved,
    scouted,
    passes,
    sampling,
  }: { tiles: Patches; solved: TileLight; scouted?: Scouted; passes: number; sampling: Sampling },
): Promise<void> {
  const { arena } = kernel;
  const { hits, neighbourhood } = cells;
  const { patches } = hits;
  await arena.scope(async () => {
    const collect = createCollector(kernel, hits);
    const virtual = await gatherVirtualLights(kernel, sampled, tiles, scouted, cells, sampling);
    await gatherCaustics(kernel, sampled, patches, layer, scouted?.virtualLights, virtual, sampling);
    const reflected = await reflect(kernel, sampled, patches, [layer.texels, layer.hiddenTexels]);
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
      if (pass > 0) await addTransmitted(kernel, sampled, patches, gathered, radiosity);
      for (let i = 0; i < radiosity.length; i += 4)
        radiosity[i + 3] = radiosity[i] + radiosity[i + 1] + radiosity[i + 2];
      gathered = sum(await collect(radiosity), virtual);
    }
    await denoise(smoother, gathered);
    await smoother.fit(gathered);
    await spread(kernel, sampled, neighbourhood, smoother.arrays, layer.texels);
  });
}
