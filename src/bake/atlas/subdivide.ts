import type { Part } from '../../compute/rays/triangles.js';
import { LimitError } from '../../model/errors.js';
import { type Blends, blendValues } from '../../model/geometry/blends.js';
import { boundsOf, length, subtract } from '../../model/geometry/vector.js';
import type { Surface } from '../../model/scene.js';

/** New vertices for one surface. Only a needle, which has length but hardly any area, can need so many. */
const MAX_VERTICES = 200_000;

/**
 * Halves every edge longer than `maxEdge`, until none is left, so that each triangle fits an atlas.
 * The rule looks at the edge alone, so its two triangles agree and no crack opens.
 */
export function subdivide({ mesh, material, id, place }: Surface, maxEdge: number): Part & { blends?: Blends } {
  const { min, max } = boundsOf([mesh.positions]);
  if (length(subtract(max, min)) <= maxEdge) return { mesh, material };
  const count = mesh.positions.length / 3;
  const parents: number[] = [];
  const added: number[] = [];
  const middles = new Map<string, number>();
  const coordinate = (vertex: number, axis: number): number =>
    vertex < count ? mesh.positions[3 * vertex + axis] : added[3 * (vertex - count) + axis];
  const squared = (a: number, b: number): number =>
    (coordinate(a, 0) - coordinate(b, 0)) ** 2 +
    (coordinate(a, 1) - coordinate(b, 1)) ** 2 +
    (coordinate(a, 2) - coordinate(b, 2)) ** 2;
  const middleOf = (a: number, b: number): number => {
    const key = `${Math.min(a, b)} ${Math.max(a, b)}`;
    const middle = middles.get(key) ?? count + middles.size;
    if (middles.has(key)) return middle;
    if (middles.size === MAX_VERTICES) {
      const message = `"${id}" has triangles far longer than an atlas; look for a stray vertex, or use a larger texel size or atlas size`;
      throw new LimitError({ place, message });
    }
    middles.set(key, middle);
    parents.push(a, b, b);
    for (let axis = 0; axis < 3; axis++) added.push((coordinate(a, axis) + coordinate(b, axis)) / 2);
    return middle;
  };
  const indices: number[] = [];
  const emit = (a: number, b: number, c: number): void => {
    const first = squared(a, b);
    if (first < squared(b, c) || first < squared(c, a)) emit(b, c, a);
    else if (first <= maxEdge ** 2) indices.push(a, b, c);
    else {
      const middle = middleOf(a, b);
      emit(a, middle, c);
      emit(middle, b, c);
    }
  };
  for (let i = 0; i < mesh.indices.length; i += 3) emit(mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2]);
  if (middles.size === 0) return { mesh, material };
  const blends = {
    parents: Int32Array.from(parents),
    weights: Float32Array.from(parents, (_, i) => Number(i % 3 < 2)),
  };
  const extend = (values: Float32Array, size: number): Float32Array =>
    Float32Array.from(blendValues(values, size, blends));
  const halved = {
    positions: Float64Array.from(blendValues(mesh.positions, 3, blends)),
    indices: Uint32Array.from(indices),
    normals: mesh.normals && extend(mesh.normals, 3),
    uvSets: mesh.uvSets.map((uvs) => extend(uvs, 2)),
    colors: mesh.colors && extend(mesh.colors, 4),
  };
  return { mesh: halved, material, blends };
}
