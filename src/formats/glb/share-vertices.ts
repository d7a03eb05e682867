import type { Mesh } from '../../model/geometry/mesh.js';
import { reverseWinding } from '../../model/geometry/transform.js';
import { once } from '../../model/once.js';
import type { Selection } from './source-vertices.js';

/** The triangles of one primitive. Primitives with the same `vertices`, or `indices`, share those accessors. */
export interface Portion {
  vertices: Selection;
  indices: Uint32Array;
  lightmapUvs: Float32Array;
}

/** A copy that is mostly pieces of triangles would gain little by sharing, and cost a second draw call. */
const LEAST_WHOLE = 0.5;

/**
 * Rewrites one side of the copies of a mesh over one set of vertices, which is split wherever any copy's charts are.
 * Pieces of triangles that were cut belong to one copy, so they make a second portion.
 */
export function shareVertices(source: Mesh, copies: Portion[]): Portion[][] {
  if (copies.length < 2) return copies.map((copy) => [copy]);
  const { back } = copies[0].vertices;
  const corners = back ? reverseWinding(source.indices) : source.indices;
  const match = createMatcher(corners, source.positions.length / 3);
  const matches = copies.map((copy) => {
    const found = match(copy);
    return found.rest.length <= (1 - LEAST_WHOLE) * copy.indices.length ? found : undefined;
  });
  const sharing = matches.flatMap((found) => (found ? [found.vertexAt] : []));
  if (sharing.length < 2) return copies.map((copy) => [copy]);

  const { shared, sourceVertices } = splitVertices(corners, sharing);
  const vertices = { back, sourceVertices, indices: new Uint32Array(shared.filter((vertex) => vertex >= 0)) };
  const subsets = new Map<string, Uint32Array>();
  return copies.map((copy, i) => {
    const { vertexAt, rest } = matches[i] ?? {};
    if (!vertexAt || !rest) return [copy];
    const lightmapUvs = new Float32Array(2 * sourceVertices.length);
    const absent: number[] = [];
    for (let corner = 0; corner < vertexAt.length; corner++) {
      const own = vertexAt[corner];
      if (own < 0) absent.push(corner);
      else for (let k = 0; k < 2; k++) lightmapUvs[2 * shared[corner] + k] = copy.lightmapUvs[2 * own + k];
    }
    const indices = once(
      subsets,
      absent.join(),
      () => new Uint32Array(shared.filter((_, corner) => vertexAt[corner] >= 0)),
    );
    return [{ vertices, indices, lightmapUvs }, ...(rest.length > 0 ? [keepTriangles(copy, rest)] : [])];
  });
}

/** Gives a copy's vertex at each corner of the source, or -1; and the indices of its triangles that the source lacks. */
function createMatcher(
  corners: Uint32Array,
  count: number,
): (copy: Portion) => { vertexAt: Int32Array; rest: number[] } {
  const after = (corner: number, steps: number): number => corner - (corner % 3) + ((corner + steps) % 3);
  // For each edge, a chain of the corners that it starts from.
  const lastAt = new Map<number, number>();
  const earlier = new Int32Array(corners.length);
  for (let corner = 0; corner < corners.length; corner++) {
    const edge = corners[corner] * count + corners[after(corner, 1)];
    earlier[corner] = lastAt.get(edge) ?? -1;
    lastAt.set(edge, corner);
  }
  return ({ indices, vertices }) => {
    const from = vertices.sourceVertices as Uint32Array;
    const vertexAt = new Int32Array(corners.length).fill(-1);
    const rest: number[] = [];
    for (let i = 0; i < indices.length; i += 3) {
      const second = from[indices[i + 1]];
      let corner = second < count ? (lastAt.get(from[indices[i]] * count + second) ?? -1) : -1;
      while (corner >= 0 && (vertexAt[corner] >= 0 || corners[after(corner, 2)] !== from[indices[i + 2]]))
        corner = earlier[corner];
      if (corner < 0) rest.push(indices[i], indices[i + 1], indices[i + 2]);
      else for (let k = 0; k < 3; k++) vertexAt[after(corner, k)] = indices[i + k];
    }
    return { vertexAt, rest };
  };
}

/** Corners share a vertex only if they do in every copy. `shared` is -1 at a corner that no copy has. */
function splitVertices(
  corners: Uint32Array,
  copies: Int32Array[],
): { shared: Int32Array; sourceVertices: Uint32Array } {
  const shared = new Int32Array(corners.length).fill(-1);
  const sourceVertices: number[] = [];
  // Of each vertex, the first corner that has it.
  const firsts: number[] = [];
  for (const vertexAt of copies) {
    const splits = new Map<number, number>();
    for (let corner = 0; corner < corners.length; corner++) {
      const vertex = shared[corner];
      if (vertexAt[corner] === (vertex < 0 ? -1 : vertexAt[firsts[vertex]])) continue;
      shared[corner] = once(splits, (vertex + 1) * 2 ** 26 + vertexAt[corner] + 1, () => {
        firsts.push(corner);
        return sourceVertices.push(corners[corner]) - 1;
      });
    }
  }
  return { shared, sourceVertices: Uint32Array.from(sourceVertices) };
}

function keepTriangles({ vertices, lightmapUvs }: Portion, kept: number[]): Portion {
  const numbers = new Map<number, number>();
  const indices = Uint32Array.from(kept, (vertex) => once(numbers, vertex, () => numbers.size));
  const used = [...numbers.keys()];
  const sourceVertices = Uint32Array.from(used, (vertex) => (vertices.sourceVertices as Uint32Array)[vertex]);
  return {
    vertices: { ...vertices, indices, sourceVertices },
    indices,
    lightmapUvs: new Float32Array(2 * used.length).map((_, i) => lightmapUvs[2 * used[i >> 1] + (i & 1)]),
  };
}
