import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Effort, Sampling } from '../../model/effort.js';
import { averageTiles, collectPatches, type Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { binDirections } from '../lights/sky.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { allocateHits, allocateRowIndex, collect, type Hits } from '../matrix/hemisphere.js';
import { Smoother } from './denoise.js';
import type { Guidance } from './guidance.js';
import { findNeighbours, type Neighbourhood } from './neighbours.js';

/** The cells of the gather, with their rays already traced. They serve any lighting like that they were cut for. */
export interface Cells {
  hits: Hits;
  neighbourhood: Neighbourhood;
  cutFor: Guidance;
}

/** Light below this share of the scene's mean is too dim for its noise to matter. */
const DARKNESS = 0.005;
const MIN_RAYS = 16;
/** A cell's error falls with about this power of its rays, so the best share of them goes by the same power. */
const POWER = 0.6;
/** Past this deviation of a ray, relative to its cell's light, noise would show; such cells get more than their share. */
const NOISY = 1.5;
const MAX_DEVIATION = 4;
/** A small scene has time to spare, so its cells' rays are multiplied toward this many times `cellRays` in all. */
const SPARE = { rays: 8000, factor: 2 };
/** Fewer rays than these, for a cell or else for the scene, would leave whole walls too bright or too dark. */
const LEAST = { each: 300, all: 600_000 };
/**
 * Noise in a thin cell adds little to the mean error, but shows as dashes along a corner. So each cell, however small,
 * gets `each` times `cellRays` at a deviation of 1, as far as `rays` times `cellRays` in all can pay for that.
 */
const EVEN = { each: 1.8, rays: 8000 };
const SENSOR_RAYS = { each: 2 ** 18, least: 256, all: 2 ** 23 };

/** Surface that mostly faces backs is probably inside something, and gets less work. */
function importanceFor(backShare: number): number {
  return Math.max(0.4, Math.min(1, 2 - 3 * backShare));
}

/** What each tile's own rays found, as vectors: the mean and the mean square of the guidance, and the share of backs. */
async function surveyTiles(kernel: Kernel, tiles: Hits, { farRadiosity: radiosity }: Guidance): Promise<Float32Array> {
  const table = kernel.arena.vectors(tiles.targets);
  for (let target = 0; target < tiles.targets; target++) {
    table[4 * target] = radiosity[target];
    table[4 * target + 1] = radiosity[target] ** 2;
  }
  table[4 * tiles.patches.count + 2] = 1;
  return collect(kernel, { ...tiles, rows: { ...tiles.rows, tinted: 0 } }, table);
}

/** The rays of each cell: more for a large one, and for one whose light is uneven and not drowned by direct light. */
function countRays(
  { charts, texels }: SampledScene,
  cells: Patches,
  survey: Float32Array,
  guidance: Guidance,
  effort: Effort,
): Float32Array {
  const sensors = charts.total - charts.count;
  const rays = new Float32Array(cells.count);
  const even = new Float32Array(cells.count);
  let total = 0;
  for (let cell = 0; cell < cells.count - sensors; cell++) {
    let direct = Infinity;
    for (let at = cells.first[cell]; at < cells.first[cell + 1]; at++)
      direct = Math.min(direct, guidance.direct[cells.members[at]]);
    const mean = survey[4 * cell];
    // A few rays that happen to agree do not prove that the light is even.
    const variance = Math.max(0, survey[4 * cell + 1] - mean * mean) + 0.1 * mean * mean;
    const deviation = Math.min(MAX_DEVIATION, Math.sqrt(variance) / (mean + direct + DARKNESS));
    const size = cells.areas[cell] / charts.texelSize[charts.ofFace[texels.faces[cells.anchors[cell]]]] ** 2;
    rays[cell] =
      importanceFor(survey[4 * cell + 2]) * Math.max(1, deviation / NOISY) * ((deviation * size) / 16) ** POWER;
    even[cell] = EVEN.each * importanceFor(survey[4 * cell + 2]) * deviation ** (2 * POWER);
    total += rays[cell];
  }
  const least = Math.min(LEAST.each, LEAST.all / total) / effort.cellRays;
  const factor = Math.max(1, least, Math.min(SPARE.factor, SPARE.rays / total, cells.count / 1000));
  const lacking = even.map((wanted, cell) => Math.max(0, wanted - factor * rays[cell]));
  const paid = Math.min(1, EVEN.rays / lacking.reduce((a, b) => a + b, 0));
  for (let cell = 0; cell < cells.count; cell++) {
    const share = factor * rays[cell] + paid * lacking[cell];
    rays[cell] = Math.max(Math.min(MIN_RAYS, effort.cellRays / 4), effort.cellRays * share);
  }
  return rays.fill(
    Math.max(SENSOR_RAYS.least, Math.min(SENSOR_RAYS.each, SENSOR_RAYS.all / sensors)),
    cells.count - sensors,
  );
}

/** Cuts the texels into cells, and traces from each the rays that it deserves. */
export async function traceCells(
  kernel: Kernel,
  sampled: SampledScene,
  { hits: tiles, matrix }: FormFactors,
  guidance: Guidance,
  keyLights: Data['keyLights'],
  { effort, seed }: Sampling,
): Promise<Cells> {
  const { arena } = kernel;
  const survey = await surveyTiles(kernel, tiles, guidance);
  const plan = {
    radiosity: guidance.radiosity,
    direct: guidance.direct,
    darkness: DARKNESS,
    probes: effort.cellProbes,
    tolerance: effort.cellTolerance,
    gathered: arena.array(Float32Array, tiles.patches.count),
    importance: arena.array(Float32Array, tiles.patches.count),
    labels: arena.array(Int32Array, sampled.texels.count),
  };
  for (let tile = 0; tile < tiles.patches.count; tile++) {
    plan.gathered[tile] = survey[4 * tile];
    plan.importance[tile] = importanceFor(survey[4 * tile + 2]);
  }
  const { sky } = tiles;
  await jobs.planBlock(kernel, sampled.blocks.count, {
    ...sampled,
    patches: tiles.patches,
    sky,
    plan,
    bright: guidance,
    keyLights,
    random: { seed: seed + 1 },
  });
  const patches = await collectPatches(kernel, sampled, plan.labels);
  const tileOf = (cell: number): number => tiles.patches.ofTexel[patches.anchors[cell]];
  const levels = arena.array(Float32Array, patches.count);
  for (let cell = 0; cell < patches.count; cell++) levels[cell] = (guidance.gathered[tileOf(cell)] ?? 0) + DARKNESS;
  const neighbourhood = await findNeighbours(kernel, sampled, patches, levels);

  const rays = await arena.scope(async () => {
    const surveyed = await averageTiles(kernel, sampled, patches, tiles.patches, survey);
    return countRays(sampled, patches, await new Smoother(kernel, neighbourhood).blur(surveyed), guidance, effort);
  });
  const hits = allocateHits(arena, sampled, { patches, sky }, (cell) => rays[cell]);
  const radii = arena.array(Float32Array, hits.targets);
  for (let cell = 0; cell < patches.count; cell++) radii[cell] = guidance.nearRadii[tileOf(cell)] ?? 0;
  await arena.scope(async () => {
    const aim = {
      radiosity: guidance.farRadiosity,
      gathered: plan.gathered,
      leans: arena.vectors(tiles.patches.count),
    };
    const directions = arena.copy(Float32Array, binDirections(sky));
    await jobs.leanTile(kernel, tiles.patches.count, {
      patches: tiles.patches,
      rows: matrix,
      hits: tiles.rows,
      sky: { directions },
      aim,
    });
    const leans = await new Smoother(kernel, neighbourhood).blur(
      await averageTiles(kernel, sampled, patches, tiles.patches, aim.leans),
    );
    await jobs.shootCell(
      kernel,
      patches.count,
      {
        ...sampled,
        ...neighbourhood,
        rows: hits.rows,
        nearField: { radii },
        rowIndex: allocateRowIndex(kernel, hits.targets),
        random: { seed: seed + 2 },
        aim: { leans },
        sky,
      },
      { long: true },
    );
  });
  return { hits, neighbourhood, cutFor: guidance };
}
