import { LimitError } from '../../model/errors.js';
import type { Blend, Mesh } from '../../model/geometry/mesh.js';
import { boundsOf, length, subtract } from '../../model/geometry/vector.js';
import type { Surface } from '../../model/scene.js';
import { blendVertices } from './blend-vertices.js';

/** New vertices for one surface. Only a needle, which has length but hardly any area, can need so many. */
const MAX_VERTICES = 200_000;

/**
 * Halves every edge longer than `maxEdge`, until none is left, so that each triangle fits an atlas.
 * The rule looks at the edge alone, so its two triangles agree and no crack opens.
 */
export function subdivide({ mesh, id, place }: Surface, maxEdge: number): Mesh {
  const { min, max } = boundsOf([mesh.positions]);
  if (length(subtract(max, min)) <= maxEdge) return mesh;
  const count = mesh.positions.length / 3;
  const blends: Blend[] = [];
  const middles = new Map<string, number>();
  const coordinate = (vertex: number, axis: number): number =>
    vertex < count ? mesh.positions[3 * vertex + axis] : blends[vertex - count].position[axis];
  const squared = (a: number, b: number): number =>
    (coordinate(a, 0) - coordinate(b, 0)) ** 2 +
    (coordinate(a, 1) - coordinate(b, 1)) ** 2 +
    (coordinate(a, 2) - coordinate(b, 2)) ** 2;
  const middleOf = (a: number, b: number): number => {
    const key = `${Math.min(a, b)} ${Math.max(a, b)}`;
    const middle = middles.get(key) ?? count + blends.length;
    if (middles.has(key)) return middle;
    if (blends.length === MAX_VERTICES) {
      const message = `"${id}" has triangles far longer than an atlas; look for a stray vertex, or use a larger texel size or atlas size`;
      throw new LimitError({ place, message });
    }
    middles.set(key, middle);
    const [x, y, z] = [0, 1, 2].map((axis) => (coordinate(a, axis) + coordinate(b, axis)) / 2);
    blends.push({ parents: [a, b], weights: [0.5, 0.5], position: [x, y, z] });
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
  return blends.length > 0 ? blendVertices(mesh, blends, indices) : mesh;
}
