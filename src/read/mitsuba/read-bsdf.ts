import { color, isBlack, luminance, type Rgb } from '../../model/color.js';
import { add, scale } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import { covering, filterOf, MID_GREY } from '../graph/stock-materials.js';
import { maskTexture } from '../images/combine-textures.js';
import { luminanceOf } from '../images/texels.js';
import { fail } from '../input/problems.js';
import { parseNumbers } from '../input/values.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import type { MitsubaFile } from './expand.js';
import { filterFrom, type Look, painted, toAlbedo } from './look.js';
import { blendPaints, meanOf, type Paint, sumPaints } from './paint.js';
import { Plugin } from './plugin.js';
import { readPaint } from './read-paint.js';
import { readConductor, readDielectric, readPrincipled } from './read-specular.js';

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
      if (differ && inner.every((look) => look.transmission === 0 && !look.alphaBlend && !look.translucency))
        return { ...first, behind: inner[1] };
      if (differ) plugin.approximate("clear twosided BSDFs have their front's material on both sides");
      return { ...first, twoSided: true };
    }
    if (plugin.type === 'mask') return masked(first, await readPaint(plugin, 'opacity', 0.5));
    if (plugin.type === 'null') return { ...MID_GREY, transmission: 1 };
    if (/dielectric$/.test(plugin.type)) return readDielectric(plugin);
    if (/conductor$/.test(plugin.type)) return readConductor(plugin);
    if (/^principled/.test(plugin.type)) return readPrincipled(plugin);
    if (plugin.type === 'difftrans') {
      const paint = await readPaint(plugin, 'transmittance', 0.5);
      return { ...painted(paint), color: color(0), translucency: filterFrom(paint), twoSided: true };
    }
    const look = await nearestDiffuse(plugin, inner);
    plugin.approximate(`${plugin.type} is ${look.mirror || look.ior || look.translucency ? 'simplified' : 'diffuse'}`);
    return look;
  }
}

async function nearestDiffuse(plugin: Plugin, inner: Look[]): Promise<Look> {
  const parameter = DIFFUSE_PARAMETERS.get(plugin.type);
  if (parameter) return painted(await readPaint(plugin, parameter, 0.5));
  switch (plugin.type) {
    case 'blendbsdf': {
      const weight = await readPaint(plugin, 'weight', 0.5);
      return mix(inner, [1 - meanOf(weight), meanOf(weight)], weight);
    }
    case 'mixturebsdf':
      return mix(inner, plugin.value('weights', { parse: (text) => parseNumbers(text) }) ?? []);
    default:
      // Bump maps, coatings and the like wrap another BSDF.
      return inner[0] ?? MID_GREY;
  }
}

async function masked({ behind, ...front }: Look, { rgb, texture }: Paint): Promise<Look> {
  const look = covering(behind ? { ...front, twoSided: true } : front, Math.min(1, luminance(...rgb)));
  if (!texture) return look;
  return { ...look, texture: await maskTexture(look.texture, texture, luminanceOf), alphaBlend: true };
}

/** The heaviest of the looks, with the means of their colours and shares. `map` tells where the second of two lies. */
async function mix(looks: Look[], weights: number[], map?: Paint): Promise<Look> {
  const given = looks.map((_, i) => Math.max(0, weights[i] ?? 0));
  const total = totalOf(given);
  const shares = given.map((share) => share / Math.max(1, total));
  const { mirror, translucency, ...heaviest } =
    looks[shares.indexOf(shares.reduce((a, b) => Math.max(a, b), 0))] ?? MID_GREY;
  const mean = (of: (look: Look) => Rgb | undefined): Rgb =>
    looks.reduce<Rgb>((sum, look, i) => add(sum, scale(of(look) ?? [0, 0, 0], shares[i])), [0, 0, 0]);
  const [mirrored, crossing] = [mean((look) => look.mirror?.color), mean((look) => look.translucency?.color)];
  const transmission = Math.min(
    1,
    looks.reduce((sum, look, i) => sum + look.transmission * shares[i], 0),
  );
  const paints = looks.map((look): Paint => ({ ...look, rgb: look.color }));
  // A colour is that of the light that does not pass.
  const stopped = looks.map((look, i) => (shares[i] * (1 - look.transmission)) / (1 - transmission || 1));
  const isMapped = map?.texture && looks.length === 2 && transmission === 0;
  const { rgb, texture, vertexColors } =
    heaviest.alphaBlend || transmission === 1
      ? { ...heaviest, rgb: heaviest.color }
      : await (isMapped ? blendPaints(paints[0], paints[1], map) : sumPaints(paints, stopped));
  return {
    ...heaviest,
    ...{ transmission, color: toAlbedo(rgb), texture, vertexColors },
    ...(!isBlack(mirrored) && { mirror: filterOf(mirrored, mirror?.textured ?? false) }),
    ...(!isBlack(crossing) && { translucency: filterOf(crossing, translucency?.textured ?? false), twoSided: true }),
  };
}
