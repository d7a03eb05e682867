import { setTimeout as sleep } from 'node:timers/promises';
import { sharedArray, sharedCopy } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import { isBlack } from '../../model/color.js';
import { boundsOf, length, subtract } from '../../model/geometry/vector.js';
import type { Camera } from '../../model/scene.js';
import { viewOf } from '../camera/view.js';
import { DRAW_BANDS, type DrawJob, type Frame } from './draw-bands.js';
import { isLamp } from './highlights.js';
import { previewSceneOf } from './preview-scene.js';
import { BAND_ROWS, bandCount } from './rasterizer.js';
import type { Look } from './shader.js';
import { exposureGain } from './tone-map.js';
import type { Traced, Tracer } from './tracer.js';

export interface FrameOptions extends Look {
  /** Whether to keep linear light in place of bytes to display. */
  linear?: boolean;
  /** Lets several frames of one bake share a tracer. */
  trace?: Tracer;
}

/** Pixels times lamps in one round of rays. It bounds their memory. */
const SHADOWS_AT_ONCE = 8e6;
/** Each thread compiles the drawing code for itself, which takes as long as to shade this many plain pixels. */
const PIXELS_PER_THREAD = 2 ** 19;
/** In milliseconds. With this much left to draw, a thread that joins repays its start. */
const WORTH_JOINING = 250;

/** Watches the bands being taken, until they go so slowly that more threads should join, or `drawing` ends. */
async function needsHelp({ nextBand, endBand }: DrawJob, drawing: Promise<unknown>): Promise<boolean> {
  for (let before = nextBand[0]; ; before = nextBand[0]) {
    if (await Promise.race([drawing, sleep(WORTH_JOINING, false, { ref: false })])) return false;
    // Each thread sorts the triangles for itself before it takes a band, so none can help with that.
    if (nextBand[0] > before && endBand - nextBand[0] > nextBand[0] - before) return true;
  }
}

/** Starts on so many threads, and goes on with all if the picture turns out slow, as one of leaves does. */
async function shareBands(job: DrawJob, threads: number, workers: Workers): Promise<[number, Traced][]> {
  const start = (count: number): Promise<[number, Traced][][]> =>
    Promise.all(
      Array.from({ length: Math.min(count, job.endBand - job.nextBand[0]) }, () => workers.run(DRAW_BANDS, job)),
    );
  const first = start(threads);
  const others = needsHelp(job, first).then((slow) => (slow ? start(workers.threads - threads) : []));
  return (await Promise.all([first, others])).flat(2);
}

/** Rasterizes and shades a bake on the workers, at the bake's exposure. */
export async function drawFrame(bake: Bake, camera: Camera, options: FrameOptions, workers: Workers): Promise<Frame> {
  const { width, height, toneMap } = camera;
  const count = width * height;
  const frame: Frame = {
    width,
    height,
    pixels: options.linear ? sharedArray(Float32Array, count * 3) : sharedArray(Uint8Array, count * 3),
    lux: sharedArray(Float32Array, count),
    coverage: sharedArray(Uint8Array, count),
  };
  const scene = await previewSceneOf(bake, workers);
  const view = viewOf(camera, bake.origin);
  const shiny = options.surfaces === 'materials' && bake.materials.some(({ specular }) => !isBlack(specular));
  const { min, max } = boundsOf(shiny ? scene.meshes.map(({ mesh }) => mesh.positions) : []);
  const sunDistance = 2 * length(subtract(max, min));
  const job = {
    scene,
    view,
    look: { surfaces: options.surfaces, flat: options.flat },
    toneMap,
    frame,
    sunDistance,
    gain: exposureGain(bake.exposure ?? 0, camera),
  };

  const bands = bandCount(view);
  const lamps = shiny ? bake.lights.filter(isLamp) : [];
  const needed = Math.ceil((count * (1 + lamps.length)) / PIXELS_PER_THREAD);
  // A bake's other files keep only a few threads busy, so a large pool has some to spare.
  const threads = Math.min(workers.threads, Math.max(needed, workers.threads >> 2));
  const draw = (first: number, end: number, answers?: DrawJob['answers']): Promise<[number, Traced][]> =>
    shareBands({ ...job, nextBand: sharedCopy(Int32Array, [first]), endBand: end, answers }, threads, workers);
  const casting = lamps.filter(({ shadows }) => shadows).length;
  const batch = Math.max(workers.threads, Math.floor(SHADOWS_AT_ONCE / (width * BAND_ROWS * (casting + 1))));
  const trace = options.trace ?? lazyTracer(bake, workers);
  for (let first = 0; first < bands; first += batch) {
    const end = Math.min(bands, first + batch);
    const wanted = await draw(first, end);
    if (!wanted.length) continue;
    const answers = new Map<number, Traced>();
    for (const [band, rays] of wanted) answers.set(band, await trace(rays, view));
    await draw(first, end, answers);
  }
  return frame;
}

/** A tracer that is built when a picture first needs it. Its calls may overlap: they wait their turn. */
export function lazyTracer(bake: Bake, workers: Workers): Tracer {
  let ready: Promise<Tracer> | undefined;
  let previous: Promise<unknown> = Promise.resolve();
  return (rays, view) => {
    ready ??= import('./tracer.js').then(({ createTracer }) => createTracer(bake, workers));
    const result = Promise.all([ready, previous]).then(([trace]) => trace(rays, view));
    previous = result;
    return result;
  };
}
