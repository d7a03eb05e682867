import {
  chain,
  determinant,
  IDENTITY,
  scaling,
  type Transform,
  transformVector,
} from '../../model/geometry/transform.js';
import { cross, ORIGIN, scale, type Vector, vectorAt } from '../../model/geometry/vector.js';

/** Each of these lists is the CIE x and y of red, green, blue and white. */
const REC_709 = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];
export const CIE_XYZ = [1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3];

/** From XYZ to the cone responses in which Bradford's adaptation scales one white to another. */
const TO_CONES: Transform = [[0.8951, -0.7502, 0.0389], [0.2664, 1.7135, -0.0685], [-0.1614, 0.0367, 1.0296], ORIGIN];

/**
 * Converts RGB triples to Rec. 709 in place, and clips what falls outside it. White stays white, but XYZ is absolute.
 * Some programs write zeros for primaries that they do not know, so a list that makes no sense changes nothing.
 */
export function convertToRec709(pixels: Float32Array, primaries: readonly number[]): void {
  const matches = (known: number[]): boolean => known.every((value, i) => Math.abs(value - primaries[i]) < 1e-3);
  if (matches(REC_709)) return;
  const [from, to] = [primaries, REC_709].map((list) => transformVector(TO_CONES, whiteOf(list)));
  const adapt = chain(TO_CONES, scaling([to[0] / from[0], to[1] / from[1], to[2] / from[2]]), invert(TO_CONES));
  const [r, g, b] = chain(toXyz(primaries), matches(CIE_XYZ) ? IDENTITY : adapt, invert(toXyz(REC_709)));
  if (![...r, ...g, ...b].every((value) => Math.abs(value) < 100)) return;
  for (let at = 0; at < pixels.length; at += 3) {
    const red = pixels[at];
    const green = pixels[at + 1];
    const blue = pixels[at + 2];
    for (let c = 0; c < 3; c++) pixels[at + c] = Math.max(0, r[c] * red + g[c] * green + b[c] * blue);
  }
}

function whiteOf([, , , , , , x, y]: readonly number[]): Vector {
  return [x / y, 1, (1 - x - y) / y];
}

function toXyz(primaries: readonly number[]): Transform {
  const [r, g, b] = [0, 2, 4].map((i): Vector => [primaries[i], primaries[i + 1], 1 - primaries[i] - primaries[i + 1]]);
  const columns: Transform = [r, g, b, ORIGIN];
  return chain(scaling(transformVector(invert(columns), whiteOf(primaries))), columns);
}

function invert(matrix: Transform): Transform {
  const [x, y, z] = matrix;
  const rows = [cross(y, z), cross(z, x), cross(x, y)].map((row) => scale(row, 1 / determinant(matrix)));
  const column = (i: number): Vector =>
    vectorAt(
      rows.map((row) => row[i]),
      0,
    );
  return [column(0), column(1), column(2), ORIGIN];
}
