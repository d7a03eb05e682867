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

/** What is left out is as in the camera that `camera` names. */
export interface CameraOptions extends Partial<Omit<Camera, 'id' | 'up'>> {
  /** The id of one of the bake's cameras, or its place among them, from 1. The default is the first. */
  camera?: string;
  up?: Vector;
}

/** One of `cameras`, with the changes that a user asks for. It refuses those that give no picture. */
export function adjustCamera(cameras: Camera[], options: CameraOptions): Camera {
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
