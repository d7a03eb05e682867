import { readGltf } from '../../../dist/read/gltf/read-gltf.js';
import { writeFiles } from '../../support/scene-files.ts';

const COMPONENT_TYPES = { Int8Array: 5120, Uint8Array: 5121, Int16Array: 5122, Uint16Array: 5123, Float32Array: 5126 };

export const dataUri = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString('base64')}`;

/** glTF JSON for one right triangle that faces +Z. Tests change it in place. */
export function triangleFile(fields = {}) {
  const json = {
    asset: { version: '2.0' },
    buffers: [],
    bufferViews: [],
    accessors: [],
    nodes: [{ mesh: 0 }],
    ...fields,
  };
  const primitive = { attributes: { POSITION: addAccessor(json, 'VEC3', [0, 0, 0, 1, 0, 0, 0, 1, 0]) } };
  json.meshes = [{ primitives: [primitive] }];
  if (json.materials) primitive.material = 0;
  const set = (name, ...accessor) => Object.assign(primitive.attributes, { [name]: addAccessor(json, ...accessor) });
  return { json, primitive, set };
}

export function addView(json, { buffer, byteLength }) {
  const index = json.buffers.push({ uri: dataUri(buffer), byteLength }) - 1;
  return json.bufferViews.push({ buffer: index, byteLength }) - 1;
}

export function addAccessor(json, type, values, fields) {
  const array = Array.isArray(values) ? Float32Array.from(values) : values;
  const count = array.length / { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }[type];
  const componentType = COMPONENT_TYPES[array.constructor.name];
  return json.accessors.push({ bufferView: addView(json, array), type, count, componentType, ...fields }) - 1;
}

/** The model, with `meshes` built from its parts. */
export async function read(content, others = {}) {
  const isJson = Object.getPrototypeOf(content) === Object.prototype;
  const model = await readGltf(writeFiles({ 'model.gltf': isJson ? JSON.stringify(content) : content, ...others }));
  return { ...model, meshes: model.parts.map((part) => part.buildMesh()) };
}

export const rounded = (values) => Array.from(values, (value) => Math.round(value * 1000) / 1000 + 0);
