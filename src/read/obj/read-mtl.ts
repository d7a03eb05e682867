import { color, isBlack, light, type Rgb, srgbToLinear } from '../../model/color.js';
import type { Place } from '../../model/errors.js';
import { scale } from '../../model/geometry/vector.js';
import { MATERIAL_DEFAULTS, type Material, type Texture } from '../../model/material.js';
import { BK7, covering, filterOf, METALS, MID_GREY, solidGlass } from '../graph/stock-materials.js';
import { maskTexture } from '../images/combine-textures.js';
import { readScaledTexture } from '../images/read-texture.js';
import { luminanceOf } from '../images/texels.js';
import type { LineScanner } from '../input/line-scanner.js';
import { fail } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { scanLines } from '../input/scan-lines.js';
import { MAX_MAGNITUDE } from '../input/values.js';
import { applyDissolveMap } from './dissolve-map.js';
import { type MtlValues, readOptics } from './optics.js';
import { readName } from './parse-obj.js';

/** The statements of one `newmtl` that matter to a bake. */
export interface MtlEntry extends MtlValues {
  name: string;
  maps: Partial<Record<'map_kd' | 'map_ke' | 'map_d', MtlMap>>;
}

interface MtlMap {
  words: string[];
  place: Place;
}

export async function parseMtl(file: string, reading: Reading): Promise<MtlEntry[]> {
  const entries: MtlEntry[] = [];
  await scanLines(file, reading, (scanner) => {
    const place = scanner.place();
    const key = scanner.word().toLowerCase();
    if (key === 'newmtl') entries.push({ name: readName(scanner) ?? '', colors: {}, numbers: {}, maps: {} });
    const entry = entries.at(-1);
    if (!entry) return;
    if (key === 'kd' || key === 'ks' || key === 'ke') {
      entry.colors[key] = reading.problems.attempt(() => readColor(scanner, key, place));
    } else if (key === 'tf') {
      const [red, green = red, blue = red] = scanner.words().map(Number);
      if (Math.min(red, green, blue) >= 0) entry.colors.tf = [red, green, blue];
    } else if (key === 'ni' || key === 'ns' || key === 'pm' || key === 'pr') {
      // These matter to few materials, so one that cannot be read, like a spectral Tf, stops none.
      const value = scanner.hasWord() ? scanner.anyNumber() : Number.NaN;
      if (Math.abs(value) <= MAX_MAGNITUDE) entry.numbers[key] = value;
    } else if (key === 'd' || key === 'tr' || key === 'illum') {
      if (scanner.hasWord() && scanner.bytes.toString('latin1', scanner.at, scanner.at + 5) === '-halo') scanner.word();
      entry.numbers[key] = reading.problems.attempt(() => scanner.number());
    } else if (key === 'map_kd' || key === 'map_ke' || key === 'map_d') {
      const words = scanner.words();
      if (words.length > 0) entry.maps[key] = { words, place };
    }
  });
  return entries;
}

function readColor(scanner: LineScanner, key: string, place: Place): Rgb {
  const red = scanner.number();
  const rgb: Rgb = scanner.hasWord() ? [red, scanner.number(), scanner.number()] : [red, red, red];
  if (Math.min(...rgb) < 0) fail('a colour must not be negative', place);
  // Exporters overshoot 1 a little, which is capped; far more than that is a colour in the wrong unit.
  if (key === 'kd' && Math.max(...rgb) > 2) fail('Kd is far above 1; use numbers from 0 to 1', place);
  return rgb;
}

export async function toMaterial({ name, colors, numbers, maps }: MtlEntry, reading: Reading): Promise<Material> {
  const { texture } = await readMap(maps.map_kd, reading);
  const { texture: emissionTexture, gain } = await readMap(maps.map_ke, reading, true);
  const { texture: mask, channel } = await readMap(maps.map_d, reading);
  const { kd, ke } = colors;
  // A map multiplies its colour, but exporters write black, or nothing, beside a map that is to stand alone.
  const factor = (rgb: Rgb | undefined, map: Texture | undefined, fallback: Rgb): Rgb =>
    map && (!rgb || isBlack(rgb)) ? [1, 1, 1] : (rgb ?? fallback);
  return {
    ...MATERIAL_DEFAULTS,
    id: name,
    ...readOptics({ colors, numbers }, factor(kd, texture, MATERIAL_DEFAULTS.color), texture !== undefined),
    texture,
    ...(mask && (await applyDissolveMap(texture, mask, channel))),
    emission: light(...scale(factor(ke, emissionTexture, MATERIAL_DEFAULTS.emission), gain)),
    emissionTexture,
  };
}

/** As Mitsuba 0.x reads it: Kd is sRGB, a map replaces its value, and nothing emits. */
export async function toMitsubaMaterial(
  { name, colors, numbers, maps }: MtlEntry,
  reading: Reading,
): Promise<Material> {
  const { illum = 0, d = 1 } = numbers;
  const [red, green, blue] = (colors.kd ?? [0, 0, 0]).map((value) => srgbToLinear(Math.min(1, value)));
  let material: Material = { ...MID_GREY, id: name, color: color(red, green, blue) };
  if ([4, 6, 7, 9].includes(illum)) material = { ...material, ...solidGlass(BK7) };
  else if (illum === 5 || illum === 8)
    material = { ...material, color: color(0), mirror: filterOf(METALS.get('al') as Rgb, false) };
  else {
    const { texture } = await readMap(maps.map_kd, reading);
    if (texture) material = { ...material, texture, color: color(1) };
  }
  const { texture: mask } = await readMap(maps.map_d, reading);
  if (mask) return { ...material, texture: await maskTexture(material.texture, mask, luminanceOf), alphaBlend: true };
  return covering(material, Math.min(1, Math.max(0, d)));
}

/** A map's values are its texture times `gain`. */
type MapImage = { texture?: Texture; gain: number; channel?: string };

async function readMap(map: MtlMap | undefined, reading: Reading, isLight = false): Promise<MapImage> {
  return (map && (await readMapImage(map, reading, isLight).catch(reading.problems.note))) ?? { gain: 1 };
}

/** A map is options such as `-s 2 2 1`, and then a file's name, which may have spaces in it. */
async function readMapImage({ words, place }: MtlMap, reading: Reading, isLight: boolean): Promise<MapImage> {
  const options = new Map<string, string[]>();
  let at = 0;
  while (at < words.length - 2 && /^-[a-z]+$/i.test(words[at])) {
    const values = [words[at + 1]];
    options.set(words[at].toLowerCase(), values);
    for (at += 2; at < words.length - 1 && values.length < 3 && Number.isFinite(Number(words[at])); at++)
      values.push(words[at]);
  }
  const [scaleU = 1, scaleV = 1] = (options.get('-s') ?? []).map(Number);
  const [offsetU = 0, offsetV = 0] = (options.get('-o') ?? []).map(Number);
  if (![scaleU, scaleV, offsetU, offsetV].every((value) => Math.abs(value) <= MAX_MAGNITUDE)) {
    fail('the options -s and -o take numbers, as in -s 2 2 1', place);
  }
  const wrap = options.get('-clamp')?.[0] === 'on' ? 'clamp' : 'repeat';
  const name = words
    .slice(at)
    .join(' ')
    .replace(/^"(.*)"$/, '$1');
  const { texture, gain } = await readScaledTexture(name, place, reading, isLight);
  // The options count v from the image's bottom, and a mesh's UVs from its top.
  const transform = [scaleU, 0, 0, scaleV, offsetU, 1 - scaleV - offsetV] as const;
  return {
    texture: texture && { ...texture, transform, wrapU: wrap, wrapV: wrap },
    gain,
    channel: options.get('-imfchan')?.[0],
  };
}
