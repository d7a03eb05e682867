import { DEFAULT_GROUP } from '../../model/bake.js';
import { isBlack } from '../../model/color.js';
import type { LightSource, Scene, Sky } from '../../model/scene.js';
import type { Emitter } from './emitters.js';
import { type SkyGrid, splitSky } from './sky.js';

export type Lamp = Exclude<LightSource, Sky>;

/** Lights, sorted by how they are sampled. */
export interface Sources {
  /** These two are traced from each texel. */
  lamps: Lamp[];
  emitters: Emitter[];
  /** These two are met by hemisphere rays. The sky is π times the radiance of each bin, as RGB. */
  broad: Emitter[];
  sky: Float32Array;
}

/** The lights of one light group, or all of them in a scene that names none. */
export interface Layer {
  name: string;
  shown: Sources;
  /** Lights with `direct="false"`, which are only seen once they have bounced. */
  hidden: Sources;
}

export function isDark(light: LightSource): boolean {
  return isBlack(light.kind === 'sky' ? light.radiance : light.kind === 'sun' ? light.irradiance : light.intensity);
}

/** Whether its light is stopped and spreads as real light does, so that its flux is kept. */
export function isPhysical(light: LightSource): boolean {
  return light.shadows && !('falloff' in light && (light.falloff === 'linear' || light.range));
}

/** The groups that the scene's lights and emissive surfaces name, in order, or none. */
export function groupNames({ lights, materials, surfaces }: Scene): string[] {
  const emissive = surfaces.map(({ material }) => materials[material]).filter(({ emission }) => !isBlack(emission));
  const sources = [...lights, ...emissive];
  return sources.some(({ group }) => group) ? [...new Set(sources.map(({ group }) => group ?? DEFAULT_GROUP))] : [];
}

function sortSources(lights: LightSource[], emitters: Emitter[], grid: SkyGrid): Sources {
  const sky = new Float32Array(3 * grid.rows * grid.columns);
  const lamps = lights.flatMap((light) => {
    if (isDark(light)) return [];
    if (light.kind !== 'sky') return [light];
    const { bins, suns } = splitSky(light, grid);
    for (let i = 0; i < bins.length; i++) sky[i] += bins[i];
    return suns;
  });
  return { lamps, emitters: emitters.filter(({ broad }) => !broad), broad: emitters.filter(({ broad }) => broad), sky };
}

export function splitLayers(scene: Scene, emitters: Emitter[], grid: SkyGrid): Layer[] {
  const names = groupNames(scene);
  return (names.length > 0 ? names : [DEFAULT_GROUP]).map((name) => {
    const belongs = ({ group = DEFAULT_GROUP }: { group?: string }): boolean => group === name;
    const lights = scene.lights.filter(belongs);
    const own = emitters.filter(({ material }) => belongs(scene.materials[material]));
    return {
      name,
      shown: sortSources(
        lights.filter(({ direct }) => direct),
        own,
        grid,
      ),
      hidden: sortSources(
        lights.filter(({ direct }) => !direct),
        [],
        grid,
      ),
    };
  });
}

/** Whether hemisphere rays can find any of them. */
export function glows({ sky, broad }: Pick<Sources, 'sky' | 'broad'>): boolean {
  return broad.length > 0 || sky.some((value) => value > 0);
}
