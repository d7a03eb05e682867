import { sharedArray } from '../compute/shared.js';
import { type Bake, DEFAULT_GROUP, type LightGroup } from '../model/bake.js';
import { type Rgb, times } from '../model/color.js';
import { OptionError } from '../model/errors.js';
import { addScaled, mixEnergy, mixLighting, UNCHANGED, withMaps } from '../model/mix.js';
import type { LightSource } from '../model/scene.js';

/** What multiplies each light group, by name: one number, or one for each channel. Groups left out stay as they are. */
export type GroupFactors = Readonly<Record<string, number | Rgb>>;

/** Far beyond any use, and far enough below the largest 32-bit float that light stays finite. */
const MAX_FACTOR = 1e12;

/**
 * The bake as it would be with its light groups scaled. Light adds up, so this traces nothing.
 * The result keeps the exposure, and can be relit in turn. It shares the geometry of `bake`, which does not change.
 * A bake that names no group has the one group `default`.
 *
 * @example
 * const evening = relight(noon, { lamps: 2, sun: [0.3, 0.15, 0.05] });
 */
export function relight(bake: Bake, factors: GroupFactors): Bake {
  const { lighting, diagnostics } = bake;
  const sources = bake.groups.length ? bake.groups : [{ name: DEFAULT_GROUP, lighting, energy: diagnostics.energy }];
  const checked = checkFactors(factors, sources);
  const factorOf = (group = DEFAULT_GROUP): Rgb => checked.get(group) ?? UNCHANGED;
  const groups = sources.map((group) => {
    const factor = factorOf(group.name);
    if (factor === UNCHANGED) return group;
    return {
      name: group.name,
      lighting: mixLighting([group.lighting], factor),
      energy: mixEnergy([group.energy], factor),
    };
  });

  const emission = sharedArray(Float32Array, bake.tiles.emission.length);
  for (const { material, firstTile, tileCount } of bake.surfaces) {
    const range = [firstTile * 3, (firstTile + tileCount) * 3] as const;
    addScaled(
      emission.subarray(...range),
      bake.tiles.emission.subarray(...range),
      factorOf(bake.materials[material].group),
    );
  }
  const mix = sources.map(({ name }, i) => ({
    group: name,
    factor: times(diagnostics.mix?.[i].factor ?? UNCHANGED, factorOf(name)),
  }));
  // The snapshots and the system were of the old lights.
  const { snapshots: _snapshots, system: _system, ...kept } = bake;
  return {
    ...kept,
    materials: bake.materials.map((material) => ({
      ...material,
      emission: times(material.emission, factorOf(material.group)),
    })),
    lights: bake.lights.map((light) => scaleLight(light, factorOf(light.group))),
    tiles: { ...bake.tiles, emission },
    lighting: withMaps(mixLighting(groups.map((group) => group.lighting)), lighting.maps),
    groups: bake.groups.length ? groups : [],
    diagnostics: {
      ...diagnostics,
      mix: mix.some(({ factor }) => factor.some((value) => value !== 1)) ? mix : undefined,
      energy: mixEnergy(groups.map((group) => group.energy)),
    },
  };
}

function checkFactors(factors: GroupFactors, groups: LightGroup[]): Map<string, Rgb> {
  const names = groups.map(({ name }) => name);
  return new Map(
    Object.entries(factors).map(([name, factor]) => {
      if (!names.includes(name)) {
        const hint =
          names.length === 1 && names[0] === DEFAULT_GROUP ? ' (give lights a light-group, and bake again)' : '';
        throw new OptionError(`the bake has no light group "${name}"; choose from: ${names.join(', ')}${hint}`);
      }
      const rgb = typeof factor === 'number' ? ([factor, factor, factor] as const) : factor;
      if (!Array.isArray(rgb) || rgb.length !== 3 || !rgb.every((value) => value >= 0 && value <= MAX_FACTOR)) {
        throw new OptionError(
          `the factor for "${name}" must be one number or three, from 0 to ${MAX_FACTOR.toExponential()}`,
        );
      }
      return [name, rgb];
    }),
  );
}

function scaleLight(light: LightSource, factor: Rgb): LightSource {
  if (light.kind === 'sun') return { ...light, irradiance: times(light.irradiance, factor) };
  if (light.kind === 'sky') return { ...light, radiance: times(light.radiance, factor) };
  return { ...light, intensity: times(light.intensity, factor) };
}
