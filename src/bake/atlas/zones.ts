import type { Geometry } from '../../compute/rays/bvh.js';
import { boundsOf, type Vector } from '../../model/geometry/vector.js';
import { axisPlane, type Cutter, type Plane } from './cutter.js';

/** Texels along a side of a zone's cells. */
export const CELL_TEXELS = 32;
/** The cells' grid lies this share of the finest cell off the origin, so that no round coordinate is on it. */
export const GRID_SHIFT = 0.3183;

/** The part of space whose texels are of one size or finer, as cubic cells. */
export class Zone {
  /** In metres. */
  readonly texelSize: number;
  readonly #side: number;
  readonly #shift: number;
  readonly #cells = new Set<number>();

  /** Zones whose texel sizes are `finest` times powers of two have cells that nest. */
  constructor(texelSize: number, finest: number) {
    this.texelSize = texelSize;
    this.#side = CELL_TEXELS * texelSize;
    this.#shift = GRID_SHIFT * CELL_TEXELS * finest;
  }

  get cellCount(): number {
    return this.#cells.size;
  }

  /** Takes in a ball, and a cell's width around it, so that no zone ends where the next finer one does. */
  add(center: Vector, radius: number): void {
    const [low, high] = [-1, 1].map((sign) => center.map((x) => this.#indexOf(x + sign * (radius + this.#side))));
    this.#visit(low, high, (key) => this.#cells.add(key));
  }

  holds(x: number, y: number, z: number): boolean {
    return this.#cells.has(keyOfCell(this.#indexOf(x), this.#indexOf(y), this.#indexOf(z)));
  }

  /** Whether a polygon lies within the zone; or, if it is large and may lie partly so, a plane to cut it along. */
  classify(corners: Vector[]): boolean | Plane {
    const { min, max } = boundsOf(corners);
    if (Math.max(...max.map((x, axis) => x - min[axis])) < this.#side / 2) {
      return this.holds((min[0] + max[0]) / 2, (min[1] + max[1]) / 2, (min[2] + max[2]) / 2);
    }
    const low = min.map((x) => this.#indexOf(x + this.texelSize));
    const high = max.map((x, axis) => Math.max(low[axis], this.#indexOf(x - this.texelSize)));
    const [first, last] = [[...high], [...low]];
    let [inside, all] = [0, 0];
    this.#visit(low, high, (key, ...cell) => {
      all++;
      if (!this.#cells.has(key)) return;
      inside++;
      cell.forEach((index, axis) => {
        [first[axis], last[axis]] = [Math.min(first[axis], index), Math.max(last[axis], index)];
      });
    });
    if (inside === 0 || inside === all) return inside > 0;
    // The thickest layer of cells that are all outside comes off first. With none, the longest side is halved.
    const peels = [0, 1, 2].flatMap((axis) => [
      { axis, at: first[axis], gain: first[axis] - low[axis] },
      { axis, at: last[axis] + 1, gain: high[axis] - last[axis] },
      { axis, at: Math.ceil((low[axis] + high[axis]) / 2), gain: 1 - 1 / (high[axis] - low[axis] + 1) },
    ]);
    const { axis, at } = peels.reduce((best, peel) => (peel.gain > best.gain ? peel : best));
    return axisPlane(axis, at * this.#side + this.#shift);
  }

  #indexOf(coordinate: number): number {
    return Math.floor((coordinate - this.#shift) / this.#side);
  }

  #visit(low: number[], high: number[], visit: (key: number, x: number, y: number, z: number) => void): void {
    for (let x = low[0]; x <= high[0]; x++) {
      for (let y = low[1]; y <= high[1]; y++)
        for (let z = low[2]; z <= high[2]; z++) visit(keyOfCell(x, y, z), x, y, z);
    }
  }
}

/** Cells that are 2¹⁷ apart share a key, which costs no more than a few texels. */
export function keyOfCell(x: number, y: number, z: number): number {
  return ((x & 0x1ffff) * 0x20000 + (y & 0x1ffff)) * 0x20000 + (z & 0x1ffff);
}

/** Cuts large triangles along the borders of the zones, which are in order from the coarsest. */
export function cutAtZones(cutter: Cutter, { triangles }: Geometry, zones: readonly Zone[]): void {
  const choose = (corners: Vector[], first: number): [Plane, [number, number]] | undefined => {
    for (let level = first; level < zones.length; level++) {
      const verdict = zones[level].classify(corners);
      if (verdict !== true) return verdict ? [verdict, [level, level]] : undefined;
    }
    return undefined;
  };
  const tolerance = zones[zones.length - 1].texelSize / 2;
  for (let triangle = 0; triangle < triangles.count; triangle++) cutter.cut(triangle, 0, choose, tolerance);
}
