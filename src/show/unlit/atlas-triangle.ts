import type { BakedMesh } from '../../model/bake.js';

/** One triangle at a time, as it lies in a picture of its atlas. Lengths are in pixels. */
export class AtlasTriangle {
  /** For each corner: a, b and c of its barycentric weight, a x + b y + c. */
  readonly edges = new Float64Array(9);
  top = 0.5;
  bottom = 0.5;
  /** After `span`. */
  left = 0.5;
  right = 0.5;
  /** After `approach`. */
  nearX = 0.5;
  nearY = 0.5;
  readonly #x = new Float64Array(3);
  readonly #y = new Float64Array(3);
  readonly #width: number;
  readonly #height: number;
  #hasArea = false;

  constructor(width: number, height: number) {
    this.#width = width;
    this.#height = height;
  }

  /** Takes the triangle whose indices start at `first`. */
  load({ lightmapUvs, indices }: BakedMesh, first: number): void {
    const x = this.#x;
    const y = this.#y;
    for (let k = 0; k < 3; k++) {
      x[k] = lightmapUvs[indices[first + k] * 2] * this.#width;
      y[k] = lightmapUvs[indices[first + k] * 2 + 1] * this.#height;
    }
    this.top = Math.min(y[0], y[1], y[2]);
    this.bottom = Math.max(y[0], y[1], y[2]);
    const doubledArea = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    this.#hasArea = doubledArea !== 0;
    // With no area, every point counts as the centre.
    const scale = this.#hasArea ? 1 / doubledArea : 0;
    for (let k = 0; k < 3; k++) {
      const from = (k + 1) % 3;
      const to = (k + 2) % 3;
      this.edges[k * 3] = (y[from] - y[to]) * scale;
      this.edges[k * 3 + 1] = (x[to] - x[from]) * scale;
      this.edges[k * 3 + 2] = this.#hasArea ? (x[from] * y[to] - x[to] * y[from]) * scale : 1 / 3;
    }
  }

  /** Sets `left` and `right` to the ends of the part of the triangle between two heights. */
  span(top: number, bottom: number): void {
    const x = this.#x;
    const y = this.#y;
    this.left = Infinity;
    this.right = -Infinity;
    for (let from = 0, to = 2; from < 3; to = from++) {
      if (Math.max(y[from], y[to]) < top || Math.min(y[from], y[to]) > bottom) continue;
      const rise = y[to] - y[from];
      const a = x[from] + (x[to] - x[from]) * (rise ? clamp((top - y[from]) / rise) : 0);
      const b = x[from] + (x[to] - x[from]) * (rise ? clamp((bottom - y[from]) / rise) : 1);
      this.left = Math.min(this.left, a, b);
      this.right = Math.max(this.right, a, b);
    }
  }

  /** Sets `nearX` and `nearY` to the triangle's nearest point, and returns the distance to it. */
  approach(pointX: number, pointY: number): number {
    const { edges } = this;
    this.nearX = pointX;
    this.nearY = pointY;
    let inside = this.#hasArea;
    for (let at = 0; at < 9; at += 3) inside &&= edges[at] * pointX + edges[at + 1] * pointY + edges[at + 2] >= 0;
    if (inside) return 0;

    const x = this.#x;
    const y = this.#y;
    let least = Infinity;
    for (let from = 0, to = 2; from < 3; to = from++) {
      const run = x[to] - x[from];
      const rise = y[to] - y[from];
      const along = clamp(((pointX - x[from]) * run + (pointY - y[from]) * rise) / (run * run + rise * rise || 1));
      const squared = (x[from] + along * run - pointX) ** 2 + (y[from] + along * rise - pointY) ** 2;
      if (squared >= least) continue;
      least = squared;
      this.nearX = x[from] + along * run;
      this.nearY = y[from] + along * rise;
    }
    return Math.sqrt(least);
  }
}

function clamp(share: number): number {
  return Math.max(0, Math.min(1, share));
}
