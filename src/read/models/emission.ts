import { basename } from 'node:path';
import { isBlack, light } from '../../model/color.js';
import { scale } from '../../model/geometry/vector.js';
import { BLENDER_FACTOR, type Model } from '../graph/model.js';
import type { Reading } from '../input/reading.js';

/** The model with its emission times `factor`. Without a factor, what is in doubt about its emission is noted. */
export function scaleEmission(model: Model, file: string, factor: number | undefined, reading: Reading): Model {
  const emitters = model.materials.filter(({ emission, visible }) => !isBlack(emission) && visible !== false);
  if (factor !== undefined) {
    if (emitters.length > 0) reading.hasScaledEmission = true;
    const materials = model.materials.map((material) =>
      material.visible === false ? material : { ...material, emission: light(...scale(material.emission, factor)) },
    );
    return { ...model, materials };
  }
  const isBlender = /blender/i.test(model.generator ?? '');
  for (const material of emitters) if (material.gltf) reading.glows.set(material, { file, isBlender });
  if (isBlender && emitters.length > 0 && model.lights.length > 0) {
    reading.warnings.add(
      `${basename(file)} has both lamps and emitters, and comes from Blender, which by default exports lamps ` +
        `${BLENDER_FACTOR} times brighter but not emitters. To balance them as Blender does, pass ` +
        `--emission-scale ${BLENDER_FACTOR}, or give its <mesh> that emission-scale. A scale of 1 keeps the file's values.`,
    );
  }
  return model;
}
