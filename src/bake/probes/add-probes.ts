import type { Kernel } from '../../compute/kernel.js';
import type { Bake } from '../../model/bake.js';
import { mixLighting } from '../../model/mix.js';
import type { ProbeGrid } from '../../model/probes.js';
import type { Scene } from '../../model/scene.js';
import { bakeLightProbes } from './light-probes.js';
import { bakeReflections } from './reflections.js';
import type { Finished } from './scenery.js';

/** Adds light probes and reflection probes to a bake, and to each of its light groups. */
export function addProbes(
  kernel: Kernel,
  bake: Bake,
  scene: Scene,
  grids: ProbeGrid[],
  finished: Finished,
): Promise<Bake> {
  return kernel.arena.scope(async () => {
    const lit = grids.length > 0 ? await bakeLightProbes(kernel, finished, grids, scene.settings) : undefined;
    const seen = await bakeReflections(kernel, finished, scene.reflectionProbes ?? [], scene.settings);
    const layers = finished.layers.map((_, i) => ({ probes: lit?.layers[i], reflections: seen?.layers[i] }));
    const { probes, reflections } = mixLighting(layers.map((layer) => ({ ...NO_LIGHT, ...layer })));
    return {
      ...bake,
      probes: lit?.probes,
      reflections: seen?.reflections,
      lighting: { ...bake.lighting, probes, reflections },
      groups: bake.groups.map((group, i) => ({ ...group, lighting: { ...group.lighting, ...layers[i] } })),
    };
  });
}

const NO_LIGHT = { atlases: [], tiles: new Float32Array(), sensors: new Float32Array() };
