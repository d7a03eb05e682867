import { type Color, color, luminance, type Rgb } from '../../model/color.js';
import { add, scale } from '../../model/geometry/vector.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';
import { CLEAR_GLASS } from '../graph/stock-materials.js';
import { maskTexture } from '../images/read-texture.js';
import { fail } from '../input/problems.js';
import { parseNumbers, TEXT } from '../input/values.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import type { MitsubaFile } from './expand.js';
import { Plugin } from './plugin.js';
import { multiply, type Paint, readPaint } from './read-paint.js';

/** The nearest diffuse material to a BSDF. */
export interface Look extends Material {
  /** Whether the mesh's vertex colours multiply it. */
  vertexColors?: boolean;
}

/** Mitsuba's default, for a shape and for most BSDFs. */
export const MID_GREY: Look = { ...MATERIAL_DEFAULTS, id: 'default', color: color(0.5) };

/** The parameter that holds each BSDF's diffuse colour. */
const DIFFUSE_PARAMETERS = new Map([
  ['roughdiffuse', 'reflectance'],
  ...['plastic', 'roughplastic', 'pplastic', 'phong', 'ward'].map((type) => [type, 'diffuse_reflectance'] as const),
]);

/** Reflectance at normal incidence. */
const METALS = new Map<string, Rgb>([
  ['none', [1, 1, 1]],
  ['ag', [0.97, 0.96, 0.92]],
  ['al', [0.91, 0.92, 0.92]],
  ['au', [1, 0.77, 0.34]],
  ['cr', [0.55, 0.56, 0.55]],
  ['cu', [0.95, 0.64, 0.54]],
]);

/** Reads BSDFs, each once however many shapes refer to it. */
export class BsdfReader {
  readonly #file: MitsubaFile;
  /** It holds nothing for one that is being read. */
  readonly #looks = new Map<XmlElement, Look | undefined>();

  constructor(file: MitsubaFile) {
    this.#file = file;
  }

  /** One with a problem is noted and comes out grey, so that the rest of the scene is still checked. */
  async read(xml: XmlElement): Promise<Look> {
    if (!this.#looks.has(xml)) {
      this.#looks.set(xml, undefined);
      const look = await this.#convert(xml).catch(this.#file.reading.problems.note);
      this.#looks.set(xml, { ...(look ?? MID_GREY), id: xml.attributes.id || xml.attributes.type || 'bsdf' });
    }
    return this.#looks.get(xml) ?? fail('this BSDF refers to itself; remove the <ref>', placeOf(xml));
  }

  async #convert(xml: XmlElement): Promise<Look> {
    await this.#file.reading.pause(); // This also keeps a long chain of references off the stack.
    const plugin = new Plugin(xml, this.#file);
    const inner: Look[] = [];
    for (const nested of plugin.nested('bsdf')) inner.push(await this.read(nested.xml));
    const [first = MID_GREY] = inner;
    if (plugin.type === 'diffuse') {
      const look = painted(
        await readPaint(plugin, plugin.parameter('diffuse_reflectance') ? 'diffuse_reflectance' : 'reflectance', 0.5),
      );
      plugin.checkUnused();
      return look;
    }
    if (plugin.type === 'twosided') {
      if (inner.length > 1) plugin.approximate("twosided BSDFs have their front's material on both sides");
      return { ...first, twoSided: true };
    }
    if (plugin.type === 'mask') return masked(first, await readPaint(plugin, 'opacity', 0.5));
    if (plugin.type === 'null') return { ...MID_GREY, transmission: 1 };
    if (/dielectric$/.test(plugin.type)) {
      plugin.approximate(`${plugin.type} lets light straight through`);
      const tint = await readMean(plugin, 'specular_transmittance', 1);
      return { ...MID_GREY, ...CLEAR_GLASS, color: color(tint), transmission: CLEAR_GLASS.transmission * tint };
    }
    plugin.approximate(`${plugin.type} is diffuse`);
    return nearestDiffuse(plugin, inner);
  }
}

async function nearestDiffuse(plugin: Plugin, inner: Look[]): Promise<Look> {
  const parameter = DIFFUSE_PARAMETERS.get(plugin.type);
  if (parameter) return painted(await readPaint(plugin, parameter, 0.5));
  switch (plugin.type) {
    case 'conductor':
    case 'roughconductor': {
      const paint = await readPaint(plugin, 'specular_reflectance', 1);
      return painted({ ...paint, rgb: multiply(paint.rgb, await readMetal(plugin)) });
    }
    case 'principled':
    case 'principledthin': {
      const transmission =
        (await readMean(plugin, 'spec_trans', 0)) *
        (1 - (await readMean(plugin, 'metallic', 0))) *
        CLEAR_GLASS.transmission;
      const twoSided = transmission > 0 || plugin.type === 'principledthin';
      return { ...painted(await readPaint(plugin, 'base_color', 0.5)), transmission, twoSided };
    }
    case 'difftrans':
      return {
        ...MID_GREY,
        color: color(0),
        transmission: await readMean(plugin, 'transmittance', 0.5),
        twoSided: true,
      };
    case 'blendbsdf': {
      const weight = await readMean(plugin, 'weight', 0.5);
      return mix(inner, [1 - weight, weight]);
    }
    case 'mixturebsdf':
      return mix(inner, plugin.value('weights', { parse: (text) => parseNumbers(text) }) ?? []);
    default:
      // Bump maps, coatings and the like wrap another BSDF.
      return inner[0] ?? MID_GREY;
  }
}

function toAlbedo([red, green, blue]: Rgb): Color {
  return color(Math.min(1, red), Math.min(1, green), Math.min(1, blue));
}

function painted({ rgb, texture, vertexColors }: Paint): Look {
  return { ...MID_GREY, color: toAlbedo(rgb), texture, vertexColors };
}

/** A parameter as one share from 0 to 1. A texture counts as a half. */
async function readMean(plugin: Plugin, name: string, fallback: number): Promise<number> {
  const { rgb, texture } = await readPaint(plugin, name, fallback);
  return Math.min(1, luminance(...rgb) * (texture ? 0.5 : 1));
}

async function masked(look: Look, { rgb, texture }: Paint): Promise<Look> {
  const transmission = 1 - (1 - look.transmission) * Math.min(1, luminance(...rgb));
  if (!texture) return { ...look, transmission };
  return { ...look, transmission, texture: await maskTexture(look.texture, texture), alphaBlend: true };
}

/** The heaviest of the looks, with the mean colour if none has a texture, and the mean transmission. */
function mix(looks: Look[], weights: number[]): Look {
  const shares = looks.map((_, i) => Math.max(0, weights[i] ?? 0));
  const heaviest = looks[shares.indexOf(shares.reduce((a, b) => Math.max(a, b), 0))] ?? MID_GREY;
  const rgb = looks.reduce<Rgb>((sum, look, i) => add(sum, scale(look.color, shares[i])), [0, 0, 0]);
  const transmission = Math.min(
    1,
    looks.reduce((sum, look, i) => sum + look.transmission * shares[i], 0),
  );
  return { ...heaviest, transmission, color: looks.some(({ texture }) => texture) ? heaviest.color : toAlbedo(rgb) };
}

/** From the complex index of refraction, or else from the metal's name. */
async function readMetal(plugin: Plugin): Promise<Rgb> {
  if (!plugin.parameter('eta') && !plugin.parameter('k')) {
    const name = plugin.value('material', TEXT) ?? (plugin.file.legacy ? 'Cu' : 'none');
    return METALS.get(name.toLowerCase()) ?? [0.6, 0.6, 0.6];
  }
  const [{ rgb: eta }, { rgb: k }] = [await readPaint(plugin, 'eta', 0), await readPaint(plugin, 'k', 1)];
  const fresnel = (i: number): number => ((eta[i] - 1) ** 2 + k[i] ** 2) / ((eta[i] + 1) ** 2 + k[i] ** 2);
  return [fresnel(0), fresnel(1), fresnel(2)];
}
