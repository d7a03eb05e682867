import { type Data, jobs } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { addTo } from '../../compute/shared.js';
import { EFFORTS, type Effort } from '../../model/effort.js';
import type { Scene } from '../../model/scene.js';
import { average, type Patches, paint } from '../atlas/patches.js';
import { sumOf } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import { buildClusters } from './clusters.js';
import { findEmitters } from './emitters.js';
import { type Layer, type Sources, splitLayers } from './layers.js';
import { emitterMembers, lampMember } from './members.js';
import { tabulateProfiles } from './profiles.js';
import { skyGridFor } from './sky.js';

/** Light under this share of the sky's gets coarser shadows, as the glow of a window does by day. */
const LEAST_DAYLIGHT = 1e-4;

/** Where each texel's light comes from, as vectors: see `moments.kernel.ts`. */
export interface Directions {
  /** Of its direct light. */
  moments: Float32Array;
  /** Of what it gathers, plus `SLOPE_BIAS`. */
  slopes: Float32Array;
}

export function allocateDirections({ arena }: Kernel, { texels }: SampledScene): Directions {
  return { moments: arena.vectors(texels.count), slopes: arena.vectors(texels.count) };
}

/** The tree of some lamps and compact emitters. */
export type Lights = Pick<Data, 'clusters' | 'fittings'> & { direct: Pick<Data['direct'], 'profiles' | 'ambient'> };

/** A layer with its direct light. */
export interface LitLayer extends Layer {
  /** Those that are shown, if there are any. */
  lights?: Lights;
  /** From lamps and compact emitters, as vectors: at each texel, without and with only the hidden ones. */
  texels: Float32Array;
  hiddenTexels?: Float32Array;
  /** The means over each tile: of both, and of the hidden ones. */
  tiles: Float32Array;
  hiddenTiles?: Float32Array;
  /** The part of `texels` and `tiles` that came by way of mirrors and lenses, if the scene has any. */
  caustics?: Data['caustics'];
  /** In a directional bake. */
  directions?: Directions;
}

async function tabulateLights(
  kernel: Kernel,
  sampled: SampledScene,
  { lamps, emitters, sky }: Sources,
): Promise<Lights | undefined> {
  if (lamps.length + emitters.length === 0) return undefined;
  const profiles = tabulateProfiles(kernel.arena, lamps);
  const members = [
    ...lamps.map((lamp) => lampMember(lamp, sampled.triangles, profiles)),
    ...emitters.flatMap((emitter) => emitterMembers(emitter, sampled)),
  ];
  if (members.some(({ body, fitting }) => body ?? fitting)) await jobs.spanTriangles(kernel, 1, sampled);
  const ambient = (LEAST_DAYLIGHT * 3 * sumOf(sky)) / sky.length;
  return { ...(await buildClusters(kernel, sampled, members)), direct: { profiles: profiles.table, ambient } };
}

/** The irradiance from lamps and compact emitters at every texel, as vectors, in lux. It fills in any `directions`' moments. */
export async function directLight(
  kernel: Kernel,
  sampled: SampledScene,
  lights: Lights | undefined,
  effort: Effort,
  directions?: Directions,
): Promise<Float32Array> {
  const irradiance = kernel.arena.vectors(sampled.texels.count);
  if (!lights) return irradiance;
  const direct = { ...lights.direct, irradiance, samples: effort.shadowSamples };
  const moments = { wanted: Number(!!directions), sums: directions?.moments ?? kernel.arena.vectors(0) };
  await jobs.lightBlock(kernel, sampled.blocks.count, { ...sampled, ...lights, direct, moments }, { long: true });
  return irradiance;
}

type SortedLayer = Layer & { lights?: Lights; hiddenLights?: Lights };

async function sortLights(kernel: Kernel, scene: Scene, sampled: SampledScene, tiles: Patches): Promise<SortedLayer[]> {
  const emitters = await findEmitters(kernel, scene, sampled, sumOf(tiles.areas));
  const layers: SortedLayer[] = [];
  for (const layer of splitLayers(scene, emitters, skyGridFor(scene.lights))) {
    const lights = await tabulateLights(kernel, sampled, layer.shown);
    layers.push({ ...layer, lights, hiddenLights: await tabulateLights(kernel, sampled, layer.hidden) });
  }
  return layers;
}

/** Paints the tiles, sorts the scene's lights into layers, and traces each layer's direct light. */
export async function lightLayers(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  tiles: Patches,
): Promise<LitLayer[]> {
  const [, sorted] = await together([paint(kernel, sampled, tiles), sortLights(kernel, scene, sampled, tiles)]);
  const effort = EFFORTS[scene.settings.quality];
  const layers: LitLayer[] = [];
  for (const { hiddenLights, ...layer } of sorted) {
    const directions = scene.settings.directional ? allocateDirections(kernel, sampled) : undefined;
    const texels = await directLight(kernel, sampled, layer.lights, effort, directions);
    const hiddenTexels = hiddenLights && (await directLight(kernel, sampled, hiddenLights, effort));
    const means = await average(kernel, sampled, tiles, texels);
    const hiddenTiles = hiddenTexels && (await average(kernel, sampled, tiles, hiddenTexels));
    layers.push({ ...layer, texels, directions, hiddenTexels, hiddenTiles, tiles: addTo(means, hiddenTiles) });
  }
  return layers;
}
