import type { Geometry } from '../../compute/rays/bvh.js';
import { scratchInts } from './scratch.js';

/** A run of triangles, and the run of vertices that they use. */
export interface Span {
  firstTriangle: number;
  endTriangle: number;
  firstVertex: number;
  endVertex: number;
}

/** More triangles than this on one edge are not worth telling apart. */
const MAX_FAN = 4;

export function nextEdge(edge: number): number {
  return edge % 3 === 2 ? edge - 2 : edge + 1;
}

function mix(a: number, b: number): number {
  const x = Math.imul(a ^ (a >>> 15), 0x85ebca6b) + b;
  const y = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return y ^ (y >>> 16);
}

/** An empty open-addressed table with room for `count` entries. Its length is a power of two. */
function hashTable(count: number): Int32Array {
  return scratchInts(2 ** Math.ceil(Math.log2(2 * count + 2))).fill(-1);
}

/** For each corner of each triangle, the first vertex at that position. */
export function weld({ vertices, triangles }: Geometry, span: Span): Int32Array {
  const { buffer, byteOffset } = vertices.positions;
  const count = span.endVertex - span.firstVertex;
  const bits = new Int32Array(buffer, byteOffset + 16 * span.firstVertex, 4 * count);
  const table = hashTable(count);
  const mask = table.length - 1;
  const first = scratchInts(count);
  for (let vertex = 0; vertex < count; vertex++) {
    const x = bits[4 * vertex];
    const y = bits[4 * vertex + 1];
    const z = bits[4 * vertex + 2];
    let slot = mix(mix(x, y), z) & mask;
    for (let other = table[slot]; other >= 0; other = table[slot]) {
      if (bits[4 * other] === x && bits[4 * other + 1] === y && bits[4 * other + 2] === z) break;
      slot = (slot + 1) & mask;
    }
    if (table[slot] < 0) table[slot] = vertex;
    first[vertex] = table[slot];
  }
  const corners = scratchInts(3 * (span.endTriangle - span.firstTriangle));
  for (let i = 0; i < corners.length; i++) {
    corners[i] = first[triangles.indices[3 * span.firstTriangle + i] - span.firstVertex];
  }
  return corners;
}

/** The cosine between two of the vectors in `values`. */
export function cosineBetween(values: Float32Array, a: number, b: number): number {
  return values[4 * a] * values[4 * b] + values[4 * a + 1] * values[4 * b + 1] + values[4 * a + 2] * values[4 * b + 2];
}

/** Where several triangles share an edge, each takes the one that continues it most nearly. */
function pairEdges(corners: Int32Array, planes: Float32Array): Int32Array {
  const table = hashTable(corners.length);
  const mask = table.length - 1;
  const opposite = scratchInts(corners.length).fill(-1);
  const offer = (edge: number, other: number): void => {
    const own = (edge / 3) | 0;
    const held = opposite[edge];
    if (held < 0 || cosineBetween(planes, own, (other / 3) | 0) > cosineBetween(planes, own, (held / 3) | 0)) {
      opposite[edge] = other;
    }
  };
  for (let edge = 0; edge < corners.length; edge++) {
    const from = corners[edge];
    const to = corners[nextEdge(edge)];
    // The later end picks the neighbourhood: a mesh in a sensible order stays in the cache, and a fan's hub is spread out.
    let slot = (6 * Math.max(from, to) + (mix(Math.min(from, to), 0) & 63)) & mask;
    let fan = 0;
    for (let probe = 1; table[slot] >= 0 && fan < MAX_FAN; slot = (slot + probe++) & mask) {
      const other = table[slot];
      const reversed = corners[other] === to && corners[nextEdge(other)] === from;
      if (reversed || (corners[other] === from && corners[nextEdge(other)] === to)) fan++;
      if (!reversed) continue;
      offer(edge, other);
      offer(other, edge);
    }
    if (fan < MAX_FAN) table[slot] = edge;
  }
  return opposite;
}

function findRoots(corners: Int32Array, vertexCount: number): Int32Array {
  const parent = scratchInts(corners.length / 3);
  for (let triangle = 0; triangle < parent.length; triangle++) parent[triangle] = triangle;
  const rootOf = (start: number): number => {
    let at = start;
    for (; parent[at] !== at; at = parent[at]) parent[at] = parent[parent[at]];
    return at;
  };
  const firstUser = scratchInts(vertexCount).fill(-1);
  for (let corner = 0; corner < corners.length; corner++) {
    const triangle = (corner / 3) | 0;
    if (firstUser[corners[corner]] < 0) firstUser[corners[corner]] = triangle;
    const a = rootOf(triangle);
    const b = rootOf(firstUser[corners[corner]]);
    parent[Math.max(a, b)] = Math.min(a, b);
  }
  // A parent comes before its children, so its own root is known by then.
  for (let triangle = 0; triangle < parent.length; triangle++) parent[triangle] = parent[parent[triangle]];
  return parent;
}

/**
 * For each edge, the edge of another triangle that runs the opposite way between the same points, or -1.
 * Triangles are numbered from the span's first, and edge k runs from corner k to the next.
 */
export function findOpposites(geometry: Geometry, span: Span): Int32Array {
  return pairEdges(weld(geometry, span), geometry.triangles.planes.subarray(4 * span.firstTriangle));
}

/** Gives each triangle of the spans the first triangle of its component, in `roots`. It runs on a worker. */
export function findComponents(input: { geometry: Geometry; spans: Span[]; roots: Int32Array }): void {
  for (const span of input.spans) {
    const roots = findRoots(weld(input.geometry, span), span.endVertex - span.firstVertex);
    for (let i = 0; i < roots.length; i++) input.roots[span.firstTriangle + i] = span.firstTriangle + roots[i];
  }
}

export const FIND_COMPONENTS = { url: import.meta.url, run: findComponents };
