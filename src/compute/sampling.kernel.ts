// Every random number is a hash of the seed and of what it is for, so no result depends on the order of jobs.
import { addScaled, cross, PI, scale, tangentOf, vector, xOf, yOf } from './vector.kernel';

export declare namespace random {
  const seed: u32;
}

export function hash(value: u32): u32 {
  let x = (value ^ (value >> 16)) * 0x7feb352d;
  x = (x ^ (x >> 15)) * 0x846ca68b;
  return x ^ (x >> 16);
}

/** The seed of item `index` of the running job. */
export function seedOf(index: i32): u32 {
  return hash(hash(random.seed) + index);
}

/** From 32 bits to [0, 1). */
export function toUnit(bits: u32): f32 {
  return ((bits >> 8) as f32) * (1.0 / 16777216);
}

/** Point `index` of Sobol's first dimension, shifted. Each run of 2ⁿ points, with `sobolV`, is well stratified. */
export function sobolU(index: u32, shift: u32): f32 {
  let bits: u32 = shift;
  for (let column: u32 = 1 << 31; index; index >>= 1, column >>= 1) bits ^= column * (index & 1);
  return toUnit(bits);
}

export function sobolV(index: u32, shift: u32): f32 {
  let bits: u32 = shift;
  for (let column: u32 = 1 << 31; index; index >>= 1, column ^= column >> 1) bits ^= column * (index & 1);
  return toUnit(bits);
}

/** Point `index` of the golden-ratio sequence in [0, 1), which is even for any count. */
export function golden(index: u32, shift: u32): f32 {
  return toUnit(shift + index * 0x9e3779b9);
}

/** The two coordinates of point `index` of the like sequence in the unit square, which the plastic ratio gives. */
export function plasticU(index: u32): f32 {
  return toUnit(index * 0xc13fa9a9);
}

export function plasticV(index: u32): f32 {
  return toUnit(index * 0x91e10da5);
}

/** Shirley and Chiu's concentric map, from the unit square to the unit disc in x and y. It keeps strata compact. @inline */
export function toDisc(u: f32, v: f32): v128 {
  const a = u * 2 - 1;
  const b = v * 2 - 1;
  const wide = abs(a) > abs(b);
  const radius = select(a, b, wide);
  const angle: f32 = radius === 0 ? 0 : ((PI / 4) * select(b, a, wide)) / radius;
  const square = angle * angle;
  const sine: f32 = radius * angle * (1 - square * (1.0 / 6 - square * (1.0 / 120 - square * (1.0 / 5040))));
  const cosine: f32 = radius * (1 - square * (0.5 - square * (1.0 / 24 - square * (1.0 / 720))));
  return vector(select(cosine, sine, wide), select(sine, cosine, wide), 0);
}

/** A point of the unit disc that lies at a right angle to `axis`. */
export function onDisc(axis: v128, u: f32, v: f32): v128 {
  const disc = toDisc(u, v);
  const tangent = tangentOf(axis);
  return addScaled(scale(tangent, xOf(disc)), cross(axis, tangent), yOf(disc));
}

/** A cosine-distributed direction: Malley's method lifts a point of the disc to the hemisphere. */
export function cosineDirection(normal: v128, u: f32, v: f32): v128 {
  const radius = max(abs(u * 2 - 1), abs(v * 2 - 1));
  return addScaled(onDisc(normal, u, v), normal, sqrt(max<f32>(1e-6, 1 - radius * radius)));
}

/** An evenly distributed direction within the cone about `axis` whose half angle has this cosine; -1 is the sphere. */
export function coneDirection(axis: v128, cosine: f32, u: f32, v: f32): v128 {
  const radius = max(abs(u * 2 - 1), abs(v * 2 - 1));
  const depth: f32 = 1 - cosine;
  const drop = radius * radius * depth;
  return addScaled(scale(axis, 1 - drop), onDisc(axis, u, v), sqrt(depth * (2 - drop)));
}
