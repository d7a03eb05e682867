// The directions of a patch's rays. They lie on a Fibonacci spiral in the unit disc, turned at random, which Malley's
// method lifts to the hemisphere. That is as unbiased as strata are, and more even.
//
// Aiming warps the disc onto itself. The maps are smooth, and the larger is conformal, so the rays stay even.

import { reserve } from '../../compute/arrays.kernel';
import { WAVE } from '../../compute/rays/steps.kernel';
import {
  add,
  addScaled,
  clamp,
  length,
  mul,
  PI,
  scale,
  splat,
  sub,
  upper,
  vector,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { nextRandom, nextUnit } from './origins.kernel';

/** The furthest that aiming moves the middle of the disc. Rays then crowd 16 times toward one side, and thin as much. */
const MAX_SHIFT: f32 = 0.6;
/** The mean cosine of the rays rises by about this for each unit in the logarithm of `steepness`. */
const COSINE_STEP: f32 = 2.0 / 15;
/** The golden angle, where 2³² is a whole turn. */
const GOLDEN_TURN = 0x61c88647;

let count: i32 = 0;
/** Every so many points lie side by side, along an arm. Rays go arm by arm, so that each two in a row are neighbours. */
let arms: i32 = 0;
let arm: i32 = 0;
let index: i32 = 0;
let offset: f32 = 0;
let firstTurn: i32 = 0;

/** What `drawSpiral` gives: the numbers of its points, from the middle outward. */
export const spiralPoints = reserve<i32>(WAVE);
/** Their directions, in the frame of the surface. The fourth lane is a weight: exactly 1 unless the spiral is aimed. */
export const onSpiral = reserve<v128>(WAVE);

let aimed: bool = false;
let shiftX: f32 = 0;
let shiftY: f32 = 0;
let steepness: f32 = 1;

// The result of `liftPoints`.
let liftedX: v128 = splat(0);
let liftedY: v128 = splat(0);
let liftedZ: v128 = splat(0);
let liftedWeights: v128 = splat(0);

/** `lean` is how far the rays' mean direction should lie from where it would, in the frame of the surface. */
export function beginSpiral(rays: i32, lean: v128): void {
  count = rays;
  arms = 1;
  for (let fewer = 1; arms * arms < rays; ) {
    arms += fewer;
    fewer = arms - fewer;
  }
  arm = index = 0;
  offset = nextUnit();
  firstTurn = nextRandom();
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

/** The sines of angles within an eighth of a turn. @inline */
function sinesOf(angles: v128): v128 {
  const squares = mul(angles, angles);
  const series = add(splat(-1.0 / 6), mul(squares, addScaled(splat(1.0 / 120), squares, -1.0 / 5040)));
  return add(angles, mul(mul(angles, squares), series));
}

/** Aims and lifts four points of the disc, given by their squared radii and by their angles, within half a turn. @inline */
function liftPoints(squared: v128, angles: v128): void {
  const one = splat(1);
  const inverse = f32x4.div(one, addScaled(splat(steepness), squared, 1 - steepness));
  const moved = mul(squared, inverse);
  const quarterSine = sinesOf(scale(angles, 0.25));
  const quarterSquare = mul(quarterSine, quarterSine);
  const halfCosine = addScaled(one, quarterSquare, -2);
  const halfSine = scale(mul(quarterSine, f32x4.sqrt(sub(one, quarterSquare))), 2);
  const radius = f32x4.sqrt(moved);
  const x = mul(radius, addScaled(one, mul(halfSine, halfSine), -2));
  const y = mul(radius, scale(mul(halfSine, halfCosine), 2));
  // The Möbius map (z + shift) / (1 + conj(shift) z).
  const real = addScaled(addScaled(one, x, shiftX), y, shiftY);
  const imaginary = sub(scale(y, shiftX), scale(x, shiftY));
  const divisor = f32x4.div(one, add(mul(real, real), mul(imaginary, imaginary)));
  const stretch = scale(divisor, 1 - shiftX * shiftX - shiftY * shiftY);
  const movedX = add(x, splat(shiftX));
  const movedY = add(y, splat(shiftY));
  liftedX = mul(add(mul(movedX, real), mul(movedY, imaginary)), divisor);
  liftedY = mul(sub(mul(movedY, real), mul(movedX, imaginary)), divisor);
  liftedZ = f32x4.sqrt(upper(splat(1e-6), mul(sub(one, moved), stretch)));
  liftedWeights = !aimed ? one : scale(mul(mul(inverse, stretch), mul(inverse, stretch)), steepness);
}

/** Draws the next rays, four at a time. Only the last draw may be of less than a wave. */
export function drawSpiral(rays: i32): void {
  const size = (rays + 3) & ~3;
  let point = index;
  let start = arm;
  for (let i = 0, step = arms, last = count - 1 - arms; i < size; i++) {
    spiralPoints[i] = point;
    const past = (last - point) >> 31;
    start -= past;
    point = (start & past) | ((point + step) & ~past);
  }
  index = point;
  arm = start;
  for (let i = 0; i < size; i += 4) {
    const points = v128.load(spiralPoints.address(i));
    const turns = i32x4.add(i32x4.splat(firstTurn), i32x4.mul(points, i32x4.splat(GOLDEN_TURN)));
    const squared = scale(add(f32x4.convert_i32x4_s(points), splat(offset)), 1 / (count as f32));
    liftPoints(squared, scale(f32x4.convert_i32x4_s(turns), PI / 2147483648.0));
    const first = f32x4.shuffle(liftedX, liftedY, 0, 4, 1, 5);
    const second = f32x4.shuffle(liftedZ, liftedWeights, 0, 4, 1, 5);
    const third = f32x4.shuffle(liftedX, liftedY, 2, 6, 3, 7);
    const fourth = f32x4.shuffle(liftedZ, liftedWeights, 2, 6, 3, 7);
    onSpiral[i] = f32x4.shuffle(first, second, 0, 1, 4, 5);
    onSpiral[i + 1] = f32x4.shuffle(first, second, 2, 3, 6, 7);
    onSpiral[i + 2] = f32x4.shuffle(third, fourth, 0, 1, 4, 5);
    onSpiral[i + 3] = f32x4.shuffle(third, fourth, 2, 3, 6, 7);
  }
}
