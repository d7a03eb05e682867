import { addAccessor, triangleFile } from '../read/gltf/files.ts';
import { png } from './scene-files.ts';

/**
 * The files of a white, level square from -1 to 1, whose image has its top toward -Z. Its normal map is one tangent-space
 * `normal` all over. `tangent` is the mesh's own, if it is to have one.
 */
export function bumpyFloor(name, normal, { tangent, mirrored } = {}) {
  const material = { normalTexture: { index: 0 }, pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor: 1 } };
  const { json, primitive, set } = triangleFile({
    materials: [material],
    textures: [{ source: 0 }],
    images: [{ uri: `${name}.png` }],
  });
  const each = (values) => [values, values, values, values].flat();
  set('POSITION', 'VEC3', [-1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1]);
  set('NORMAL', 'VEC3', each([0, 1, 0]));
  set('TEXCOORD_0', 'VEC2', mirrored ? [1, 0, 1, 1, 0, 1, 0, 0] : [0, 0, 0, 1, 1, 1, 1, 0]);
  if (tangent) set('TANGENT', 'VEC4', each(tangent));
  primitive.indices = addAccessor(json, 'SCALAR', Uint8Array.of(0, 1, 2, 0, 2, 3));
  const levels = normal.map((part) => Math.round(127.5 * (part + 1)));
  return { [`${name}.gltf`]: JSON.stringify(json), [`${name}.png`]: png([...levels, 255]) };
}
