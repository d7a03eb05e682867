import type { GLTF } from '@gltf-transform/core';
import type { BakeShape } from '../../model/bake.js';
import {
  boundsOf,
  cross,
  length,
  normalize,
  scale,
  subtract,
  tangentsOf,
  type UnitVector,
  type Vector,
  Z_AXIS,
} from '../../model/geometry/vector.js';
import type { PointLight, SpotLight, Sun } from '../../model/scene.js';
import type { GlbBuilder } from './builder.js';

const RADIANS = Math.PI / 180;
/** glTF wants a spot's inner angle strictly below its outer one. In radians. */
const LEAST_PENUMBRA = 1e-4;

/** Adds a node for each camera. */
export function addCameras(glb: GlbBuilder, { cameras, origin, surfaces }: BakeShape): void {
  if (cameras.length === 0) return;
  const { min, max } = boundsOf(surfaces.flatMap(({ meshes }) => meshes.map((mesh) => mesh.positions)));
  const size = length(subtract(max, min));
  for (const { id: name, position, lookAt, up, fov, width, height } of cameras) {
    const eye = subtract(position, origin);
    const reach = size + length(subtract(eye, min));
    const perspective = { yfov: fov * RADIANS, aspectRatio: width / height, znear: reach / 4000, zfar: reach * 10 };
    const camera = glb.add('cameras', { name, type: 'perspective', perspective });
    glb.addNode({ name, camera, matrix: aim(position, subtract(lookAt, position), up) });
  }
}

/** Adds each light whose direct part an engine must draw: on its own node, if it had one. glTF has no sky. */
export function addLiveLights(glb: GlbBuilder, bake: BakeShape): void {
  const lights = bake.lights.flatMap((light) => (light.direct || light.kind === 'sky' ? [] : [light]));
  if (lights.length === 0) return;
  glb.json.extensions = { ...glb.json.extensions, KHR_lights_punctual: { lights: lights.map(describeLight) } };
  const ownNodes = new Map<string | undefined, number>(bake.document?.lightNodes);
  lights.forEach((light, index) => {
    const position = light.kind === 'sun' ? bake.origin : light.position;
    const direction = light.kind === 'point' ? Z_AXIS : light.direction;
    const at =
      ownNodes.get(light.id) ??
      glb.addNode({ name: light.id, matrix: aim(position, direction, tangentsOf(direction)[1]) });
    const node = (glb.json.nodes as GLTF.INode[])[at];
    node.extensions = { ...node.extensions, KHR_lights_punctual: { light: index } };
  });
}

function describeLight(light: PointLight | SpotLight | Sun): object {
  const power = light.kind === 'sun' ? light.irradiance : light.intensity;
  const intensity = Math.max(...power);
  const color = power.map((channel) => (intensity ? channel / intensity : 1));
  const extras = light.shadowMask === undefined ? undefined : { kiln: { shadowMask: light.shadowMask } };
  const common = { name: light.id, intensity, color, range: light.kind === 'sun' ? undefined : light.range, extras };
  if (light.kind !== 'spot') return { ...common, type: light.kind === 'sun' ? 'directional' : 'point' };
  const outerConeAngle = Math.max(LEAST_PENUMBRA, Math.min(light.outerAngle, 90) * RADIANS);
  const innerConeAngle = Math.min(light.innerAngle * RADIANS, outerConeAngle - LEAST_PENUMBRA);
  return { ...common, type: 'spot', spot: { innerConeAngle, outerConeAngle } };
}

/** glTF's cameras and lights look along their own -Z. */
function aim(position: Vector, forward: Vector, up: UnitVector): GLTF.INode['matrix'] {
  const z = normalize(scale(forward, -1));
  const x = normalize(cross(up, z));
  return [...x, 0, ...cross(z, x), 0, ...z, 0, ...position, 1];
}
