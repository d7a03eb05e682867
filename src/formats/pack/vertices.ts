import { type Accessor, type Document, Primitive } from '@gltf-transform/core';
import { compactPrimitive, weldPrimitive } from '@gltf-transform/functions';
import { MeshoptEncoder } from 'meshoptimizer';
import { once } from '../../model/once.js';

/**
 * Joins equal vertices, and orders triangles and vertices as meshopt likes them. Copies that share their vertices go on
 * sharing them, even if each draws other triangles. glTF-Transform's own `weld` and `reorder` would part those.
 */
export function orderVertices(document: Document, primitives: Primitive[]): void {
  const copies = new Map<unknown, Primitive[]>();
  for (const primitive of primitives)
    if (primitive.getMode() === Primitive.Mode.TRIANGLES && primitive.getIndices())
      once(copies, primitive.getAttribute('POSITION'), () => []).push(primitive);
  for (const group of copies.values()) orderCopies(document, group);
}

function orderCopies(document: Document, copies: Primitive[]): void {
  const owners = copies.flatMap((copy) => [copy, ...copy.listTargets()]);
  const attributes = [...new Set(owners.flatMap((owner) => owner.listAttributes()))];
  const lists = [...new Set(copies.map((copy) => copy.getIndices() as Accessor))];
  const createIndices = (indices: Uint32Array<ArrayBuffer> | Uint16Array<ArrayBuffer>): Accessor =>
    document.createAccessor('', lists[0].getBuffer()).setArray(indices);

  // One primitive stands for them all, with every attribute and every list of triangles.
  const all = document.createPrimitive().setAttribute('POSITION', copies[0].getAttribute('POSITION'));
  for (const [i, attribute] of attributes.entries()) all.setAttribute(`_${i}`, attribute);
  const rewrite = (
    parts: ArrayLike<number>[],
    change: (primitive: Primitive) => unknown,
  ): (Uint32Array<ArrayBuffer> | Uint16Array<ArrayBuffer>)[] => {
    const starts = [0];
    for (const { length } of parts) starts.push(starts[starts.length - 1] + length);
    const joined = new Uint32Array(starts[parts.length]);
    for (const [i, part] of parts.entries()) joined.set(part, starts[i]);
    change(all.setIndices(createIndices(joined)));
    const changed = all.getIndices()?.getArray() as Uint32Array<ArrayBuffer>;
    return parts.map((_, i) => changed.slice(starts[i], starts[i + 1]));
  };
  const given = lists.map((list) => list.getArray() as Uint32Array);
  const ordered = rewrite(rewrite(given, weldPrimitive).map(orderTriangles), compactPrimitive).map(createIndices);

  for (const copy of copies) copy.setIndices(ordered[lists.indexOf(copy.getIndices() as Accessor)]);
  const changed = new Map(attributes.map((attribute, i) => [attribute, all.getAttribute(`_${i}`)]));
  for (const owner of owners)
    for (const semantic of owner.listSemantics())
      owner.setAttribute(semantic, changed.get(owner.getAttribute(semantic) as Accessor) as Accessor);
  all.dispose();
}

/** It keeps the numbers of the vertices, and drops the slivers that rounding has closed, unless nothing else is left. */
function orderTriangles(given: Uint32Array | Uint16Array): Uint32Array {
  const isOpen = (at: number): boolean =>
    given[at] !== given[at + 1] && given[at] !== given[at + 2] && given[at + 1] !== given[at + 2];
  const open = given.filter((_, corner) => isOpen(corner - (corner % 3)));
  const indices = new Uint32Array(open.length > 0 ? open : given);
  const [renumbered, count] = MeshoptEncoder.reorderMesh(indices, true, true);
  const vertexOf = new Uint32Array(count);
  for (const [vertex, number] of renumbered.entries()) if (number < count) vertexOf[number] = vertex;
  return indices.map((number) => vertexOf[number]);
}
