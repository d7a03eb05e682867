import { type Color, color, luminance, type Rgb } from '../../model/color.js';
import { add, scale } from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import { CLEAR_GLASS, METALS, MID_GREY } from '../graph/stock-materials.js';
import { maskTexture } from '../images/combine-textures.js';
import { luminanceOf } from '../images/texels.js';
import { fail } from '../input/problems.js';
import { parseNumbers, TEXT } from '../input/values.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import type { MitsubaFile } from './expand.js';
import { blendPaints, meanOf, multiply, type Paint } from './paint.js';
import { Plugin } from './plugin.js';
import { readPaint } from './read-paint.js';

/** The nearest diffuse material to a BSDF. */
export interface Look extends Material {
  /** Whether the mesh's vertex colours multiply it. */
  vertexColors?: boolean;
  /** What its back is made of, if that differs. */
  behind?: Look;
}

/** The parameter that holds each BSDF's diffuse colour. */
const DIFFUSE_PARAMETERS = new Map([
  ['roughdiffuse', 'reflectance'],
  ...['plastic', 'roughplastic', 'pplastic', 'phong', 'ward'].map((type) => [type, 'diffuse_reflectance'] as const),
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
      // A sheet that light passes through must be one surface, or it would be passed twice.
      const differ = inner.length > 1 && inner[1] !== first;
      if (differ && inner.every((look) => look.transmission === 0 && !look.alphaBlend))
        return { ...first, behind: inner[1] };
      if (differ) plugin.approximate("clear twosided BSDFs have their front's material on both sides");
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
      const weight = await readPaint(plugin, 'weight', 0.5);
      const look = mix(inner, [1 - meanOf(weight), meanOf(weight)]);
      // Where one part is cut out or clear, its colour does not count for its weight.
      if (inner.length !== 2 || inner.some(({ alphaBlend, transmission }) => alphaBlend || transmission > 0))
        return look;
      const [first, second] = inner.map((part): Paint => ({ ...part, rgb: part.color }));
      const { rgb, ...maps } = await blendPaints(first, second, weight);
      return { ...look, ...maps, color: toAlbedo(rgb) };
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

/** A parameter as one share from 0 to 1. */
async function readMean(plugin: Plugin, name: string, fallback: number): Promise<number> {
  return meanOf(await readPaint(plugin, name, fallback));
}

async function masked({ behind, ...front }: Look, { rgb, texture }: Paint): Promise<Look> {
  const look = behind ? { ...front, twoSided: true } : front;
  const transmission = 1 - (1 - look.transmission) * Math.min(1, luminance(...rgb));
  if (!texture) return { ...look, transmission };
  return { ...look, transmission, texture: await maskTexture(look.texture, texture, luminanceOf), alphaBlend: true };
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
  const [{ rgb: eta }, { rgb: k }] = [
    await readPaint(plugin, 'eta', 0, 'index'),
    await readPaint(plugin, 'k', 1, 'index'),
  ];
  const fresnel = (i: number): number => ((eta[i] - 1) ** 2 + k[i] ** 2) / ((eta[i] + 1) ** 2 + k[i] ** 2 || 1);
  return [fresnel(0), fresnel(1), fresnel(2)];
}
