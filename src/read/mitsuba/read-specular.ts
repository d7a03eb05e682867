import { color, type Rgb, times } from '../../model/color.js';
import { scale } from '../../model/geometry/vector.js';
import { BK7, CLEAR_GLASS, METALS, passedByFace, smoothnessOf, solidGlass } from '../graph/stock-materials.js';
import { fail } from '../input/problems.js';
import { suggest } from '../input/suggest.js';
import { NUMBER, POSITIVE, TEXT } from '../input/values.js';
import { filterFrom, type Look, painted, toAlbedo } from './look.js';
import { meanOf, type Paint } from './paint.js';
import type { Plugin } from './plugin.js';
import { readPaint } from './read-paint.js';

/** The indices of refraction that Mitsuba knows by name. */
const INDICES = new Map(
  Object.entries({
    ...{ vacuum: 1, helium: 1.000036, hydrogen: 1.000132, air: 1.000277, 'carbon dioxide': 1.00045 },
    ...{ water: 1.333, acetone: 1.36, ethanol: 1.361, 'carbon tetrachloride': 1.461, glycerol: 1.4729 },
    ...{ benzene: 1.501, 'silicone oil': 1.52045, bromine: 1.661, 'water ice': 1.31, 'fused quartz': 1.458 },
    ...{ pyrex: 1.47, 'acrylic glass': 1.49, polypropylene: 1.49, bk7: BK7, 'sodium chloride': 1.544 },
    ...{ amber: 1.55, pet: 1.575, diamond: 2.419 },
  }),
);

const INDEX = {
  parse: (text: string): number =>
    NUMBER.test(text.trim())
      ? POSITIVE.parse(text)
      : (INDICES.get(text.trim().toLowerCase()) ?? fail(`is not known; ${suggest(text, INDICES.keys())}`)),
};

/** A parameter as one share from 0 to 1. */
async function readMean(plugin: Plugin, name: string, fallback: number): Promise<number> {
  return meanOf(await readPaint(plugin, name, fallback));
}

function tintOf(paint: Paint): Pick<Look, 'tint'> {
  const tint = filterFrom(paint);
  return tint.textured || Math.min(...tint.color) < 1 ? { tint } : {};
}

/** The look, with this share of its colour made a mirror. */
function polished(paint: Paint, share: number): Look {
  if (share === 0) return painted(paint);
  const rgb = toAlbedo(paint.rgb);
  return {
    ...painted({ ...paint, rgb: scale(rgb, 1 - share) }),
    mirror: filterFrom({ ...paint, rgb: scale(rgb, share) }),
  };
}

export async function readDielectric(plugin: Plugin): Promise<Look> {
  if (plugin.type === 'roughdielectric') plugin.approximate('roughdielectric is smooth');
  const ratio =
    (plugin.value('int_ior', INDEX) ?? BK7) / (plugin.value('ext_ior', INDEX) ?? (INDICES.get('air') as number));
  const ior = Math.max(0.1, Math.min(10, ratio));
  const paint = await readPaint(plugin, 'specular_transmittance', 1);
  // A thin sheet has two faces, between which light goes to and fro.
  const thin = { ...CLEAR_GLASS, transmission: passedByFace(ior) / (2 - passedByFace(ior)) };
  return { ...painted(paint), ...(plugin.type === 'thindielectric' ? thin : solidGlass(ior)), ...tintOf(paint) };
}

export async function readConductor(plugin: Plugin): Promise<Look> {
  const paint = await readPaint(plugin, 'specular_reflectance', 1);
  let share = 1;
  if (plugin.type !== 'conductor') {
    const names = plugin.parameter('alpha_u') ? ['alpha_u', 'alpha_v'] : ['alpha'];
    const alphas = await Promise.all(names.map((name) => readMean(plugin, name, 0.1)));
    share = smoothnessOf(Math.sqrt(Math.max(...alphas)));
    plugin.approximate(`${plugin.type} is ${share > 0 ? 'a mirror, where it is nearly smooth' : 'diffuse'}`);
  }
  return polished({ ...paint, rgb: times(paint.rgb, await readMetal(plugin)) }, share);
}

export async function readPrincipled(plugin: Plugin): Promise<Look> {
  plugin.approximate(`${plugin.type} has no gloss`);
  const paint = await readPaint(plugin, 'base_color', 0.5);
  const [metal, clear] = [await readMean(plugin, 'metallic', 0), await readMean(plugin, 'spec_trans', 0)];
  const transmission = clear * (1 - metal) * CLEAR_GLASS.transmission;
  const glass = transmission > 0 && { transmission, ...tintOf(paint), twoSided: true };
  if (plugin.type === 'principled')
    return { ...polished(paint, metal * smoothnessOf(await readMean(plugin, 'roughness', 0.5))), ...glass };
  // All the diffuse light goes through at 2.
  const { rgb } = await readPaint(plugin, 'diff_trans', 0, 'index');
  const crossing = Math.max(0, Math.min(1, rgb[0] / 2));
  const translucency = filterFrom({ ...paint, rgb: scale(toAlbedo(paint.rgb), crossing * (1 - transmission)) });
  const diffuse = color(...scale(toAlbedo(paint.rgb), 1 - crossing));
  return { ...painted(paint), color: diffuse, ...glass, ...(crossing > 0 && { translucency }), twoSided: true };
}

/** From the complex index of refraction, or else from the metal's name. */
async function readMetal(plugin: Plugin): Promise<Rgb> {
  if (!plugin.parameter('eta') && !plugin.parameter('k')) {
    const name = plugin.value('material', TEXT) ?? (plugin.file.legacy ? 'Cu' : 'none');
    return METALS.get(name.toLowerCase()) ?? [0.6, 0.6, 0.6];
  }
  const [{ rgb: eta }, { rgb: k }] = [
    await readPaint(plugin, 'eta', 0, 'index'),
    await readPaint(plugin, 'k', 1, 'index'),
  ];
  const fresnel = (i: number): number => ((eta[i] - 1) ** 2 + k[i] ** 2) / ((eta[i] + 1) ** 2 + k[i] ** 2 || 1);
  return [fresnel(0), fresnel(1), fresnel(2)];
}
