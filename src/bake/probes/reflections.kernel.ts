// A reflection probe is an octahedral map, which is blurred level by level.
import { reserve, Vectors } from '../../compute/arrays.kernel';
import { golden, toDisc } from '../../compute/sampling.kernel';
import {
  addScaled,
  cross,
  dot,
  mix,
  normalize,
  scale,
  splat,
  tangentOf,
  vector,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';

/** One level of one probe. The level before it lies to its left, and is twice its size. */
export declare namespace reflection {
  /** Radiance, in cd/m². */
  const atlas: Vectors;
  const width: i32;
  const left: i32;
  const top: i32;
  const side: i32;
  /** Of the GGX lobe that takes the level before to this one. */
  const alpha: f32;
}

/** The share of a lobe that is sampled. The rest is too thinly spread, and would draw each lamp many times over. */
const LOBE: f32 = 0.9;
const LOBE_SAMPLES = 48;
const slopes = reserve<v128>(LOBE_SAMPLES);

/** Up is in the middle of the map, X runs across it and Z down it, and the lower half is folded over its corners. */
export function directionAt(column: f32, row: f32): v128 {
  const x: f32 = (2 * column) / ((reflection.side - 1) as f32) - 1;
  const z: f32 = (2 * row) / ((reflection.side - 1) as f32) - 1;
  const y: f32 = 1 - abs(x) - abs(z);
  return normalize(
    y < 0 ? vector(copysign<f32>(1, x) * (1 - abs(z)), y, copysign<f32>(1, z) * (1 - abs(x))) : vector(x, y, z),
  );
}

/** Of a pixel of the level, in the atlas. */
export function placeOf(column: i32, row: i32): i32 {
  return (reflection.top + row) * reflection.width + reflection.left + column;
}

function readLevelBefore(direction: v128): v128 {
  const side = 2 * reflection.side;
  const on = scale(direction, 1 / (abs(xOf(direction)) + abs(yOf(direction)) + abs(zOf(direction))));
  const x: f32 = yOf(on) < 0 ? copysign<f32>(1 - abs(zOf(on)), xOf(on)) : xOf(on);
  const z: f32 = yOf(on) < 0 ? copysign<f32>(1 - abs(xOf(on)), zOf(on)) : zOf(on);
  const across: f32 = 0.5 * (x + 1) * ((side - 1) as f32);
  const down: f32 = 0.5 * (z + 1) * ((side - 1) as f32);
  const column = min(across as i32, side - 2);
  const row = min(down as i32, side - 2);
  const at = placeOf(column - side, row);
  const share = across - (column as f32);
  const below = mix(reflection.atlas[at + reflection.width], reflection.atlas[at + reflection.width + 1], share);
  return mix(mix(reflection.atlas[at], reflection.atlas[at + 1], share), below, down - (row as f32));
}

/** @job For each row of a later level. */
export function blurReflection(row: i32): void {
  for (let i = 0; i < LOBE_SAMPLES; i++) {
    // The slope of a microfacet at a share u of the lobe is alpha √(u / (1 - u)), and it turns a ray twice as far.
    const disc = toDisc(((i as f32) + 0.5) / (LOBE_SAMPLES as f32), golden(i, 1 << 31));
    slopes[i] = scale(disc, reflection.alpha * sqrt<f32>(LOBE / (1 - LOBE * dot(disc, disc))));
  }
  for (let column = 0; column < reflection.side; column++) {
    const axis = directionAt(column as f32, row as f32);
    const tangent = tangentOf(axis);
    const bitangent = cross(axis, tangent);
    let total = splat(0);
    let weights: f32 = 0;
    for (let i = 0; i < LOBE_SAMPLES; i++) {
      const slope = slopes[i];
      const squared = dot(slope, slope);
      const weight = max<f32>(0, (1 - squared) / (1 + squared));
      const aside = addScaled(scale(tangent, xOf(slope)), bitangent, yOf(slope));
      total = addScaled(total, readLevelBefore(addScaled(scale(axis, 1 - squared), aside, 2)), weight);
      weights += weight;
    }
    reflection.atlas[placeOf(column, row)] = scale(total, 1 / weights);
  }
}
