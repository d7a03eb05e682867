import type { BakedMesh } from '../../model/bake.js';
import type { View } from '../camera/view.js';

/**
 * One triangle at a time, as a view sees it.
 *
 * Corners stay homogeneous: (x, y, w) lies at pixel (x / w, y / w). Edge k, opposite corner k, is the function
 * `edges[3k] * x + edges[3k + 1] * y + edges[3k + 2]` of the pixel. All three are positive exactly where the pixel's
 * ray meets the triangle ahead of the eye, which clips it at a near plane through the eye without cutting it up.
 * Over their sum they are perspective-correct weights for the corners, and their sum over `volume` is 1 / depth.
 * Two triangles that share an edge get exactly opposite functions for it, so no sample falls between them.
 */
export class ScreenTriangle {
  readonly edges = new Float64Array(9);
  volume = 0.5;
  /** The picture rows that it may touch lie between these. */
  top = 0.5;
  bottom = 0.5;
  /** After `findStrip`: it lies no further than `stripWidth` to the right of x = `stripSlope` y + `stripShift`. */
  stripSlope = 0.5;
  stripShift = 0.5;
  stripWidth = 0.5;
  readonly #corners = new Float64Array(9);
  readonly #view: Float64Array;
  readonly #width: number;
  readonly #height: number;

  constructor({ eye, toX, toY, forward, width, height }: View) {
    this.#view = Float64Array.of(...eye, ...toX, ...toY, ...forward);
    this.#width = width;
    this.#height = height;
  }

  /** Takes the triangle whose indices start at `first`. Returns false if it faces away or lies out of view. */
  load({ positions, indices }: BakedMesh, first: number): boolean {
    const view = this.#view;
    const corners = this.#corners;
    for (let k = 0; k < 3; k++) {
      const at = indices[first + k] * 3;
      const x = positions[at] - view[0];
      const y = positions[at + 1] - view[1];
      const z = positions[at + 2] - view[2];
      corners[k * 3] = view[3] * x + view[4] * y + view[5] * z;
      corners[k * 3 + 1] = view[6] * x + view[7] * y + view[8] * z;
      corners[k * 3 + 2] = view[9] * x + view[10] * y + view[11] * z;
    }
    const ax = corners[0];
    const ay = corners[1];
    const aw = corners[2];
    const bx = corners[3];
    const by = corners[4];
    const bw = corners[5];
    const cx = corners[6];
    const cy = corners[7];
    const cw = corners[8];
    const width = this.#width;
    const height = this.#height;
    if ((ax < 0 && bx < 0 && cx < 0) || (ax > aw * width && bx > bw * width && cx > cw * width)) return false;
    if ((ay < 0 && by < 0 && cy < 0) || (ay > aw * height && by > bw * height && cy > cw * height)) return false;
    if (aw <= 0 && bw <= 0 && cw <= 0) return false;

    const { edges } = this;
    edges[0] = cy * bw - cw * by;
    edges[1] = cw * bx - cx * bw;
    edges[2] = cx * by - cy * bx;
    this.volume = ax * edges[0] + ay * edges[1] + aw * edges[2];
    if (!(this.volume > 0)) return false;
    edges[3] = ay * cw - aw * cy;
    edges[4] = aw * cx - ax * cw;
    edges[5] = ax * cy - ay * cx;
    edges[6] = by * aw - bw * ay;
    edges[7] = bw * ax - bx * aw;
    edges[8] = bx * ay - by * ax;

    const ahead = aw > 0 && bw > 0 && cw > 0;
    this.top = ahead ? Math.max(0, Math.min(ay / aw, by / bw, cy / cw) - ROUNDING) : 0;
    this.bottom = ahead ? Math.min(height, Math.max(ay / aw, by / bw, cy / cw) + ROUNDING) : height;
    return true;
  }

  /** Whether one edge shuts out all of the picture between two heights. */
  misses(top: number, bottom: number): boolean {
    const { edges } = this;
    for (let k = 0; k < 9; k += 3) {
      const most = Math.max(0, edges[k] * this.#width) + Math.max(edges[k + 1] * top, edges[k + 1] * bottom);
      if (most + edges[k + 2] < 0) return true;
    }
    return false;
  }

  /** Finds the two edges that hold it most narrowly between two heights. */
  findStrip(top: number, bottom: number): void {
    const { edges } = this;
    this.stripWidth = Infinity;
    for (let left = 0; left < 9; left += 3) {
      for (let right = 0; right < 9 && edges[left] > 0; right += 3) {
        if (!(edges[right] < 0)) continue;
        const slope = -edges[left + 1] / edges[left];
        const shift = -edges[left + 2] / edges[left];
        const growth = -edges[right + 1] / edges[right] - slope;
        const width = -edges[right + 2] / edges[right] - shift + Math.max(growth * top, growth * bottom) + ROUNDING;
        if (!(width < this.stripWidth)) continue;
        this.stripSlope = slope;
        this.stripShift = shift;
        this.stripWidth = width;
      }
    }
  }

  /** Whether an edge that runs along the rows shuts out the row at `y`. */
  isPastLevelEdge(y: number): boolean {
    const { edges } = this;
    for (let k = 0; k < 9; k += 3) {
      const value = edges[k + 1] * y + edges[k + 2];
      if (edges[k] === 0 && (value < 0 || (value === 0 && edges[k + 1] < 0))) return true;
    }
    return false;
  }
}

/** In pixels. It widens the range of rows and a strip, so that only the edge functions decide a tie. */
const ROUNDING = 1e-6;
