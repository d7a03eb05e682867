import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { addTo, strength } from '../../compute/shared.js';
import type { Iteration } from '../../model/diagnostics.js';
import type { Sampling } from '../../model/effort.js';
import type { Settings } from '../../model/settings.js';
import { totalOf } from '../../model/total.js';
import type { Seams } from '../atlas/mend.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { addTransmitted, hasSheets } from '../atlas/twins.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { FormFactors } from '../matrix/form-factors.js';
import type { Hits } from '../matrix/hemisphere.js';
import { findOpenings, type Openings } from '../openings/openings.js';
import { type Brightness, type BrightTiles, blacken, findBrightTiles } from '../photons/bright-tiles.js';
import type { FirstHits } from '../photons/first-hits.js';
import { findMissedLight } from '../photons/missed-light.js';
import { lightPaths, type Paths, tracePaths } from '../photons/paths.js';
import { createAccelerator } from './acceleration.js';
import { type FirstLight, findFirstLight } from './first-light.js';
import { probeSystem } from './probe.js';
import { type Solution, solve } from './solve.js';
import type { System } from './system.js';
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
  system: System;
  solution: Solution;
  probe?: Iteration[];
  snapshots?: Float32Array[];
}

export interface BounceOptions extends Sampling {
  settings: Settings;
  seams: Seams;
  /** For each layer. */
  firstHits: FirstHits[][];
  snapshots?: boolean;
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
): Promise<Bounces> {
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
  const floor = (1e-4 * totalOf(after)) / after.length + Number.MIN_VALUE;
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

/**
 * Solves for every bounce. A first solution shows which openings matter, and then which tiles are bright. If any is, photons take over its light, and
 * the other tiles are solved again with what those deliver.
 */
export async function solveBounces(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  layers: readonly LitLayer[],
  options: BounceOptions,
): Promise<Bounces> {
  const { hits } = formFactors;
  const { settings, seams, seed } = options;
  const paths = options.effort.paths * Math.min(1, FULL_LAYERS / layers.length);
  const firsts: FirstLight[] = [];
  const incoming: Incoming[] = [];
  const findFirsts = async (by: Hits): Promise<void> => {
    for (const [index, layer] of layers.entries()) {
      firsts[index] = await findFirstLight(kernel, sampled, by, layer);
      incoming[index] = { first: firsts[index] };
    }
  };
  await findFirsts(hits);
  let tileSystem = await createTileSystem(kernel, formFactors, settings.indirect);
  const quickly = { ...options, settings: { ...settings, solver: 'cg' as const } };
  let bounces = await solveLayers(tileSystem, incoming, quickly);
  const solved = bounces.tiles.map((light, i) => ({ ...layers[i], ...light, gathered: light.first.gathered }));
  const openings = await findOpenings(kernel, sampled, formFactors, solved, seed);
  if (openings) {
    await findFirsts(openings.hits);
    bounces = await solveLayers(tileSystem, incoming, quickly);
  }
  const settleLayer = async (index: number, paths?: Paths): Promise<void> => {
    const layer = { first: firsts[index], paths, light: bounces.tiles[index] };
    incoming[index] = await settle(sampled, formFactors, tileSystem, layer, settings);
  };
  if (hasSheets(sampled) && settings.indirect) {
    for (const index of layers.keys()) await settleLayer(index);
    bounces = await solveLayers(tileSystem, incoming, quickly);
  }

  const brightness: Brightness[] = [];
  for (const [index, light] of bounces.tiles.entries())
    brightness.push(await brightnessOf(kernel, light, hits.patches, options.firstHits[index]));
  const bright = settings.indirect
    ? await findBrightTiles(kernel, sampled, formFactors, brightness, { seams, mostPaths: paths })
    : undefined;
  if (bright) {
    tileSystem = withoutBright(tileSystem, bright);
    for (const [index, layer] of layers.entries()) {
      blacken(bounces.tiles[index].seen, bright);
      await settleLayer(index, await tracePaths(kernel, sampled, hits, bright, layer, seed));
    }
  }
  if (bright || settings.solver !== 'cg') bounces = await solveLayers(tileSystem, incoming, options);
  return { ...bounces, bright, openings, probe: await kernel.arena.scope(() => probeSystem(bounces.system)) };
}
