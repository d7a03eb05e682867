import type { View } from '../camera/view.js';
import type { Paint } from './paint.js';
import { ScreenTriangle } from './screen-triangle.js';

/** Picture rows in a band. A band's buffers stay in the processor's cache. */
export const BAND_ROWS = 16;

/** Where a pixel's samples lie, from its left edge. Sample s lies `(s + 0.5) / SAMPLES` below its top. */
export const SAMPLE_X = Float64Array.of(3, 7, 1, 5).map((eighths) => eighths / 8);
export const SAMPLES = 4;

/** Panes of glass behind this many others are not drawn. */
const MAX_GLASS_LAYERS = 12;

/** A surface must be this much nearer to hide another, so that two in one plane do not fight. */
const NEARER = 1 + 2e-6;

/** Finds which triangles each sample sees, one band of rows at a time. */
export class Rasterizer {
  /**
   * After `drawBand`: the triangle at each sample, as an index into the band's list, or -1.
   * The first layer is the nearest opaque surface; the others are the glass before it, from front to back.
   * Sample s of pixel (x, row) is at `(row * width + x) * SAMPLES + s`.
   */
  readonly layers: Int32Array[];
  /** 1 / depth of the opaque layer, or 0. */
  readonly nearness: Float32Array;
  /** For each band: an index into the paints and the offset of a triangle in that mesh's indices, in turn. */
  readonly lists: number[][];
  readonly #hasGlass: Uint8Array;
  readonly #glassNearness: Float32Array[] = [];
  readonly #triangle: ScreenTriangle;
  readonly #paints: readonly Paint[];
  readonly #view: View;

  constructor(paints: readonly Paint[], view: View) {
    this.#paints = paints;
    this.#view = view;
    this.#triangle = new ScreenTriangle(view);
    this.nearness = new Float32Array(view.width * BAND_ROWS * SAMPLES);
    this.layers = [new Int32Array(this.nearness.length)];
    this.lists = Array.from({ length: bandCount(view) }, () => []);
    this.#hasGlass = new Uint8Array(this.lists.length);
    for (let index = 0; index < paints.length; index++) this.#sortIntoBands(index);
  }

  /** Fills `layers`, and returns how many of them are in use. */
  drawBand(band: number): number {
    this.#drawLayer(band, this.layers[0].fill(-1), this.nearness.fill(0), undefined);
    if (!this.#hasGlass[band]) return 1;

    // Depth peeling: each layer is the nearest glass behind the one before.
    const buffers = this.#glassNearness;
    while (buffers.length < 2) buffers.push(new Float32Array(this.nearness.length));
    buffers[0].fill(Infinity);
    let count = 1;
    for (; count <= MAX_GLASS_LAYERS; count++) {
      this.layers[count] ??= new Int32Array(this.nearness.length);
      buffers[count % 2].set(this.nearness);
      if (!this.#drawLayer(band, this.layers[count].fill(-1), buffers[count % 2], buffers[(count + 1) % 2])) break;
    }
    return count;
  }

  #sortIntoBands(index: number): void {
    const { mesh, isGlass } = this.#paints[index];
    const triangle = this.#triangle;
    for (let first = 0; first < mesh.indices.length; first += 3) {
      if (!triangle.load(mesh, first)) continue;
      const start = sampleRowAt(triangle.top);
      const end = sampleRowAt(triangle.bottom);
      if (start >= end) continue;
      for (let band = (start / (BAND_ROWS * SAMPLES)) | 0; band * BAND_ROWS * SAMPLES < end; band++) {
        if (end - start > BAND_ROWS * SAMPLES && triangle.misses(band * BAND_ROWS, (band + 1) * BAND_ROWS)) continue;
        this.lists[band].push(index, first);
        if (isGlass) this.#hasGlass[band] = 1;
      }
    }
  }

  /** Draws the opaque triangles; or, given `front`, the glass behind that. Returns whether any of it showed. */
  #drawLayer(band: number, ids: Int32Array, nearness: Float32Array, front: Float32Array | undefined): boolean {
    const list = this.lists[band];
    let drawn = false;
    for (let id = 0; id < list.length; id += 2) {
      const paint = this.#paints[list[id]];
      if (paint.isGlass !== (front !== undefined)) continue;
      this.#triangle.load(paint.mesh, list[id + 1]);
      if (paint.hasHoles) paint.load(this.#triangle.edges, list[id + 1]);
      if (this.#drawTriangle(band, id, paint, ids, nearness, front)) drawn = true;
    }
    return drawn;
  }

  #drawTriangle(
    band: number,
    id: number,
    paint: Paint,
    ids: Int32Array,
    nearness: Float32Array,
    front: Float32Array | undefined,
  ): boolean {
    const { edges, volume, top, bottom } = this.#triangle;
    const { width } = this.#view;
    const { hasHoles } = paint;
    const perX = (edges[0] + edges[3] + edges[6]) / volume;
    const perY = (edges[1] + edges[4] + edges[7]) / volume;
    const atCorner = (edges[2] + edges[5] + edges[8]) / volume;
    const bandStart = band * BAND_ROWS * SAMPLES;
    const end = Math.min(bandStart + BAND_ROWS * SAMPLES, sampleRowAt(bottom));
    // Each edge crosses a row at x = slope * y + shift. It bounds the row on the left if its function rises to the right.
    const rise0 = edges[0];
    const slope0 = -edges[1] / edges[0];
    const shift0 = -edges[2] / edges[0];
    const rise1 = edges[3];
    const slope1 = -edges[4] / edges[3];
    const shift1 = -edges[5] / edges[3];
    const rise2 = edges[6];
    const slope2 = -edges[7] / edges[6];
    const shift2 = -edges[8] / edges[6];
    const hasLevelEdge = rise0 === 0 || rise1 === 0 || rise2 === 0;
    const start = Math.max(bandStart, sampleRowAt(top));
    this.#triangle.findStrip(start / SAMPLES, end / SAMPLES);
    const { stripSlope, stripShift, stripWidth } = this.#triangle;
    let drawn = false;
    for (let row = start; row < end; row++) {
      const y = (row + 0.5) / SAMPLES;
      const sample = row & (SAMPLES - 1);
      const offset = SAMPLE_X[sample];
      // A sliver passes between the samples of most rows.
      const side = stripSlope * y + stripShift - offset;
      if (Math.ceil(side) - side > stripWidth) continue;
      let left = 0;
      let right = width;
      if (rise0 > 0) left = Math.max(left, slope0 * y + shift0 - offset);
      else if (rise0 < 0) right = Math.min(right, slope0 * y + shift0 - offset);
      if (rise1 > 0) left = Math.max(left, slope1 * y + shift1 - offset);
      else if (rise1 < 0) right = Math.min(right, slope1 * y + shift1 - offset);
      if (rise2 > 0) left = Math.max(left, slope2 * y + shift2 - offset);
      else if (rise2 < 0) right = Math.min(right, slope2 * y + shift2 - offset);
      if (!(Math.ceil(left) < right) || (hasLevelEdge && this.#triangle.isPastLevelEdge(y))) continue;
      const rowStart = (row - bandStart - sample) * width + sample;
      const atRow = atCorner + perY * y + perX * offset;
      for (let x = Math.ceil(left) | 0, stop = Math.ceil(right) | 0; x < stop; x++) {
        const at = rowStart + x * SAMPLES;
        const near = atRow + perX * x;
        if (near <= nearness[at] * NEARER) continue;
        if (front !== undefined && near * NEARER >= front[at]) continue;
        if (hasHoles && paint.isHole(x + offset, y)) continue;
        nearness[at] = near;
        ids[at] = id;
        drawn = true;
      }
    }
    return drawn;
  }
}

export function bandCount({ height }: View): number {
  return Math.ceil(height / BAND_ROWS);
}

/** The first row of samples at or below `y`. */
function sampleRowAt(y: number): number {
  return Math.ceil(y * SAMPLES - 0.5) | 0;
}
