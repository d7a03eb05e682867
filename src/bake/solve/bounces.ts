import { type Data, jobs } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { addTo, strength } from '../../compute/shared.js';
import type { Iteration, LinearSystem } from '../../model/diagnostics.js';
import type { Sampling } from '../../model/effort.js';
import type { Settings } from '../../model/settings.js';
import type { Seams } from '../atlas/mend.js';
import type { Patches } from '../atlas/patches.js';
import { sumOf, weightedMean } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import { addTransmitted, hasSheets } from '../atlas/twins.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { type Hits, noOpenings } from '../matrix/hemisphere.js';
import { findOpenings, type Openings } from '../openings/openings.js';
import { type Brightness, type BrightTiles, blacken, findBrightTiles, nearRadiiOf } from '../photons/bright-tiles.js';
import type { FirstHits } from '../photons/first-hits.js';
import { findMissedLight } from '../photons/missed-light.js';
import { lightPaths, type Paths, tracePaths } from '../photons/paths.js';
import { createAccelerator } from './acceleration.js';
import { type FirstLight, findFirstLight } from './first-light.js';
import { probeSystem } from './probe.js';
import { type Solution, solve } from './solve.js';
import { describeSystem, type System } from './system.js';
import {
  allocateLight,
  createTileSystem,
  estimateOf,
  findLight,
  type Incoming,
  irradianceOf,
  systemFor,
  type TileLight,
  type TileSystem,
  withoutBright,
} from './tile-system.js';

export interface Bounces {
  /** For each layer. */
  tiles: TileLight[];
  bright?: BrightTiles;
  openings?: Openings;
  /** For all the light together. */
  solution: Pick<Solution, 'residual' | 'norms' | 'outcome'>;
  probe?: Iteration[];
  snapshots?: Float32Array[];
  exported?: LinearSystem;
}

/** With the system that it came from. */
type Solved = Bounces & { system: System };

export interface BounceOptions extends Sampling {
  settings: Settings;
  seams: Seams;
  /** For each layer. */
  firstHits: FirstHits[][];
  snapshots?: boolean;
  exportMatrix?: boolean;
}

/** Paths are settled once a round changes the solution by less than this; the next would change it far less. */
const PATHS_SETTLED = { change: 0.02, rounds: 6 };
/** Light may cross a sheet many times, and each round follows it across once. */
const SHEETS_SETTLED = { change: 0.001, rounds: 40 };
/** More layers than this share the paths of this many, which bounds their memory. */
const FULL_LAYERS = 4;

async function brightnessOf(
  kernel: Kernel,
  solved: TileLight,
  tiles: Patches,
  firstHits: FirstHits[],
): Promise<Brightness> {
  const { first } = solved;
  const [radiosity, peak] = [0, 1].map(() => kernel.arena.array(Float32Array, tiles.count));
  const brightness = { irradiance: solved.irradiance, radiosity, peak };
  await jobs.measureBrightness(kernel, tiles.count, { incoming: first, solved, brightness });
  const missed = await findMissedLight(kernel, tiles, first.direct, firstHits);
  return { ...brightness, missed, glows: (tile) => strength(first.glow, tile) > 0 };
}

/** Solves for all layers together, which the log tells of, and for each. */
async function solveLayers(
  tileSystem: TileSystem,
  layers: readonly Incoming[],
  { settings, snapshots: wanted }: BounceOptions,
): Promise<Solved> {
  const system = await systemFor(tileSystem, layers);
  const snapshots: Float32Array[] = [];
  const onEstimate = async (x: Float64Array): Promise<void> =>
    void snapshots.push(await irradianceOf(tileSystem, layers, x));
  const solution = await solve(system, settings, wanted ? { onEstimate } : {});
  const tiles = layers.map((layer) => ({ ...layer, ...allocateLight(tileSystem) }));
  for (const light of tiles) {
    await system.kernel.arena.scope(async () => {
      const { x } =
        layers.length > 1 ? await solve(await systemFor(tileSystem, [light]), { ...settings, solver: 'cg' }) : solution;
      await findLight(tileSystem, light, x, light);
    });
  }
  return { tiles, system, solution, snapshots: wanted ? snapshots : undefined };
}

/** The mean relative difference. Light too faint for the solver's tolerance hardly counts. */
function changeBetween(before: Float32Array, after: Float32Array): number {
  const floor = (1e-4 * sumOf(after)) / after.length + Number.MIN_VALUE;
  let change = 0;
  for (let i = 0; i < after.length; i++)
    change += Math.abs(after[i] - before[i]) / (Math.max(after[i], Math.abs(before[i])) + floor);
  return change / after.length;
}

/** The first light, with what comes through translucent sheets that have gathered this. */
async function throughSheets(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Patches,
  first: FirstLight,
  gathered: Float32Array,
): Promise<FirstLight> {
  if (!hasSheets(sampled)) return first;
  const { arena } = kernel;
  const irradiance = addTo(gathered.slice(), first.direct);
  return {
    ...first,
    reflected: await addTransmitted(kernel, sampled, tiles, gathered, arena.copy(Float32Array, first.reflected)),
    transmitted: await addTransmitted(kernel, sampled, tiles, irradiance, arena.vectors(tiles.count)),
  };
}

/**
 * Paths carry what the solution casts on bright tiles, sheets pass what it casts on their other side, and the solution
 * holds what both deliver: so each follows the other in turn. `light` is a rough solution, which is overwritten.
 */
async function settle(
  sampled: SampledScene,
  { hits }: FormFactors,
  tileSystem: TileSystem,
  { first: given, paths, light }: { first: FirstLight; paths?: Paths; light: TileLight },
  settings: Settings,
): Promise<Incoming> {
  const { kernel } = tileSystem.system;
  const limits = hasSheets(sampled) ? SHEETS_SETTLED : PATHS_SETTLED;
  const accelerate = hasSheets(sampled) ? createAccelerator() : undefined;
  const follow = async (): Promise<Incoming> => ({
    first: await throughSheets(kernel, sampled, hits.patches, given, light.gathered),
    photons: paths && (await lightPaths(kernel, paths, { ...given, seen: light.seen, tiles: hits.patches.count })),
  });
  const roughly = { ...settings, solver: 'cg' as const, tolerance: limits.change ** 2 };
  for (let round = 0, change = Infinity; round < limits.rounds && !(change < limits.change); round++) {
    const before = [light.seen.slice(), light.gathered.slice()];
    await kernel.arena.scope(async () => {
      const incoming = await follow();
      const start = await estimateOf(tileSystem, light.radiosity);
      const { x } = await solve(await systemFor(tileSystem, [incoming]), roughly, { start });
      await findLight(tileSystem, incoming, x, light);
    });
    change = changeBetween(before[0], light.seen);
    accelerate?.(before, [light.seen, light.gathered]);
  }
  return follow();
}

/** With the sky and broad emitters as `hits` found them. */
async function findFirstLights(
  kernel: Kernel,
  sampled: SampledScene,
  hits: Hits,
  layers: readonly LitLayer[],
): Promise<FirstLight[]> {
  const firsts: FirstLight[] = [];
  for (const layer of layers) firsts.push(await findFirstLight(kernel, sampled, hits, layer));
  return firsts;
}

/** A first solution, by conjugate gradient; and its bright tiles. */
async function solveRoughly(
  sampled: SampledScene,
  formFactors: FormFactors,
  tileSystem: TileSystem,
  firsts: readonly FirstLight[],
  options: BounceOptions,
): Promise<Solved> {
  const { kernel } = tileSystem.system;
  const { settings, seams } = options;
  const incoming: Incoming[] = firsts.map((first) => ({ first }));
  const quickly = { ...options, settings: { ...settings, solver: 'cg' as const } };
  let bounces = await solveLayers(tileSystem, incoming, quickly);
  if (!settings.indirect) return bounces;
  if (hasSheets(sampled)) {
    for (const [index, light] of bounces.tiles.entries())
      incoming[index] = await settle(sampled, formFactors, tileSystem, { first: firsts[index], light }, settings);
    bounces = await solveLayers(tileSystem, incoming, quickly);
  }
  const brightness: Brightness[] = [];
  for (const [index, light] of bounces.tiles.entries())
    brightness.push(await brightnessOf(kernel, light, formFactors.hits.patches, options.firstHits[index]));
  const mostPaths = options.effort.paths * Math.min(1, FULL_LAYERS / firsts.length);
  return {
    ...bounces,
    bright: await findBrightTiles(kernel, sampled, formFactors, brightness, { seams, mostPaths }),
  };
}

function roughLightOf(kernel: Kernel, patches: Patches, { tiles, bright }: Bounces): Data['roughLight'][] {
  const nearRadii = nearRadiiOf(kernel, patches, bright);
  return tiles.map(({ first, seen, irradiance }) => ({
    ...first,
    seen,
    nearRadii,
    mean: weightedMean(irradiance, patches.gradedWeights),
  }));
}

/**
 * A first solution shows which tiles are bright, and which openings matter. If any opening
 * does, it is made anew with rays toward those. If any tile is bright, photons take over its light, and the other tiles
 * are solved again with what those deliver.
 */
async function solveFully(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  layers: readonly LitLayer[],
  options: BounceOptions,
): Promise<Solved> {
  const { hits } = formFactors;
  const { settings, seed } = options;
  let [tileSystem, firsts] = await together([
    createTileSystem(kernel, formFactors, settings.indirect),
    findFirstLights(kernel, sampled, hits, layers),
  ]);
  let rough = await solveRoughly(sampled, formFactors, tileSystem, firsts, options);
  const openings = await findOpenings(kernel, sampled, formFactors, roughLightOf(kernel, hits.patches, rough), seed);
  if (openings) {
    firsts = await findFirstLights(kernel, sampled, openings.hits, layers);
    rough = await solveRoughly(sampled, formFactors, tileSystem, firsts, options);
  }

  const { bright } = rough;
  const incoming: Incoming[] = rough.tiles.map(({ first }) => ({ first }));
  if (bright) {
    tileSystem = withoutBright(tileSystem, bright);
    const toward = openings ?? noOpenings(kernel.arena);
    for (const [index, light] of rough.tiles.entries()) {
      blacken(light.seen, bright);
      const paths = await tracePaths(
        kernel,
        sampled,
        hits,
        { bright, toward },
        layers[index],
        options.firstHits[index],
        seed,
      );
      incoming[index] = await settle(
        sampled,
        formFactors,
        tileSystem,
        { first: firsts[index], paths, light },
        settings,
      );
    }
  }
  const bounces = bright || settings.solver !== 'cg' ? await solveLayers(tileSystem, incoming, options) : rough;
  return { ...bounces, bright, openings };
}

/** Solves for every bounce, and keeps only what later stages need. */
export function solveBounces(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  layers: readonly LitLayer[],
  options: BounceOptions,
): Promise<Bounces> {
  return kernel.arena.compact(async () => {
    const { system, solution, ...solved } = await solveFully(kernel, sampled, formFactors, layers, options);
    const { residual, norms, outcome } = solution;
    const exported = options.exportMatrix ? describeSystem(system) : undefined;
    return { ...solved, solution: { residual, norms, outcome }, probe: await probeSystem(system), exported };
  });
}
