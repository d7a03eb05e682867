import type { Kernel } from '../../compute/kernel.js';
import type { Iteration } from '../../model/diagnostics.js';
import type { Sampling } from '../../model/effort.js';
import type { Settings } from '../../model/settings.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { type Brightness, type BrightTiles, findBrightTiles } from '../photons/bright-tiles.js';
import { lightPaths, type Paths, tracePaths } from '../photons/paths.js';
import { findFirstLight, sum } from './first-light.js';
import { probeSystem } from './probe.js';
import { type Solution, solve } from './solve.js';
import type { System } from './system.js';
import { type Incoming, type TileLight, TileSystem } from './tile-system.js';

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
  snapshots?: boolean;
}

/** Paths are settled once a round changes the solution by less than this; the next would change it far less. */
const SETTLED = 0.02;
const MAX_ROUNDS = 6;
/** More layers than this share the paths of this many, which bounds their memory. */
const FULL_LAYERS = 4;

function strengths(values: ArrayLike<number>, count: number): Float32Array {
  return new Float32Array(count).map((_, i) => values[4 * i] + values[4 * i + 1] + values[4 * i + 2]);
}

function brightnessOf({ first, gathered, radiosity }: TileLight, count: number): Brightness {
  const [all, direct] = [radiosity, first.reflected].map((values) => strengths(values, count));
  return {
    irradiance: strengths(sum(gathered, first.direct), count).map((lux) => Math.max(0, lux)),
    radiosity: all,
    glows: (tile) => first.glow[4 * tile] + first.glow[4 * tile + 1] + first.glow[4 * tile + 2] > 0,
    // The mean square is that of the mean, plus the variance of the direct light.
    peak: all.map((mean, tile) => mean + Math.max(0, first.reflected[4 * tile + 3] - direct[tile] ** 2) / (mean || 1)),
  };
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
  const floor = (1e-4 * after.reduce((total, value) => total + Math.abs(value), 0)) / after.length + Number.MIN_VALUE;
  const changes = after.map(
    (value, i) => Math.abs(value - before[i]) / (Math.max(Math.abs(value), Math.abs(before[i])) + floor),
  );
  return changes.reduce((a, b) => a + b, 0) / after.length;
}

/** Paths carry what the solution casts on bright tiles, and the solution holds what they deliver: so each follows the other in turn. */
async function settlePaths(
  { workers }: Kernel,
  tileSystem: TileSystem,
  paths: Paths,
  rough: TileLight,
  settings: Settings,
): Promise<Incoming> {
  const { first } = rough;
  for (let round = 0, light = rough, change = Infinity; ; round++) {
    const seen = tileSystem.seenOn(light);
    const incoming = {
      first,
      photons: lightPaths(
        paths,
        first.glow.map((glow, i) => glow + (seen[i] ?? 0)),
      ),
    };
    if (round === MAX_ROUNDS || change < SETTLED) return incoming;
    const start = tileSystem.estimateOf(light.radiosity);
    const { x } = await solve(tileSystem.systemFor([incoming]), { ...settings, solver: 'cg' }, workers, { start });
    light = await tileSystem.lightOf(incoming, x);
    change = changeBetween(seen, tileSystem.seenOn(light));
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
  const { matrix, hits } = formFactors;
  const { settings, seed } = options;
  const effort = {
    ...options.effort,
    paths: Math.round(options.effort.paths * Math.min(1, FULL_LAYERS / layers.length)),
  };
  const incoming: Incoming[] = [];
  for (const layer of layers) incoming.push({ first: await findFirstLight(kernel, sampled, hits, layer) });
  let tileSystem = new TileSystem(kernel, formFactors, () => settings.indirect);
  let bounces = await solveLayers(kernel, tileSystem, incoming, {
    ...options,
    settings: { ...settings, solver: 'cg' },
  });

  const brightness = bounces.tiles.map((light) => brightnessOf(light, matrix.size));
  const bright = findBrightTiles(kernel.arena, sampled, formFactors, brightness, effort.paths);
  if (bright) {
    tileSystem = new TileSystem(kernel, formFactors, (tile) => bright.nearRadii[tile] === 0);
    for (const [index, layer] of layers.entries()) {
      const paths = await tracePaths(kernel, sampled, hits, bright, layer, { effort, seed });
      incoming[index] = await settlePaths(kernel, tileSystem, paths, bounces.tiles[index], settings);
    }
  }
  if (bright || settings.solver !== 'cg') bounces = await solveLayers(kernel, tileSystem, incoming, options);
  return { ...bounces, bright, probe: await probeSystem(bounces.system) };
}
