import { TINTS } from '../compute/boundary.js';
import type { Kernel } from '../compute/kernel.js';
import type { Bake } from '../model/bake.js';
import { light } from '../model/color.js';
import { imbalanceOf } from '../model/diagnostics.js';
import type { Vector } from '../model/geometry/vector.js';
import type { PointLight, Scene } from '../model/scene.js';
import type { SampledScene } from './atlas/texels.js';
import { isDark, type Layer } from './lights/layers.js';
import { type FirstHits, traceFirstHits } from './photons/first-hits.js';
import { isSun, type Light } from './photons/sources.js';

/** With what to call its light in a warning. */
type NamedHits = FirstHits & { name: string };

/** Where light first lands from each layer's sources, and what the cameras have around them. */
export interface Survey {
  layers: NamedHits[][];
  cameras: NamedHits[];
}

const PHOTONS = 2 ** 16;
/** Tints make photons unlike, so it takes this many times more to count their light as well. */
const TINTED = 4;
/** The share of the emitted light by which the energy balance may be off without a word. */
const IMBALANCE = 0.01;
/** A light or camera is behind a surface once this share of its view is backs. One above a roof has half at most. */
const BEHIND = 0.6;
/** A bake is almost black once this share of its area is. */
const BLACK_AREA = 0.95;
/** A tile is black below this share of the brightest. */
const BLACK = 1e-6;

function nameOf(source: Light, { surfaces }: Scene, { triangles }: SampledScene): string {
  if (!('kind' in source)) return `the emitter "${surfaces[triangles.surface[source.facets[0].triangle]].id}"`;
  if (source.id) return `the light "${source.id}"`;
  return source.kind === 'sun'
    ? 'the sun'
    : `the light at ${source.position.map((x) => Number(x.toFixed(3))).join(' ')}`;
}

function bulbAt(position: Vector): PointLight {
  return { kind: 'point', position, intensity: light(1), radius: 0, falloff: 'square', shadows: true, direct: true };
}

export async function surveyLights(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  layers: readonly Layer[],
): Promise<Survey> {
  const named: NamedHits[][] = [];
  for (const { shown, hidden } of layers) {
    const lights = [...shown.lamps, ...hidden.lamps, ...shown.emitters, ...shown.broad];
    const photons = PHOTONS * (sampled.materials.optics & TINTS ? TINTED : 1);
    const list = await traceFirstHits(kernel, sampled, lights, photons / Math.sqrt(layers.length));
    named.push(list.map((hits) => ({ ...hits, name: nameOf(hits.light, scene, sampled) })));
  }
  const views = await traceFirstHits(
    kernel,
    sampled,
    scene.cameras.map(({ position }) => bulbAt(position)),
    0,
  );
  return { layers: named, cameras: views.map((hits) => ({ ...hits, name: 'the camera' })) };
}

function warnOfBacks({ surfaces }: Bake, firstHits: NamedHits[]): string[] {
  const behind = firstHits.filter(({ light, back }) => !isSun(light) && back > BEHIND);
  const firsts = behind.filter((hits, i) => behind.findIndex(({ blocker }) => blocker === hits.blocker) === i);
  return firsts
    .slice(0, 3)
    .map(
      ({ name, blocker }) =>
        `The faces of "${surfaces[blocker].id}" point away from ${name}, and a back neither takes nor reflects light. ` +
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

function likelyCause({ lights, settings }: Bake, firstHits: NamedHits[]): string {
  const local = firstHits.filter(({ light }) => !isSun(light));
  if (local.some(({ back }) => back > BEHIND)) return 'its lights are behind or inside its surfaces';
  if (lights.length > 0 && lights.every(({ direct }) => !direct))
    return 'every light has direct="false", and little of it bounces';
  if (local.length === 0)
    return 'the sun and sky cannot get in: the scene is closed or its faces point away. Add an opening or a lamp';
  if (local.every(({ front }) => front < 0.05)) return 'its lights point away from its surfaces, or lie behind them';
  return settings.indirect ? 'its lights are shut in, or its materials are black' : 'bounced light is turned off';
}

/** What a user should hear about a bake that came out dark, or whose light does not add up. */
export function warnOfLight(bake: Bake, { layers, cameras }: Survey): string[] {
  const firstHits = layers.flat();
  if (firstHits.length === 0 && bake.lights.every(isDark)) {
    return ['The scene has no light, so the bake is black. Add a light, a sky or an emissive material.'];
  }
  const warnings = warnOfBacks(bake, [...firstHits, ...cameras]);
  if (isAlmostBlack(bake))
    warnings.push(`The bake is almost all black, probably because ${likelyCause(bake, firstHits)}.`);
  const imbalance = imbalanceOf(bake.diagnostics.energy);
  if (bake.diagnostics.conservative && bake.solve.converged && Math.abs(imbalance) > IMBALANCE) {
    warnings.push(
      `The surfaces account for ${(100 * Math.abs(imbalance)).toFixed(1)}% ${imbalance > 0 ? 'more' : 'less'} light than the ` +
        'lights give, so parts of the bake may be off by that much. Try a smaller texel size or a higher quality.',
    );
  }
  return warnings;
}
