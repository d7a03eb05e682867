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

/**
 * Cuts triangles along planes, and leaves no T-junction: a point on an edge is recorded for that edge's two ends,
 * and so becomes a corner of every triangle that has the edge, in any surface.
 */
export class Cutter {
  readonly #geometry: Geometry;
  readonly #vertexCount: number;
  #welded?: Int32Array;
  /** The points that have been made or asked for. */
  readonly #positions: (Vector | undefined)[];
  /** A point that splits an edge, by its later end and then its earlier one. The two halves may be split in turn. */
  readonly #middles: (Map<number, number> | undefined)[];
  /** Whether a vertex ends an edge that is split. */
  readonly #touched: Uint8Array;
  readonly #partitions = new Map<number, Partition>();

  constructor(geometry: Geometry) {
    this.#geometry = geometry;
    this.#vertexCount = geometry.vertices.positions.length / 4;
    this.#positions = new Array(this.#vertexCount);
    this.#middles = new Array(this.#vertexCount);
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
    this.#positions[point] ??= [p[4 * point], p[4 * point + 1], p[4 * point + 2]];
    return this.#positions[point];
  }

  /** Cuts a triangle, and then its parts, wherever `choose` says. It makes no part thinner than `tolerance`. */
  cut<Work>(triangle: number, all: Work, choose: Chooser<Work>, tolerance: number): void {
    const partition = this.#divide(this.polygonOf(triangle), all, choose, tolerance);
    if (!Array.isArray(partition)) this.#partitions.set(triangle, partition);
  }

  /** Once every cut is made: a triangle's parts, down to triangles. Nothing if neither it nor a neighbour was cut. */
  piecesOf(triangle: number): Partition | undefined {
    const corners = this.#corners;
    const touched = this.#touched;
    const at = 3 * triangle;
    if (touched[corners[at]] + touched[corners[at + 1]] + touched[corners[at + 2]] < 2) return undefined;
    const { planes } = this.#geometry.triangles;
    const up: Vector = [planes[4 * triangle], planes[4 * triangle + 1], planes[4 * triangle + 2]];
    return this.#finish(this.#partitions.get(triangle) ?? this.polygonOf(triangle), up);
  }

  #middleOf(a: number, b: number): number | undefined {
    return this.#middles[Math.max(a, b)]?.get(Math.min(a, b));
  }

  #setMiddle(a: number, b: number, middle: number): void {
    const middles = this.#middles[Math.max(a, b)] ?? new Map<number, number>();
    this.#middles[Math.max(a, b)] = middles.set(Math.min(a, b), middle);
  }

  #divide<Work>(polygon: Polygon, work: Work, choose: Chooser<Work>, tolerance: number): Partition {
    const corners: Vector[] = [];
    for (let i = 0; i < polygon.length; i++) corners.push(this.positionOf(polygon[i]));
    const choice = choose(corners, work);
    if (!choice) return polygon;
    const { 0: plane, 1: rest } = choice;
    const { 0: below, 1: above } = this.#split(polygon, plane, tolerance);
    if (above.length === 0 || below.length === 0)
      return this.#divide(polygon, rest[above.length > 0 ? 1 : 0], choose, tolerance);
    return {
      plane,
      below: this.#divide(below, rest[0], choose, tolerance),
      above: this.#divide(above, rest[1], choose, tolerance),
    };
  }

  #heightOf(point: number, { normal, offset }: Plane, tolerance: number): number {
    const height = dot(normal, this.positionOf(point)) - offset;
    return Math.abs(height) <= tolerance ? 0 : height;
  }

  /** The parts below and above a plane, of which one may be empty. */
  #split(polygon: Polygon, plane: Plane, tolerance: number): [Polygon, Polygon] {
    let first = -1;
    let rises = false;
    for (let i = polygon.length - 1; i >= 0; i--) {
      const height = this.#heightOf(polygon[i], plane, tolerance);
      if (height < 0) first = i;
      rises ||= height > 0;
    }
    if (first < 0) return [[], polygon];
    if (!rises) return [polygon, []];
    const parts: [Polygon, Polygon] = [[], []];
    for (let i = 0, side = 0; i < polygon.length; i++) {
      const last = polygon[(first + i) % polygon.length];
      const next = polygon[(first + i + 1) % polygon.length];
      if (this.#heightOf(next, plane, tolerance) * (side ? -1 : 1) > 0) {
        const touches = this.#heightOf(last, plane, tolerance) === 0;
        const crossing = touches ? last : this.#splitEdge(last, next, plane, tolerance);
        if (!touches) parts[side].push(crossing);
        side = 1 - side;
        parts[side].push(crossing);
      }
      parts[side].push(next);
    }
    return parts;
  }

  /** The point of an edge that lies in a plane. Its ends lie on either side of that. */
  #splitEdge(a: number, b: number, plane: Plane, tolerance: number): number {
    const middle = this.#middleOf(a, b);
    const start = this.#heightOf(a, plane, tolerance);
    if (middle === undefined) {
      const from = this.positionOf(a);
      const share = start / (start - this.#heightOf(b, plane, tolerance));
      const point = this.#positions.push(add(from, scale(subtract(this.positionOf(b), from), share))) - 1;
      this.#middles.push(undefined);
      this.#setMiddle(a, b, point);
      if (a < this.#vertexCount) this.#touched[a] = 1;
      if (b < this.#vertexCount) this.#touched[b] = 1;
      return point;
    }
    const height = this.#heightOf(middle, plane, tolerance);
    if (height === 0) return middle;
    const point = this.#splitEdge(middle, height * start > 0 ? b : a, plane, tolerance);
    this.#setMiddle(height * start > 0 ? a : b, point, middle);
    return point;
  }

  /** From one corner of a polygon to the one that is `steps` further on. */
  #squaredSpan(polygon: Polygon, corner: number, steps: number): number {
    const a = this.positionOf(polygon[corner]);
    const b = this.positionOf(polygon[(corner + steps) % polygon.length]);
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2;
  }

  #finish(part: Partition, up: Vector): Partition {
    if (!Array.isArray(part))
      return { plane: part.plane, below: this.#finish(part.below, up), above: this.#finish(part.above, up) };
    return part.length > 3 ? this.#cutCorner(part, up) : this.#cutAtMiddle(part, up);
  }

  #join(from: number, to: number, right: Polygon, left: Polygon, up: Vector): Partition {
    const plane = planeAlong(this.positionOf(from), this.positionOf(to), up);
    return { plane, below: this.#finish(right, up), above: this.#finish(left, up) };
  }

  /** Along a short diagonal. */
  #cutCorner(polygon: Polygon, up: Vector): Partition {
    // A polygon is convex only to within the tolerance, so the line of a very short diagonal may run through the rest.
    let least = 0;
    for (let i = 0; i < polygon.length; i++) least = Math.max(least, this.#squaredSpan(polygon, i, 2) / 100);
    let best = 0;
    for (let i = 0, shortest = Infinity; i < polygon.length; i++) {
      const size = this.#squaredSpan(polygon, i, 2);
      if (size < least || size >= shortest) continue;
      shortest = size;
      best = i;
    }
    const tip = (best + 1) % polygon.length;
    const to = polygon[(best + 2) % polygon.length];
    return this.#join(polygon[best], to, [polygon[best], polygon[tip], to], polygon.toSpliced(tip, 1), up);
  }

  /** From the point on a triangle's longest split edge, if it has any. */
  #cutAtMiddle(triangle: Polygon, up: Vector): Partition {
    let edge = 0;
    let middle = -1;
    for (let i = 0, longest = -1; i < 3; i++) {
      const point = this.#middleOf(triangle[i], triangle[(i + 1) % 3]);
      if (point === undefined || this.#squaredSpan(triangle, i, 1) <= longest) continue;
      longest = this.#squaredSpan(triangle, i, 1);
      edge = i;
      middle = point;
    }
    if (middle < 0) return triangle;
    const apex = triangle[(edge + 2) % 3];
    return this.#join(middle, apex, [middle, triangle[(edge + 1) % 3], apex], [triangle[edge], middle, apex], up);
  }
}
