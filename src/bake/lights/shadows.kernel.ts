// The shadows of one light over the grid. They are traced on a lattice that is refined wherever they change.

import { golden, hash, onDisc } from '../../compute/sampling.kernel';
import { addScaled, clamp, dot, length, scale, splat, sub } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { isPlain } from '../atlas/texel.kernel';
import {
  fill,
  floats,
  gridHeight,
  gridVectors,
  gridWidth,
  ints,
  SPARE,
  STAND_IN,
  TEXEL,
  TRACED,
  VISIBLE,
  vectors,
} from './grid.kernel';
import { sampleLight, sampleWeight, visibilityAt } from './visibility.kernel';

/** Texels whose visibility differs from a neighbour's by more than this lie on a hard edge. */
const EDGE: f32 = 0.35;

// How the current light is traced.
/** The widest cell of the lattice, in texels. */
let spacing: i32 = 1;
/** How much a cell's corners may differ, in full light, for it to be interpolated. */
let tolerance: f32 = 0;
/** The other light here, as a share of this one. Against that, the same error matters less. */
let backdrop: f32 = 0;
/** Whether to check each texel of an unbroken cell with one ray, for a thin shadow or beam. */
let checking: bool = false;

function traceAt(place: i32): f32 {
  const standIn = ints(STAND_IN)[place];
  if (floats(TRACED)[standIn] < 0) floats(TRACED)[standIn] = visibilityAt(ints(TEXEL)[standIn]);
  return floats(TRACED)[standIn];
}

function holdsThroughout(left: i32, top: i32, right: i32, bottom: i32, visible: f32): bool {
  for (let y = top; y <= bottom; y++) {
    for (let place = y * gridWidth + left; place <= y * gridWidth + right; place++) {
      const texel = ints(TEXEL)[place];
      if (texel < 0 || floats(TRACED)[place] >= 0) continue;
      if (abs(sampleLight(texel, splat(0), (hash(texel) & 7) as i32) - visible) > 0.5 && sampleWeight > 0) return false;
    }
  }
  return true;
}

/** Fills the cell between two corners, both included. Returns the most light that gets through anywhere in it. */
function refine(left: i32, top: i32, right: i32, bottom: i32): f32 {
  const a = traceAt(top * gridWidth + left);
  const b = traceAt(top * gridWidth + right);
  const c = traceAt(bottom * gridWidth + left);
  const d = traceAt(bottom * gridWidth + right);
  const least = min(min(a, b), min(c, d));
  const most = max(max(a, b), max(c, d));
  const size = max(right - left, bottom - top);
  if (size <= 1) return most;
  const smooth = size <= spacing && most - least <= tolerance * (least + backdrop);
  const unbroken = most < 0.2 || least > 0.8;
  if (smooth && !(checking && unbroken && !holdsThroughout(left, top, right, bottom, most))) {
    for (let y = top; most > 0 && y <= bottom; y++) {
      const down = ((y - top) as f32) / (max(1, bottom - top) as f32);
      const start = a + (c - a) * down;
      const slope = (b + (d - b) * down - start) / (max(1, right - left) as f32);
      for (let x = left; x <= right; x++) floats(VISIBLE)[y * gridWidth + x] = start + slope * ((x - left) as f32);
    }
    return most;
  }
  if (right - left === size) {
    const middle = (left + right) >> 1;
    return max(refine(left, top, middle, bottom), refine(middle, top, right, bottom));
  }
  const middle = (top + bottom) >> 1;
  return max(refine(left, top, right, middle), refine(left, middle, right, bottom));
}

/** Whether visibility jumps toward the neighbour `step` places on, which may lie beyond the grid. */
function jumps(place: i32, step: i32, inside: bool): bool {
  const visible = floats(VISIBLE)[place];
  if (inside) return ints(TEXEL)[place + step] >= 0 && abs(floats(VISIBLE)[place + step] - visible) > EDGE;
  const texel = ints(TEXEL)[place];
  const inner = ints(TEXEL)[place - step];
  if (inner < 0 || !isPlain(inner) || (visible > 0 && visible < 1)) return false;
  const offset = scale(sub(texels.origins[texel], texels.origins[inner]), 0.5);
  return abs(sampleBeside(texel, offset, 0) - visible) > EDGE && sampleWeight > 0;
}

/** On a curved surface, a point beside the texel's origin is raised to stay above it. */
function sampleBeside(texel: i32, offset: v128, index: i32): f32 {
  return sampleLight(texel, addScaled(offset, texels.normals[texel], length(offset) * curvature), index);
}

/** About the sine of the greatest angle between the grid's normals, or 0 if it is flat. */
let curvature: f32 = 0;

function measureCurvature(): void {
  const first = texels.normals[ints(TEXEL)[ints(STAND_IN)[0]]];
  let least: f32 = 1;
  for (let place = 0; place < gridWidth * gridHeight; place++) {
    least = min(least, dot(first, texels.normals[ints(TEXEL)[ints(STAND_IN)[place]]]));
  }
  curvature = least > 0.999999 ? 0 : sqrt(max<f32>(0, 1 - least * least));
}

/** Gives texels on a hard shadow's edge their mean visibility, so that the edge is smooth rather than stepped. */
export function smoothEdges(texelSize: f32, contrast: f32): void {
  // A wider filter is less exact, but the steps in a stark shadow need it.
  const stark = clamp((contrast - 2) / 2, 0, 1);
  const radius = texelSize * (0.4 + 0.2 * stark);
  const samples = stark > 0 ? 21 : 8;
  if (gridWidth < 2 || gridHeight < 2) return;
  measureCurvature();
  let count = 0;
  for (let y = 0, place = 0; y < gridHeight; y++) {
    for (let x = 0; x < gridWidth; x++, place++) {
      if (ints(TEXEL)[place] < 0 || !isPlain(ints(TEXEL)[place])) continue;
      const across = jumps(place, -1, x > 0) || jumps(place, 1, x < gridWidth - 1);
      if (across || jumps(place, -gridWidth, y > 0) || jumps(place, gridWidth, y < gridHeight - 1))
        ints(SPARE)[count++] = place;
    }
  }
  for (let i = 0; i < count; i++) {
    const texel = ints(TEXEL)[ints(SPARE)[i]];
    let passed: f32 = 0;
    let weight: f32 = 0;
    for (let sample = 0; sample < samples; sample++) {
      const offset = onDisc(texels.normals[texel], ((sample as f32) + 0.5) / (samples as f32), golden(sample, 1 << 28));
      passed += sampleBeside(texel, scale(offset, radius), sample) * sampleWeight;
      weight += sampleWeight;
    }
    if (weight > 0) floats(VISIBLE)[ints(SPARE)[i]] = passed / weight;
  }
}

/**
 * Fills the plane of visibility for the chosen light, which is `importance` times the other light here.
 * Returns false if none of it gets through.
 */
export function traceShadows(importance: f32, soft: bool): bool {
  spacing = importance > 0.5 ? 1 : importance > 0.1 ? 2 : importance > 0.02 ? 4 : importance > 0.004 ? 8 : 16;
  checking = soft && spacing < 4;
  if (soft) spacing = max(spacing, 4);
  tolerance = soft ? 0.15 : 0.02;
  backdrop = 1 / importance;
  fill(TRACED, splat(-1));
  fill(VISIBLE, splat(0));
  if (refine(0, 0, gridWidth - 1, gridHeight - 1) === 0) return false;
  for (let i = 0; i < gridVectors; i++) {
    const traced = vectors(TRACED)[i];
    vectors(VISIBLE)[i] = v128.bitselect(vectors(VISIBLE)[i], traced, f32x4.lt(traced, splat(0)));
  }
  return true;
}
