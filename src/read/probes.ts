import { OptionError } from '../model/errors.js';
import type { Material } from '../model/material.js';
import { LOBE_PIXELS, roughnessOf } from '../model/reflections.js';
import type { Scene } from '../model/scene.js';
import { sourceOf } from './gltf/source-material.js';
import { MAX_MAGNITUDE } from './input/values.js';

export interface ProbeOptions {
  /**
   * `true` adds light probes to a scene that has none, and a number sets their spacing in metres. `false` leaves them
   * out, even where the scene has dynamic objects or `<probes>`.
   */
  probes?: boolean | number;
  /** `true` adds reflection probes to a scene that has none. `false` leaves them out, even where it has shiny materials. */
  reflections?: boolean;
}

/** A rougher material reflects little that its lightmap does not show. */
const SHINY = 0.6;
/** What a roughness map is taken to go down to, times its factor. */
const MAPPED_ROUGHNESS = 0.25;
const SIZES = { least: 16, most: 128 };

/** The scene with the probes that its contents and the options call for. */
export function withProbes(scene: Scene, { probes, reflections }: ProbeOptions): Scene {
  if (
    typeof probes === 'number' ? !(probes > 0 && probes <= MAX_MAGNITUDE) : ![undefined, true, false].includes(probes)
  )
    throw new OptionError(`the spacing of probes must be a number above 0, not "${probes}"`);
  const roughness = [...scene.surfaces, ...(scene.dynamic ?? [])].reduce(
    (least, { material }) => Math.min(least, leastRoughnessOf(scene.materials[material])),
    1,
  );
  const size = Math.max(SIZES.least, Math.min(SIZES.most, LOBE_PIXELS / roughness ** 2 / 2));
  const choose = <T>(own: T[] | undefined, option: unknown, isNeeded: boolean): Partial<T>[] => {
    if (option === false) return [];
    return option ? (own?.length ? own : [{}]) : (own ?? (isNeeded ? [{}] : []));
  };
  return {
    ...scene,
    probes: choose(scene.probes, probes, Boolean(scene.dynamic?.length)).map((grid) =>
      typeof probes === 'number' ? { ...grid, spacing: probes } : grid,
    ),
    reflectionProbes: choose(scene.reflectionProbes, reflections, roughness < SHINY).map((probe) => ({
      ...probe,
      size: probe.size ?? (roughness < SHINY ? size : SIZES.most),
    })),
  };
}

function leastRoughnessOf(material: Material): number {
  const definition = sourceOf(material)?.definition;
  if (!definition || definition.extensions?.KHR_materials_unlit) return roughnessOf(material);
  const { roughnessFactor = 1, metallicRoughnessTexture } = definition.pbrMetallicRoughness ?? {};
  const { clearcoatFactor, clearcoatRoughnessFactor = 0 } = (definition.extensions?.KHR_materials_clearcoat ??
    {}) as Record<string, number>;
  return Math.min(
    roughnessFactor * (metallicRoughnessTexture ? MAPPED_ROUGHNESS : 1),
    clearcoatFactor ? clearcoatRoughnessFactor : 1,
  );
}
