// A texel's direction: the vector d for which a normal n, in place of its own N, gets 1 - d · N + max(0, d · n) times
// its light. Along the surface it is the light's mean slope. Along N it tells how much light any tilt loses.
import { Vectors } from '../../compute/arrays.kernel';
import { add, addScaled, length, scale, splat, sub, wOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { blockAt, isLit } from '../atlas/texel.kernel';
import { SLOPE_BIAS } from '../gather/slopes.kernel';
import { GATHERED_LOSS, luminanceOf } from '../lights/moments.kernel';

declare namespace directing {
  /** For each texel: all its light, and the slope of what it gathered. */
  const irradiance: Vectors;
  const slopes: Vectors;
  /** The moment of its direct light, which the levels of its direction replace. */
  const moments: Vectors;
  const zero: f32;
  const steps: f32;
}

function directionOf(texel: i32): v128 {
  const normal = texels.normals[texel];
  const direct = directing.moments[texel];
  const gathered = max<f32>(0, luminanceOf(directing.irradiance[texel]) - wOf(direct));
  const slope = sub(directing.slopes[texel], splat(SLOPE_BIAS));
  const around = addScaled(slope, normal, GATHERED_LOSS);
  const moment = addScaled(addScaled(direct, normal, wOf(direct)), around, gathered);
  return scale(moment, 1 / (wOf(direct) + gathered + 1e-30));
}

/** @job For each block. */
export function directBlock(index: i32): void {
  const block = blockAt(index);
  for (let row = 0; row < block.height; row++) {
    for (let texel = block.first + row * block.stride, end = texel + block.width; texel < end; texel++) {
      const direction = isLit(texel) ? directionOf(texel) : splat(0);
      const levels = scale(direction, directing.steps / (1 + length(direction)));
      directing.moments[texel] = add(levels, splat(directing.zero));
    }
  }
}
