import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, SIGHTINGS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, type Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { PhotonLight } from '../photons/paths.js';
import type { TileLight } from '../solve/tile-system.js';
import type { Cells } from './cells.js';
import { Smoother } from './denoise.js';

/** Samples that measure a cell's noise. It takes fewer if its scouts found little, and some even if they found nothing. */
const PILOT = 12;
const UNSEEN = 2;
const MAX_SAMPLES = 2048;
/** Samples go by this power of the noise's power, and that by this power of a cell's size. */
const POWER = 0.65;
const SIZE = 0.3;
/** Samples in all, as a share of the cells' own rays. */
const BUDGET = 0.3;
/** Shadow rays for each sensor, and for all of them. */
const SENSOR_SAMPLES = { each: 2 ** 14, least: 256, all: 2 ** 21 };

/** One for each path that reflects any light. */
function listVirtualLights(arena: Arena, { paths, fluxes }: PhotonLight): Data['virtualLights'] {
  const lights = {
    count: 0,
    points: arena.vectors(paths.count),
    normals: arena.vectors(paths.count),
    fluxes: arena.vectors(paths.count),
    cumulative: arena.array(Float64Array, paths.count + 1),
  };
  for (let from = 0; from < fluxes.length; from += 4) {
    if (!(fluxes[from] + fluxes[from + 1] + fluxes[from + 2] > 0)) continue;
    for (let k = 0, to = 4 * lights.count++; k < 4; k++, to++) {
      lights.points[to] = paths.points[from + k];
      lights.normals[to] = paths.normals[from + k];
      lights.fluxes[to] = fluxes[from + k];
    }
  }
  return lights;
}

async function buildLightTree(kernel: Kernel, virtualLights: Data['virtualLights']): Promise<Data['lightTree']> {
  const [centers, axes, sizes] = [0, 1, 2].map(() => kernel.arena.vectors(2 * virtualLights.count));
  const lightTree = { centers, axes, sizes, links: kernel.arena.array(Int32Array, 6 * virtualLights.count) };
  await jobs.buildLightTree(kernel, 1, { virtualLights, lightTree });
  return lightTree;
}

function allocateScouts(arena: Arena, { count }: Patches, { first, gathered }: TileLight): Data['scouts'] {
  const irradiance = arena.array(Float32Array, count);
  for (let i = 0; i < gathered.length; i++) if (i % 4 < 3) irradiance[i >> 2] += gathered[i] + first.direct[i];
  const [counts, sightings] = [1, SIGHTINGS].map((size) => arena.array(Int32Array, size * count));
  return { irradiance, shares: arena.vectors(count), counts, sightings };
}

/**
 * How many more samples each cell needs, from the relative noise power that its `pilot` samples left. Where that would
 * be over the budget, the noisiest and largest cells get the most.
 */
function countSamples(
  { first }: Patches,
  pilot: Float32Array,
  power: Float32Array,
  noise: number,
  budget: number,
): Float32Array {
  const wanted = pilot.map((count, cell) => {
    const size = (first[cell + 1] - first[cell]) / 16;
    return Math.min(MAX_SAMPLES, count * ((power[4 * cell] * size ** SIZE) / noise ** 2) ** POWER);
  });
  const factor = Math.min(1, budget / wanted.reduce((a, b) => a + b, 0));
  return wanted.map((count, cell) => (count * factor > 2 * pilot[cell] ? Math.round(count * factor) : 0));
}

/**
 * The irradiance that bright tiles cast on each cell from beyond their near radius, with a sample of its noise.
 * A few samples first measure that noise. Cells that need more are then sampled anew.
 */
export async function gatherVirtualLights(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Patches,
  solved: TileLight,
  { hits, neighbourhood }: Cells,
  { effort, seed }: Sampling,
): Promise<Float32Array> {
  const { arena } = kernel;
  const cells = hits.patches;
  const result = new Float32Array(4 * cells.count);
  await arena.scope(async () => {
    const virtualLights = solved.photons && listVirtualLights(arena, solved.photons);
    if (!virtualLights?.count) return;
    const scouts = allocateScouts(arena, tiles, solved);
    const data = { ...sampled, virtualLights, lightTree: await buildLightTree(kernel, virtualLights), scouts };
    await jobs.scoutTile(kernel, tiles.count, { ...data, patches: tiles, random: { seed: ~seed } });
    const virtualGather = { samples: arena.array(Float32Array, cells.count), irradiance: arena.vectors(cells.count) };
    const sample = async (samples: Float32Array, round: number): Promise<void> => {
      virtualGather.samples.set(samples);
      const random = { seed: ~(seed + round) };
      await jobs.gatherVirtualLights(kernel, cells.count, {
        ...data,
        ...neighbourhood,
        guide: tiles,
        virtualGather,
        random,
      });
      for (let i = 0; i < result.length; i++) if (samples[i >> 2] > 0) result[i] = virtualGather.irradiance[i];
    };

    const smoother = new Smoother(kernel, neighbourhood);
    const shares = (await smoother.blur(await averageTiles(kernel, sampled, cells, tiles, scouts.shares))).slice();
    const sensors = sampled.charts.total - sampled.charts.count;
    const { each, least, all } = SENSOR_SAMPLES;
    const pilot = new Float32Array(cells.count)
      .map((_, cell) => Math.min(PILOT, 4 * PILOT * shares[4 * cell]) + UNSEEN * shares[4 * cell + 1])
      .fill(Math.max(least, Math.min(each, all / sensors)), cells.count - sensors);
    await sample(pilot, 1);

    const power = result.map((_, i) =>
      i % 4 === 0 && shares[i + 2] > 0 ? Math.min(1, (result[i + 3] / shares[i + 2]) ** 2) : 0,
    );
    const budget = Math.max(effort.virtualSamples, BUDGET * hits.rows.starts[cells.count]);
    await sample(
      countSamples(cells, pilot, await smoother.blur(await smoother.blur(power)), effort.virtualNoise, budget),
      2,
    );
  });
  return result;
}
