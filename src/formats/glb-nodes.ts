import type { GLTF } from '@gltf-transform/core';
import type { Bake, BakedSurface } from '../model/bake.js';
import {
  boundsOf,
  cross,
  length,
  normalize,
  ORIGIN,
  scale,
  subtract,
  tangentsOf,
  type UnitVector,
  type Vector,
  Z_AXIS,
} from '../model/geometry/vector.js';
import type { PointLight, SpotLight, Sun } from '../model/scene.js';
import type { GlbBuilder } from './glb-builder.js';

const RADIANS = Math.PI / 180;
/** glTF wants a spot's inner angle strictly below its outer one. In radians. */
const LEAST_PENUMBRA = 1e-4;

/** Adds a surface's node and mesh, under the names that they had in the source. */
export function addSurface(
  glb: GlbBuilder,
  { id, names }: BakedSurface,
  primitives: GLTF.IMeshPrimitive[],
  extras?: GLTF.INode['extras'],
): number {
  const mesh = primitives.length > 0 ? glb.add('meshes', { name: names?.mesh ?? id, primitives }) : undefined;
  return glb.add('nodes', { name: names?.node ?? id, mesh, extras });
}

/** Adds a node for each camera, placed from the bake's origin. */
export function addCameras(glb: GlbBuilder, { cameras, origin, surfaces }: Bake): number[] {
  const { min, max } = boundsOf(surfaces.flatMap(({ meshes }) => meshes.map((mesh) => mesh.positions)));
  const size = length(subtract(max, min));
  return cameras.map(({ id: name, position, lookAt, up, fov, width, height }) => {
    const eye = subtract(position, origin);
    const reach = size + length(subtract(eye, min));
    const perspective = { yfov: fov * RADIANS, aspectRatio: width / height, znear: reach / 4000, zfar: reach * 10 };
    const camera = glb.add('cameras', { name, type: 'perspective', perspective });
    return glb.add('nodes', { name, camera, matrix: aim(eye, subtract(lookAt, position), up) });
  });
}

/** Adds a node for each light whose direct part an engine must draw. glTF has no sky. */
export function addLiveLights(glb: GlbBuilder, bake: Bake): number[] {
  const lights = bake.lights.flatMap((light) => (light.direct || light.kind === 'sky' ? [] : [light]));
  if (lights.length > 0) glb.json.extensions = { KHR_lights_punctual: { lights: lights.map(describeLight) } };
  return lights.map((light, index) => {
    const position = light.kind === 'sun' ? ORIGIN : subtract(light.position, bake.origin);
    const direction = light.kind === 'point' ? Z_AXIS : light.direction;
    const matrix = aim(position, direction, tangentsOf(direction)[1]);
    return glb.add('nodes', { name: light.id, matrix, extensions: { KHR_lights_punctual: { light: index } } });
  });
}

function describeLight(light: PointLight | SpotLight | Sun): object {
  const power = light.kind === 'sun' ? light.irradiance : light.intensity;
  const intensity = Math.max(...power);
  const common = { name: light.id, intensity, color: power.map((channel) => (intensity ? channel / intensity : 1)) };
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
