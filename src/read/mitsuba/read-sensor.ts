import { determinant } from '../../model/geometry/transform.js';
import { ORIGIN, Y_AXIS, Z_AXIS } from '../../model/geometry/vector.js';
import { CAMERA_DEFAULTS } from '../../model/scene.js';
import { createNode, type SceneNode } from '../graph/scene-graph.js';
import { FIELD_OF_VIEW, numberFrom, oneOf, PIXELS } from '../input/values.js';
import { Plugin } from './plugin.js';

const FOV_AXIS = oneOf(['x', 'y', 'diagonal', 'smaller', 'larger']);
const MILLIMETRES = { parse: (text: string): number => numberFrom(0.01, 1e6).parse(text.replace(/mm\s*$/i, '')) };

/** A camera, for the kinds of sensor that are one. */
export function readSensor(plugin: Plugin): SceneNode | undefined {
  if (plugin.type === 'thinlens') plugin.approximate('thinlens sensors have no depth of field');
  else if (plugin.type !== 'perspective') {
    plugin.approximate(`${plugin.type} sensors are left out`);
    return undefined;
  }
  const [film] = plugin.nested('film').map(({ xml }) => new Plugin(xml, plugin.file));
  const [width, height] = [film?.value('width', PIXELS) ?? 768, film?.value('height', PIXELS) ?? 576];
  const transform = plugin.transform();
  if (determinant(transform) < 0) plugin.approximate("a mirrored sensor's picture is not mirrored");
  const view = { position: ORIGIN, lookAt: Z_AXIS, up: Y_AXIS, fov: readVerticalFov(plugin, width, height) };
  return createNode(plugin.place, {
    transform,
    cameras: [{ ...CAMERA_DEFAULTS, id: plugin.id, ...view, width, height }],
  });
}

/** In degrees. With no `fov`, it is that of the focal length on 36 by 24 mm film, measured along the diagonal. */
function readVerticalFov(plugin: Plugin, width: number, height: number): number {
  const fov = plugin.value('fov', FIELD_OF_VIEW);
  const axis = fov === undefined ? 'diagonal' : (plugin.value('fov_axis', FOV_AXIS) ?? 'x');
  const tangent =
    fov === undefined
      ? Math.hypot(36, 24) / 2 / (plugin.value('focal_length', MILLIMETRES) ?? 50)
      : Math.tan((fov * Math.PI) / 360);
  const [smaller, larger] = [Math.min(width, height), Math.max(width, height)];
  const span = { x: width, y: height, diagonal: Math.hypot(width, height), smaller, larger }[axis];
  return (Math.atan((tangent * height) / span) * 360) / Math.PI;
}
