import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, type Patches, reflect } from '../atlas/patches.js';
import { sumOf, weightedMean } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import { addTransmitted } from '../atlas/twins.js';
import { gatherCaustics } from '../caustics/caustics.js';
import type { LitLayer } from '../lights/direct-light.js';
import { glows } from '../lights/layers.js';
import { addGlow, collect } from '../matrix/hemisphere.js';
import type { TileLight } from '../solve/tile-system.js';
import type { Cells } from './cells.js';
import { denoise, spread } from './denoise.js';
import type { Scouted } from './scouts.js';
import { type CellLight, gatherSlopes } from './slopes.js';
import { gatherVirtualLights } from './virtual-lights.js';

interface Gathering {
  tiles: Patches;
  solved: TileLight;
  scouted?: Scouted;
  indirect: boolean;
  sampling: Sampling;
}

const MAX_PASSES = 24;
/** The passes end once less than this share of the surface still changes. A mean change would hide a stairwell. */
const UNSETTLED = 0.008;
/** Light below this share of the mean may be the solver's error, which no number of passes settles. */
const FAINT = 1e-4;

/**
 * The cells start from the solved tiles; each pass then gathers from the cells themselves, along the same rays, so the
 * last bounces are as fine as the cells are. Light that has come far, as down a stair, needs the most passes.
 */
async function lightCells(
  kernel: Kernel,
  sampled: SampledScene,
  cells: Cells,
  layer: LitLayer,
  { tiles, solved, scouted, indirect, sampling }: Gathering,
): Promise<CellLight> {
  const { arena } = kernel;
  const { hits, neighbourhood } = cells;
  const { patches } = hits;
  const { virtual, moments } = await gatherVirtualLights(kernel, sampled, tiles, scouted, cells, sampling);
  const gathered = await averageTiles(kernel, sampled, patches, tiles, solved.gathered);
  await gatherCaustics(kernel, sampled, patches, layer, scouted, { virtual, gathered }, sampling);
  const reflected = await reflect(kernel, sampled, patches, [layer.texels, layer.hiddenTexels]);
  const shown = addGlow(arena.vectors(hits.targets), sampled, patches, layer.shown);
  const hides = glows(layer.hidden);
  const everything = hides ? addGlow(arena.copy(Float32Array, shown), sampled, patches, layer.hidden) : shown;
  const [radiosity, collected] = [hits.targets, patches.count].map((count) => arena.uncleared(Float32Array, 4 * count));
  const settling = {
    unsettled: arena.array(Float32Array, patches.count),
    tolerance: sampling.effort.passChange,
    faint: FAINT * weightedMean(solved.irradiance, tiles.gradedWeights),
  };
  const settled = UNSETTLED * sumOf(patches.gradedWeights);
  const passes = async (glow: Float32Array, most: number): Promise<void> => {
    const passing = { collected, virtual, gathered, reflected, glow, radiosity, ...settling };
    const fixed = indirect ? 4 * patches.count : 0;
    radiosity.set(glow.subarray(fixed), fixed);
    for (let done = 0; done < most; done++) {
      if (indirect) {
        await jobs.shineCell(kernel, patches.count, { patches, passing });
        await addTransmitted(kernel, sampled, patches, gathered, radiosity);
      }
      await collect(kernel, hits, radiosity, collected);
      await jobs.totalCell(kernel, patches.count, { ...neighbourhood, passing });
      if (sumOf(settling.unsettled) < settled) break;
    }
  };
  if (indirect) await passes(everything, MAX_PASSES);
  if (!indirect || hides) await passes(shown, 1);
  return { radiosity, moments, gathered };
}

/** Adds the sky's light and all bounced light to a layer's texels. */
export function gather(
  kernel: Kernel,
  sampled: SampledScene,
  cells: Cells,
  layer: LitLayer,
  gathering: Gathering,
): Promise<void> {
  return kernel.arena.scope(async () => {
    const light = await kernel.arena.compact(() => lightCells(kernel, sampled, cells, layer, gathering));
    await denoise(kernel, cells.neighbourhood, light.gathered);
    await spread(kernel, sampled, cells.neighbourhood, light.gathered, layer.texels);
    if (layer.directions) await gatherSlopes(kernel, sampled, cells, light, layer.directions.slopes);
  });
}
