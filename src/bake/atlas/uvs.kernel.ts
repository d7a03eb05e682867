// The chart coordinates of a run of `charts.order`. A place in a chart is the first two lanes of a vector.
import { areaOf } from '../../compute/rays/surface.kernel';
import { add, lower, mul, splat, sub, upper, xOf, yOf } from '../../compute/vector.kernel';
import { charts, islands } from './tables.kernel';

// From the last `boundUvs`.
export let uvLow: v128 = splat(0);
export let uvHigh: v128 = splat(0);

/** Corner 3 t + k is corner k of triangle t. */
export function uvOf(corner: i32): v128 {
  return v128.load64_zero(charts.uvs.address(2 * corner));
}

export function setUv(corner: i32, uv: v128): void {
  v128.store64_lane(charts.uvs.slot(2 * corner), uv, 0);
}

export function shareUv(a: i32, b: i32): bool {
  return i32x4.all_true(f32x4.eq(uvOf(a), uvOf(b)));
}

export function boundUvs(start: i32, end: i32): void {
  uvLow = uvHigh = uvOf(3 * charts.order[start]);
  for (let at = start; at < end; at++) {
    const corner = 3 * charts.order[at];
    uvLow = lower(lower(uvLow, uvOf(corner)), lower(uvOf(corner + 1), uvOf(corner + 2)));
    uvHigh = upper(upper(uvHigh, uvOf(corner)), upper(uvOf(corner + 1), uvOf(corner + 2)));
  }
}

/** Scales them about `from`, and moves that to `to`. */
export function moveUvs(start: i32, end: i32, from: v128, factors: v128, to: v128): void {
  for (let at = start; at < end; at++) {
    for (let corner = 3 * charts.order[at], last = corner + 2; corner <= last; corner++)
      setUv(corner, add(mul(sub(uvOf(corner), from), factors), to));
  }
}

/** In texels, with no sign. */
export function uvAreaOf(triangle: i32): f32 {
  const first = sub(uvOf(3 * triangle + 1), uvOf(3 * triangle));
  const second = sub(uvOf(3 * triangle + 2), uvOf(3 * triangle));
  return abs(xOf(first) * yOf(second) - yOf(first) * xOf(second)) / 2;
}

/** In m² or, if `flattened`, in texels. */
export function totalArea(start: i32, end: i32, flattened: bool): f32 {
  let area: f64 = 0;
  for (let at = start; at < end; at++) area += flattened ? uvAreaOf(charts.order[at]) : areaOf(charts.order[at]);
  return area as f32;
}

export function setIsland(start: i32, end: i32, width: i32, height: i32, texelSize: f32): void {
  islands.end[start] = end;
  islands.width[start] = width;
  islands.height[start] = height;
  islands.texelSize[start] = texelSize;
  for (let at = start; at < end; at++) islands.ofTriangle[charts.order[at]] = start;
}
