import { type Light, light, type Rgb } from '../../model/color.js';
import { determinant, transformDirection } from '../../model/geometry/transform.js';
import { add, Y_AXIS } from '../../model/geometry/vector.js';
import { CAMERA_DEFAULTS, type Camera, type LightSource } from '../../model/scene.js';
import { extensionOf, type GltfFile, nameOf } from './gltf-file.js';
import type { PlacedNode } from './nodes.js';

export const PUNCTUAL = 'KHR_lights_punctual';

const DEGREES = 180 / Math.PI;
/** Lights and cameras look along their node's -Z. */
const FORWARD = [0, 0, -1] as const;

interface PunctualLight {
  name?: string;
  type: string;
  color?: Rgb;
  intensity?: number;
  range?: number;
  spot?: { innerConeAngle?: number; outerConeAngle?: number };
}

/** The light on a node, if any. glTF's units are Kiln's: cd for points and spots, lux for directional lights. */
export function readLight(file: GltfFile, node: PlacedNode): LightSource | undefined {
  const use = extensionOf<{ light?: number }>(node.definition, PUNCTUAL);
  if (!use) return undefined;
  const { lights } = extensionOf<{ lights?: PunctualLight[] }>(file.json, PUNCTUAL) ?? {};
  const source = file.pick(lights, 'lights', use.light, `${node.path}.extensions.${PUNCTUAL}.light`);
  const path = `extensions.${PUNCTUAL}.lights[${use.light}]`;
  const strength = file.number(source.intensity, 1, `${path}.intensity`);
  const [red, green, blue] = file.numbers<Rgb>(source.color, [1, 1, 1], `${path}.color`, 0);
  const power: Light = light(red * strength, green * strength, blue * strength);
  const common = { id: nameOf(source) ?? nameOf(node.definition), shadows: true, direct: true };
  // Some exporters write 0 for no end.
  const range = file.number(source.range, 0, `${path}.range`);
  const point = {
    ...common,
    ...(range > 0 && { range }),
    position: node.world[3],
    intensity: power,
    radius: 0,
    falloff: 'square',
  } as const;
  if (source.type === 'point') return { ...point, kind: 'point' };

  if (!hasDirection(file, node)) return undefined;
  const direction = transformDirection(node.world, FORWARD);
  if (source.type === 'directional') return { ...common, kind: 'sun', direction, irradiance: power, angle: 0 };
  if (source.type !== 'spot') file.fail(`${path}.type`, `expected point, spot or directional, not ${source.type}`);
  const outer = Math.min(
    Math.PI / 2,
    file.number(source.spot?.outerConeAngle, Math.PI / 4, `${path}.spot.outerConeAngle`),
  );
  const inner = Math.min(outer, file.number(source.spot?.innerConeAngle, 0, `${path}.spot.innerConeAngle`));
  return { ...point, kind: 'spot', direction, innerAngle: inner * DEGREES, outerAngle: outer * DEGREES };
}

/** The camera on a node, if any. */
export function readCamera(file: GltfFile, node: PlacedNode): Camera | undefined {
  const { definition, world } = node;
  if (definition.camera === undefined) return undefined;
  const source = file.get('cameras', definition.camera, `${node.path}.camera`);
  if (!source.perspective) file.warn('orthographic cameras give no preview, since those are drawn in perspective.');
  if (!source.perspective || !hasDirection(file, node)) return undefined;

  const path = `cameras[${definition.camera}].perspective`;
  const fov = file.number(source.perspective.yfov, undefined, `${path}.yfov`) * DEGREES;
  if (!(fov > 0 && fov < 180)) file.fail(`${path}.yfov`, 'expected radians, above 0 and below pi');
  const { width: side, height } = CAMERA_DEFAULTS;
  const aspect = file.number(source.perspective.aspectRatio, 0, `${path}.aspectRatio`) || side / height;
  return {
    ...CAMERA_DEFAULTS,
    id: nameOf(definition) ?? nameOf(source),
    position: world[3],
    lookAt: add(world[3], transformDirection(world, FORWARD)),
    up: transformDirection(world, Y_AXIS),
    fov,
    width: Math.max(1, Math.round(side * Math.min(1, aspect))),
    height: Math.max(1, Math.round(side / Math.max(1, aspect))),
  };
}

function hasDirection(file: GltfFile, { world, path }: PlacedNode): boolean {
  if (determinant(world) !== 0) return true;
  file.warn(`${path} is scaled to nothing, so its light or camera points nowhere and is left out.`);
  return false;
}
