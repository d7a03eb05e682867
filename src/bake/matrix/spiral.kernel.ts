// The directions of a patch's rays. They lie on a Fibonacci spiral in the unit disc, turned at random, which Malley's
// method lifts to the hemisphere. That is as unbiased as strata are, and more even.
//
// Aiming warps the disc onto itself. The maps are smooth, and the larger is conformal, so the rays stay even.

import { clamp, length, PI, scale, vector, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { nextUnit } from './origins.kernel';

/** The furthest that aiming moves the middle of the disc. Rays then crowd 16 times toward one side, and thin as much. */
const MAX_SHIFT: f32 = 0.6;
/** The mean cosine of the rays rises by about this for each unit in the logarithm of `steepness`. */
const COSINE_STEP: f32 = 2.0 / 15;

let count: i32 = 0;
/** Every so many points lie side by side, along an arm. Rays go arm by arm, so that each is much like the last. */
let arms: i32 = 0;
let index: i32 = 0;
let offset: f32 = 0;
// Unit complex numbers: the first point of this arm, the point in hand, and the turn from one to the next.
let armTurn: v128 = f64x2(0, 0);
let pointTurn: v128 = f64x2(0, 0);
let step: v128 = f64x2(0, 0);

let aimed: bool = false;
let shiftX: f32 = 0;
let shiftY: f32 = 0;
let steepness: f32 = 1;

function turnBy(angle: f64): v128 {
  return f64x2(Math.cos(angle), Math.sin(angle));
}

/** @inline */
function times(a: v128, b: v128): v128 {
  const crossed = f64x2.mul(f64x2.shuffle(a, a, 1, 1), f64x2.shuffle(b, b, 1, 0));
  return f64x2.add(f64x2.mul(f64x2.shuffle(a, a, 0, 0), b), f64x2.mul(crossed, f64x2(-1, 1)));
}

const GOLDEN_TURN: v128 = f64x2(-0.7373688780783197, 0.6754902942615238);

/** `lean` is how far the rays' mean direction should lie from where it would, in the frame of the surface. */
export function beginSpiral(rays: i32, lean: v128): void {
  count = rays;
  arms = 1;
  step = GOLDEN_TURN;
  let fewerStep = step;
  for (let fewer = 1; arms * arms < rays; ) {
    const held = step;
    step = times(step, fewerStep);
    fewerStep = held;
    arms += fewer;
    fewer = arms - fewer;
  }
  index = 0;
  offset = nextUnit();
  armTurn = turnBy(2 * PI * nextUnit());
  pointTurn = armTurn;
  aimSpiral(lean);
}

function aimSpiral(lean: v128): void {
  const sideways = length(vector(xOf(lean), yOf(lean), 0));
  const shift = scale(lean, min<f32>(1, MAX_SHIFT / (sideways + 1e-9)));
  aimed = length(lean) > 0;
  shiftX = xOf(shift);
  shiftY = yOf(shift);
  steepness = Mathf.exp(clamp(zOf(lean) / COSINE_STEP, -1.5, 1.5));
}

/** The next direction, in the frame of the surface. The fourth lane is its weight: exactly 1 unless it is aimed. @inline */
export function nextOnSpiral(): v128 {
  const squared = ((index as f32) + offset) / (count as f32);
  const turn = pointTurn;
  index += arms;
  if (index < count) pointTurn = times(pointTurn, step);
  else {
    index = (index % arms) + 1;
    armTurn = times(armTurn, GOLDEN_TURN);
    pointTurn = armTurn;
  }
  return liftPoint(squared, f64x2.extract_lane(turn, 0) as f32, f64x2.extract_lane(turn, 1) as f32);
}

/** Aims and lifts the point of the disc that has this squared radius, and lies toward the unit vector x, y. @inline */
function liftPoint(squared: f32, x: f32, y: f32): v128 {
  let weight: f32 = 1;
  if (aimed) {
    const inverse: f32 = 1 / (squared + steepness * (1 - squared));
    weight = steepness * inverse * inverse;
    squared *= inverse;
  }
  x *= sqrt(squared);
  y *= sqrt(squared);
  if (aimed) {
    // The Möbius map (z + shift) / (1 + conj(shift) z).
    const real: f32 = 1 + shiftX * x + shiftY * y;
    const imaginary = shiftX * y - shiftY * x;
    const inverse: f32 = 1 / (real * real + imaginary * imaginary);
    const stretch: f32 = (1 - shiftX * shiftX - shiftY * shiftY) * inverse;
    const movedX = x + shiftX;
    x = (movedX * real + (y + shiftY) * imaginary) * inverse;
    y = ((y + shiftY) * real - movedX * imaginary) * inverse;
    squared = 1 - (1 - squared) * stretch;
    weight *= stretch * stretch;
  }
  return f32x4(x, y, sqrt(max<f32>(1e-6, 1 - squared)), weight);
}
