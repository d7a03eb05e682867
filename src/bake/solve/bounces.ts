import type { Kernel } from '../../compute/kernel.js';
import type { Iteration } from '../../model/diagnostics.js';
import type { Settings } from '../../model/settings.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { Emitter } from '../lights/emitters.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { addGlow, createCollector } from '../matrix/hemisphere.js';
import { createMultiplier } from '../matrix/sparse-rows.js';
import { findParts } from './first-estimate.js';
import { probeSystem } from './probe.js';
import { type Solution, solve } from './solve.js';
import type { System } from './system.js';

/** Irradiance on the tiles, four numbers each, in lux. */
export interface TileLight {
  /** Straight from every sky, and from the hidden ones. Both are part of `gathered`. */
  sky: Float64Array;
  hiddenSky: Float64Array;
  /** All that hemisphere rays would find: the sky, broad emitters and every bounce. It is noisy, and may be negative. */
  gathered: Float64Array;
}

export interface Bounces {
  /** For each layer. */
  tiles: TileLight[];
  /** For all the light together. */
  system: System;
  solution: Solution;
  probe?: Iteration[];
  snapshots?: Float64Array[];
}

function sum(a: Float64Array, b: ArrayLike<number>): Float64Array {
  return a.map((value, i) => value + b[i]);
}

/**
 * Solves for every bounce. With S = diag(sqrt(albedo / area)), A = I - S G S and b = S * area * direct irradiance,
 * the reflected radiosity is S x, and the irradiance that it casts is G S x / area.
 */
export async function solveBounces(
  kernel: Kernel,
  sampled: SampledScene,
  { matrix, hits }: FormFactors,
  layers: readonly LitLayer[],
  { settings, snapshots: wanted }: { settings: Settings; snapshots?: boolean },
): Promise<Bounces> {
  const { weights, colors } = hits.patches;
  const scale = Float64Array.from(colors, (albedo, i) =>
    settings.indirect && i % 4 < 3 ? Math.sqrt(albedo / weights[i >> 2]) : 0,
  );
  const multiply = createMultiplier(kernel, matrix, matrix.size);
  const parts = findParts(matrix, scale);
  const collect = createCollector(kernel, hits);
  const systemFor = (direct: Float64Array): System => ({
    matrix,
    multiply,
    scale,
    parts,
    b: direct.map((e, i) => scale[i] * weights[i >> 2] * e),
  });
  const bounced = async (x: Float64Array): Promise<Float64Array> =>
    (await multiply(x.map((value, i) => value * scale[i]))).map((flux, i) => flux / weights[i >> 2]);

  const firsts: (TileLight & { direct: Float64Array })[] = [];
  const glowOf = async (sky: Float32Array, broad: Emitter[] = []): Promise<Float64Array> => {
    if (broad.length === 0 && sky.every((value) => value === 0)) return new Float64Array(scale.length);
    return collect(addGlow(new Float64Array(4 * hits.targets), sampled, hits.patches, { sky, broad }));
  };
  for (const { shown, hidden, tiles } of layers) {
    const hiddenSky = await glowOf(hidden.sky);
    const sky = sum(await glowOf(shown.sky), hiddenSky);
    const gathered = sum(await glowOf(new Float32Array(), shown.broad), sky);
    firsts.push({ sky, hiddenSky, gathered, direct: sum(gathered, tiles) });
  }
  const direct = firsts.map((first) => first.direct).reduce(sum);
  const system = systemFor(direct);
  const snapshots: Float64Array[] = [];
  const onEstimate = async (x: Float64Array): Promise<void> => void snapshots.push(sum(await bounced(x), direct));
  const solution = await solve(system, settings, kernel.workers, wanted ? onEstimate : undefined);

  const tiles: TileLight[] = [];
  for (const first of firsts) {
    // Groups share the matrix, and the log tells of the whole, so each simply takes the quickest solver.
    const { x } =
      layers.length > 1
        ? await solve(systemFor(first.direct), { ...settings, solver: 'cg' }, kernel.workers)
        : solution;
    tiles.push({ ...first, gathered: sum(first.gathered, await bounced(x)) });
  }
  return { tiles, system, solution, probe: await probeSystem(system), snapshots: wanted ? snapshots : undefined };
}
