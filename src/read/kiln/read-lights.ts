import { light } from '../../model/color.js';
import { length, normalize, ORIGIN, subtract, X_AXIS, Y_AXIS, Z_AXIS } from '../../model/geometry/vector.js';
import { CAMERA_DEFAULTS, type Camera, type LightSource } from '../../model/scene.js';
import { canLook } from '../graph/place-objects.js';
import type { SceneNode } from '../graph/scene-graph.js';
import { readIes, withLuminaire } from '../ies/read-ies.js';
import { readSky } from '../images/read-texture.js';
import { fail } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { placeOf } from '../xml/parse-xml.js';
import type { KilnElement } from './check-element.js';

const DOWN = normalize([0, -1, 0]);

export async function readLight(
  { name, values, xml }: KilnElement<'point-light' | 'spot-light' | 'sun' | 'sky'>,
  reading: Reading,
): Promise<LightSource> {
  const { id, 'light-group': group, shadows = true, direct = true } = values;
  const base = { id, group, shadows, direct };
  if (name === 'sun') {
    const { direction, irradiance, angle = 0 } = values;
    return { ...base, kind: 'sun', direction, irradiance, angle };
  }
  if (name === 'sky') {
    const { src, radiance, model = 'uniform' } = values;
    if (!src && !radiance) fail('<sky> needs radiance="..." in cd/m², or an image as src="..."', placeOf(xml));
    if (src && model !== 'uniform') fail('a sky has an image or a model, not both; remove one', placeOf(xml, 'model'));
    const image = src === undefined ? undefined : await readSky(src, placeOf(xml, 'src'), reading);
    return { ...base, kind: 'sky', radiance: radiance ?? light(1), model, image, axes: [X_AXIS, Y_AXIS, Z_AXIS] };
  }
  const { position = ORIGIN, intensity = light(1), radius = 0, falloff = 'square', direction = DOWN } = values;
  const lamp = { ...base, position, intensity, radius, falloff, ...(values.range && { range: values.range }) };
  if (name === 'point-light') {
    if (values.ies !== undefined) {
      const luminaire = await readIes(values.ies, placeOf(xml, 'ies'), reading);
      return withLuminaire({ ...lamp, kind: 'point' }, luminaire, direction);
    }
    if (!values.intensity) fail('<point-light> needs intensity="..." in cd, or a file as ies="..."', placeOf(xml));
    if (values.direction)
      fail('only a lamp with ies="..." has a direction; use a <spot-light>', placeOf(xml, 'direction'));
    return { ...lamp, kind: 'point' };
  }
  const { 'inner-angle': innerAngle = 0, 'outer-angle': outerAngle = 45 } = values;
  if (innerAngle > outerAngle) {
    fail(`inner-angle ${innerAngle} is above outer-angle ${outerAngle}; lower it`, placeOf(xml, 'inner-angle'));
  }
  return { ...lamp, kind: 'spot', direction, innerAngle, outerAngle };
}

export function readCamera({ values, xml }: KilnElement<'camera'>): Camera {
  const { id, position, 'look-at': lookAt = ORIGIN } = values;
  const sight = subtract(lookAt, position);
  if (length(sight) === 0) fail('the camera looks at its own position; move look-at', placeOf(xml, 'look-at'));
  // A camera that looks straight down shows a plan, with -Z at the top.
  const up = values.up ?? (canLook(sight, Y_AXIS) ? Y_AXIS : normalize([0, 0, Math.sign(sight[1])]));
  if (!canLook(sight, up)) fail('up lies along the line of sight; point it across', placeOf(xml, 'up'));
  return {
    id,
    position,
    lookAt,
    up,
    fov: values.fov ?? CAMERA_DEFAULTS.fov,
    width: values.width ?? CAMERA_DEFAULTS.width,
    height: values.height ?? CAMERA_DEFAULTS.height,
    exposure: values.exposure ?? CAMERA_DEFAULTS.exposure,
    toneMap: values['tone-map'] ?? CAMERA_DEFAULTS.toneMap,
  };
}

export function readSensor({ values }: KilnElement<'sensor'>): SceneNode['sensors'][number] {
  return { id: values.id, position: values.position ?? ORIGIN, normal: values.normal ?? Y_AXIS };
}
