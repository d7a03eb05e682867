import type { Accessor, Mesh, Node } from '@gltf-transform/core';
import { boundsOf, length, subtract, vectorAt } from '../../model/geometry/vector.js';

/** No position moves by more than this share of its mesh's size. */
const MESH_STEPS = 2 ** 12;

/**
 * Rounds positions to steps of a power of two, at most `precision` metres, which halves their compressed size. They stay
 * floats, since whole numbers would move each node's pivot. A coordinate at which any primitive ends stays exact,
 * wherever it occurs, so that boxes and modules still meet with no crack.
 */
export function roundPositions(meshes: Mesh[], precision: number): void {
  const positionsOf = (mesh: Mesh): Accessor[] =>
    mesh.listPrimitives().flatMap((primitive) => primitive.getAttribute('POSITION') ?? []);
  const ends = [0, 1, 2].map(() => new Set<number>());
  const steps = new Map<Accessor, number>();
  const narrow = (mesh: Mesh, step: number): void => {
    const least = Math.min(step, ...positionsOf(mesh).map((accessor) => steps.get(accessor) ?? Infinity));
    for (const accessor of positionsOf(mesh)) steps.set(accessor, least);
  };
  for (const mesh of meshes) {
    const boxes = positionsOf(mesh).map((accessor) => boundsOf([accessor.getArray() as Float32Array]));
    for (const { min, max } of boxes) for (const [k, values] of ends.entries()) values.add(min[k]).add(max[k]);
    const { min, max } = boundsOf(boxes.flatMap(({ min, max }) => [min, max]));
    const step = Math.min(length(subtract(max, min)) / MESH_STEPS, precision / largestScaleOf(mesh));
    narrow(mesh, 2 ** Math.floor(Math.log2(step)));
  }
  // All primitives of a mesh must round alike, though some are shared with a copy that needs finer steps.
  for (const mesh of meshes) narrow(mesh, Infinity);
  for (const [accessor, step] of steps) {
    const values = accessor.getArray() as Float32Array<ArrayBuffer>;
    if (step > 0)
      accessor.setArray(
        values.map((value, i) => (ends[i % 3].has(value) ? value : step * Math.round(value / step) + 0)),
      );
  }
}

/** A skin can scale its mesh by anything. */
function largestScaleOf(mesh: Mesh): number {
  const nodes = mesh.listParents().filter((parent): parent is Node => parent.propertyType === 'Node');
  return nodes.reduce((most, node) => {
    const matrix = node.getWorldMatrix();
    return Math.max(
      most,
      node.getSkin() ? Infinity : 0,
      ...[0, 4, 8].map((at) => length(vectorAt(matrix.slice(at), 0))),
    );
  }, 0);
}
