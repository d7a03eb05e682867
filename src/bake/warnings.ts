import type { Kernel } from '../compute/kernel.js';
import type { Bake } from '../model/bake.js';
import { subtract } from '../model/geometry/vector.js';
import type { Scene } from '../model/scene.js';
import type { SampledScene } from './atlas/texels.js';
import { type FirstHits, followPhotons } from './energy.js';
import { isDark, type Layer } from './lights/layers.js';
import { emitterSource, lampSource, probeAt } from './lights/photons.js';

/** Where light first lands from each layer's sources, and what the cameras have around them. */
export interface SceneFirstHits {
  layers: FirstHits[][];
  cameras: FirstHits[];
}

/** A light or camera is behind a surface once this share of its view is backs. One above a roof has half at most. */
const BEHIND = 0.6;
/** A bake is almost black once this share of its area is. */
const BLACK_AREA = 0.95;
/** A tile is black below this share of the brightest. */
const BLACK = 1e-6;

export async function traceFirstHits(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  layers: readonly Layer[],
): Promise<SceneFirstHits> {
  const { triangles } = sampled;
  const firstHits: FirstHits[][] = [];
  for (const { shown, hidden } of layers) {
    const lamps = [...shown.lamps, ...hidden.lamps].map((lamp) => lampSource(lamp, triangles));
    const emitters = [...shown.emitters, ...shown.broad].map((emitter) =>
      emitterSource(
        `the emitter "${scene.surfaces[triangles.surface[emitter.facets[0].triangle]].id}"`,
        emitter,
        triangles,
      ),
    );
    firstHits.push(await followPhotons(kernel, sampled, [...lamps, ...emitters], 1 / Math.sqrt(layers.length)));
  }
  const cameras = scene.cameras.map(({ position }) => probeAt('the camera', subtract(position, triangles.origin)));
  return { layers: firstHits, cameras: await followPhotons(kernel, sampled, cameras) };
}

function warnOfBacks({ surfaces }: Bake, firstHits: FirstHits[]): string[] {
  const behind = firstHits.filter(({ source, back }) => !source.distant && back > BEHIND);
  const firsts = behind.filter((hits, i) => behind.findIndex(({ blocker }) => blocker === hits.blocker) === i);
  return firsts
    .slice(0, 3)
    .map(
      ({ source, blocker }) =>
        `The faces of "${surfaces[blocker].id}" point away from ${source.name}, and a back neither takes nor reflects light. ` +
        'Set two-sided="true" on their material, or turn them around (a <room> faces inward, a <box> outward).',
    );
}

function isAlmostBlack({ tiles, lighting }: Bake): boolean {
  const brightest = lighting.tiles.reduce((a, b) => Math.max(a, b), 0);
  let [black, all] = [0, 0];
  for (let tile = 0; tile < tiles.count; tile++) {
    all += tiles.area[tile];
    if (lighting.tiles[3 * tile] + lighting.tiles[3 * tile + 1] + lighting.tiles[3 * tile + 2] <= BLACK * brightest)
      black += tiles.area[tile];
  }
  return black >= BLACK_AREA * all;
}

function likelyCause({ lights, settings }: Bake, firstHits: FirstHits[]): string {
  const local = firstHits.filter(({ source }) => !source.distant);
  if (local.some(({ back }) => back > BEHIND)) return 'its lights are behind or inside its surfaces';
  if (lights.length > 0 && lights.every(({ direct }) => !direct))
    return 'every light has direct="false", and little of it bounces';
  if (local.length === 0)
    return 'the sun and sky cannot get in: the scene is closed or its faces point away. Add an opening or a lamp';
  if (local.every(({ front }) => front < 0.05)) return 'its lights point away from its surfaces, or lie behind them';
  return settings.indirect ? 'its lights are shut in, or its materials are black' : 'bounced light is turned off';
}

/** What a user should hear about a bake that came out dark. */
export function warnOfLight(bake: Bake, { layers, cameras }: SceneFirstHits): string[] {
  const firstHits = layers.flat();
  if (firstHits.length === 0 && bake.lights.every(isDark)) {
    return ['The scene has no light, so the bake is black. Add a light, a sky or an emissive material.'];
  }
  const warnings = warnOfBacks(bake, [...firstHits, ...cameras]);
  if (isAlmostBlack(bake))
    warnings.push(`The bake is almost all black, probably because ${likelyCause(bake, firstHits)}.`);
  return warnings;
}
