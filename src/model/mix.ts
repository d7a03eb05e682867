import type { Lighting } from './bake.js';
import type { Rgb } from './color.js';
import { times } from './color.js';
import type { EnergyBalance } from './diagnostics.js';
import { add } from './geometry/vector.js';
import { type AtlasMaps, listMaps, mixDirections } from './maps.js';

/** The factor that changes nothing. */
export const UNCHANGED: Rgb = [1, 1, 1];

/** The RGB triples that only some bakes have. */
const OPTIONAL = ['probes', 'reflections'] as const;

/** The sum of `parts`, times `factor`. It lies in shared memory, and is the part itself if there is nothing to do. */
export function mixLighting(parts: readonly Lighting[], factor = UNCHANGED): Lighting {
  if (parts.length === 1 && factor === UNCHANGED) return parts[0];
  const mix = (pick: (lighting: Lighting) => Float32Array): Float32Array => {
    const sum = new Float32Array(new SharedArrayBuffer(pick(parts[0]).byteLength));
    for (const part of parts) addScaled(sum, pick(part), factor);
    return sum;
  };
  const direction = parts[0].maps?.direction?.map((_, index) =>
    mixDirections(
      parts.map(({ atlases, maps }) => ({ light: atlases[index], levels: maps?.direction?.[index] as Uint8Array })),
      factor,
    ),
  );
  return {
    ...(direction && { maps: { direction } }),
    atlases: parts[0].atlases.map((_, index) => mix(({ atlases }) => atlases[index])),
    tiles: mix(({ tiles }) => tiles),
    sensors: mix(({ sensors }) => sensors),
    ...Object.fromEntries(
      OPTIONAL.filter((key) => parts[0][key]).map((key) => [key, mix((part) => part[key] as Float32Array)]),
    ),
  };
}

/** The lighting with any kinds of `maps` that it lacks. */
export function withMaps(lighting: Lighting, maps: AtlasMaps = {}): Lighting {
  return listMaps(maps).length > 0 ? { ...lighting, maps: { ...maps, ...lighting.maps } } : lighting;
}

/** The sum of `parts`, times `factor`. */
export function mixEnergy(parts: readonly EnergyBalance[], factor = UNCHANGED): EnergyBalance {
  const mix = (term: keyof EnergyBalance): Rgb => times(parts.map((part) => part[term]).reduce(add), factor);
  return {
    emitted: mix('emitted'),
    absorbed: mix('absorbed'),
    escaped: mix('escaped'),
    lostOnBacks: mix('lostOnBacks'),
  };
}

/** Adds RGB triples, times a factor, to those of `sum`. */
export function addScaled(sum: Float32Array, values: Float32Array, [red, green, blue]: Rgb): void {
  for (let i = 0; i < sum.length; i += 3) {
    sum[i] += values[i] * red;
    sum[i + 1] += values[i + 1] * green;
    sum[i + 2] += values[i + 2] * blue;
  }
}
