import { withWorkers } from '../../compute/node/thread-pool.js';
import type { WorkerOptions, Workers } from '../../compute/workers.js';
import { encodeExr } from '../../formats/exr.js';
import { ENCODE_PNG } from '../../formats/png.js';
import type { Bake } from '../../model/bake.js';
import { OptionError } from '../../model/errors.js';
import { adjustCamera, type CameraOptions } from '../camera/adjust-camera.js';
import { chooseCamera } from '../camera/choose-camera.js';
import { drawFrame } from './draw-frame.js';
import { chooseExposure } from './exposure.js';
import { luxScaleOf, paintFalseColor } from './false-color-picture.js';
import { drawLegend } from './legend.js';
import { PREVIEW_MODES, type PreviewMode, type Shading } from './modes.js';

export interface PreviewOptions extends CameraOptions {
  mode?: PreviewMode;
  shading?: Shading;
  /** An EXR holds linear light in cd/m², with no exposure or tone map. */
  format?: 'png' | 'exr';
}

const SURFACES = { lit: 'materials', light: 'white', 'false-color': 'white', tiles: 'tiles' } as const;

/**
 * Draws a bake, and returns the bytes of an image file.
 *
 * @example
 * await writeFile('door.png', await renderPreview(bake, { position: [0, 1.6, 3], lookAt: [0, 1, 0] }));
 */
export function renderPreview(bake: Bake, options: PreviewOptions & WorkerOptions = {}): Promise<Uint8Array> {
  return withWorkers(options, (workers) => encodePreview(bake, options, workers));
}

/** `renderPreview`, on workers that are already running. */
export async function encodePreview(given: Bake, options: PreviewOptions, workers: Workers): Promise<Uint8Array> {
  const { mode = 'lit', shading, format = 'png' } = options;
  if (!PREVIEW_MODES.includes(mode)) throw new OptionError(`the mode must be one of ${PREVIEW_MODES.join(', ')}`);
  const linear = format === 'exr';
  if (linear && mode === 'false-color') throw new OptionError('false colour is not linear light: write it as a PNG');
  const bake = await withViewpoint(given, workers);
  const look = { surfaces: SURFACES[mode], flat: shading === 'flat' || mode === 'tiles', linear };
  const frame = await drawFrame(bake, adjustCamera(bake.cameras, options), look, workers);
  const { width, height, pixels } = frame;
  if (pixels instanceof Float32Array) return encodeExr({ width, height, pixels }, 1, workers);
  if (mode !== 'false-color') return workers.run(ENCODE_PNG, { width, height, pixels });
  const scale = luxScaleOf(frame);
  const picture = paintFalseColor(frame, scale);
  drawLegend(picture, scale);
  return workers.run(ENCODE_PNG, picture);
}

/** The bake with a camera and an exposure: its own, or else ones chosen for it. */
export async function withViewpoint(bake: Bake, workers: Workers): Promise<Bake & { exposure: number }> {
  const cameras = bake.cameras.length ? bake.cameras : [await chooseCamera(bake, workers)];
  return { ...bake, cameras, exposure: bake.exposure ?? (await chooseExposure(bake, cameras[0], workers)) };
}
