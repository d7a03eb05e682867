import { linearToSrgb, type Rgb, srgbToLinear } from '../../model/color.js';
import { scale } from '../../model/geometry/vector.js';
import { fail } from '../input/problems.js';
import { scanLines } from '../input/scan-lines.js';
import { blackbody, interpolate, type Spectrum, spectrumToRgb } from '../input/spectrum.js';
import { LIGHT, MAX_MAGNITUDE, NOT_NEGATIVE, numberFrom, parseNumbers, VECTOR } from '../input/values.js';
import { placeOf, readAttribute, type XmlElement } from '../xml/parse-xml.js';
import { blendPaints, multiplyPaints, type Paint } from './paint.js';
import { Plugin } from './plugin.js';
import { drawPattern, readBitmap } from './read-texture.js';

/** An index of refraction may be negative, as a spectrum outside the gamut of RGB is. */
type Kind = 'light' | 'reflectance' | 'index';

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
  const [red, green, blue] = readAttribute(
    xml,
    'value',
    kind === 'index' && !value.includes('#') ? VECTOR : LIGHT,
    name,
  ) as Rgb;
  if (xml.name !== 'srgb' && value.includes('#')) return [linearToSrgb(red), linearToSrgb(green), linearToSrgb(blue)];
  if (xml.name === 'srgb' && !value.includes('#')) return [srgbToLinear(red), srgbToLinear(green), srgbToLinear(blue)];
  return [red, green, blue];
}

function parseSamples(text: string): Spectrum {
  const values = parseNumbers(text.replace(/[:,]/g, ' '));
  if (values.length !== 2 * (text.split(':').length - 1)) fail('must be pairs, as in 400:0.1, 700:0.5');
  return interpolate(Array.from({ length: values.length / 2 }, (_, i) => [values[2 * i], values[2 * i + 1]]));
}

/** Values at listed wavelengths, or at even steps. */
function readSampled(plugin: Plugin): Spectrum {
  const list = (name: string): number[] | undefined =>
    plugin.value(name, { parse: (text) => parseNumbers(text.replaceAll(',', ' ')) });
  const [values = [], wavelengths] = [list('values'), list('wavelengths')];
  const [first, last] = ['min', 'max'].map(
    (end) => (list(`wavelength_${end}`) ?? list(`lambda_${end}`))?.[0] ?? Number.NaN,
  );
  const samples = values.map(
    (value, i) => [wavelengths?.[i] ?? first + ((last - first) * i) / (values.length - 1), value] as const,
  );
  if (samples.length < 2 || samples.some(([wavelength]) => Number.isNaN(wavelength)))
    fail('this spectrum needs two or more values, and their wavelengths', plugin.place);
  return interpolate(samples);
}

async function readPattern(plugin: Plugin, kind: Kind, depth: number): Promise<Paint> {
  if (depth > 5) fail('these textures lie too deep in one another, or in a cycle; simplify them', plugin.place);
  const read = (name: string, fallback: number): Promise<Paint> => readPaint(plugin, name, fallback, kind, depth);
  switch (plugin.type) {
    case 'bitmap':
      return readBitmap(plugin, kind === 'light');
    case 'mesh_attribute':
    case 'vertexcolors':
      if (kind === 'light') plugin.approximate('vertex colours do not tint emitters');
      return { rgb: (await read('scale', 1)).rgb, vertexColors: true };
    case 'srgb':
    case 'rgb':
      return read(plugin.parameter('color') ? 'color' : 'value', 0.5);
    case 'uniform':
      return read('value', 1);
    case 'd65':
    case 'srgb_d65': {
      const [nested] = plugin.nested('texture');
      const tint = nested
        ? await readPattern(new Plugin(nested.xml, plugin.file), kind, depth + 1)
        : await read('color', 1);
      return multiplyPaints(tint, await read('scale', 1));
    }
    case 'regular':
    case 'irregular':
      return { rgb: spectrumToRgb(readSampled(plugin), kind) };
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
      return multiplyPaints(paint, await read('scale', 1));
    }
    case 'checkerboard':
      return blendPaints(
        await read('color0', 0.4),
        await read('color1', 0.2),
        await drawPattern(plugin, (u, v) => u > 0.5 !== v > 0.5),
      );
    case 'gridtexture': {
      const width = plugin.value('line_width', NOT_NEGATIVE) ?? 0.01;
      const lines = await drawPattern(plugin, (u, v) => Math.min(u, v, 1 - u, 1 - v) < width);
      return blendPaints(await read('color0', 0.2), await read('color1', 0.4), lines);
    }
    default:
      if (kind === 'light')
        fail(`Kiln cannot take light from a ${plugin.type} ${plugin.xml.name}; give it as <rgb>`, plugin.place);
      plugin.approximate(`${plugin.type} textures are grey`);
      return { rgb: [0.5, 0.5, 0.5] };
  }
}
