import { TINTS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { light } from '../../model/color.js';
import type { Vector } from '../../model/geometry/vector.js';
import type { PointLight, Scene } from '../../model/scene.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Layer } from '../lights/layers.js';
import { type FirstHits, traceFirstHits } from './first-hits.js';
import type { Light } from './sources.js';

/** With what to call its light in a warning. */
export type NamedHits = FirstHits & { name: string };

/** Where light first lands from each layer's sources, and what the cameras have around them. */
export interface LightSurvey {
  layers: NamedHits[][];
  cameras: NamedHits[];
}

const PHOTONS = 2 ** 16;
/** Tints make photons unlike, so it takes this many times more to count their light as well. */
const TINTED = 4;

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
  sampled: SampledScene & { patches: Patches },
  layers: readonly Layer[],
): Promise<LightSurvey> {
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
