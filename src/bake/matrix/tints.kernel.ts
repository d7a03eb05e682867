// The colour of an entry of sparse rows, in one word. Each channel has ten bits, which count down from 1 in even steps
// of its square root; so 0 is white, and dark glass keeps its hue.
import { mul, scale, splat, sub, vector } from '../../compute/vector.kernel';

/** @shared */
export const TINT_STEPS = 1023;

export function packTint(tint: v128): i32 {
  const steps = i32x4.trunc_sat_f32x4_s(f32x4.nearest(scale(sub(splat(1), f32x4.sqrt(tint)), TINT_STEPS as f32)));
  return i32x4.extract_lane(steps, 0) | (i32x4.extract_lane(steps, 1) << 10) | (i32x4.extract_lane(steps, 2) << 20);
}

export function unpackTint(word: i32): v128 {
  const steps = vector((word & TINT_STEPS) as f32, ((word >> 10) & TINT_STEPS) as f32, (word >> 20) as f32);
  const root = sub(splat(1), f32x4.div(steps, splat(TINT_STEPS as f32)));
  return mul(root, root);
}
