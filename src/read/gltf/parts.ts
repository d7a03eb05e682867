import type { GLTF } from '@gltf-transform/core';
import type { SourcePrimitive } from '../../model/document.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { transformMesh } from '../../model/geometry/transform.js';
import { once } from '../../model/once.js';
import type { Model, ModelDocument, ModelPart } from '../graph/model.js';
import { VERTEX_COLOR_MATERIAL } from '../graph/stock-materials.js';
import { withUniqueIds } from '../graph/unique-ids.js';
import { checkLimit } from '../input/check-limit.js';
import type { Accessors } from './accessors.js';
import { findMotion, findMover } from './animations.js';
import { extensionOf, type GltfFile, nameOf } from './gltf-file.js';
import { readMaterial } from './materials.js';
import { listNames, type PlacedNode } from './nodes.js';
import { morph, readJoints, skin } from './pose.js';
import { readPrimitive, readRemainder, TRIANGLES, VARIANTS } from './primitives.js';
import { listTextureInfos, uvSetOf } from './source-material.js';
import type { Textures } from './textures.js';

/** A primitive, read once however often its mesh is placed. */
interface Primitive {
  definition: GLTF.IMeshPrimitive;
  path: string;
  mesh: Mesh;
  remainder: SourcePrimitive;
  materialName?: string;
  /** With the file's own numbers for the materials. */
  variants: NonNullable<ModelPart['variants']>;
}

/** A part for each primitive of each node of the scene, and the materials that those use. */
export async function readParts(
  file: GltfFile,
  accessors: Accessors,
  textures: Textures,
  nodes: PlacedNode[],
): Promise<Pick<Model, 'parts' | 'materials'> & Pick<ModelDocument, 'undrawn'>> {
  const meshes = new Map<GLTF.IMesh, Primitive[]>();
  let partCount = 0;
  const uses = [];
  for (const node of nodes) {
    const index = node.definition.mesh;
    if (!node.inScene || index === undefined) continue;
    await file.reading.pause();
    const source = file.get('meshes', index, `${node.path}.mesh`);
    const primitives = once(meshes, source, () => readPrimitives(file, accessors, source, `meshes[${index}]`));
    partCount += Math.max(1, primitives.length);
    checkLimit('elements', partCount, file.place);
    uses.push({ node, source, primitives });
  }
  const { materials, indices } = await readMaterials(file, textures, [...meshes.values()].flat());
  const motion = findMotion(file, accessors, nodes);

  const [parts, undrawn]: ModelPart[][] = [[], []];
  uses.forEach(({ node, source, primitives }, instance) => {
    const names = { node: nameOf(node.definition), mesh: nameOf(source) };
    const targets = node.definition.weights ?? source.weights ?? [];
    const weights = file.numbers(targets, targets, `${node.path} weights`);
    const joints = node.definition.skin === undefined ? undefined : readJoints(file, accessors, nodes, node);
    const ancestry = listNames(node);
    for (const { definition, path, mesh, remainder, materialName, variants } of primitives) {
      const isSkinned = joints && 'JOINTS_0' in definition.attributes;
      const buildMesh = (): Mesh => {
        const morphed = morph(mesh, remainder, weights);
        // Joints alone place a skinned mesh.
        return isSkinned ? skin(file, morphed, remainder, joints, path) : transformMesh(node.world, morphed);
      };
      (node.hidden || remainder.mode < TRIANGLES ? undrawn : parts).push({
        names,
        aliases: [...ancestry, ...[names.mesh, materialName].flatMap((name) => name ?? [])],
        settings: node.settings,
        material: definition.material !== undefined || mesh.colors ? indices.get(definition.material) : undefined,
        variants: variants.map((variant) => ({ ...variant, material: indices.get(variant.material) as number })),
        triangles: mesh.indices.length / 3,
        instance,
        source: { mesh, node: node.index, primitive: remainder, posed: isSkinned || weights.some(Boolean) },
        mover: findMover(node, motion),
        buildMesh: () => file.guard(buildMesh),
      });
    }
  });
  return { parts, undrawn, materials };
}

function readPrimitives(file: GltfFile, accessors: Accessors, source: GLTF.IMesh, meshPath: string): Primitive[] {
  const owner = { name: nameOf(source), weights: source.weights, extras: source.extras };
  return source.primitives.flatMap((definition, index) => {
    const path = `${meshPath}.primitives[${index}]`;
    const material =
      definition.material === undefined ? {} : file.get('materials', definition.material, `${path}.material`);
    const variants = readVariants(file, definition, `${path}.extensions.${VARIANTS}`);
    const usedSets = [definition, ...variants].flatMap(({ material: used }) =>
      listTextureInfos(file.json.materials?.[used ?? -1] ?? {}).map((info) =>
        file.number(uvSetOf(info), 0, `materials[${used}] texCoord`),
      ),
    );
    const mesh = readPrimitive(file, accessors, definition, usedSets, path);
    if (!mesh) return [];
    const label = nameOf(material) ?? `material-${definition.material}`;
    if (usedSets.some((set) => set >= mesh.uvSets.length)) {
      file.warn(`a mesh lacks the UVs that a texture of "${label}" reads, so that texture gives it one colour.`);
    } else if (usedSets.includes(1)) {
      file.warn('a texture uses TEXCOORD_1, so its meshes get new lightmap UVs. In scene.glb it reads TEXCOORD_2.');
    }
    const remainder = { ...readRemainder(accessors, definition, mesh, path), owner };
    return { definition, path, mesh, remainder, materialName: nameOf(material), variants };
  });
}

function readVariants(file: GltfFile, primitive: GLTF.IMeshPrimitive, path: string): Primitive['variants'] {
  const { mappings = [] } =
    extensionOf<{ mappings?: { material: number; variants: number[] }[] }>(primitive, VARIANTS) ?? {};
  const known = extensionOf<{ variants?: { name: unknown }[] }>(file.json, VARIANTS)?.variants;
  return mappings.map(({ material, variants }) => {
    file.get('materials', material, path);
    return { material, names: variants.map((variant) => String(file.pick(known, 'variants', variant, path).name)) };
  });
}

/** Reads the materials that `primitives` use. `indices` takes the file's number for one to the model's. */
async function readMaterials(
  file: GltfFile,
  textures: Textures,
  primitives: Primitive[],
): Promise<Pick<Model, 'materials'> & { indices: Map<number | undefined, number> }> {
  const users = new Map<number | undefined, Mesh[]>();
  for (const { definition, mesh, remainder, variants } of primitives) {
    for (const { material } of [definition, ...variants]) {
      if (material === undefined && !mesh.colors) continue;
      const meshes = once(users, material, () => []);
      if (remainder.mode === TRIANGLES) meshes.push(mesh);
    }
  }
  const materials = [...users].map(([index, meshes]) =>
    index === undefined ? VERTEX_COLOR_MATERIAL : readMaterial(file, textures, index, meshes),
  );
  const indices = new Map([...users.keys()].map((index, position) => [index, position]));
  return { materials: withUniqueIds(await Promise.all(materials)), indices };
}
