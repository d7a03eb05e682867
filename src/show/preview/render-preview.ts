import { withWorkers } from '../../compute/node/thread-pool.js';
import type { WorkerOptions, Workers } from '../../compute/workers.js';
import { encodeExr } from '../../formats/exr.js';
import { ENCODE_PNG } from '../../formats/png.js';
import type { Bake } from '../../model/bake.js';
import { LimitError, OptionError } from '../../model/errors.js';
import {
  cross,
  length,
  normalize,
  subtract,
  type UnitVector,
  type Vector,
  Y_AXIS,
} from '../../model/geometry/vector.js';
import { LIMITS } from '../../model/limits.js';
import type { Camera } from '../../model/scene.js';
import { chooseCamera } from './default-camera.js';
import { drawFrame } from './draw-frame.js';
import { chooseExposure } from './exposure.js';
import { luxScaleOf, paintFalseColor } from './false-color-picture.js';
import { drawLegend } from './legend.js';
import { PREVIEW_MODES, type PreviewMode, type Shading } from './modes.js';

/** What is left out is as in the camera that `camera` names. */
export interface PreviewOptions extends Partial<Omit<Camera, 'id' | 'up'>> {
  /** The id of one of the bake's cameras, or its place among them, from 1. The default is the first. */
  camera?: string;
  up?: Vector;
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
  const frame = await drawFrame(bake, cameraFrom(bake.cameras, options), look, workers);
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

function cameraFrom(cameras: Camera[], options: PreviewOptions): Camera {
  const { camera: name = '' } = options;
  const base = name === '' ? cameras[0] : (cameras.find(({ id }) => id === name) ?? cameras[Number(name) - 1]);
  if (!base) {
    const names = cameras.map(({ id }, index) => id ?? index + 1).join(', ');
    throw new OptionError(`the bake has no camera "${name}"; choose from: ${names}`);
  }
  const { position = base.position, lookAt = base.lookAt, fov = base.fov, toneMap = base.toneMap } = options;
  const { exposure = base.exposure } = options;
  // With one side given, the picture keeps its shape.
  const scaled = (side: number, by: number): number => Math.max(1, Math.round(side * by));
  const width = options.width ?? scaled(base.width, (options.height ?? base.height) / base.height);
  const height = options.height ?? scaled(base.height, width / base.width);
  if (![width, height].every((side) => Number.isInteger(side) && side > 0)) {
    throw new OptionError('the width and height must be whole numbers above 0');
  }
  if (width * height > LIMITS.imagePixels) {
    throw new LimitError({ message: `${width} by ${height} is over ${LIMITS.imagePixels} pixels; ask for fewer` });
  }
  if (!(fov > 0 && fov < 180)) throw new OptionError('the field of view must be between 0 and 180 degrees');
  if (!(Math.abs(exposure) <= 100)) throw new OptionError('the exposure must be from -100 to 100 stops');
  const up = upFor(subtract(lookAt, position), options.up ? [options.up] : [base.up, Y_AXIS, [0, 0, -1]]);
  return { position, lookAt, up, fov, width, height, exposure, toneMap };
}

/** The first of `choices` that does not lie along the line of sight. */
function upFor(sight: Vector, choices: Vector[]): UnitVector {
  if (!(length(sight) > 0 && length(sight) < Infinity)) {
    throw new OptionError('the position and the point to look at must be two different points');
  }
  const up = choices.map(normalize).find((choice) => length(cross(normalize(sight), choice)) > 1e-6);
  if (!up) throw new OptionError('the up direction must not be zero, nor lie along the line of sight');
  return up;
}
