import type { Task } from '../../compute/workers.js';
import type { Camera } from '../../model/scene.js';
import type { View } from '../camera/view.js';
import { Background } from './background.js';
import { Highlights } from './highlights.js';
import type { Paint } from './paint.js';
import { type PreviewScene, paintsOf } from './preview-scene.js';
import { BAND_ROWS, Rasterizer, SAMPLE_X, SAMPLES } from './rasterizer.js';
import { type Look, Shader } from './shader.js';
import { displayLevel } from './tone-map.js';
import type { Traced } from './tracer.js';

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
  /** By band: the answers to what an earlier pass returned. Other bands are left as they are. */
  answers?: Map<number, Traced>;
}

/** Returns, by band, the rays that its highlights and reflections need. */
export function drawBands(job: DrawJob): [number, Traced][] {
  const painter = new BandPainter(job);
  const wanted: [number, Traced][] = [];
  for (let band = Atomics.add(job.nextBand, 0, 1); band < job.endBand; band = Atomics.add(job.nextBand, 0, 1)) {
    if (job.answers && !job.answers.has(band)) continue;
    const rays = painter.paint(band, job.answers?.get(band));
    if (rays.shadows.length + rays.reflections.length > 0) wanted.push([band, rays]);
  }
  return wanted;
}

export const DRAW_BANDS: Task<DrawJob, [number, Traced][]> = { url: import.meta.url, run: drawBands };

/**
 * Turns visible samples into pixels. The samples of a pixel that see the same triangles make one fragment, which is
 * shaded once, at their centre. Fragments are tone-mapped before they are averaged, so a bright lamp keeps a smooth edge.
 */
class BandPainter {
  readonly #highlights: Highlights;
  readonly #paints: Paint[];
  readonly #rasterizer: Rasterizer;
  readonly #shader: Shader;
  readonly #background: Background;
  readonly #frame: Frame;
  readonly #gain: number = 0.5;
  /** None for linear light. */
  readonly #toneMap?: Camera['toneMap'];
  /** Added before a value is stored, since bytes are cut off. */
  readonly #rounding: number = 0.5;
  /** The fragment in hand: its light, then its display colour. */
  readonly #fragment = new Float64Array(6);
  /** The pixel in hand: its RGB, its lux and its coverage, each summed over its samples. */
  readonly #sum = new Float64Array(5);
  #list: number[] = [];
  #loaded = -1;
  #layerCount = 1;

  constructor({ scene, view, look, toneMap, gain, sunDistance, frame }: DrawJob) {
    this.#highlights = new Highlights(scene, view, gain, sunDistance);
    this.#paints = paintsOf(scene, look.surfaces === 'materials');
    this.#rasterizer = new Rasterizer(this.#paints, view);
    this.#shader = new Shader(scene, view, look, this.#highlights);
    this.#background = new Background(scene.lights, view);
    this.#frame = frame;
    this.#gain = gain;
    if (frame.pixels instanceof Float32Array) this.#rounding = 0;
    else this.#toneMap = toneMap;
  }

  /** Returns the rays that it lacks answers to. */
  paint(band: number, answers: Traced | undefined): Traced {
    this.#highlights.startBand(answers?.shadows);
    this.#shader.startBand(answers?.reflections);
    this.#layerCount = this.#rasterizer.drawBand(band);
    this.#list = this.#rasterizer.lists[band];
    this.#loaded = -1;
    const top = band * BAND_ROWS;
    for (let y = top; y < Math.min(top + BAND_ROWS, this.#frame.height); y++) this.#paintRow(y, y - top);
    return {
      shadows: Float32Array.from(this.#highlights.segments),
      reflections: Float32Array.from(this.#shader.wanted),
    };
  }

  #paintRow(y: number, rowInBand: number): void {
    const { width } = this.#frame;
    const ids = this.#rasterizer.layers[0];
    const start = rowInBand * width * SAMPLES;
    for (let x = 0; x < width; ) {
      const at = start + x * SAMPLES;
      const id = ids[at];
      let end = at + 1;
      if (this.#layerCount === 1) for (const stop = start + width * SAMPLES; end < stop && ids[end] === id; ) end++;
      const run = ((end - at) / SAMPLES) | 0;
      if (run === 0) this.#paintMixed(at, x, y);
      else if (id >= 0) this.#paintSurface(id, x, y, run);
      else this.#paintBackground(x, y, run);
      x += run || 1;
    }
  }

  /** A run of pixels that see one triangle and nothing else. */
  #paintSurface(id: number, left: number, y: number, count: number): void {
    const { width, pixels, lux, coverage } = this.#frame;
    const shader = this.#load(id);
    const { light, flat } = shader;
    const rounding = this.#rounding;
    shader.y = y + 0.5;
    for (let x = left, pixel = y * width + left; x < left + count; x++, pixel++) {
      shader.x = x + 0.5;
      shader.shade();
      pixels[pixel * 3] = this.#develop(light[0], flat[0]) + rounding;
      pixels[pixel * 3 + 1] = this.#develop(light[1], flat[1]) + rounding;
      pixels[pixel * 3 + 2] = this.#develop(light[2], flat[2]) + rounding;
      lux[pixel] = shader.lux;
      coverage[pixel] = 255;
    }
  }

  #paintBackground(left: number, y: number, count: number): void {
    const { width, pixels } = this.#frame;
    const background = this.#background;
    const shown = this.#sum;
    for (let x = left, at = (y * width + left) * 3; x < left + count; x++) {
      if (x === left || background.varies) {
        background.read(x + 0.5, y + 0.5);
        for (let c = 0; c < 3; c++) shown[c] = this.#develop(background.light[c], 0) + this.#rounding;
      }
      pixels[at++] = shown[0];
      pixels[at++] = shown[1];
      pixels[at++] = shown[2];
    }
  }

  /** A pixel on an edge or behind glass, whose first sample is at `at`. */
  #paintMixed(at: number, x: number, y: number): void {
    const { width, pixels, lux, coverage } = this.#frame;
    const { layers } = this.#rasterizer;
    const sum = this.#sum;
    sum[0] = sum[1] = sum[2] = sum[3] = sum[4] = 0;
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
      this.#shader.x = x + sumX / count;
      this.#shader.y = y + sumY / count;
      this.#addFragment(at + first, count);
    }
    const pixel = y * width + x;
    for (let c = 0; c < 3; c++) pixels[pixel * 3 + c] = sum[c] / SAMPLES + this.#rounding;
    lux[pixel] = sum[4] > 0 ? sum[3] / sum[4] : 0;
    coverage[pixel] = (255 * sum[4]) / SAMPLES;
  }

  /** Adds `count` times what `sample` sees, shaded where the shader stands. */
  #addFragment(sample: number, count: number): void {
    const { layers } = this.#rasterizer;
    const shader = this.#shader;
    const fragment = this.#fragment;
    const sum = this.#sum;
    for (let i = 0; i < 6; i++) fragment[i] = 0;
    // From back to front: the opaque surface or the sky, then each pane of glass.
    for (let step = 0; step < this.#layerCount; step++) {
      const id = layers[step && this.#layerCount - step][sample];
      if (id >= 0) {
        this.#load(id).shade();
        const { light, flat, opacity, tint } = shader;
        for (let c = 0; c < 3; c++) {
          fragment[c] = fragment[c] * (1 - opacity) * tint[c] + light[c];
          fragment[c + 3] = fragment[c + 3] * (1 - opacity) * tint[c] + flat[c] * opacity;
        }
        if (step > 0) continue;
        sum[3] += shader.lux * count;
        sum[4] += count;
      } else if (step === 0) {
        this.#background.read(shader.x, shader.y);
        for (let c = 0; c < 3; c++) fragment[c] = this.#background.light[c];
      }
    }
    for (let c = 0; c < 3; c++) sum[c] += count * this.#develop(fragment[c], fragment[c + 3]);
  }

  #load(id: number): Shader {
    if (id !== this.#loaded) this.#shader.load(this.#paints[this.#list[id]], this.#list[id + 1]);
    this.#loaded = id;
    return this.#shader;
  }

  /** One channel of light (cd/m²) and of display colour, as the frame holds them. */
  #develop(light: number, flat: number): number {
    return this.#toneMap ? displayLevel(this.#toneMap, light * this.#gain, flat) : light + flat / this.#gain;
  }
}
