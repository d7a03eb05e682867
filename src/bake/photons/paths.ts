import { type Data, jobs, PATH_BATCH } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Vector } from '../../model/geometry/vector.js';
import { sumVectors } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { Hits, Toward } from '../matrix/hemisphere.js';
import { boostsOf } from './boosts.js';
import type { BrightTiles } from './bright-tiles.js';
import type { FirstHits } from './first-hits.js';
import { tabulateSources } from './sources.js';

export type Paths = Data['paths'];

export type PhotonLight = Omit<Data['carriage'], 'arrivals'> & {
  /** The sum of the arrivals. */
  brought: Vector;
  paths: Pick<Paths, 'count' | 'points' | 'normals'>;
};

/** Traces the paths of one layer's light across the bright tiles. */
export async function tracePaths(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, sky }: Hits,
  { bright, toward }: { bright: BrightTiles; toward: Toward },
  { shown, hidden, caustics }: LitLayer,
  firstHits: readonly FirstHits[],
  seed: number,
): Promise<Paths> {
  const { arena } = kernel;
  const lights = [...shown.lamps, ...hidden.lamps, ...shown.emitters];
  const sources = tabulateSources(arena, sampled.triangles, lights, boostsOf(bright, firstHits));
  const firstEmitted = bright.firstPath[patches.count];
  const emitted = sources.firstSun > 0 ? bright.paths : 0;
  const count = firstEmitted + emitted;
  const [direct, gains, points, normals, reflected, carried] = Array.from({ length: 6 }, () => arena.vectors(count));
  const [from, tiles, to] = Array.from({ length: 3 }, () => arena.array(Int32Array, count));
  const turned = { caustic: Number(caustics !== undefined), caustics: caustics?.irradiance ?? arena.vectors(0) };
  const paths = { ...turned, firstEmitted, count, direct, gains, from, points, normals, tiles, reflected, to, carried };
  const data = { ...sampled, ...toward, patches, sky, bright, sources, paths, random: { seed: seed + 3 } };
  await jobs.traceFromTile(kernel, patches.count, data);
  await jobs.traceEmitted(kernel, Math.ceil(emitted / PATH_BATCH), data);
  return paths;
}

/** What paths carry by a solution. */
export async function lightPaths(kernel: Kernel, paths: Paths, shining: Data['shining']): Promise<PhotonLight> {
  const { arena } = kernel;
  const [reflected, delivered] = [0, 1].map(() => arena.vectors(shining.glow.length / 4));
  const { count, points, normals } = paths;
  const [arrivals, fluxes] = [0, 1].map(() => arena.uncleared(Float32Array, 4 * count));
  const data = { paths, shining, carriage: { arrivals, fluxes, reflected, delivered } };
  await jobs.carryPath(kernel, count, data);
  const [, , brought] = await together([
    jobs.sumReflected(kernel, 1, data),
    jobs.sumDelivered(kernel, 1, data),
    sumVectors(kernel, arrivals, [0, count]),
  ]);
  return { fluxes, reflected, delivered, brought, paths: { count, points, normals } };
}
