import type { Texture, Wrap } from '../../model/material.js';
import { type Mipmaps, valuesOf } from './mipmaps.js';

/** A footprint longer than it is wide takes up to this many lookups along its length. */
const MAX_TAPS = 4;

/** A texture that is ready to be drawn. */
export interface FilteredTexture extends Omit<Texture, 'image'> {
  mipmaps: Mipmaps;
}

/** Reads a texture on one triangle at a time. Each lookup leaves linear RGBA in `value`. */
export class TextureSampler {
  readonly value = new Float64Array(4);
  readonly #texture: FilteredTexture;
  /** u, v and 1, each times the sum of the triangle's edge functions, as linear functions of the pixel. */
  readonly #planes = new Float64Array(9);

  constructor(texture: FilteredTexture) {
    this.#texture = texture;
  }

  load(edges: Float64Array, uvSets: readonly Float32Array[], indices: Uint32Array, first: number): void {
    const { transform: t, uvSet } = this.#texture;
    const uvs: Float32Array | undefined = uvSets[uvSet];
    const planes = this.#planes.fill(0);
    for (let k = 0; k < 3; k++) {
      const u = uvs ? uvs[indices[first + k] * 2] : 0;
      const v = uvs ? uvs[indices[first + k] * 2 + 1] : 0;
      for (let i = 0; i < 3; i++) {
        planes[i] += edges[k * 3 + i] * (t[0] * u + t[2] * v + t[4]);
        planes[3 + i] += edges[k * 3 + i] * (t[1] * u + t[3] * v + t[5]);
        planes[6 + i] += edges[k * 3 + i];
      }
    }
  }

  /** The mean over a square of the picture, `size` pixels wide, about (x, y). */
  read(x: number, y: number, size: number): void {
    const planes = this.#planes;
    const { mipmaps } = this.#texture;
    const perSum = 1 / (planes[6] * x + planes[7] * y + planes[8]);
    const u = (planes[0] * x + planes[1] * y + planes[2]) * perSum;
    const v = (planes[3] * x + planes[4] * y + planes[5]) * perSum;
    const uPerX = (planes[0] - u * planes[6]) * perSum * size;
    const vPerX = (planes[3] - v * planes[6]) * perSum * size;
    const uPerY = (planes[1] - u * planes[7]) * perSum * size;
    const vPerY = (planes[4] - v * planes[7]) * perSum * size;
    const { width, height } = mipmaps[0];
    const alongX = Math.sqrt((uPerX * width) ** 2 + (vPerX * height) ** 2);
    const alongY = Math.sqrt((uPerY * width) ** 2 + (vPerY * height) ** 2);
    const long = Math.max(alongX, alongY);
    const { value } = this;
    value[0] = value[1] = value[2] = value[3] = 0;
    if (!(long > 1 && long < Infinity)) {
      this.#addBilinear(mipmaps[0], u, v, 1);
      return;
    }
    const short = Math.max(1, Math.min(alongX, alongY));
    const taps = Math.min(MAX_TAPS, Math.round(long / short));
    const level = Math.min(mipmaps.length - 1, Math.log2(Math.max(1, long / taps)));
    const finer = Math.floor(level);
    for (let tap = 0; tap < taps; tap++) {
      const along = (tap + 0.5) / taps - 0.5;
      const tapU = u + along * (alongX > alongY ? uPerX : uPerY);
      const tapV = v + along * (alongX > alongY ? vPerX : vPerY);
      this.#addBilinear(mipmaps[finer], tapU, tapV, (finer + 1 - level) / taps);
      if (level > finer) this.#addBilinear(mipmaps[finer + 1], tapU, tapV, (level - finer) / taps);
    }
  }

  #addBilinear({ width, height, pixels, isData }: Mipmaps[number], u: number, v: number, weight: number): void {
    const { wrapU, wrapV } = this.#texture;
    const { value } = this;
    const values = valuesOf(isData);
    const x = u * width - 0.5;
    const y = v * height - 0.5;
    const left = Math.floor(x);
    const top = Math.floor(y);
    const x0 = wrap(left | 0, width, wrapU);
    const x1 = wrap((left + 1) | 0, width, wrapU);
    for (let row = 0; row < 2; row++) {
      const start = wrap((top + row) | 0, height, wrapV) * width;
      const a = (start + x0) * 4;
      const b = (start + x1) * 4;
      const rowWeight = weight * (row ? y - top : top + 1 - y);
      const weightB = rowWeight * (x - left);
      const weightA = rowWeight - weightB;
      value[0] += weightA * values[pixels[a]] + weightB * values[pixels[b]];
      value[1] += weightA * values[pixels[a + 1]] + weightB * values[pixels[b + 1]];
      value[2] += weightA * values[pixels[a + 2]] + weightB * values[pixels[b + 2]];
      value[3] += (weightA * pixels[a + 3] + weightB * pixels[b + 3]) / 255;
    }
  }
}

function wrap(index: number, size: number, mode: Wrap): number {
  if (index >= 0 && index < size) return index;
  if (mode === 'clamp') return index < 0 ? 0 : size - 1;
  const period = mode === 'repeat' ? size : 2 * size;
  const inPeriod = ((index % period) + period) % period;
  return inPeriod < size ? inPeriod : period - 1 - inPeriod;
}
