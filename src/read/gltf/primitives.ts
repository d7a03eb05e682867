import type { GLTF } from '@gltf-transform/core';
import type { Attribute, SourcePrimitive } from '../../model/document.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { normalizeAll } from '../../model/geometry/transform.js';
import { cross, subtract, vectorAt } from '../../model/geometry/vector.js';
import { type Accessors, checkIndices } from './accessors.js';
import type { GltfFile } from './gltf-file.js';

export const VARIANTS = 'KHR_materials_variants';

export const TRIANGLES = 4;
const STRIP = 5;
const FAN = 6;

/**
 * A primitive in its mesh's own space, or nothing if it is empty. Points and lines keep their indices as they are.
 * `usedSets` are the UV sets that its materials' textures read.
 */
export function readPrimitive(
  file: GltfFile,
  accessors: Accessors,
  primitive: GLTF.IMeshPrimitive,
  usedSets: number[],
  path: string,
): Mesh | undefined {
  const { attributes, mode = TRIANGLES } = primitive;
  if (![0, 1, 2, 3, TRIANGLES, STRIP, FAN].includes(mode)) file.fail(`${path}.mode`, `${mode} is no primitive mode`);
  if (mode < TRIANGLES) file.warn('points and lines have no area, so they are kept but not lit.');
  if (attributes.POSITION === undefined) return undefined;

  const positions = accessors.read(Float64Array, attributes.POSITION, `${path}.attributes.POSITION`, 3);
  const broken = positions.findIndex((value) => !Number.isFinite(value));
  if (broken >= 0)
    file.fail(
      `${path}.attributes.POSITION`,
      `vertex ${Math.floor(broken / 3)} is at ${positions[broken]}; repair the mesh`,
    );
  const count = positions.length / 3;
  const order =
    primitive.indices === undefined
      ? new Uint32Array(count).map((_, i) => i)
      : accessors.read(Uint32Array, primitive.indices, `${path}.indices`, 1);
  checkIndices(file, order, count, `${path}.indices`);
  const indices = mode < TRIANGLES ? order : triangulate(order, mode);
  if (indices.length === 0) return undefined;

  const read = (name: string, size: number): Float32Array | undefined =>
    attributes[name] === undefined
      ? undefined
      : accessors.readAttribute(attributes[name], `${path}.attributes.${name}`, count, size).values;
  const mesh: Mesh = { positions, indices, uvSets: [] };
  for (let set = 0; `TEXCOORD_${set}` in attributes && set <= Math.max(0, ...usedSets); set++) {
    mesh.uvSets.push(read(`TEXCOORD_${set}`, 2) as Float32Array);
  }
  if (!usedSets.includes(1)) mesh.lightmapUvs = read('TEXCOORD_1', 2);
  const normals = read('NORMAL', 3);
  if (normals) {
    mesh.normals = normalizeAll(mode < TRIANGLES ? normals : fillMissingNormals(normals, mesh));
    const tangents = read('TANGENT', 4);
    mesh.tangents =
      tangents && normalizeAll(tangents, 4).map((value, i) => (i % 4 < 3 ? value : Math.sign(value) || 1));
  }
  if ('COLOR_0' in attributes) {
    const size = file.get('accessors', attributes.COLOR_0, `${path}.attributes.COLOR_0`).type === 'VEC3' ? 3 : 4;
    mesh.colors = toRgba(read('COLOR_0', size) as Float32Array, size);
  }
  return mesh;
}

/** What `readPrimitive` left out of `mesh`. A last TEXCOORD_1 that no texture reads is a lightmap's, and is replaced. */
export function readRemainder(
  accessors: Accessors,
  { attributes, targets = [], mode = TRIANGLES, extras }: GLTF.IMeshPrimitive,
  mesh: Mesh,
  path: string,
): Omit<SourcePrimitive, 'owner'> {
  const isLightmap = (name: string): boolean => name === 'TEXCOORD_1' && !('TEXCOORD_2' in attributes);
  const isSpare = (name: string): boolean =>
    name.startsWith('TEXCOORD_')
      ? Number(name.slice(9)) >= mesh.uvSets.length && !isLightmap(name)
      : !/^(POSITION|NORMAL|TANGENT|COLOR_0|_PREVIEW_UV)$/.test(name);
  const readAll = (indices: Record<string, number>, at: string, keep: typeof isSpare): Record<string, Attribute> =>
    Object.fromEntries(
      Object.keys(indices)
        .filter(keep)
        .map((name) => [name, accessors.readAttribute(indices[name], `${at}.${name}`, mesh.positions.length / 3)]),
    );
  return {
    mode: Math.min(mode, TRIANGLES),
    attributes: mendWeights(readAll(attributes, `${path}.attributes`, isSpare)),
    targets: targets.map((target, index) => readAll(target, `${path}.targets[${index}]`, () => true)),
    extras,
  };
}

/** In place. glTF wants the weights of a vertex to add up to 1, which they do not once they have been quantized. */
function mendWeights(attributes: Record<string, Attribute>): Record<string, Attribute> {
  const sets = Object.entries(attributes).flatMap(([name, { values, size }]) =>
    name.startsWith('WEIGHTS_') && size === 4 ? [values] : [],
  );
  for (let at = 0; at < (sets[0]?.length ?? 0); at += 4) {
    const total = sets.reduce((sum, set) => sum + set[at] + set[at + 1] + set[at + 2] + set[at + 3], 0);
    if (total > 0) for (const set of sets) for (let k = at; k < at + 4; k++) set[k] /= total;
  }
  return attributes;
}

function triangulate(order: Uint32Array, mode: number): Uint32Array {
  if (mode === TRIANGLES) return order.subarray(0, order.length - (order.length % 3));
  const indices = new Uint32Array(Math.max(0, order.length - 2) * 3);
  for (let i = 0; i < order.length - 2; i++) {
    // Every other triangle of a strip runs the other way round.
    const swap = mode === STRIP ? i % 2 : 0;
    indices[i * 3] = order[mode === STRIP ? i : 0];
    indices[i * 3 + 1] = order[i + 1 + swap];
    indices[i * 3 + 2] = order[i + 2 - swap];
  }
  return indices;
}

/** A vertex whose normal is zero takes that of a face around it. */
function fillMissingNormals(normals: Float32Array, { positions, indices }: Mesh): Float32Array {
  for (let i = 0; i < indices.length; i++) {
    const at = indices[i] * 3;
    if (normals[at] || normals[at + 1] || normals[at + 2]) continue;
    const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(positions, indices[i - (i % 3) + corner]));
    normals.set(cross(subtract(b, a), subtract(c, a)), at);
  }
  return normals;
}

function toRgba(values: Float32Array, size: number): Float32Array {
  const colors = new Float32Array((values.length / size) * 4).fill(1);
  for (let from = 0, to = 0; from < values.length; from += size, to += 4) {
    for (let c = 0; c < size; c++) colors[to + c] = Math.min(1, Math.max(0, values[from + c]));
  }
  return colors;
}
