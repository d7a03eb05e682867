// Points along the borders of charts. A point of a triangle is the weights of its second and third corners.
import { cornerOf, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { cross, length, mix, normalize, splat, sub, xOf, yOf } from '../../compute/vector.kernel';
import { charts } from './tables.kernel';
import { chartPoint } from './texel.kernel';

/** A point of a triangle's edge. */
export function alongEdge(edge: i32, share: f32): v128 {
  return f32x4(edge === 0 ? share : edge === 1 ? 1 - share : 0, edge === 0 ? 0 : edge === 1 ? share : 1 - share, 0, 0);
}

export function isBorder(triangle: i32, edge: i32): bool {
  return ((charts.borders[triangle] >> (edge as u8)) & 1) !== 0;
}

/** About one for each texel along a border. Short edges take one now and then. */
export function samplesOn(triangle: i32, edge: i32): i32 {
  if (!isBorder(triangle, edge)) return 0;
  const from = alongEdge(edge, 0);
  const to = alongEdge(edge, 1);
  const span = sub(chartPoint(triangle, xOf(to), yOf(to)), chartPoint(triangle, xOf(from), yOf(from)));
  return (length(span) * 1.3 + ((triangle & 7) as f32) / 8) as i32;
}

/** The unit vector that leaves a triangle across an edge, in its plane. */
export function outwardOf(triangle: i32, edge: i32): v128 {
  return normalize(
    cross(sub(cornerOf(triangle, (edge + 1) % 3), cornerOf(triangle, edge)), triangles.planes[triangle]),
  );
}

/** A point moved toward the middle of its triangle, by up to this many metres. */
export function insetAt(triangle: i32, at: v128, distance: f32): v128 {
  const way = length(sub(pointAt(triangle, 1.0 / 3, 1.0 / 3), pointAt(triangle, xOf(at), yOf(at))));
  return mix(at, splat(1.0 / 3), min<f32>(1, distance / way));
}
