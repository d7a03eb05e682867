import type { SourcePrimitive } from '../../model/document.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import {
  chain,
  IDENTITY,
  normalizeAll,
  normalTransform,
  type Transform,
  transformPoint,
  transformVector,
} from '../../model/geometry/transform.js';
import { add, scale, vectorAt } from '../../model/geometry/vector.js';
import type { Accessors } from './accessors.js';
import type { GltfFile } from './gltf-file.js';
import { fromMatrix, type PlacedNode } from './nodes.js';

/** A copy of a primitive's mesh with its morph targets mixed in. */
export function morph(mesh: Mesh, { targets }: SourcePrimitive, weights: readonly number[]): Mesh {
  if (!weights.some(Boolean)) return mesh;
  const morphed = { ...mesh, positions: mesh.positions.slice(), normals: mesh.normals?.slice() };
  targets.forEach((target, index) => {
    const weight = weights[index];
    for (const [name, values] of [
      ['POSITION', morphed.positions],
      ['NORMAL', morphed.normals],
    ] as const) {
      const shifts = target[name]?.values;
      if (!weight || !values || !shifts) continue;
      for (let i = 0; i < values.length; i++) values[i] += weight * shifts[i];
    }
  });
  if (morphed.normals) normalizeAll(morphed.normals);
  return morphed;
}

/** For each joint of a node's skin: the transform from the mesh's space to the file's, in the stored pose. */
export function readJoints(
  file: GltfFile,
  accessors: Accessors,
  nodes: PlacedNode[],
  { definition, path }: PlacedNode,
): Transform[] {
  const { joints, inverseBindMatrices: index } = file.get('skins', definition.skin, `${path}.skin`);
  const at = `skins[${definition.skin}]`;
  const binds = index === undefined ? undefined : accessors.read(Float64Array, index, `${at}.inverseBindMatrices`, 16);
  if (binds && binds.length < joints.length * 16) file.fail(at, 'it has more joints than inverse bind matrices');
  return joints.map((joint, i) =>
    chain(binds ? fromMatrix(binds, i * 16) : IDENTITY, file.pick(nodes, 'nodes', joint, `${at}.joints`).world),
  );
}

/** A copy of a primitive's mesh in the file's space, each vertex moved by the weighted mean of its joints. */
export function skin(
  file: GltfFile,
  mesh: Mesh,
  { attributes }: SourcePrimitive,
  joints: Transform[],
  path: string,
): Mesh {
  const count = mesh.positions.length / 3;
  const influences = [];
  for (let set = 0; `JOINTS_${set}` in attributes; set++) {
    const read = (name: string): Float32Array =>
      attributes[name]?.size === 4
        ? attributes[name].values
        : file.fail(`${path}.attributes.${name}`, 'a skin needs it, as a VEC4; export the file again');
    influences.push({ ids: read(`JOINTS_${set}`), weights: read(`WEIGHTS_${set}`) });
  }
  const { positions, normals, tangents } = structuredClone(mesh);
  for (let vertex = 0; vertex < count; vertex++) {
    let blend = IDENTITY;
    let total = 0;
    for (const { ids, weights } of influences) {
      for (let at = vertex * 4; at < vertex * 4 + 4; at++) {
        if (!(weights[at] > 0)) continue;
        total += weights[at];
        blend = mix(blend, file.pick(joints, 'joints', ids[at], `${path}.attributes.JOINTS`), weights[at] / total);
      }
    }
    positions.set(transformPoint(blend, vectorAt(positions, vertex)), vertex * 3);
    normals?.set(transformVector(normalTransform(blend), vectorAt(normals, vertex)), vertex * 3);
    tangents?.set(transformVector(blend, vectorAt(tangents.subarray(vertex * 4), 0)), vertex * 4);
  }
  return {
    ...mesh,
    positions,
    normals: normals && normalizeAll(normals),
    tangents: tangents && normalizeAll(tangents, 4),
  };
}

function mix(a: Transform, b: Transform, share: number): Transform {
  if (share === 1) return b;
  const [x, y, z, origin] = a.map((column, i) => add(scale(column, 1 - share), scale(b[i], share)));
  return [x, y, z, origin];
}
