import { add, cross, normalize, scale, subtract, type UnitVector, type Vector } from '../../model/geometry/vector.js';
import type { Camera } from '../../model/scene.js';

/** A camera as the rasterizer needs it. Pixels count from the picture's top left corner. */
export interface View {
  width: number;
  height: number;
  /** Measured from the bake's origin. */
  eye: Vector;
  /** A point `p` from the eye lies at pixel `(toX . p, toY . p) / depth`, with `depth = forward . p`. */
  toX: Vector;
  toY: Vector;
  forward: UnitVector;
  /** The ray through pixel (x, y) is `corner + x * stepX + y * stepY`. It reaches depth 1. */
  corner: Vector;
  stepX: Vector;
  stepY: Vector;
}

export function viewOf({ position, lookAt, up, fov, width, height }: Camera, origin: Vector): View {
  const forward = normalize(subtract(lookAt, position));
  const right = normalize(cross(forward, up));
  const down = cross(forward, right);
  const focalLength = height / 2 / Math.tan((fov * Math.PI) / 360);
  const stepX = scale(right, 1 / focalLength);
  const stepY = scale(down, 1 / focalLength);
  return {
    width,
    height,
    eye: subtract(position, origin),
    toX: add(scale(right, focalLength), scale(forward, width / 2)),
    toY: add(scale(down, focalLength), scale(forward, height / 2)),
    forward,
    corner: subtract(forward, add(scale(stepX, width / 2), scale(stepY, height / 2))),
    stepX,
    stepY,
  };
}
