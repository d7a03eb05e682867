import { type Data, jobs, PATH_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { Hits } from '../matrix/hemisphere.js';
import type { BrightTiles } from './bright-tiles.js';
import { tabulateSources } from './sources.js';

export type Paths = Data['paths'];

/** What a layer's paths carry, in lumens, as four numbers each. */
export interface PhotonLight {
  paths: Paths;
  /** In all, onto the bright tiles from elsewhere. */
  brought: Float64Array;
  /** From the chosen bounce of each path, and the sum of those on each tile. */
  fluxes: Float32Array;
  reflected: Float64Array;
  /** To each target of the tiles' rays. */
  delivered: Float64Array;
}

/** Traces the paths of one layer's light across the bright tiles. */
export async function tracePaths(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, sky }: Hits,
  bright: BrightTiles,
  { shown, hidden, caustics }: LitLayer,
  seed: number,
): Promise<Paths> {
  const { arena } = kernel;
  const lights = [...shown.lamps, ...hidden.lamps, ...shown.emitters];
  const sources = tabulateSources(arena, sampled.triangles, lights);
  const firstEmitted = bright.firstPath[patches.count];
  const emitted = sources.firstSun > 0 ? bright.paths : 0;
  const count = firstEmitted + emitted;
  const [direct, gains, points, normals, reflected, carried] = Array.from({ length: 6 }, () => arena.vectors(count));
  const [from, tiles, to] = Array.from({ length: 3 }, () => arena.array(Int32Array, count));
  const turned = { caustic: Number(caustics !== undefined), caustics: caustics?.irradiance ?? arena.vectors(0) };
  const paths = { ...turned, firstEmitted, count, direct, gains, from, points, normals, tiles, reflected, to, carried };
  const data = { ...sampled, patches, sky, bright, sources, paths, random: { seed: seed + 3 } };
  await jobs.traceFromTile(kernel, patches.count, data);
  await jobs.traceEmitted(kernel, Math.ceil(emitted / PATH_BATCH), data);
  return paths;
}

/** `radiosity` has four numbers for each target of the tiles' rays, and leaves out what bright tiles reflect. */
export function lightPaths(paths: Paths, radiosity: Float64Array): PhotonLight {
  const { count, direct, gains, from, tiles, reflected, to, carried } = paths;
  const light = {
    paths,
    brought: new Float64Array(4),
    fluxes: new Float32Array(4 * count),
    reflected: new Float64Array(radiosity.length),
    delivered: new Float64Array(radiosity.length),
  };
  for (let path = 0; path < count; path++) {
    for (let k = 0, at = 4 * path; k < 3; k++, at++) {
      const flux = direct[at] + gains[at] * radiosity[4 * from[path] + k];
      light.brought[k] += flux;
      light.fluxes[at] = flux * reflected[at];
      light.reflected[4 * tiles[path] + k] += flux * reflected[at];
      light.delivered[4 * to[path] + k] += flux * carried[at];
    }
  }
  return light;
}
