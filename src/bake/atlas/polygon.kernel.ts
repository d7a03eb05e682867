import { Vectors } from '../../compute/arrays.kernel';
import { addScaled, dot, sub } from '../../compute/vector.kernel';

/** Keeps the part of a polygon where `dot(side, point) <= limit`, and returns its number of corners. */
export function clip(from: Vectors, count: i32, to: Vectors, side: v128, limit: f32): i32 {
  let kept = 0;
  let a = from[0];
  let here = dot(a, side) - limit;
  for (let i = 1; i <= count; i++) {
    const b = from[i === count ? 0 : i];
    const there = dot(b, side) - limit;
    if (here <= 0) to[kept++] = a;
    if (here * there < 0) to[kept++] = addScaled(a, sub(b, a), here / (here - there));
    a = b;
    here = there;
  }
  return kept;
}
