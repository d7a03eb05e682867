import { isDeepStrictEqual } from 'node:util';
import { findLandmarks } from '../bake/atlas/landmarks.js';
import { facesLamp } from '../bake/atlas/plain-charts.js';
import { findVisibleBacks } from '../bake/atlas/sides.js';
import { countUnearthed } from '../bake/atlas/texels.js';
import type { Layout } from '../bake/layout.js';
import { skyGridFor } from '../bake/lights/sky.js';
import type { Kernel } from '../compute/kernel.js';
import { tabulateMaterials } from '../compute/rays/materials.js';
import type { Scene } from '../model/scene.js';

/** The share of texels that may stay buried though lit. A moved lamp nearly always peeps through some new crack. */
const UNEARTHED = 0.001;

/** All of a scene that decides where its texels lie and where its rays go. */
function shapeOf({ surfaces, materials, settings, fittedTexels, sensors, lights }: Scene): unknown {
  return {
    surfaces: surfaces.map(({ place, source, ...surface }) => surface),
    materials: materials.map(
      ({ id, color, emission, emits, group, flat, specular, shininess, gltf, ...shape }) => shape,
    ),
    settings,
    fittedTexels,
    sensors,
    sky: skyGridFor(lights),
  };
}

function lampPlaces({ lights }: Scene): unknown {
  return lights.flatMap((light) => ('position' in light ? light.position : []));
}

/**
 * Makes the layout of `before` serve `scene`, and tells whether it can: only lights, colours and cameras may differ,
 * and none may have moved into or out of a space that was taken for hidden, or away from its fine texels.
 * If it cannot, the layout is spoiled.
 */
export async function adaptLayout(kernel: Kernel, layout: Layout, before: Scene, scene: Scene): Promise<boolean> {
  if (!isDeepStrictEqual(shapeOf(before), shapeOf(scene))) return false;
  const { sampled, grading } = layout;
  if (grading.exposed.some((face) => facesLamp(scene, sampled, face))) return false;
  if (grading.zoned && !isDeepStrictEqual(lampPlaces(before), lampPlaces(scene))) return false;
  return kernel.arena.scope(async () => {
    const { color, emission, emitsBoth } = tabulateMaterials(kernel.arena, scene.materials).materials;
    sampled.materials.color.set(color);
    sampled.materials.emission.set(emission);
    sampled.materials.emitsBoth.set(emitsBoth);
    const landmarks = findLandmarks(kernel.arena, scene, sampled);
    const backs = await findVisibleBacks(kernel, scene, sampled, landmarks);
    return (
      isDeepStrictEqual(backs, await findVisibleBacks(kernel, scene, sampled, sampled.landmarks)) &&
      (await countUnearthed(kernel, sampled, landmarks)) <= UNEARTHED * sampled.texels.count
    );
  });
}
