import type { Geometry } from '../../compute/rays/bvh.js';
import { add, cross, dot, normalize, scale, subtract, type Vector } from '../../model/geometry/vector.js';
import { weld } from './topology.js';

/** A convex part of a triangle, as points. A point is the first vertex at its position, or comes after all vertices. */
export type Polygon = number[];

/** The points `p` with `dot(normal, p) = offset`, from the scene's origin. */
export interface Plane {
  normal: Vector;
  offset: number;
}

/** A polygon, or the two parts of one. */
export type Partition = Polygon | { plane: Plane; below: Partition; above: Partition };

/** Where to cut a polygon next, if at all, and what is then left to do below and above that. */
export type Chooser<Work> = (corners: Vector[], work: Work) => [Plane, [Work, Work]] | undefined;

export function axisPlane(axis: number, offset: number): Plane {
  return { normal: [Number(axis === 0), Number(axis === 1), Number(axis === 2)], offset };
}

/** Stands upright on a surface, along a line. Its left is above it. */
export function planeAlong(from: Vector, to: Vector, up: Vector): Plane {
  const normal = normalize(cross(up, subtract(to, from)));
  return { normal, offset: dot(normal, from) };
}

function keyOf(a: number, b: number): number {
  return Math.min(a, b) * 2 ** 26 + Math.max(a, b);
}

/**
 * Cuts triangles along planes, and leaves no T-junction: a point on an edge is recorded for that edge's two ends,
 * and so becomes a corner of every triangle that has the edge, in any surface.
 */
export class Cutter {
  readonly #geometry: Geometry;
  readonly #vertexCount: number;
  #welded?: Int32Array;
  readonly #added: Vector[] = [];
  /** A point that splits an edge, by `keyOf` its ends. The two halves may be split in turn. */
  readonly #middles = new Map<number, number>();
  /** Whether a vertex ends an edge that is split. */
  readonly #touched: Uint8Array;
  readonly #partitions = new Map<number, Partition>();

  constructor(geometry: Geometry) {
    this.#geometry = geometry;
    this.#vertexCount = geometry.vertices.positions.length / 4;
    this.#touched = new Uint8Array(this.#vertexCount);
  }

  get changed(): boolean {
    return this.#partitions.size > 0;
  }

  /** The point of each corner of each triangle. */
  get #corners(): Int32Array {
    const span = { firstTriangle: 0, endTriangle: this.#geometry.triangles.count, firstVertex: 0 };
    this.#welded ??= weld(this.#geometry, { ...span, endVertex: this.#vertexCount });
    return this.#welded;
  }

  polygonOf(triangle: number): Polygon {
    const corners = this.#corners;
    return [corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]];
  }

  positionOf(point: number): Vector {
    const p = this.#geometry.vertices.positions;
    return point < this.#vertexCount
      ? [p[4 * point], p[4 * point + 1], p[4 * point + 2]]
      : this.#added[point - this.#vertexCount];
  }

  /** Cuts a triangle, and then its parts, wherever `choose` says. It makes no part thinner than `tolerance`. */
  cut<Work>(triangle: number, all: Work, choose: Chooser<Work>, tolerance: number): void {
    const divide = (polygon: Polygon, work: Work): Partition => {
      const corners = polygon.map((point) => this.positionOf(point));
      const [plane, rest] = choose(corners, work) ?? [];
      if (!plane || !rest) return polygon;
      const [below, above] = this.#split(polygon, plane, tolerance);
      if (below && above) return { plane, below: divide(below, rest[0]), above: divide(above, rest[1]) };
      return divide(polygon, rest[below ? 0 : 1]);
    };
    const partition = divide(this.polygonOf(triangle), all);
    if ('plane' in partition) this.#partitions.set(triangle, partition);
  }

  /** Once every cut is made: a triangle's parts, down to triangles. Nothing if neither it nor a neighbour was cut. */
  piecesOf(triangle: number): Partition | undefined {
    const [corners, touched, at] = [this.#corners, this.#touched, 3 * triangle];
    if (touched[corners[at]] + touched[corners[at + 1]] + touched[corners[at + 2]] < 2) return undefined;
    const { planes } = this.#geometry.triangles;
    const up: Vector = [planes[4 * triangle], planes[4 * triangle + 1], planes[4 * triangle + 2]];
    const finish = (part: Partition): Partition =>
      'plane' in part ? { ...part, below: finish(part.below), above: finish(part.above) } : this.#triangulate(part, up);
    return finish(this.#partitions.get(triangle) ?? this.polygonOf(triangle));
  }

  #split(polygon: Polygon, { normal, offset }: Plane, tolerance: number): [Polygon?, Polygon?] {
    const heightOf = (point: number): number => {
      const height = dot(normal, this.positionOf(point)) - offset;
      return Math.abs(height) <= tolerance ? 0 : height;
    };
    const heights = polygon.map(heightOf);
    const first = heights.findIndex((height) => height < 0);
    if (first < 0) return [undefined, polygon];
    if (!heights.some((height) => height > 0)) return [polygon];
    const parts: [Polygon, Polygon] = [[], []];
    for (let i = 0, side = 0; i < polygon.length; i++) {
      const [last, next] = [(first + i) % polygon.length, (first + i + 1) % polygon.length];
      if (side ? heights[next] < 0 : heights[next] > 0) {
        const crossing = heights[last] === 0 ? polygon[last] : this.#splitEdge(polygon[last], polygon[next], heightOf);
        if (heights[last] !== 0) parts[side].push(crossing);
        side = 1 - side;
        parts[side].push(crossing);
      }
      parts[side].push(polygon[next]);
    }
    return parts;
  }

  /** The point of an edge at height 0. Its ends lie on either side of that. */
  #splitEdge(a: number, b: number, heightOf: (point: number) => number): number {
    const middle = this.#middles.get(keyOf(a, b));
    if (middle === undefined) {
      const [from, to] = [this.positionOf(a), this.positionOf(b)];
      const position = add(from, scale(subtract(to, from), heightOf(a) / (heightOf(a) - heightOf(b))));
      const point = this.#vertexCount + this.#added.push(position) - 1;
      this.#middles.set(keyOf(a, b), point);
      for (const end of [a, b]) if (end < this.#vertexCount) this.#touched[end] = 1;
      return point;
    }
    if (heightOf(middle) === 0) return middle;
    const [passed, beyond] = heightOf(middle) * heightOf(a) > 0 ? [a, b] : [b, a];
    const point = this.#splitEdge(middle, beyond, heightOf);
    this.#middles.set(keyOf(passed, point), middle);
    return point;
  }

  #squaredDistance(a: number, b: number): number {
    const span = subtract(this.positionOf(a), this.positionOf(b));
    return dot(span, span);
  }

  /** Cuts corners off along short diagonals, and then splits triangles at the points on their edges. */
  #triangulate(polygon: Polygon, up: Vector): Partition {
    const at = (i: number): number => polygon[i % polygon.length];
    const join = (from: number, to: number, right: Polygon, left: Polygon): Partition => ({
      plane: planeAlong(this.positionOf(from), this.positionOf(to), up),
      below: this.#triangulate(right, up),
      above: this.#triangulate(left, up),
    });
    if (polygon.length > 3) {
      const diagonals = polygon.map((point, i) => this.#squaredDistance(point, at(i + 2)));
      // A polygon is convex only to within the tolerance, so the line of a very short diagonal may run through the rest.
      const least = Math.max(...diagonals) / 100;
      const i = diagonals.indexOf(Math.min(...diagonals.filter((size) => size >= least)));
      const rest = polygon.filter((point) => point !== at(i + 1));
      return join(at(i), at(i + 2), [at(i), at(i + 1), at(i + 2)], rest);
    }
    let [edge, middle, longest] = [0, -1, -1];
    for (let i = 0; i < 3; i++) {
      const point = this.#middles.get(keyOf(at(i), at(i + 1)));
      const size = point === undefined ? -1 : this.#squaredDistance(at(i), at(i + 1));
      if (size > longest) [edge, middle, longest] = [i, point as number, size];
    }
    if (middle < 0) return polygon;
    const apex = at(edge + 2);
    return join(middle, apex, [middle, at(edge + 1), apex], [at(edge), middle, apex]);
  }
}
