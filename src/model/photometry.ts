import { dot, type UnitVector, type Vector } from './geometry/vector.js';

/** A luminaire's intensity in each direction, as type C photometry gives it. It is linear between the angles. */
export interface PhotometricWeb {
  /** Rising degrees from the nadir: at least two. Beyond them there is no light. */
  vertical: number[];
  /** Rising degrees about the nadir, from 0 to 360. */
  horizontal: number[];
  /** For each horizontal angle and then each vertical one, as shares of the peak. */
  values: number[];
}

/** A web, placed in the world. Many may share one. */
export interface Photometry {
  web: PhotometricWeb;
  /** Where its horizontal angles of 0° and 90° point, and its nadir. They are at right angles. */
  axes: readonly [UnitVector, UnitVector, UnitVector];
}

const DEGREES = 180 / Math.PI;

/** The step that holds an angle, and how far through it that is. */
function stepAt(angles: number[], angle: number): [number, number] {
  const step = Math.max(
    0,
    angles.findLastIndex((start, i) => start <= angle && i < angles.length - 1),
  );
  return [step, (angle - angles[step]) / (angles[step + 1] - angles[step])];
}

/** The share of the peak intensity that goes along a unit direction. */
export function shareToward({ web: { vertical, horizontal, values }, axes }: Photometry, direction: Vector): number {
  const [x, y, z] = axes.map((axis) => dot(axis, direction));
  const [row, down] = stepAt(vertical, Math.atan2(Math.hypot(x, y), z) * DEGREES);
  const [column, across] = stepAt(horizontal, (Math.atan2(y, x) * DEGREES + 360) % 360);
  if (down < 0 || down > 1) return 0;
  const along = (plane: number): number =>
    values[plane * vertical.length + row] * (1 - down) + values[plane * vertical.length + row + 1] * down;
  return along(column) * (1 - across) + along(column + 1) * across;
}
