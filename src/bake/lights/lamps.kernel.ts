// Unshadowed irradiance from suns, points and spots, over the grid.

import { add, dotFour, mul, splat, sub, upper, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { gridVectors, NORMAL, POSITION, UNSHADOWED, vectors } from './grid.kernel';
import { lights } from './tables.kernel';

// `lights.kinds`
/** @shared */
export const SUN = 0;
/** @shared */
export const POINT = 1;
/** @shared */
export const EMITTER = 2;

/** The dot products of four of the grid's normals with four vectors, or 0 where they face away. @inline */
export function facing(i: i32, xs: v128, ys: v128, zs: v128): v128 {
  const cosines = add(
    mul(vectors(NORMAL)[i], xs),
    add(mul(vectors(NORMAL + 1)[i], ys), mul(vectors(NORMAL + 2)[i], zs)),
  );
  return upper(cosines, splat(0));
}

/** @inline */
export function addUnshadowed(i: i32, factors: v128, power: v128): void {
  vectors(UNSHADOWED)[i] = add(vectors(UNSHADOWED)[i], mul(factors, splat(xOf(power))));
  vectors(UNSHADOWED + 1)[i] = add(vectors(UNSHADOWED + 1)[i], mul(factors, splat(yOf(power))));
  vectors(UNSHADOWED + 2)[i] = add(vectors(UNSHADOWED + 2)[i], mul(factors, splat(zOf(power))));
}

export function shineSun(light: i32): void {
  const direction = lights.directions[light];
  for (let i = 0; i < gridVectors; i++) {
    addUnshadowed(
      i,
      facing(i, splat(-xOf(direction)), splat(-yOf(direction)), splat(-zOf(direction))),
      lights.powers[light],
    );
  }
}

/** A point light is a spot whose cone factor is always 1. Nearer than `nearest`, a texel's sample would mislead. */
export function shinePoint(light: i32, nearest: f32): void {
  const position = lights.positions[light];
  const direction = lights.directions[light];
  const power = lights.powers[light];
  const coneScale = splat(lights.coneScales[light]);
  const coneOffset = splat(lights.coneOffsets[light]);
  const linear = lights.linear[light];
  for (let i = 0; i < gridVectors; i++) {
    const xs = sub(splat(xOf(position)), vectors(POSITION)[i]);
    const ys = sub(splat(yOf(position)), vectors(POSITION + 1)[i]);
    const zs = sub(splat(zOf(position)), vectors(POSITION + 2)[i]);
    const squared = upper(add(mul(xs, xs), add(mul(ys, ys), mul(zs, zs))), splat(nearest * nearest));
    const inverse = f32x4.div(splat(1), f32x4.sqrt(squared));
    const ramp = sub(coneOffset, mul(mul(dotFour(direction, xs, ys, zs), inverse), coneScale));
    const cone = f32x4.pmin(upper(ramp, splat(0)), splat(1));
    const falloff = linear ? inverse : mul(inverse, inverse);
    addUnshadowed(i, mul(mul(mul(facing(i, xs, ys, zs), inverse), falloff), mul(cone, cone)), power);
  }
}
