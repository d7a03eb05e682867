import type { GLTF } from '@gltf-transform/core';
import { chain, IDENTITY, type Transform } from '../../model/geometry/transform.js';
import { ORIGIN, scale, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { checkLimit } from '../input/check-limit.js';
import type { PartSettings } from '../input/part-settings.js';
import type { Accessors } from './accessors.js';
import { extensionOf, type GltfFile, nameOf } from './gltf-file.js';
import { readSettings } from './node-settings.js';

export const INSTANCING = 'EXT_mesh_gpu_instancing';

const IDENTITY_MATRIX = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export interface PlacedNode {
  definition: GLTF.INode;
  index: number;
  path: string;
  parent?: PlacedNode;
  /** From the node's space to the file's. */
  world: Transform;
  /** Whether it is in the file's default scene, and whether it or an ancestor is hidden. */
  inScene: boolean;
  hidden: boolean;
  /** From its extras and its ancestors'. */
  settings?: PartSettings;
}

/** Every node, by its index. */
export function placeNodes(file: GltfFile): PlacedNode[] {
  const { nodes = [], scenes = [], scene = 0 } = file.json;
  const parents = new Map<number, number>();
  nodes.forEach(({ children = [] }, index) => {
    for (const child of children) {
      file.get('nodes', child, `nodes[${index}].children`);
      if (parents.has(child)) file.fail(`nodes[${child}]`, 'it is listed as a child twice; export the file again');
      parents.set(child, index);
    }
  });
  const order = [...nodes.keys()].filter((index) => !parents.has(index));
  const roots = new Set(scenes.length > 0 ? file.get('scenes', scene, 'scene').nodes : order);
  for (const root of roots) file.get('nodes', root, `scenes[${scene}].nodes`);
  if (scenes.some((other) => other.nodes?.some((root) => !roots.has(root))))
    file.warn(`of its ${scenes.length} scenes, only the default one is baked and kept.`);

  const placed = new Array<PlacedNode>(nodes.length);
  for (const index of order) {
    const definition = nodes[index];
    const path = `nodes[${index}]`;
    const parent: PlacedNode | undefined = placed[parents.get(index) ?? -1];
    const own = readSettings(file, definition, path);
    placed[index] = {
      ...{ definition, index, path, parent },
      world: chain(readTransform(file, definition, path), parent?.world ?? IDENTITY),
      inScene: roots.has(index) || parent?.inScene === true,
      hidden:
        parent?.hidden || extensionOf<{ visible?: boolean }>(definition, 'KHR_node_visibility')?.visible === false,
      settings: own ? { ...parent?.settings, ...own } : parent?.settings,
    };
    for (const child of definition.children ?? []) order.push(child);
  }
  const unreached = placed.findIndex((node) => !node);
  if (unreached >= 0) file.fail(`nodes[${unreached}]`, 'its ancestors form a loop; export the file again');
  return placed;
}

/** The names of a node and its ancestors, from the root down. */
export function listNames(node: PlacedNode): string[] {
  const names = [];
  for (let each: PlacedNode | undefined = node; each; each = each.parent) names.push(nameOf(each.definition) ?? []);
  return names.flat().reverse();
}

/** Rewrites each node with `EXT_mesh_gpu_instancing` as the parent of its copies, since each gets its own lightmap. */
export function expandInstances(file: GltfFile, accessors: Accessors): void {
  const { nodes = [] } = file.json;
  for (const [index, node] of [...nodes].entries()) {
    const { attributes = {} } = extensionOf<{ attributes?: Record<string, number> }>(node, INSTANCING) ?? {};
    const [first] = Object.values(attributes);
    if (first === undefined) continue;
    const at = `nodes[${index}].extensions.${INSTANCING}`;
    const count = file.number(file.get('accessors', first, at).count, undefined, `accessors[${first}].count`);
    checkLimit('elements', nodes.length + count, file.place);
    const column = (name: string, size: number): ((copy: number) => number[] | undefined) => {
      if (attributes[name] === undefined) return () => undefined;
      const values = accessors.read(Float64Array, attributes[name], `${at}.${name}`, size, count);
      if (!values.every(Number.isFinite)) file.fail(`${at}.${name}`, 'expected finite numbers; export the file again');
      return (copy) => [...values.subarray(copy * size, (copy + 1) * size)];
    };
    const [translation, rotation, scale] = [column('TRANSLATION', 3), column('ROTATION', 4), column('SCALE', 3)];
    const { mesh, weights, skin, children = [], ...parent } = node;
    if (mesh !== undefined) file.get('meshes', mesh, `nodes[${index}].mesh`);
    const copies = Array.from({ length: count }, (_, copy) => {
      const placement = { translation: translation(copy), rotation: rotation(copy), scale: scale(copy) };
      return nodes.push({ name: node.name, mesh, weights, skin, ...placement }) - 1;
    });
    nodes[index] = { ...parent, children: children.concat(copies) };
  }
}

/** From the 16 numbers of a column-major matrix that start at `at`. */
export function fromMatrix(matrix: ArrayLike<number>, at = 0): Transform {
  const column = (start: number): Vector => [matrix[at + start], matrix[at + start + 1], matrix[at + start + 2]];
  return [column(0), column(4), column(8), column(12)];
}

function readTransform(file: GltfFile, node: GLTF.INode, path: string): Transform {
  if (node.matrix) file.numbers(node.matrix, IDENTITY_MATRIX, `${path}.matrix`);
  if (node.translation) file.numbers(node.translation, [0, 0, 0], `${path}.translation`);
  if (node.rotation) file.numbers(node.rotation, [0, 0, 0, 1], `${path}.rotation`);
  if (node.scale) file.numbers(node.scale, [1, 1, 1], `${path}.scale`);
  return composeNode(node);
}

/** From a node's space to its parent's. Its quaternion need not have length 1: rounded or quantized ones do not. */
export function composeNode(node: GLTF.INode): Transform {
  if (node.matrix) return fromMatrix(node.matrix);
  if (!node.translation && !node.rotation && !node.scale) return IDENTITY;
  const [x, y, z, w] = node.rotation ?? [0, 0, 0, 1];
  const factors = node.scale ?? [1, 1, 1];
  const s = 2 / (x * x + y * y + z * z + w * w || 1);
  return [
    scale([1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)], factors[0]),
    scale([s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)], factors[1]),
    scale([s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)], factors[2]),
    vectorAt(node.translation ?? ORIGIN, 0),
  ];
}
