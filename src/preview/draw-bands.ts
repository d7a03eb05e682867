import type { Task } from '../parallel/workers.js';
import type { Camera } from '../scene/scene.js';
import { Background } from './background.js';
import { Highlights } from './highlights.js';
import type { Paint } from './paint.js';
import { type PreviewScene, paintsOf } from './preview-scene.js';
import { BAND_ROWS, Rasterizer, SAMPLE_X, SAMPLES } from './rasterizer.js';
import { type Look, Shader } from './shader.js';
import { srgbLevel } from './srgb-table.js';
import { gentleCurve } from './tone-map.js';
import type { View } from './view.js';

/** What a preview draws into, row by row from the top. */
export interface Frame {
  width: number;
  height: number;
  /** RGB: either bytes to display, or linear light in cd/m². */
  pixels: Uint8Array | Float32Array;
  /** The mean illuminance on the opaque surfaces in each pixel. */
  lux: Float32Array;
  /** The share of each pixel that those cover, from 0 to 255. */
  coverage: Uint8Array;
}

export interface DrawJob {
  scene: PreviewScene;
  view: View;
  look: Look;
  toneMap: Camera['toneMap'];
  gain: number;
  sunDistance: number;
  frame: Frame;
  /** The next band that no worker has taken. All of them draw from it, up to `endBand`. */
  nextBand: Int32Array;
  endBand: number;
  /** By band: the traced answers to the segments that an earlier pass returned. Other bands are left as they are. */
  shadows?: Map<number, Float32Array>;
}

/** Returns, by band, the shadow segments that its highlights need. */
export function drawBands(job: DrawJob): [number, Float32Array][] {
  const painter = new BandPainter(job);
  const wanted: [number, Float32Array][] = [];
  for (let band = Atomics.add(job.nextBand, 0, 1); band < job.endBand; band = Atomics.add(job.nextBand, 0, 1)) {
    if (job.shadows && !job.shadows.has(band)) continue;
    painter.highlights.startBand(job.shadows?.get(band));
    painter.paint(band);
    if (painter.highlights.segments.length) wanted.push([band, Float32Array.from(painter.highlights.segments)]);
  }
  return wanted;
}

export const DRAW_BANDS: Task<DrawJob, [number, Float32Array][]> = { url: import.meta.url, run: drawBands };

/**
 * Turns visible samples into pixels. The samples of a pixel that see the same triangles make one fragment, which is
 * shaded once, at their centre. Fragments are tone-mapped before they are averaged, so a bright lamp keeps a smooth edge.
 */
class BandPainter {
  readonly highlights: Highlights;
  readonly #paints: Paint[];
  readonly #rasterizer: Rasterizer;
  readonly #shader: Shader;
  readonly #background: Background;
  readonly #frame: Frame;
  readonly #gain: number;
  readonly #output: Camera['toneMap'] | 'linear';
  /** The fragment in hand: its light, then its display colour. */
  readonly #fragment = new Float64Array(6);
  /** The pixel in hand: its RGB, its lux and its coverage, each summed over its samples. */
  readonly #sum = new Float64Array(5);
  #list: number[] = [];
  #loaded = -1;
  #layerCount = 1;

  constructor({ scene, view, look, toneMap, gain, sunDistance, frame }: DrawJob) {
    this.highlights = new Highlights(scene, view, gain, sunDistance);
    this.#paints = paintsOf(scene);
    this.#rasterizer = new Rasterizer(this.#paints, view);
    this.#shader = new Shader(scene, view, look, this.highlights);
    this.#background = new Background(scene.lights, view);
    this.#frame = frame;
    this.#gain = gain;
    this.#output = frame.pixels instanceof Float32Array ? 'linear' : toneMap;
  }

  paint(band: number): void {
    this.#layerCount = this.#rasterizer.drawBand(band);
    this.#list = this.#rasterizer.lists[band];
    this.#loaded = -1;
    const top = band * BAND_ROWS;
    for (let y = top; y < Math.min(top + BAND_ROWS, this.#frame.height); y++) this.#paintRow(y, y - top);
  }

  #paintRow(y: number, rowInBand: number): void {
    const { width, pixels, lux, coverage } = this.#frame;
    const ids = this.#rasterizer.layers[0];
    const sum = this.#sum;
    const rounding = this.#output === 'linear' ? 0 : 0.5;
    for (let x = 0; x < width; x++) {
      const at = (rowInBand * width + x) * SAMPLES;
      sum[0] = sum[1] = sum[2] = sum[3] = sum[4] = 0;
      let same = 1;
      while (same < SAMPLES && ids[at + same] === ids[at]) same++;
      if (same === SAMPLES && this.#layerCount === 1) this.#addFragment(at, x + 0.5, y + 0.5, SAMPLES);
      else this.#addFragments(at, x, y);
      const pixel = y * width + x;
      pixels[pixel * 3] = sum[0] / SAMPLES + rounding;
      pixels[pixel * 3 + 1] = sum[1] / SAMPLES + rounding;
      pixels[pixel * 3 + 2] = sum[2] / SAMPLES + rounding;
      lux[pixel] = sum[4] > 0 ? sum[3] / sum[4] : 0;
      coverage[pixel] = (255 * sum[4]) / SAMPLES;
    }
  }

  #addFragments(at: number, x: number, y: number): void {
    const { layers } = this.#rasterizer;
    let done = 0;
    for (let first = 0; first < SAMPLES; first++) {
      if (done & (1 << first)) continue;
      let count = 0;
      let sumX = 0;
      let sumY = 0;
      for (let sample = first; sample < SAMPLES; sample++) {
        let layer = 0;
        while (layer < this.#layerCount && layers[layer][at + sample] === layers[layer][at + first]) layer++;
        if (layer < this.#layerCount) continue;
        done |= 1 << sample;
        count++;
        sumX += SAMPLE_X[sample];
        sumY += (sample + 0.5) / SAMPLES;
      }
      this.#addFragment(at + first, x + sumX / count, y + sumY / count, count);
    }
  }

  #addFragment(sample: number, x: number, y: number, count: number): void {
    const { layers } = this.#rasterizer;
    const shader = this.#shader;
    const fragment = this.#fragment;
    const sum = this.#sum;
    for (let i = 0; i < 6; i++) fragment[i] = 0;
    // From back to front: the opaque surface or the sky, then each pane of glass.
    for (let step = 0; step < this.#layerCount; step++) {
      const id = layers[step && this.#layerCount - step][sample];
      if (id >= 0) {
        if (id !== this.#loaded) shader.load(this.#paints[this.#list[id]], this.#list[id + 1]);
        this.#loaded = id;
        shader.shade(x, y);
        const { light, flat, opacity } = shader;
        for (let c = 0; c < 3; c++) {
          fragment[c] = fragment[c] * (1 - opacity) + light[c];
          fragment[c + 3] = fragment[c + 3] * (1 - opacity) + flat[c] * opacity;
        }
        if (step > 0) continue;
        sum[3] += shader.lux * count;
        sum[4] += count;
      } else if (step === 0) {
        this.#background.read(x, y);
        for (let c = 0; c < 3; c++) fragment[c] = this.#background.light[c];
      }
    }
    const gain = this.#gain;
    const output = this.#output;
    for (let c = 0; c < 3; c++) {
      if (output === 'gentle') sum[c] += count * srgbLevel(gentleCurve(fragment[c] * gain) + fragment[c + 3]);
      else if (output === 'raw') sum[c] += count * 255 * Math.min(1, fragment[c] * gain + fragment[c + 3]);
      else sum[c] += count * (fragment[c] + fragment[c + 3] / gain);
    }
  }
}
