import type { Kernel } from '../../compute/kernel.js';
import { strength } from '../../compute/shared.js';
import type { Iteration } from '../../model/diagnostics.js';
import type { Sampling } from '../../model/effort.js';
import type { Settings } from '../../model/settings.js';
import type { Seams } from '../atlas/mend.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { addTransmitted, hasSheets } from '../atlas/twins.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { type Brightness, type BrightTiles, findBrightTiles } from '../photons/bright-tiles.js';
import type { FirstHits } from '../photons/first-hits.js';
import { findMissedLight } from '../photons/missed-light.js';
import { lightPaths, type Paths, tracePaths } from '../photons/paths.js';
import { createAccelerator } from './acceleration.js';
import { type FirstLight, findFirstLight } from './first-light.js';
import { probeSystem } from './probe.js';
import { type Solution, solve } from './solve.js';
import type { System } from './system.js';
import { type Incoming, type TileLight, TileSystem } from './tile-system.js';
import { sum } from './vectors.js';

export interface Bounces {
  /** For each layer. */
  tiles: TileLight[];
  bright?: BrightTiles;
  /** For all the light together. */
  system: System;
  solution: Solution;
  probe?: Iteration[];
  snapshots?: Float64Array[];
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

function brightnessOf(
  { first, gathered, radiosity: reflected }: TileLight,
  tiles: Patches,
  firstHits: FirstHits[],
): Brightness {
  const { count } = tiles;
  const [irradiance, radiosity, peak] = [0, 1, 2].map(() => new Float32Array(count));
  for (let tile = 0; tile < count; tile++) {
    const mean = strength(reflected, tile);
    irradiance[tile] = Math.max(0, strength(gathered, tile) + strength(first.direct, tile));
    radiosity[tile] = mean;
    // The mean square is that of the mean, plus the variance of the direct light.
    peak[tile] = mean + Math.max(0, first.reflected[4 * tile + 3] - strength(first.reflected, tile) ** 2) / (mean || 1);
  }
  const missed = findMissedLight(tiles, first.direct, firstHits);
  return { irradiance, radiosity, peak, missed, glows: (tile) => strength(first.glow, tile) > 0 };
}

/** Solves for all layers together, which the log tells of, and for each. */
async function solveLayers(
  { workers }: Kernel,
  tileSystem: TileSystem,
  layers: readonly Incoming[],
  { settings, snapshots: wanted }: BounceOptions,
): Promise<Bounces> {
  const system = tileSystem.systemFor(layers);
  const snapshots: Float64Array[] = [];
  const onEstimate = async (x: Float64Array): Promise<void> =>
    void snapshots.push(await tileSystem.irradianceOf(layers, x));
  const solution = await solve(system, settings, workers, wanted ? { onEstimate } : {});
  const tiles: TileLight[] = [];
  for (const layer of layers) {
    const { x } =
      layers.length > 1 ? await solve(tileSystem.systemFor([layer]), { ...settings, solver: 'cg' }, workers) : solution;
    tiles.push(await tileSystem.lightOf(layer, x));
  }
  return { tiles, system, solution, snapshots: wanted ? snapshots : undefined };
}

/** The mean relative difference. Light too faint for the solver's tolerance hardly counts. */
function changeBetween(before: Float64Array, after: Float64Array): number {
  let [total, change] = [0, 0];
  for (let i = 0; i < after.length; i++) total += Math.abs(after[i]);
  const floor = (1e-4 * total) / after.length + Number.MIN_VALUE;
  for (let i = 0; i < after.length; i++)
    change += Math.abs(after[i] - before[i]) / (Math.max(Math.abs(after[i]), Math.abs(before[i])) + floor);
  return change / after.length;
}

/** The first light, with what comes through translucent sheets that have gathered this. */
async function throughSheets(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Patches,
  first: FirstLight,
  gathered: Float64Array,
): Promise<FirstLight> {
  if (!hasSheets(sampled)) return first;
  const reflected = await addTransmitted(kernel, sampled, tiles, gathered, first.reflected.slice());
  const none = new Float32Array(reflected.length);
  return {
    ...first,
    reflected,
    transmitted: await addTransmitted(kernel, sampled, tiles, sum(gathered, first.direct), none),
  };
}

/**
 * Paths carry what the solution casts on bright tiles, sheets pass what it casts on their other side, and the solution
 * holds what both deliver: so each follows the other in turn.
 */
async function settle(
  kernel: Kernel,
  sampled: SampledScene,
  { hits }: FormFactors,
  tileSystem: TileSystem,
  { first: given, paths, rough }: { first: FirstLight; paths?: Paths; rough: TileLight },
  settings: Settings,
): Promise<Incoming> {
  const limits = hasSheets(sampled) ? SHEETS_SETTLED : PATHS_SETTLED;
  const size = rough.gathered.length;
  const stateOf = (light: TileLight): Float64Array => {
    const state = new Float64Array(2 * size);
    state.set(tileSystem.seenOn(light));
    state.set(light.gathered, size);
    return state;
  };
  const accelerate = hasSheets(sampled) ? createAccelerator() : undefined;
  for (let round = 0, light = rough, state = stateOf(rough), change = Infinity; ; round++) {
    const [seen, radiosity] = [state.slice(0, size), given.glow.slice()];
    for (let i = 0; i < size; i++) {
      seen[i] = Math.max(0, seen[i]);
      radiosity[i] += seen[i];
    }
    const first = await throughSheets(kernel, sampled, hits.patches, given, state.subarray(size));
    const incoming = { first, photons: paths && lightPaths(paths, radiosity) };
    if (round === limits.rounds || change < limits.change) return incoming;
    const start = tileSystem.estimateOf(light.radiosity);
    const roughly = { ...settings, solver: 'cg' as const, tolerance: limits.change ** 2 };
    const { x } = await solve(tileSystem.systemFor([incoming]), roughly, kernel.workers, { start });
    light = await tileSystem.lightOf(incoming, x);
    const next = stateOf(light);
    change = changeBetween(seen, next.subarray(0, size));
    state = accelerate?.(state, next) ?? next;
  }
}

/**
 * Solves for every bounce. A first solution shows which tiles are bright. If any is, photons take over its light, and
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
  for (const layer of layers) firsts.push(await findFirstLight(kernel, sampled, hits, layer));
  const incoming: Incoming[] = firsts.map((first) => ({ first }));
  let tileSystem = new TileSystem(kernel, formFactors, () => settings.indirect);
  const quickly = { ...options, settings: { ...settings, solver: 'cg' as const } };
  let bounces = await solveLayers(kernel, tileSystem, incoming, quickly);
  const settleLayer = async (index: number, paths?: Paths): Promise<void> => {
    const layer = { first: firsts[index], paths, rough: bounces.tiles[index] };
    incoming[index] = await settle(kernel, sampled, formFactors, tileSystem, layer, settings);
  };
  if (hasSheets(sampled) && settings.indirect) {
    for (const index of layers.keys()) await settleLayer(index);
    bounces = await solveLayers(kernel, tileSystem, incoming, quickly);
  }

  const brightness = bounces.tiles.map((light, index) => brightnessOf(light, hits.patches, options.firstHits[index]));
  const bright = await findBrightTiles(kernel, sampled, formFactors, brightness, { seams, mostPaths: paths });
  if (bright) {
    tileSystem = new TileSystem(kernel, formFactors, (tile) => bright.nearRadii[tile] === 0);
    for (const [index, layer] of layers.entries())
      await settleLayer(index, await tracePaths(kernel, sampled, hits, bright, layer, seed));
  }
  if (bright || settings.solver !== 'cg') bounces = await solveLayers(kernel, tileSystem, incoming, options);
  return { ...bounces, bright, probe: await probeSystem(bounces.system) };
}
