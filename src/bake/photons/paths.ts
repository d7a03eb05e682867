import { type Data, jobs, PATH_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { totalOf } from '../../model/total.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import type { Hits, Toward } from '../matrix/hemisphere.js';
import type { BrightTiles } from './bright-tiles.js';
import type { FirstHits } from './first-hits.js';
import { isSun, type Light, tabulateSources } from './sources.js';

export type Paths = Data['paths'];

export type PhotonLight = Data['carriage'] & { paths: Paths };

/** The share of the paths that go by flux alone, since a light's few first hits may all have missed the bright tiles. */
const BY_FLUX = 0.2;

/** The tile of each photon that has landed on a bright one. */
function brightLandings(texels: Int32Array, ofTexel: Int32Array, areasLit: Float32Array): number[] {
  const tiles: number[] = [];
  for (let i = 0; i < texels.length; i++) {
    const tile = texels[i] < 0 ? -1 : ofTexel[texels[i]];
    if (tile >= 0 && areasLit[tile] > 0) tiles.push(tile);
  }
  return tiles;
}

/**
 * Paths go mostly by the area that each lamp or emitter lights by way of bright tiles. By flux, a floodlight outside
 * would leave none for a cove indoors.
 */
function boostsOf(
  { ofTexel }: Patches,
  { areasLit }: BrightTiles,
  firstHits: readonly FirstHits[],
): Map<Light, number> {
  const local = firstHits.filter(({ light, flux }) => !isSun(light) && totalOf(flux) > 0);
  const fluxes = local.map(({ flux }) => totalOf(flux));
  const landings = local.map(({ texels }) => brightLandings(texels, ofTexel, areasLit));
  const caught = new Float64Array(areasLit.length);
  for (const [i, tiles] of landings.entries())
    for (const tile of tiles) caught[tile] += fluxes[i] / local[i].texels.length;
  // For each lumen.
  const areas = landings.map(
    (tiles, i) => totalOf(tiles.map((tile) => areasLit[tile] / caught[tile])) / local[i].texels.length,
  );
  const mean = totalOf(areas.map((area, i) => area * fluxes[i])) / totalOf(fluxes);
  return new Map(local.map(({ light }, i) => [light, BY_FLUX + (1 - BY_FLUX) * (areas[i] / mean || 0)]));
}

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
  const sources = tabulateSources(arena, sampled.triangles, lights, boostsOf(patches, bright, firstHits));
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
  const carriage = { brought: arena.array(Float64Array, 4), fluxes: arena.vectors(paths.count), reflected, delivered };
  await jobs.carryPaths(kernel, 1, { paths, shining, carriage });
  return { ...carriage, paths };
}
