import { type Light, light } from '../../model/color.js';
import { length, normalize, ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from '../../model/geometry/vector.js';
import type { Photometry } from '../../model/photometry.js';
import type { LightSource } from '../../model/scene.js';
import { createNode, type SceneNode } from '../graph/scene-graph.js';
import { readSky } from '../images/read-texture.js';
import { fail, quote } from '../input/problems.js';
import { findNearest } from '../input/suggest.js';
import { NOT_NEGATIVE, numberFrom } from '../input/values.js';
import { placeOf } from '../xml/parse-xml.js';
import type { Plugin } from './plugin.js';
import { readDaylight } from './read-daylight.js';
import { readPaint } from './read-paint.js';

const EMITTERS = ['point', 'spot', 'directional', 'constant', 'envmap', 'sun', 'sky', 'sunsky'];

/** An emitter that stands alone. Mitsuba's radiometric values are taken as photometric ones, number for number. */
export async function readEmitter(plugin: Plugin): Promise<SceneNode> {
  if (/^(sun|sky|sunsky)$/.test(plugin.type)) return createNode(plugin.place, { lights: readDaylight(plugin) });
  const node = createNode(plugin.place, { lights: [await readLight(plugin)], transform: plugin.transform() });
  plugin.checkUnused('sampling_weight', 'mis_compensation', 'cache');
  return node;
}

async function readLight(plugin: Plugin): Promise<LightSource> {
  const base = { id: plugin.id, shadows: true, direct: true };
  const lamp = { ...base, position: ORIGIN, radius: 0, falloff: 'square' } as const;
  // Mitsuba's images have -Z at their left edge, and Kiln's -X.
  const sky = { ...base, kind: 'sky', model: 'uniform', axes: [Z_AXIS, Y_AXIS, normalize([-1, 0, 0])] } as const;
  switch (plugin.type) {
    case 'point':
      return {
        ...lamp,
        kind: 'point',
        position: plugin.vector('position') ?? ORIGIN,
        intensity: await readPower(plugin, 'intensity'),
      };
    case 'spot':
      if (plugin.parameter('texture')) fail('Kiln cannot project a texture from a spot; remove it', plugin.place);
      return { ...lamp, kind: 'point', intensity: await readPower(plugin, 'intensity'), photometry: readBeam(plugin) };
    case 'directional': {
      const direction = plugin.vector('direction') ?? Z_AXIS;
      if (length(direction) === 0) fail('the direction is zero; give one, such as 0 -1 0', plugin.place);
      return {
        ...base,
        kind: 'sun',
        direction: normalize(direction),
        irradiance: await readPower(plugin, 'irradiance'),
        angle: 0,
      };
    }
    case 'constant':
      return { ...sky, radiance: await readPower(plugin, 'radiance') };
    case 'envmap': {
      const image = await readSky(...(await plugin.filename()), plugin.file.reading);
      return { ...sky, radiance: light(plugin.value('scale', NOT_NEGATIVE) ?? 1), image };
    }
    case 'area':
      return fail('an area emitter belongs inside a <shape>; move it there', plugin.place);
  }
  const nearest = findNearest(plugin.type, EMITTERS);
  const advice = nearest ? `did you mean ${quote(nearest)}?` : `use ${EMITTERS.join(', ')} or area in its place`;
  return fail(`Kiln does not read ${quote(plugin.type)} emitters; ${advice}`, placeOf(plugin.xml, 'type'));
}

async function readPower(plugin: Plugin, name: string): Promise<Light> {
  const { rgb, texture } = await readPaint(plugin, name, 1, 'light');
  return texture
    ? fail(`the ${name} of a ${plugin.type} emitter cannot be a bitmap; give it as <rgb>`, plugin.place)
    : light(...rgb);
}

/** A spot shines along +Z, and fades in a straight line with the angle, just as a photometric web does. */
function readBeam(plugin: Plugin): Photometry {
  const cutoff = plugin.value('cutoff_angle', numberFrom(0.001, 180)) ?? 20;
  const beamWidth = plugin.value('beam_width', numberFrom(0, cutoff)) ?? 0.75 * cutoff;
  const vertical = [...new Set([0, beamWidth, cutoff])];
  const shares = vertical.map((angle) => (angle <= beamWidth ? 1 : 0));
  return { web: { vertical, horizontal: [0, 360], values: [...shares, ...shares] }, axes: [Y_AXIS, X_AXIS, Z_AXIS] };
}
