// Further maps on a bake's atlases: bytes, row by row from the top, which the lightmap UVs address.
import { luminance, type Rgb } from './color.js';

/** Each kind's bytes a texel, its level between the charts, and the start of its files' names. */
export const MAP_FORMATS = {
  /** How the light answers a normal map: see `tiltGain`. */
  direction: { channels: 3, blank: 128, stem: 'direction' },
  /** The cosine-weighted share of the hemisphere that is open, as far as `settings.occlusion`. */
  occlusion: { channels: 1, blank: 255, stem: 'occlusion' },
  /** The share of a live light that gets through, in the channel that its `shadowMask` names. */
  shadowMask: { channels: 4, blank: 0, stem: 'shadow-mask' },
} as const;

export type MapKind = keyof typeof MAP_FORMATS;

/** One for each atlas, of each kind that a bake has. */
export type AtlasMaps<Map = Uint8Array> = Partial<Record<MapKind, Map[]>>;

export function listMaps<Map>(maps: AtlasMaps<Map> = {}): [MapKind, Map[]][] {
  return (Object.keys(MAP_FORMATS) as MapKind[]).flatMap((kind) => (maps[kind] ? [[kind, maps[kind]]] : []));
}

/** The same kinds and atlases, with each map converted. */
export async function convertMaps<From, To>(
  maps: AtlasMaps<From> | undefined,
  convert: (map: From, kind: MapKind, atlas: number) => To | Promise<To>,
): Promise<AtlasMaps<To>> {
  const kinds = listMaps(maps).map(async ([kind, list]) => [
    kind,
    await Promise.all(list.map((map, atlas) => convert(map, kind, atlas))),
  ]);
  return Object.fromEntries(await Promise.all(kinds));
}

/**
 * A direction `d` is stored as the levels `zero + steps * d / (1 + |d|)`. No stored one is longer than `1 / least`.
 * Normals within `flat` of the surface's own count as unturned, fading out by twice that: 8 bits cannot say flat exactly.
 */
export const DIRECTION = { zero: 128, steps: 127, least: 1 / 32, flat: 0.006 } as const;

/** Replaces three levels by the direction that they stand for. */
export function decodeDirection(levels: Float64Array): void {
  const { zero, steps, least } = DIRECTION;
  const size = Math.sqrt((levels[0] - zero) ** 2 + (levels[1] - zero) ** 2 + (levels[2] - zero) ** 2);
  const factor = 1 / Math.max(steps - size, least * steps);
  for (let k = 0; k < 3; k++) levels[k] = (levels[k] - zero) * factor;
}

/**
 * What multiplies the lightmap where a normal map turns the unit normal `own` into `mapped`. The light is taken to be a sun
 * in the given direction, and the rest to come from all around, which a normal that faces away from that sun still gets.
 */
export function tiltGain(direction: Float64Array, own: Float64Array, mapped: Float64Array): number {
  const turn = Math.sqrt((mapped[0] - own[0]) ** 2 + (mapped[1] - own[1]) ** 2 + (mapped[2] - own[2]) ** 2);
  const share = Math.max(0, Math.min(1, turn / DIRECTION.flat - 1));
  const before = direction[0] * own[0] + direction[1] * own[1] + direction[2] * own[2];
  const after = direction[0] * mapped[0] + direction[1] * mapped[1] + direction[2] * mapped[2];
  return Math.max(0, 1 + share * (Math.max(0, after) - before));
}

/** One atlas's directions for a sum of light, times `factor`: the mean of its parts', by their luminance. */
export function mixDirections(parts: { light: Float32Array; levels: Uint8Array }[], factor: Rgb): Uint8Array {
  if (parts.length === 1) return parts[0].levels;
  const mixed = new Uint8Array(new SharedArrayBuffer(parts[0].levels.length));
  const [one, sum] = [new Float64Array(3), new Float64Array(3)];
  for (let at = 0; at < mixed.length; at += 3) {
    let total = 1e-30;
    sum[0] = sum[1] = sum[2] = 0;
    for (const { light, levels } of parts) {
      const weight = luminance(light[at] * factor[0], light[at + 1] * factor[1], light[at + 2] * factor[2]);
      if (weight === 0) continue;
      for (let k = 0; k < 3; k++) one[k] = levels[at + k];
      decodeDirection(one);
      for (let k = 0; k < 3; k++) sum[k] += weight * one[k];
      total += weight;
    }
    const scale = DIRECTION.steps / (total + Math.sqrt(sum[0] ** 2 + sum[1] ** 2 + sum[2] ** 2));
    for (let k = 0; k < 3; k++) mixed[at + k] = DIRECTION.zero + 0.5 + scale * sum[k];
  }
  return mixed;
}
