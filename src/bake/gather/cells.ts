import { type Data, jobs } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { averageTiles, collectPatches, takeFromTiles } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { binDirections } from '../lights/sky.js';
import type { FormFactors } from '../matrix/form-factors.js';
import {
  type Aim,
  allocateHits,
  allocateViews,
  collectUntinted,
  type Hits,
  noOpenings,
  shoot,
  type Toward,
} from '../matrix/hemisphere.js';
import type { Openings } from '../openings/openings.js';
import { Smoother } from './denoise.js';
import { type Guidance, stillServes } from './guidance.js';
import { findNeighbours, type Neighbourhood } from './neighbours.js';
import { countRays } from './ray-budget.js';
import { chooseKeyLights, type Scouted } from './scouts.js';

/** The cells of the gather, with their rays. They serve any lighting like that they were cut for. */
export interface Cells {
  hits: Hits;
  aim: Aim;
  neighbourhood: Neighbourhood;
  cutFor: Guidance;
}

/** One tile's rays often miss a small, bright thing that makes its cells noisy, so the survey is pooled this widely. */
const SURVEY_BLURS = 3;

/** What each tile's own rays found, as vectors: the mean and the mean square of the guidance, and the share of backs. */
async function surveyTiles(kernel: Kernel, tiles: Hits, { farRadiosity: radiosity }: Guidance): Promise<Float32Array> {
  const table = kernel.arena.vectors(tiles.targets);
  for (let target = 0; target < tiles.targets; target++) {
    table[4 * target] = radiosity[target];
    table[4 * target + 1] = radiosity[target] ** 2;
  }
  table[4 * tiles.patches.count + 2] = 1;
  return collectUntinted(kernel, tiles, table);
}

/** For each tile, how far toward what is bright its cells' rays should lean. */
async function leanTiles(
  kernel: Kernel,
  { hits, matrix }: FormFactors,
  guidance: Guidance,
  survey: Float32Array,
): Promise<Float32Array> {
  const { patches } = hits;
  const aim = { survey, leans: kernel.arena.vectors(patches.count) };
  const sky = { directions: kernel.arena.copy(Float32Array, binDirections(hits.sky)) };
  await jobs.leanTile(kernel, patches.count, { patches, rows: matrix, hits: hits.rows, sky, guidance, aim });
  return aim.leans;
}

/** A cell aims at the openings that the tiles around it see. */
async function inheritViews(
  kernel: Kernel,
  neighbourhood: Neighbourhood,
  { openings, views: tileViews, hits }: Openings,
): Promise<Toward> {
  const { count } = neighbourhood.patches;
  const views = allocateViews(kernel.arena, count);
  await jobs.inheritViews(kernel, count, { ...neighbourhood, guide: hits.patches, tileViews, views });
  return { openings, views };
}

/** What is known of the light when cells are cut. */
interface Solved {
  formFactors: FormFactors;
  guidance: Guidance;
  scouted: readonly (Scouted | undefined)[];
  openings?: Openings;
}

/** Cells with their rays traced: those of an earlier bake, if they still serve. */
export async function traceCells(
  kernel: Kernel,
  sampled: SampledScene,
  solved: Solved,
  sampling: Sampling,
  earlier?: Cells,
): Promise<Cells> {
  const serves = earlier && stillServes(earlier.cutFor, solved.guidance);
  const cells = serves ? earlier : await planCells(kernel, sampled, solved, sampling);
  // Rows that stay on a GPU last for only one bake.
  if (!serves || kernel.device) await shoot(kernel, sampled, cells.hits, cells.aim, sampling.seed + 2);
  return cells;
}

/** What steers the cutting of cells, and their rays. */
type Steering = Pick<Data, 'guide' | 'rooms'> & { guidance: Guidance; plan: Pick<Data['plan'], 'survey' | 'labels'> };

/** Fills `plan.labels`. `tiles` are the hits that were surveyed. */
async function cutCells(
  kernel: Kernel,
  sampled: SampledScene,
  { tiles: { patches, rows, targets, sky }, scouted, openings }: Pick<Solved, 'scouted' | 'openings'> & { tiles: Hits },
  steering: Steering,
  { effort, seed }: Sampling,
): Promise<void> {
  const { arena } = kernel;
  const unevenness = arena.vectors(2 * targets);
  const plan = { ...steering.plan, unevenness, probes: effort.cellProbes, tolerance: effort.cellTolerance };
  const leaps = { fineness: arena.vectors(patches.count) };
  const data = { ...sampled, ...steering, plan, leaps, patches, sky, bright: steering.guidance };
  await together([
    jobs.measureLeaps(kernel, patches.count, { ...data, ...(openings ?? noOpenings(arena)), hits: rows }),
    jobs.measureUnevenness(kernel, patches.count, data),
  ]);
  const keyLights = await chooseKeyLights(kernel, patches, scouted, openings);
  await jobs.planBlock(kernel, sampled.blocks.count, { ...data, keyLights, random: { seed: seed + 1 } });
}

/** Cuts the texels into cells, and gives each the rays that it deserves. */
async function planCells(
  kernel: Kernel,
  sampled: SampledScene,
  { formFactors, guidance, scouted, openings }: Solved,
  sampling: Sampling,
): Promise<Cells> {
  const { arena } = kernel;
  const tiles = openings?.hits ?? formFactors.hits;
  const survey = await surveyTiles(kernel, tiles, guidance);
  const plan = { survey, labels: arena.array(Int32Array, sampled.texels.count) };
  const steering = { guidance, plan, rooms: formFactors.rooms, guide: tiles.patches };
  await arena.scope(() => cutCells(kernel, sampled, { tiles, scouted, openings }, steering, sampling));
  const patches = await collectPatches(kernel, sampled, sampled.blocks, plan.labels);
  const levels = arena.array(Float32Array, patches.count);
  await jobs.foretellLevel(kernel, patches.count, { ...steering, patches, shapes: { levels } });
  const neighbourhood = await findNeighbours(kernel, sampled, patches, levels);
  const toward = openings ? await inheritViews(kernel, neighbourhood, openings) : noOpenings(arena);

  const atCells = async (values: Float32Array, blurs = 1): Promise<Float32Array> => {
    const means = await averageTiles(kernel, sampled, patches, tiles.patches, values);
    return new Smoother(kernel, neighbourhood).blur(means, blurs);
  };
  const rays = await arena.scope(async () => {
    const pooled = await atCells(survey, SURVEY_BLURS);
    return countRays(kernel, sampled, neighbourhood, { survey: pooled, ...steering, ...toward }, sampling.effort);
  });
  const leans = arena.vectors(patches.count);
  await arena.scope(async () => leans.set(await atCells(await leanTiles(kernel, formFactors, guidance, survey))));
  const hits = allocateHits(arena, sampled, { patches, sky: tiles.sky }, rays, !kernel.device);
  const radii = await takeFromTiles(kernel, patches, tiles.patches, guidance.nearRadii, hits.targets);
  const centered = arena.array(Uint8Array, patches.count);
  await jobs.centerCell(kernel, patches.count, { ...sampled, ...neighbourhood, ...toward, centering: { centered } });
  return { hits, aim: { shooting: { leans, centered, signed: 1, radii }, ...toward }, neighbourhood, cutFor: guidance };
}
