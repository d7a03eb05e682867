import type { GLTF } from '@gltf-transform/core';
import type { Mesh } from '../../model/geometry/mesh.js';
import { chain, transformMesh } from '../../model/geometry/transform.js';
import { once } from '../../model/once.js';
import type { Model, ModelPart } from '../graph/model.js';
import { VERTEX_COLOR_MATERIAL } from '../graph/stock-materials.js';
import { withUniqueIds } from '../graph/unique-ids.js';
import { checkLimit } from '../input/check-limit.js';
import type { Accessors } from './accessors.js';
import { type GltfFile, nameOf } from './gltf-file.js';
import { readMaterial } from './materials.js';
import { listNames, type PlacedNode, readInstances } from './nodes.js';
import { morph, readJoints, skin } from './pose.js';
import { readPrimitive } from './primitives.js';
import { listTextureInfos, uvSetOf } from './source-material.js';
import type { Textures } from './textures.js';

/** A primitive with triangles, read once however often its mesh is placed. */
interface Primitive {
  definition: GLTF.IMeshPrimitive;
  path: string;
  mesh: Mesh;
  materialName?: string;
  /** An index into the model's materials. */
  material?: number;
}

/** A part for each primitive of each placed copy of a mesh, and the materials that those use. */
export async function readParts(
  file: GltfFile,
  accessors: Accessors,
  textures: Textures,
  nodes: PlacedNode[],
): Promise<Pick<Model, 'parts' | 'materials'>> {
  const meshes = new Map<GLTF.IMesh, Primitive[]>();
  let partCount = 0;
  const uses = [];
  for (const node of nodes) {
    const index = node.definition.mesh;
    if (!node.shown || index === undefined) continue;
    await file.reading.pause();
    const source = file.get('meshes', index, `${node.path}.mesh`);
    const primitives = once(meshes, source, () => readPrimitives(file, accessors, source, `meshes[${index}]`));
    const instances = readInstances(file, accessors, node);
    partCount += instances.count * Math.max(1, primitives.length);
    checkLimit('elements', partCount, file.place);
    uses.push({ node, source, primitives, instances });
  }
  const materials = await readMaterials(file, textures, [...meshes.values()].flat());

  const parts: ModelPart[] = [];
  let instance = 0;
  for (const { node, source, primitives, instances } of uses) {
    const names = { node: nameOf(node.definition), mesh: nameOf(source) };
    const targets = node.definition.weights ?? source.weights ?? [];
    const weights = file.numbers(targets, targets, `${node.path} weights`);
    const joints = node.definition.skin === undefined ? undefined : readJoints(file, accessors, nodes, node);
    const ancestry = listNames(node);
    const shared = primitives.map(({ mesh, material, materialName }) => ({
      names,
      aliases: [...ancestry, ...[names.mesh, materialName].flatMap((name) => name ?? [])],
      material,
      triangles: mesh.indices.length / 3,
    }));
    for (let copy = 0; copy < instances.count; copy++, instance++) {
      primitives.forEach(({ definition, path, mesh }, i) => {
        const buildMesh = (): Mesh => {
          const morphed = morph(accessors, mesh, definition, weights, path);
          // Joints alone place a skinned mesh.
          if (joints && 'JOINTS_0' in definition.attributes)
            return skin(file, accessors, morphed, definition, joints, path);
          return transformMesh(chain(instances.transformOf(copy), node.world), morphed);
        };
        parts.push({ ...shared[i], instance, buildMesh: () => file.guard(buildMesh) });
      });
    }
  }
  return { parts, materials };
}

function readPrimitives(file: GltfFile, accessors: Accessors, source: GLTF.IMesh, meshPath: string): Primitive[] {
  return source.primitives.flatMap((definition, index) => {
    const path = `${meshPath}.primitives[${index}]`;
    const material =
      definition.material === undefined ? {} : file.get('materials', definition.material, `${path}.material`);
    const usedSets = listTextureInfos(material).map((info) =>
      file.number(uvSetOf(info), 0, `materials[${definition.material}] texCoord`),
    );
    const mesh = readPrimitive(file, accessors, definition, usedSets, path);
    if (!mesh) return [];
    const label = nameOf(material) ?? `material-${definition.material}`;
    if (usedSets.some((set) => set >= mesh.uvSets.length)) {
      file.warn(`a mesh lacks the UVs that a texture of "${label}" reads, so that texture gives it one colour.`);
    } else if (usedSets.includes(1)) {
      file.warn(
        `a texture of "${label}" uses TEXCOORD_1, so its meshes get new lightmap UVs. In scene.glb that texture reads TEXCOORD_2.`,
      );
    }
    return { definition, path, mesh, materialName: nameOf(material) };
  });
}

/** Reads the materials that `primitives` use, and points each of those at its own. */
async function readMaterials(file: GltfFile, textures: Textures, primitives: Primitive[]): Promise<Model['materials']> {
  const users = new Map<number | undefined, Primitive[]>();
  for (const primitive of primitives) {
    const { material } = primitive.definition;
    if (material !== undefined || primitive.mesh.colors) once(users, material, () => []).push(primitive);
  }
  const materials = [...users].map(([index, list], position) => {
    for (const primitive of list) primitive.material = position;
    return index === undefined
      ? VERTEX_COLOR_MATERIAL
      : readMaterial(
          file,
          textures,
          index,
          list.map(({ mesh }) => mesh),
        );
  });
  return withUniqueIds(await Promise.all(materials));
}
