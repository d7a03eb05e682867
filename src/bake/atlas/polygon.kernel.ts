import { Vectors } from '../../compute/arrays.kernel';
import { addScaled, dot, sub } from '../../compute/vector.kernel';

/** Keeps the part of a polygon where `dot(side, point) <= limit`, and returns its number of corners. */
export function clip(from: Vectors, count: i32, to: Vectors, side: v128, limit: f32): i32 {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const a = from[i];
    const b = from[i + 1 === count ? 0 : i + 1];
    const here = dot(a, side) - limit;
    const there = dot(b, side) - limit;
    if (here <= 0) to[kept++] = a;
    if (here * there < 0) to[kept++] = addScaled(a, sub(b, a), here / (here - there));
  }
  return kept;
}
