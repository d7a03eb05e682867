import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, KEY_LIGHTS, LIGHT_NODE_ROWS, SIGHTINGS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { strength } from '../../compute/shared.js';
import { weightedMean } from '../../model/total.js';
import { type Patches, wholeArea } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { gradeWeights } from '../atlas/tiles.js';
import type { PhotonLight } from '../photons/paths.js';
import type { TileLight } from '../solve/tile-system.js';

/** A layer's virtual lights, and what each tile sees of them. */
export type Scouted = Pick<Data, 'virtualLights' | 'lightTree' | 'scouts'>;

/** Light below this share of the layer's mean is mostly the solver's error, so noise is measured against no less. */
const FAINTEST = 1e-5;

/** One for each path that reflects any light. */
function listVirtualLights(arena: Arena, { paths, fluxes }: PhotonLight): Data['virtualLights'] {
  const lights = {
    count: 0,
    points: arena.vectors(paths.count),
    normals: arena.vectors(paths.count),
    fluxes: arena.vectors(paths.count),
    cumulative: arena.array(Float64Array, paths.count + 1),
    steps: arena.array(Int32Array, paths.count + 2),
  };
  for (let from = 0; from < fluxes.length; from += 4) {
    if (!(fluxes[from] + fluxes[from + 1] + fluxes[from + 2] > 0)) continue;
    for (let k = 0, to = 4 * lights.count++; k < 4; k++, to++) {
      lights.points[to] = paths.points[from + k];
      lights.normals[to] = paths.normals[from + k];
      lights.fluxes[to] = fluxes[from + k];
    }
  }
  return lights;
}

async function buildLightTree(kernel: Kernel, virtualLights: Data['virtualLights']): Promise<Data['lightTree']> {
  const capacity = 64 + (virtualLights.count >> 4);
  const lightTree = { capacity, nodes: kernel.arena.vectors(LIGHT_NODE_ROWS * capacity) };
  await jobs.buildLightTree(kernel, 1, { virtualLights, lightTree });
  return lightTree;
}

function allocateScouts(
  arena: Arena,
  sampled: SampledScene,
  tiles: Patches,
  { first, gathered }: TileLight,
): Data['scouts'] {
  const { count } = tiles;
  const weights = gradeWeights(sampled, tiles);
  const whole = wholeArea(weights);
  const widths = arena.copy(
    Float32Array,
    weights.map((weight) => Math.sqrt(Math.min(1, weight / whole))),
  );
  const irradiance = arena.array(Float32Array, count);
  for (let tile = 0; tile < count; tile++) irradiance[tile] = strength(gathered, tile) + strength(first.direct, tile);
  const faintest = FAINTEST * weightedMean(irradiance, weights);
  for (let tile = 0; tile < count; tile++) if (irradiance[tile] > 0) irradiance[tile] += faintest;
  const [counts, sightings] = [1, SIGHTINGS].map((size) => arena.array(Int32Array, size * count));
  return { irradiance, widths, shares: arena.vectors(count), counts, sightings };
}

/** Gives nothing if the layer has no light on bright tiles. */
export async function scoutVirtualLights(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Patches,
  solved: TileLight,
  seed: number,
): Promise<Scouted | undefined> {
  const virtualLights = solved.photons && listVirtualLights(kernel.arena, solved.photons);
  if (!virtualLights?.count) return undefined;
  const scouted = {
    virtualLights,
    lightTree: await buildLightTree(kernel, virtualLights),
    scouts: allocateScouts(kernel.arena, sampled, tiles, solved),
  };
  await jobs.scoutTile(kernel, tiles.count, { ...sampled, ...scouted, patches: tiles, random: { seed: ~seed } });
  return scouted;
}

/** A few of each tile's sightings, from the layer in which they give most of its light. */
export function chooseKeyLights(
  arena: Arena,
  { count }: Patches,
  layers: readonly (Scouted | undefined)[],
): Data['keyLights'] {
  const points = arena.vectors(KEY_LIGHTS * count);
  for (const { virtualLights, scouts } of layers.filter((layer) => layer !== undefined)) {
    for (let tile = 0; tile < count; tile++) {
      const share = scouts.shares[4 * tile];
      if (!(share > points[4 * KEY_LIGHTS * tile + 3])) continue;
      for (let i = 0, at = 4 * KEY_LIGHTS * tile; i < KEY_LIGHTS; i++, at += 4) {
        const light = scouts.sightings[SIGHTINGS * tile + Math.floor(((i + 0.5) * scouts.counts[tile]) / KEY_LIGHTS)];
        points.set(virtualLights.points.subarray(4 * light, 4 * light + 3), at);
        points[at + 3] = share;
      }
    }
  }
  return { points };
}
