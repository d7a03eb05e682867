// Lamps that shine by a photometric web, for direct light and for photons alike.
//
// A profile is three vectors of one table: the web's axes. Their fourth lanes are where the web starts in that table,
// as an integer; its grain; and its solid angle. A web is the counts of its vertical and horizontal angles, those angles
// in radians, its values, and for each of its cells the share of the flux that all before it have.

import { Floats } from '../../compute/arrays.kernel';
import { hash, toUnit } from '../../compute/sampling.kernel';
import { addScaled, clamp, dot, PI, scale, wOf } from '../../compute/vector.kernel';

/** @shared */
export const PROFILE_FLOATS = 12;
/** In radians: rounding must not put a direction that lies on a web's first or last angle outside it. */
const ROUNDING: f32 = 1e-4;
const MAX_TRIES = 64;

// The web in hand: its counts, and where its parts start.
let rows: i32 = 0;
let planes: i32 = 0;
let vertical: i32 = 0;
let horizontal: i32 = 0;
let values: i32 = 0;

function axisOf(table: Floats, profile: i32, axis: i32): v128 {
  return v128.load(table.address(profile + 4 * axis));
}

function openWeb(table: Floats, profile: i32): void {
  const start = reinterpret<i32>(table[profile + 3]);
  rows = table[start] as i32;
  planes = table[start + 1] as i32;
  vertical = start + 2;
  horizontal = vertical + rows;
  values = horizontal + planes;
}

/** The step between `count` rising numbers that holds a value, or the nearest one. */
function findStep(table: Floats, start: i32, count: i32, value: f32): i32 {
  let step = 0;
  for (let end = count - 1; end - step > 1; ) {
    const middle = (step + end) >> 1;
    if (table[start + middle] <= value) step = middle;
    else end = middle;
  }
  return step;
}

function shareOfStep(table: Floats, at: i32, value: f32): f32 {
  return clamp((value - table[at]) / max<f32>(1e-20, table[at + 1] - table[at]), 0, 1);
}

function valueIn(table: Floats, row: i32, plane: i32, down: f32, across: f32): f32 {
  const at = values + plane * rows + row;
  const first = table[at] + down * (table[at + 1] - table[at]);
  return first + across * (table[at + rows] + down * (table[at + rows + 1] - table[at + rows]) - first);
}

/** The least angle, in radians, over which the light changes by its peak. */
export function grainOfProfile(table: Floats, profile: i32): f32 {
  return wOf(axisOf(table, profile, 1));
}

/** Its flux over its peak intensity. */
export function solidAngleOfProfile(table: Floats, profile: i32): f32 {
  return wOf(axisOf(table, profile, 2));
}

/** The share of the peak intensity that goes in a direction, which may have any length. */
export function profileToward(table: Floats, profile: i32, direction: v128): f32 {
  openWeb(table, profile);
  const x = dot(axisOf(table, profile, 0), direction);
  const y = dot(axisOf(table, profile, 1), direction);
  const polar = Mathf.atan2(sqrt(x * x + y * y), dot(axisOf(table, profile, 2), direction));
  if (polar < table[vertical] - ROUNDING || polar > table[horizontal - 1] + ROUNDING) return 0;
  const turn: f32 = planes > 2 ? PI + Mathf.atan2(-y, -x) : 0;
  const row = findStep(table, vertical, rows, polar);
  const plane = findStep(table, horizontal, planes, turn);
  const across = shareOfStep(table, horizontal + plane, turn);
  return valueIn(table, row, plane, shareOfStep(table, vertical + row, polar), across);
}

/** A direction, drawn as often as `profileToward` says: a cell by its flux, and a place in it by rejection. */
export function drawFromProfile(table: Floats, profile: i32, u: f32, v: f32): v128 {
  openWeb(table, profile);
  const totals = values + rows * planes;
  const cell = findStep(table, totals, (rows - 1) * (planes - 1) + 1, u);
  const row = cell / (planes - 1);
  const plane = cell - row * (planes - 1);
  const top = table[vertical + row];
  const bottom = table[vertical + row + 1];
  let bound: f32 = 0;
  for (let corner = 0; corner < 4; corner++)
    bound = max(bound, valueIn(table, row, plane, (corner & 1) as f32, (corner >> 1) as f32));
  bound *= Mathf.sin(clamp(PI / 2, top, bottom));
  let down = shareOfStep(table, totals + cell, u);
  let across = v;
  let bits = hash(reinterpret<u32>(u) ^ hash(reinterpret<u32>(v)));
  for (let tries = 0; tries < MAX_TRIES; tries++, bits = hash(bits + 3)) {
    const density = valueIn(table, row, plane, down, across) * Mathf.sin(top + down * (bottom - top));
    if (toUnit(bits) * bound < density) break;
    down = toUnit(hash(bits + 1));
    across = toUnit(hash(bits + 2));
  }
  const polar = top + down * (bottom - top);
  const turn = table[horizontal + plane] + across * (table[horizontal + plane + 1] - table[horizontal + plane]);
  const level = addScaled(
    scale(axisOf(table, profile, 0), Mathf.cos(turn)),
    axisOf(table, profile, 1),
    Mathf.sin(turn),
  );
  return addScaled(scale(level, Mathf.sin(polar)), axisOf(table, profile, 2), Mathf.cos(polar));
}
