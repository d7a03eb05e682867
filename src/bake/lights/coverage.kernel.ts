// Which of a footprint's 128 samples lie before a plane, as a bit for each. The samples lie on 16 lines across the
// footprint, 8 to a line, so one division finds where the plane cuts each line.

import { reserve } from '../../compute/arrays.kernel';
import { golden } from '../../compute/sampling.kernel';
import { add, dotFour, mul, scale, splat, sub } from '../../compute/vector.kernel';
import { crestOf, gridBox, gridCorners, gridTexels, MAX_PLACES } from './grid.kernel';
import { bytesFrom, Planes, toBytes } from './stencil.kernel';
import { isGrazed } from './visibility.kernel';

export const COVERAGE_SAMPLES: f32 = 128;

/** For each place: its four corners, from the grid's centre. */
const footprints = reserve<v128>(4 * MAX_PLACES);
/** For each place and each of its lines: how far the samples lie before the ends of their eighths, as a share of one. */
const lineShifts = reserve<v128>(4 * MAX_PLACES);
/** For each corner of the place in hand, its heights over four planes. */
const heights = reserve<v128>(4);

/** Call this for a place before `coverageOf`, once for each light. */
export function placeSamples(place: i32): void {
  const texel = gridTexels[place];
  const grazed = isGrazed(place);
  // Texels differ in their lines' slant and their samples' shift, or a pattern that repeats with them would bias them all.
  const shifts = add(f32x4(0, 0.5, 0.25, 0.75), splat(golden(texel, 0)));
  for (let i = 0; i < 4; i++) {
    footprints[4 * place + i] = sub(
      grazed ? crestOf(texel) : gridCorners[4 * place + (i ^ (texel & 1))],
      gridBox.center,
    );
    // From line to line, they follow van der Corput's sequence.
    const turned = add(shifts, splat((((i & 1) * 2 + (i >> 1)) as f32) / 16));
    lineShifts[4 * place + i] = sub(turned, f32x4.floor(turned));
  }
}

/** The number of the first sample past the plane, on each of four lines. @inline */
function firstPast(starts: v128, rises: v128, shifts: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(sub(shifts, f32x4.div(starts, rises)));
}

/**
 * The samples at which a height is positive, from one lane of `heights`. Line i runs from i / 16 down the left
 * side to (i + 1) / 16 down the right, so all samples lie within the footprint. Negating the values gives just the others.
 * @inline
 */
function positiveSamples(corners: usize, shifts: usize): v128 {
  const topLeft = v128.load32_splat(corners);
  const topRight = v128.load32_splat(corners, 16);
  const left = scale(sub(v128.load32_splat(corners, 32), topLeft), 1.0 / 16);
  const right = scale(sub(v128.load32_splat(corners, 48), topRight), 1.0 / 16);
  const start = add(topLeft, mul(left, f32x4(0, 1, 2, 3)));
  const end = add(add(topRight, right), mul(right, f32x4(0, 1, 2, 3)));
  // From one sample to the next; and how that and the start change over four lines.
  const rise = scale(sub(end, start), 1.0 / 8);
  const turn = scale(sub(right, left), 0.5);
  const step = scale(left, 4);
  const secondStart = add(start, step);
  const thirdStart = add(secondStart, step);
  const secondRise = add(rise, turn);
  const thirdRise = add(secondRise, turn);
  const fourthRise = add(thirdRise, turn);
  const columns = toBytes(
    firstPast(start, rise, v128.load(shifts)),
    firstPast(secondStart, secondRise, v128.load(shifts, 16)),
    firstPast(thirdStart, thirdRise, v128.load(shifts, 32)),
    firstPast(add(thirdStart, step), fourthRise, v128.load(shifts, 48)),
  );
  const falling = i8x16.shr_s(toBytes(rise, secondRise, thirdRise, fourthRise), 7);
  return v128.xor(bytesFrom(columns), falling);
}

/** @inline */
function isBefore(planes: Planes, place: i32, corner: i32): v128 {
  const height = add(dotFour(footprints[4 * place + corner], planes.x, planes.y, planes.z), planes.value);
  heights[corner] = height;
  return f32x4.ge(height, splat(0));
}

/** The samples of a place that lie before all four planes. @inline */
export function coverageOf(place: i32, planes: Planes): v128 {
  const a = isBefore(planes, place, 0);
  const b = isBefore(planes, place, 1);
  const c = isBefore(planes, place, 2);
  const d = isBefore(planes, place, 3);
  if (!i32x4.all_true(v128.or(v128.or(a, b), v128.or(c, d)))) return splat(0);
  let inside = i32x4.splat(-1);
  for (let crossed = i32x4.bitmask(v128.and(v128.and(a, b), v128.and(c, d))) ^ 15; crossed; crossed &= crossed - 1)
    inside = v128.and(inside, positiveSamples(heights.address(0) + 4 * ctz(crossed), lineShifts.address(4 * place)));
  return inside;
}
