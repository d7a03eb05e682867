import { type Rgb, srgbToLinear } from '../../model/color.js';
import { add, scale } from '../../model/geometry/vector.js';
import type { Texture, Wrap } from '../../model/material.js';
import { readTexture } from '../images/read-texture.js';
import { fail } from '../input/problems.js';
import { scanLines } from '../input/scan-lines.js';
import {
  ANY_NUMBER,
  BOOLEAN,
  LIGHT,
  MAX_MAGNITUDE,
  NOT_NEGATIVE,
  numberFrom,
  parseNumbers,
  TEXT,
} from '../input/values.js';
import { placeOf, readAttribute, type XmlElement } from '../xml/parse-xml.js';
import { Plugin } from './plugin.js';
import { blackbody, interpolate, type Spectrum, spectrumToRgb } from './spectrum.js';

/** A colour, times a texture or the mesh's vertex colours. */
export interface Paint {
  rgb: Rgb;
  texture?: Texture;
  vertexColors?: boolean;
}

type Kind = 'light' | 'reflectance';

const KELVIN = numberFrom(1, 1e6);

/** The parameter `name`, in any of the ways that Mitsuba writes a colour. `fallback` is its default. */
export async function readPaint(
  owner: Plugin,
  name: string,
  fallback: number,
  kind: Kind = 'reflectance',
  depth = 0,
): Promise<Paint> {
  const xml = owner.parameter(name);
  if (!xml) return { rgb: [fallback, fallback, fallback] };
  const paint =
    'type' in xml.attributes
      ? await readPattern(new Plugin(xml, owner.file), kind, depth + 1)
      : { rgb: await readPlain(xml, name, kind, owner) };
  if (!paint.rgb.every((value) => value <= MAX_MAGNITUDE))
    fail(`${name} is too large; keep it within 1e15`, placeOf(xml));
  return paint;
}

async function readPlain(xml: XmlElement, name: string, kind: Kind, { file }: Plugin): Promise<Rgb> {
  const { value, filename } = xml.attributes;
  if (xml.name === 'blackbody') {
    const kelvin = readAttribute(xml, 'temperature', { parse: (text) => KELVIN.parse(text.replace(/k\s*$/i, '')) });
    if (kelvin === undefined) fail('<blackbody> needs temperature="..."', placeOf(xml));
    return scale(spectrumToRgb(blackbody(kelvin), kind), readAttribute(xml, 'scale', NOT_NEGATIVE) ?? 1);
  }
  if (filename !== undefined) {
    const place = placeOf(xml, 'filename');
    const path = await file.reading.locate(await file.search(filename, xml), place);
    await file.reading.admit(path, place);
    const samples: [number, number][] = [];
    await scanLines(path, file.reading, (scanner) => samples.push([scanner.number(), scanner.number()]));
    return spectrumToRgb(interpolate(samples), kind);
  }
  if (value === undefined) fail(`${name} needs value="..."`, placeOf(xml));
  if (value.includes(':'))
    return spectrumToRgb(readAttribute(xml, 'value', { parse: parseSamples }, name) as Spectrum, kind);
  const [red, green, blue] = readAttribute(xml, 'value', LIGHT, name) as Rgb;
  if (xml.name === 'srgb' && !value.includes('#')) return [srgbToLinear(red), srgbToLinear(green), srgbToLinear(blue)];
  return [red, green, blue];
}

function parseSamples(text: string): Spectrum {
  const values = parseNumbers(text.replace(/[:,]/g, ' '));
  if (values.length !== 2 * (text.split(':').length - 1)) fail('must be pairs, as in 400:0.1, 700:0.5');
  return interpolate(Array.from({ length: values.length / 2 }, (_, i) => [values[2 * i], values[2 * i + 1]]));
}

async function readPattern(plugin: Plugin, kind: Kind, depth: number): Promise<Paint> {
  if (depth > 5) fail('these textures lie too deep in one another, or in a cycle; simplify them', plugin.place);
  const read = (name: string, fallback: number): Promise<Paint> => readPaint(plugin, name, fallback, kind, depth);
  switch (plugin.type) {
    case 'bitmap':
      return { rgb: [1, 1, 1], texture: await readBitmap(plugin) };
    case 'mesh_attribute':
    case 'vertexcolors':
      return { rgb: [1, 1, 1], vertexColors: true };
    case 'srgb':
    case 'rgb':
      return read(plugin.parameter('color') ? 'color' : 'value', 0.5);
    case 'uniform':
      return read('value', 1);
    case 'd65':
      return read('scale', 1);
    case 'blackbody':
      return {
        rgb: spectrumToRgb(
          blackbody(plugin.value('temperature', KELVIN) ?? fail('a blackbody needs a temperature', plugin.place)),
          kind,
        ),
      };
    case 'scale': {
      const nested = plugin.nested('texture').find(({ name }) => name !== 'scale');
      const paint = nested
        ? await readPattern(new Plugin(nested.xml, plugin.file), kind, depth + 1)
        : await read('value', 0.5);
      return { ...paint, rgb: multiply(paint.rgb, (await read('scale', 1)).rgb) };
    }
    case 'checkerboard':
      plugin.approximate('checkerboard textures are their mean colour');
      return { rgb: scale(add((await read('color0', 0.4)).rgb, (await read('color1', 0.2)).rgb), 0.5) };
    default:
      if (kind === 'light')
        fail(`Kiln cannot take light from a ${plugin.type} ${plugin.xml.name}; give it as <rgb>`, plugin.place);
      plugin.approximate(`${plugin.type} textures are grey`);
      return { rgb: [0.5, 0.5, 0.5] };
  }
}

async function readBitmap(plugin: Plugin): Promise<Texture> {
  const texture = await readTexture(...(await plugin.filename()), plugin.file.reading);
  const number = (name: string): number | undefined => plugin.value(name, ANY_NUMBER);
  if (plugin.value('raw', BOOLEAN) || number('gamma') === 1) plugin.approximate('raw bitmaps are read as sRGB');
  const wrap = (name: string): Wrap => {
    const mode = plugin.value(name, TEXT) ?? plugin.value('wrap_mode', TEXT) ?? 'repeat';
    return mode === 'repeat' || mode === 'mirror' ? mode : 'clamp';
  };
  // Mitsuba 3 has `to_uv`, and 0.x the scales and offsets.
  const [[a, b], [c, d], , [e, f]] = plugin.transform('to_uv');
  const [u, v] = ['uscale', 'vscale'].map((name) => number(name) ?? number('uvscale') ?? 1);
  const transform = [a * u, b * u, c * v, d * v, e + (number('uoffset') ?? 0), f + (number('voffset') ?? 0)] as const;
  if (!transform.every((value) => Math.abs(value) <= MAX_MAGNITUDE))
    fail("this bitmap's scale is too large", plugin.place);
  return { ...texture, transform, wrapU: wrap('wrap_mode_u'), wrapV: wrap('wrap_mode_v') };
}

export function multiply(a: Rgb, b: Rgb): Rgb {
  return [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
}
