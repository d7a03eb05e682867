import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, KEY_LIGHTS, LIGHT_NODE_ROWS, SIGHTINGS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Patches } from '../atlas/patches.js';
import { weightedMean, wholeArea } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { FormFactors } from '../matrix/form-factors.js';
import type { Openings } from '../openings/openings.js';
import type { BrightTiles } from '../photons/bright-tiles.js';
import type { PhotonLight } from '../photons/paths.js';
import type { Bounces } from '../solve/bounces.js';
import type { TileLight } from '../solve/tile-system.js';

/** A layer's virtual lights, and what each tile sees of them. */
export type Scouted = Pick<Data, 'virtualLights' | 'lightTree' | 'scouts' | 'bright'>;

/** Light below this share of the layer's mean is mostly the solver's error, so noise is measured against no less. */
const FAINTEST = 1e-5;
/** Of the tree of virtual lights. Past that, or once nodes run out, its leaves are larger. */
const MAX_DEPTH = 24;

/** One for each path that reflects any light. */
async function listVirtualLights(kernel: Kernel, { paths, ...carriage }: PhotonLight): Promise<Data['virtualLights']> {
  const { arena } = kernel;
  const [points, normals, fluxes] = [0, 1, 2].map(() => arena.vectors(paths.count));
  const [steps, count] = [paths.count + 2, 1].map((length) => arena.array(Int32Array, length));
  const virtualLights = { points, normals, fluxes, cumulative: arena.array(Float64Array, paths.count + 1), steps };
  await jobs.listVirtualLights(kernel, 1, { paths, carriage, virtualLights, lightList: { count } });
  return { ...virtualLights, count: count[0] };
}

async function buildLightTree(kernel: Kernel, virtualLights: Data['virtualLights']): Promise<Data['lightTree']> {
  const { arena } = kernel;
  const capacity = 64 + (virtualLights.count >> 3);
  const lightTree = { nodes: arena.vectors(LIGHT_NODE_ROWS * capacity) };
  const [count, ranges] = [arena.copy(Int32Array, [1]), arena.array(Int32Array, 2 * capacity)];
  ranges[1] = virtualLights.count;
  for (let depth = 0, first = 0, end = 1; first < end; [depth, first, end] = [depth + 1, end, count[0]]) {
    const forks = Number(depth < MAX_DEPTH && end + 4 * (end - first) <= capacity);
    await jobs.buildLightNode(kernel, end - first, {
      virtualLights,
      lightTree,
      lightLevel: { first, forks, count, ranges },
    });
  }
  await jobs.sumVirtualLights(kernel, 1, { virtualLights });
  return lightTree;
}

function allocateScouts(
  arena: Arena,
  { count, gradedWeights }: Patches,
  { irradiance, carried }: TileLight,
): Data['scouts'] {
  const faintest = FAINTEST * weightedMean(irradiance, gradedWeights);
  const [counts, sightings] = [1, SIGHTINGS].map((size) => arena.array(Int32Array, size * count));
  return {
    irradiance,
    carried,
    faintest,
    whole: wholeArea(gradedWeights),
    shares: arena.vectors(count),
    shade: arena.array(Float32Array, count),
    counts,
    sightings,
  };
}

/** Gives nothing if the layer has no light on bright tiles. */
async function scoutVirtualLights(
  kernel: Kernel,
  sampled: SampledScene,
  { hits: { patches }, rooms }: FormFactors,
  { solved, bright }: { solved: TileLight; bright?: BrightTiles },
  seed: number,
): Promise<Scouted | undefined> {
  const virtualLights = solved.photons && (await listVirtualLights(kernel, solved.photons));
  if (!virtualLights?.count || !bright) return undefined;
  const scouted = {
    bright,
    virtualLights,
    lightTree: await buildLightTree(kernel, virtualLights),
    scouts: allocateScouts(kernel.arena, patches, solved),
  };
  await jobs.scoutTile(kernel, patches.count, { ...sampled, ...scouted, patches, rooms, random: { seed: ~seed } });
  return scouted;
}

export async function scoutLayers(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  { tiles: layers, bright }: Bounces,
  seed: number,
): Promise<(Scouted | undefined)[]> {
  const scouted: (Scouted | undefined)[] = [];
  for (const solved of layers)
    scouted.push(await scoutVirtualLights(kernel, sampled, formFactors, { solved, bright }, seed));
  return scouted;
}

/** A few of each tile's sightings, from the layer in which they give most of its light; and points of an opening. */
export async function chooseKeyLights(
  kernel: Kernel,
  { count }: Patches,
  layers: readonly (Scouted | undefined)[],
  openings?: Openings,
): Promise<Data['keyLights']> {
  const keyLights = { points: kernel.arena.vectors(2 * KEY_LIGHTS * count) };
  for (const scouted of layers) if (scouted) await jobs.chooseKeyLights(kernel, count, { ...scouted, keyLights });
  if (openings) await jobs.chooseKeyOpening(kernel, count, { ...openings, keyLights });
  return keyLights;
}
