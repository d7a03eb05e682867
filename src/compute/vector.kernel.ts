// Points, directions and colours are the first three lanes of a v128. The fourth is ignored unless stated.

export const PI: f32 = Mathf.PI;

export function vector(x: f32, y: f32, z: f32): v128 {
  return f32x4(x, y, z, 0);
}

export function splat(value: f32): v128 {
  return f32x4.splat(value);
}

export function xOf(a: v128): f32 {
  return f32x4.extract_lane(a, 0);
}

export function yOf(a: v128): f32 {
  return f32x4.extract_lane(a, 1);
}

export function zOf(a: v128): f32 {
  return f32x4.extract_lane(a, 2);
}

export function wOf(a: v128): f32 {
  return f32x4.extract_lane(a, 3);
}

// One lane in all four. A shuffle is one instruction, where a lane taken out and spread is two.
export function allX(a: v128): v128 {
  return f32x4.shuffle(a, a, 0, 0, 0, 0);
}

export function allY(a: v128): v128 {
  return f32x4.shuffle(a, a, 1, 1, 1, 1);
}

export function allZ(a: v128): v128 {
  return f32x4.shuffle(a, a, 2, 2, 2, 2);
}

export function withW(a: v128, w: f32): v128 {
  return f32x4.replace_lane(a, 3, w);
}

export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

export function scale(a: v128, factor: f32): v128 {
  return f32x4.mul(a, f32x4.splat(factor));
}

/** a + b * factor */
export function addScaled(a: v128, b: v128, factor: f32): v128 {
  return f32x4.add(a, f32x4.mul(b, f32x4.splat(factor)));
}

/** The point a share of the way from a to b. */
export function mix(a: v128, b: v128, share: f32): v128 {
  return addScaled(a, sub(b, a), share);
}

/** Four dot products at once, of vectors that are given by their components. */
export function dots(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return add(mul(ax, bx), add(mul(ay, by), mul(az, bz)));
}

/** The dot products of one vector with four. */
export function dotFour(a: v128, xs: v128, ys: v128, zs: v128): v128 {
  return dots(allX(a), allY(a), allZ(a), xs, ys, zs);
}

export function lower(a: v128, b: v128): v128 {
  return f32x4.pmin(a, b);
}

export function upper(a: v128, b: v128): v128 {
  return f32x4.pmax(a, b);
}

export function sum(a: v128): f32 {
  return xOf(a) + yOf(a) + zOf(a);
}

/** Of all four lanes. */
export function sumLanes(a: v128): f32 {
  return sum(a) + wOf(a);
}

export function largest(a: v128): f32 {
  return max(xOf(a), max(yOf(a), zOf(a)));
}

export function smallest(a: v128): f32 {
  return min(xOf(a), min(yOf(a), zOf(a)));
}

/** Of all four lanes. */
export function leastLane(a: v128): f32 {
  return min(smallest(a), wOf(a));
}

/** 1 over each lane, kept finite. */
export function inverseOf(a: v128): v128 {
  const tiny = splat(1e-20);
  return f32x4.div(splat(1), v128.bitselect(tiny, a, f32x4.lt(f32x4.abs(a), tiny)));
}

export function dot(a: v128, b: v128): f32 {
  return sum(f32x4.mul(a, b));
}

const ROTATION = i32x4(0x07060504, 0x0b0a0908, 0x03020100, 0x0f0e0d0c);

/** On Arm, V8 makes five instructions of a shuffle like this one. */
function rotateLanes(a: v128): v128 {
  return v128.swizzle(a, ROTATION);
}

export function cross(a: v128, b: v128): v128 {
  return rotateLanes(sub(mul(a, rotateLanes(b)), mul(rotateLanes(a), b)));
}

export function length(a: v128): f32 {
  return sqrt(dot(a, a));
}

/** A zero vector stays zero. */
export function normalize(a: v128): v128 {
  const size = length(a);
  return scale(a, size > 0 ? 1 / size : 0);
}

/** A unit vector at a right angle to the unit vector `normal`. */
export function tangentOf(normal: v128): v128 {
  return normalize(cross(abs(yOf(normal)) < 0.9 ? vector(0, 1, 0) : vector(1, 0, 0), normal));
}

/** A tangent to a normal that is as near as can be to another, so that a frame holds together over a curved surface. */
export function carryTangent(tangent: v128, normal: v128): v128 {
  const along = dot(tangent, normal);
  return abs(along) < 0.9 ? normalize(addScaled(tangent, normal, -along)) : tangentOf(normal);
}

/** The point with weights u and v on b and c, and the rest on a. */
export function blend(a: v128, b: v128, c: v128, u: f32, v: f32): v128 {
  return addScaled(addScaled(a, sub(b, a), u), sub(c, a), v);
}

export function clamp(value: f32, low: f32, high: f32): f32 {
  return min(max(value, low), high);
}

/** 1 at the centre, falling smoothly to 0 where the squared distance reaches 1. @inline */
export function bell(squared: f32): f32 {
  const rest = max<f32>(0, 1 - squared);
  return rest * rest;
}

/** Whether the first three lanes of a are all at most those of b. */
export function allAtMost(a: v128, b: v128): bool {
  return (i32x4.bitmask(f32x4.le(a, b)) & 7) === 7;
}
