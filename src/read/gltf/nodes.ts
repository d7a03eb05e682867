import type { GLTF } from '@gltf-transform/core';
import { chain, IDENTITY, type Transform } from '../../model/geometry/transform.js';
import { scale, type Vector } from '../../model/geometry/vector.js';
import type { Accessors } from './accessors.js';
import { extensionOf, type GltfFile, nameOf } from './gltf-file.js';

type Quaternion = readonly [x: number, y: number, z: number, w: number];

const IDENTITY_MATRIX = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export interface PlacedNode {
  definition: GLTF.INode;
  path: string;
  parent?: PlacedNode;
  /** From the node's space to the file's. */
  world: Transform;
  /** Whether it is in the file's default scene, and not hidden. */
  shown: boolean;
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

  const placed = new Array<PlacedNode>(nodes.length);
  for (const index of order) {
    const definition = nodes[index];
    const path = `nodes[${index}]`;
    const parent: PlacedNode | undefined = placed[parents.get(index) ?? -1];
    const hidden = extensionOf<{ visible?: boolean }>(definition, 'KHR_node_visibility')?.visible === false;
    const world = chain(readTransform(file, definition, path), parent?.world ?? IDENTITY);
    placed[index] = { definition, path, parent, world, shown: !hidden && (roots.has(index) || parent?.shown === true) };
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

/** The copies of a node's mesh: one, or those of `EXT_mesh_gpu_instancing`. Each is placed in the node's space. */
export function readInstances(
  file: GltfFile,
  accessors: Accessors,
  { definition, path }: PlacedNode,
): { count: number; transformOf(instance: number): Transform } {
  const { attributes = {} } =
    extensionOf<{ attributes?: Record<string, number> }>(definition, 'EXT_mesh_gpu_instancing') ?? {};
  const [first] = Object.values(attributes);
  if (first === undefined) return { count: 1, transformOf: () => IDENTITY };
  const at = `${path}.extensions.EXT_mesh_gpu_instancing`;
  const count = file.number(file.get('accessors', first, at).count, undefined, `accessors[${first}].count`);
  const column = <Value extends readonly number[]>(name: string, fallback: Value): ((instance: number) => Value) => {
    if (attributes[name] === undefined) return () => fallback;
    const size = fallback.length;
    const values = accessors.read(Float64Array, attributes[name], `${at}.${name}`, size, count);
    return (i) => file.numbers([...values.subarray(i * size, (i + 1) * size)], fallback, `${at}.${name}`);
  };
  const translations = column<Vector>('TRANSLATION', [0, 0, 0]);
  const rotations = column<Quaternion>('ROTATION', [0, 0, 0, 1]);
  const scales = column<Vector>('SCALE', [1, 1, 1]);
  return { count, transformOf: (i) => compose(translations(i), rotations(i), scales(i)) };
}

/** From the 16 numbers of a column-major matrix that start at `at`. */
export function fromMatrix(matrix: ArrayLike<number>, at = 0): Transform {
  const column = (start: number): Vector => [matrix[at + start], matrix[at + start + 1], matrix[at + start + 2]];
  return [column(0), column(4), column(8), column(12)];
}

function readTransform(file: GltfFile, node: GLTF.INode, path: string): Transform {
  if (node.matrix) return fromMatrix(file.numbers(node.matrix, IDENTITY_MATRIX, `${path}.matrix`));
  if (!node.translation && !node.rotation && !node.scale) return IDENTITY;
  return compose(
    file.numbers<Vector>(node.translation, [0, 0, 0], `${path}.translation`),
    file.numbers<Quaternion>(node.rotation, [0, 0, 0, 1], `${path}.rotation`),
    file.numbers<Vector>(node.scale, [1, 1, 1], `${path}.scale`),
  );
}

/** The quaternion need not have length 1: rounded or quantized ones do not. */
function compose(translation: Vector, [x, y, z, w]: Quaternion, factors: Vector): Transform {
  const s = 2 / (x * x + y * y + z * z + w * w || 1);
  return [
    scale([1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)], factors[0]),
    scale([s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)], factors[1]),
    scale([s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)], factors[2]),
    translation,
  ];
}
