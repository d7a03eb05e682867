import type { Task } from '../../compute/workers.js';
import type { Camera } from '../../model/scene.js';
import type { View } from '../camera/view.js';
import { Background } from './background.js';
import { Fragments } from './fragments.js';
import { Highlights } from './highlights.js';
import { Paint } from './paint.js';
import type { PreviewScene } from './preview-scene.js';
import { BAND_ROWS, Rasterizer, SAMPLES } from './rasterizer.js';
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

export const DRAW_BANDS: Task<DrawJob, [number, Traced][]> = { url: import.meta.url, run: drawBands, staysWarm: true };

/** Emitters come first: of two surfaces in one plane the first shows, and a lamp is often flush with its ceiling. */
function paintsOf({ meshes, materials }: PreviewScene, tracing: boolean): Paint[] {
  return meshes
    .map(({ mesh, material }) => new Paint(mesh, materials[material], tracing))
    .sort((a, b) => Number(b.emits) - Number(a.emits));
}

/**
 * Turns visible samples into pixels, a row at a time. Each step is a short loop of its own, which is quick to compile.
 * Fragments are tone-mapped before they are averaged, so a bright lamp keeps a smooth edge.
 */
class BandPainter {
  readonly #highlights: Highlights;
  readonly #paints: Paint[];
  readonly #rasterizer: Rasterizer;
  readonly #shader: Shader;
  readonly #background: Background;
  readonly #job: DrawJob;
  readonly #fragments: Fragments;
  /** Three for each fragment: light in cd/m², and the display colour to add to it. */
  readonly #light: Float64Array;
  readonly #flat: Float64Array;
  /** For each fragment: the illuminance on its opaque surface. */
  readonly #lux: Float64Array;

  constructor(job: DrawJob) {
    const { scene, view, look, gain, sunDistance } = job;
    this.#highlights = new Highlights(scene, view, gain, sunDistance);
    this.#paints = paintsOf(scene, look.surfaces === 'materials');
    this.#rasterizer = new Rasterizer(this.#paints, view);
    this.#shader = new Shader(scene, view, look, this.#highlights);
    this.#background = new Background(scene.lights, view);
    this.#job = job;
    this.#fragments = new Fragments(view.width);
    this.#light = new Float64Array(3 * view.width * SAMPLES);
    this.#flat = new Float64Array(3 * view.width * SAMPLES);
    this.#lux = new Float64Array(view.width * SAMPLES);
  }

  /** Returns the rays that it lacks answers to. */
  paint(band: number, answers: Traced | undefined): Traced {
    const { width, height } = this.#job.frame;
    this.#highlights.startBand(answers?.shadows);
    this.#shader.startBand(answers?.reflections);
    const layerCount = this.#rasterizer.drawBand(band);
    const layers = this.#rasterizer.layers.slice(0, layerCount);
    const [opaque, ...glass] = layers;
    const backToFront = [opaque, ...glass.reverse()];
    const top = band * BAND_ROWS;
    for (let y = top; y < Math.min(top + BAND_ROWS, height); y++) {
      this.#fragments.split(layers, (y - top) * width * SAMPLES);
      this.#light.fill(0, 0, 3 * this.#fragments.count);
      this.#flat.fill(0, 0, 3 * this.#fragments.count);
      this.#addBackground(opaque, y);
      for (const ids of backToFront) this.#addSurfaces(ids, this.#rasterizer.lists[band], y, ids === opaque);
      this.#develop();
      this.#resolve(opaque, y * width);
    }
    return {
      shadows: Float32Array.from(this.#highlights.segments),
      reflections: Float32Array.from(this.#shader.wanted),
    };
  }

  #addBackground(ids: Int32Array, y: number): void {
    const { count, firsts, centres } = this.#fragments;
    const background = this.#background;
    const light = this.#light;
    for (let i = 0; i < count; i++) {
      if (ids[firsts[i]] >= 0) continue;
      if (background.varies) background.read(centres[2 * i], y + centres[2 * i + 1]);
      light[3 * i] = background.light[0];
      light[3 * i + 1] = background.light[1];
      light[3 * i + 2] = background.light[2];
    }
  }

  /** Lays one layer over what lies behind it. */
  #addSurfaces(ids: Int32Array, list: number[], y: number, isOpaque: boolean): void {
    const { count, firsts, centres } = this.#fragments;
    const shader = this.#shader;
    const light = this.#light;
    const flat = this.#flat;
    for (let i = 0, loaded = -1; i < count; i++) {
      const id = ids[firsts[i]];
      if (id < 0) continue;
      if (id !== loaded) shader.load(this.#paints[list[id]], list[id + 1]);
      loaded = id;
      shader.x = centres[2 * i];
      shader.y = y + centres[2 * i + 1];
      shader.shade();
      if (isOpaque) this.#lux[i] = shader.lux;
      for (let c = 0; c < 3; c++) {
        const passed = (1 - shader.opacity) * shader.tint[c];
        light[3 * i + c] = light[3 * i + c] * passed + shader.light[c];
        flat[3 * i + c] = flat[3 * i + c] * passed + shader.flat[c] * shader.opacity;
      }
    }
  }

  /** Turns each fragment's light into what the frame holds. */
  #develop(): void {
    const { toneMap, gain, frame } = this.#job;
    const light = this.#light;
    const flat = this.#flat;
    const end = 3 * this.#fragments.count;
    if (frame.pixels instanceof Float32Array) for (let i = 0; i < end; i++) light[i] += flat[i] / gain;
    // Bytes are cut off when they are stored.
    else for (let i = 0; i < end; i++) light[i] = displayLevel(toneMap, light[i] * gain, flat[i]) + 0.5;
  }

  /** Averages the fragments of each pixel, from the row's `first`. */
  #resolve(ids: Int32Array, first: number): void {
    const { count, firsts, sizes } = this.#fragments;
    const { pixels, lux, coverage } = this.#job.frame;
    const colors = this.#light;
    const luxes = this.#lux;
    for (let i = 0, pixel = first; i < count; pixel++) {
      let red = 0;
      let green = 0;
      let blue = 0;
      let luxSum = 0;
      let covered = 0;
      for (let samples = 0; samples < SAMPLES; samples += sizes[i++]) {
        const size = sizes[i];
        const solid = size * +(ids[firsts[i]] >= 0);
        red += size * colors[3 * i];
        green += size * colors[3 * i + 1];
        blue += size * colors[3 * i + 2];
        luxSum += solid * luxes[i];
        covered += solid;
      }
      pixels[3 * pixel] = red / SAMPLES;
      pixels[3 * pixel + 1] = green / SAMPLES;
      pixels[3 * pixel + 2] = blue / SAMPLES;
      lux[pixel] = luxSum / Math.max(1, covered);
      coverage[pixel] = (255 * covered) / SAMPLES;
    }
  }
}
