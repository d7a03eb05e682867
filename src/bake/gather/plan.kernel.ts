// Cuts each block into the cells of the gather. Gathered light changes quickly only near other surfaces, and mostly
// across them: so cells are large in the open, and long and thin along a wall.

import { reserve, reserveRows, rowAt, Vectors } from '../../compute/arrays.kernel';
import { hitDistance, hitTriangle, hitU, hitV } from '../../compute/rays/hit.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { cosineDirection, golden, hash, seedOf, sobolU, sobolV } from '../../compute/sampling.kernel';
import {
  add,
  dot,
  largest,
  length,
  mul,
  scale,
  splat,
  sub,
  upper,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { isLow } from '../atlas/feet.kernel';
import { labelLit } from '../atlas/regions.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { BLOCK_SIZE, Block, blockAt, chartAxis, isLit } from '../atlas/texel.kernel';
import { send, targetOf } from '../matrix/hemisphere.kernel';
import { lookOutFrom } from '../matrix/origins.kernel';
import { bright } from '../photons/tables.kernel';
import { keyShareOf, shadowStepsIn } from './key-lights.kernel';
import { leaps } from './leaps.kernel';
import { darknessOf, importanceFor, shownArea } from './needs.kernel';
import { guidance, plan } from './tables.kernel';
import { tiltOf } from './tilt.kernel';

/** The most that `plan.probes` may be. */
const MAX_PROBES = 128;
/** A surface this many cell widths away changes the light by half of what it could. */
const HALFWAY: f32 = 0.7;
/** Probes go this many cell widths. */
const RANGE: f32 = 2;
/** A surface hides light that differs from the mean by about this share of it, whatever its own brightness. */
const UNSEEN: f32 = 0.3;
/** How much a surface matters along itself, if even and if uneven, and overhead, as shares of how much it does straight across. */
const ALONG: f32 = 0.04;
const UNEVEN: f32 = 0.5;
const OVERHEAD: f32 = 0.5;
/** A shadow's edge is cut out once its step is this many times the error that is allowed. */
const KEY_STEP: f32 = 4;
/** One texel in so many names its tile's keys and leaps. */
const KEY_STRIDE = 3;
/** Where probes meet nothing, a cell's light may be tilted this many times more, since little is near enough to tell. */
const OPEN_TILT: f32 = 6;
/** The widest turn of the normal across one cell, in radians. */
const MAX_TURN: f32 = 0.3;
/** In texels. A cell that spans its chart has no neighbour to take a slope from, so it holds its light flat. */
const WIDEST_SPAN: f32 = 7;
/** That and the leaps hold at this `plan.tolerance`. The error of a cell grows with the square of its width. */
const USUAL_TOLERANCE: f32 = 0.014;

/** A cell with no more area than this many texels is never cut. */
const LEAST_CUT: f32 = 1.5;

/** Each side of a block is halved four times at most. */
const DEPTHS = 9;

const members = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);
/** The first texel of each part of a cell, and of the whole that it was part of. */
const parts = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);
const wholes = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);
const halves = reserve<v128>(DEPTHS);
const probeRows = reserveRows(DEPTHS, 16 * MAX_PROBES);

function halfAt(depth: i32): Block {
  return changetype<Block>(halves.slot(depth));
}

/** A probe is its contrast, its nearness for a step along each axis, and its texel. */
function probes(depth: i32): Vectors {
  return rowAt<v128>(probeRows, 16 * MAX_PROBES, depth);
}

/** How much a step changes the view of a target in a plane. It counts for at least a share of its length. */
function changeAlong(step: v128, plane: v128, target: i32, least: f32): f32 {
  const uneven = max(abs(dot(plan.unevenness[2 * target], step)), abs(dot(plan.unevenness[2 * target + 1], step)));
  return max(max(abs(dot(plane, step)), UNEVEN * uneven), least * length(step));
}

function sendProbe(texel: i32, u: f32, v: f32, side: i32): v128 {
  const triangle = texels.faces[texel] >> 1;
  const across = chartAxis(triangle, 0);
  const down = chartAxis(triangle, 1);
  const normal = texels.normals[texel];
  const range = max(length(across), length(down)) * RANGE * (side as f32);
  const direction = cosineDirection(normal, u, v);
  const met = send(texel, direction, range, hash(texel));
  if (met < 0) return i32x4(0, 0, 0, texel);
  const plane = triangles.planes[hitTriangle];
  const distance = hitDistance;
  const target = targetOf(texel, met, hitU, hitV);
  if (isLow(texels.origins[texel], normal, scale(direction, distance), plane, length(across)))
    return i32x4(0, 0, 0, texel);
  const survey = plan.survey[patches.ofTexel[texel]];
  const mean = xOf(survey);
  const contrast =
    (abs(guidance.radiosity[target] - mean) + mean * UNSEEN) /
    (mean + guidance.direct[texel] + darknessOf(patches.ofTexel[texel]));
  const importance = importanceFor(patches.ofTexel[texel], zOf(survey)) * charts.budgets[charts.ofFace[met & ~1]];
  const anyway = max(ALONG, abs(dot(plane, normal)) * OVERHEAD);
  const nearAcross = changeAlong(across, plane, target, anyway) / distance;
  const nearDown = changeAlong(down, plane, target, anyway) / distance;
  return i32x4.replace_lane(vector(min<f32>(contrast, 2) * importance, nearAcross, nearDown), 3, texel);
}

function holds(block: Block, texel: i32): bool {
  const offset = (texel - block.first) as u32;
  return offset < ((block.height * block.stride) as u32) && offset % (block.stride as u32) < (block.width as u32);
}

/** Keeps the parent's probes that start in this rectangle, adds more, and returns how many there are. */
function gatherProbes(block: Block, count: i32, depth: i32, inherited: i32): i32 {
  let total = 0;
  for (let i = 0; i < inherited; i++) {
    if (holds(block, i32x4.extract_lane(probes(depth - 1)[i], 3))) probes(depth)[total++] = probes(depth - 1)[i];
  }
  const seed = seedOf(block.first * 16 + depth);
  for (let i = 0; total < min(plan.probes, plan.probes / 5 + count); i++) {
    const texel = members[(golden(i, seed) * (count as f32)) as i32];
    probes(depth)[total++] = sendProbe(
      texel,
      sobolU(i, hash(seed)),
      sobolV(i, hash(~seed)),
      max(block.width, block.height),
    );
  }
  return total;
}

/** The relative error of treating the rectangle as one cell, from its width (second lane) and its height (third). */
function blurOf(block: Block, depth: i32, total: i32): v128 {
  const sides = vector(0, (block.width as f32) * HALFWAY, (block.height as f32) * HALFWAY);
  let blur = splat(0);
  for (let i = 0; i < total; i++) {
    const near = mul(v128.and(probes(depth)[i], i32x4(0, -1, -1, 0)), sides);
    const squared = mul(near, near);
    blur = add(blur, mul(f32x4.div(squared, add(squared, splat(1))), splat(xOf(probes(depth)[i]) / (total as f32))));
  }
  return blur;
}

/** The same for the turn of its normals, as a share of what is allowed. */
function turnOf(block: Block, count: i32): v128 {
  let step = splat(0);
  let flat = true;
  for (let i = 1; flat && i < count; i++) flat = dot(texels.normals[members[i]], texels.normals[members[0]]) > 0.9999;
  if (flat) return step;
  for (let i = 0; i < count; i++) {
    const texel = members[i];
    const right = holds(block, texel + 1) && block.width > 1 && isLit(texel + 1) ? texel + 1 : texel;
    const below = holds(block, texel + block.stride) && isLit(texel + block.stride) ? texel + block.stride : texel;
    const normal = texels.normals[texel];
    step = add(step, vector(0, length(sub(texels.normals[right], normal)), length(sub(texels.normals[below], normal))));
  }
  return mul(
    step,
    vector(0, (block.width as f32) / (count as f32) / MAX_TURN, (block.height as f32) / (count as f32) / MAX_TURN),
  );
}

function brightTileOf(texel: i32): i32 {
  const tile = patches.ofTexel[texel];
  return tile >= 0 && bright.nearRadii[tile] > 0 ? tile : -1;
}

/** Gives the members on each bright tile cells of their own, since rays count those differently. */
function partBrightTiles(count: i32): void {
  let cells = 0;
  for (let i = 0; i < count; i++) {
    const texel = members[i];
    let cell = 0;
    while (cell < cells && (wholes[cell] !== plan.labels[texel] || brightTileOf(parts[cell]) !== brightTileOf(texel)))
      cell++;
    if (cell === cells) {
      wholes[cells] = plan.labels[texel];
      parts[cells++] = texel;
    }
    plan.labels[texel] = parts[cell];
  }
}

/** A tile in a shadow sees no key light, so the one around here that has most of its light from a key lends its own. */
function strongestKey(count: i32, outer: i32): i32 {
  let best = outer;
  for (let i = 0; i < count; i += KEY_STRIDE) {
    const key = 2 * patches.ofTexel[members[i]] + (outer & 1);
    if (best < 0 || keyShareOf(key) > keyShareOf(best)) best = key;
  }
  return best;
}

/** The rectangle's width and height, as multiples of the most that leaps in the light and a narrow chart allow. */
function coarsenessOf(block: Block, count: i32): v128 {
  const spansAcross = block.width === charts.width[block.chart];
  const spansDown = block.height === charts.height[block.chart];
  let fineness = scale(vector(0, spansAcross as f32, spansDown as f32), 1 / WIDEST_SPAN);
  for (let i = 0; i < count; i += KEY_STRIDE) fineness = upper(fineness, leaps.fineness[patches.ofTexel[members[i]]]);
  const sides = vector(0, block.width as f32, block.height as f32);
  return scale(mul(fineness, sides), sqrt(USUAL_TOLERANCE / plan.tolerance));
}

function planCells(block: Block, depth: i32, inherited: i32, outerLights: i32, outerOpening: i32): void {
  let count = 0;
  for (let place = 0; place < block.size; place++) if (isLit(block.texel(place))) members[count++] = block.texel(place);
  let area: f32 = 0;
  for (let i = 0; i < count; i++)
    area += shownArea(members[i], wOf(texels.origins[members[i]]), texels.weights[members[i]]);
  const size = area / (charts.texelSize[block.chart] * charts.texelSize[block.chart]);
  if (count > 1 && size * charts.budgets[block.chart] * charts.budgets[block.chart] > LEAST_CUT) {
    if (depth === 0) lookOutFrom(members, 0, count);
    const total = gatherProbes(block, count, depth, inherited);
    // Small cells are noisy, so it takes more to cut them again.
    const allowed = plan.tolerance / sqrt(size / 16);
    const blur = blurOf(block, depth, total);
    let excess = upper(scale(blur, 1 / allowed), turnOf(block, count));
    const around = xOf(plan.survey[patches.ofTexel[members[0]]]) + darknessOf(patches.ofTexel[members[0]]);
    if (largest(excess) <= 1) excess = tiltOf(block, around, largest(blur) > 0 ? allowed : OPEN_TILT * allowed);
    if (largest(excess) <= 1) excess = coarsenessOf(block, count);
    const lights = strongestKey(count, outerLights);
    const opening = strongestKey(count, outerOpening);
    for (let kind = 0; kind < 2 && largest(excess) <= 1; kind++) {
      const key = kind ? opening : lights;
      if (keyShareOf(key) > KEY_STEP * allowed) excess = shadowStepsIn(block, key, KEY_STEP * allowed);
    }
    const across: f32 = block.width > 1 ? yOf(excess) : 0;
    const down: f32 = block.height > 1 ? zOf(excess) : 0;
    if (max(across, down) > 1) {
      const half = halfAt(depth);
      const side = across > down ? block.width : block.height;
      for (let part = 0; part < 2; part++) {
        const size = part ? side - (side >> 1) : side >> 1;
        half.first = block.first + part * (side >> 1) * (across > down ? 1 : block.stride);
        half.chart = block.chart;
        half.width = across > down ? size : block.width;
        half.height = across > down ? block.height : size;
        planCells(half, depth + 1, total, lights, opening);
      }
      return;
    }
  }
  labelLit(block, plan.labels);
  partBrightTiles(count);
}

/** @job For each block. */
export function planBlock(index: i32): void {
  planCells(blockAt(index), 0, 0, -2, -1);
  dropOutlook();
}
