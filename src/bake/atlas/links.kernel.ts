// Finds what stands on a chart: which neighbouring texels can see each other, and which lie under another surface.

import { unfocus } from '../../compute/rays/focus.kernel';
import { hitDistance, hitFace, hitTriangle, SOLID } from '../../compute/rays/hit.kernel';
import {
  areaOf,
  cornerOf,
  hasAlpha,
  hasTrait,
  landingAt,
  MIRRORS,
  marginOf,
  opacityAt,
  REFRACTS,
} from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit, transmittanceBetween } from '../../compute/rays/traverse.kernel';
import { add, addScaled, cross, dot, length, normalize, scale, sub, tangentOf, wOf } from '../../compute/vector.kernel';
import { CLUTTERED, focusOnBlock, surveyBlock, WALLED } from './blocks.kernel';
import { isUnderLid } from './enclosure.kernel';
import { charts, texels } from './tables.kernel';
import {
  BLOCKED_ABOVE,
  BLOCKED_DOWN,
  BLOCKED_RIGHT,
  Block,
  BURIED,
  blockAt,
  CUT,
  chartAxis,
  columnOf,
  ENCLOSED,
  neighbourOf,
  OPEN_DOWN,
  OPEN_RIGHT,
  OVERHUNG,
  PARTIAL,
  planeOf,
  rowOf,
} from './texel.kernel';

/** The least share of a texel that counts as surface, so that no tile is empty. */
export const LEAST_OPACITY: f32 = 1e-3;
/** The same for a mirror or a solid, which may be a lake that is vast beside all that its light lands on. */
const LEAST_LANDING: f32 = 1e-6;
/** In texels. */
const SLIVER: f32 = 0.004;

/**
 * Whether there is a way between two points just above the surface. Over a bulge it has two legs, since a straight line
 * that was raised to clear it could end beyond a wall.
 */
export function isClear(a: v128, faceA: i32, b: v128, faceB: i32): bool {
  const planeA = planeOf(faceA);
  const planeB = planeOf(faceB);
  const span = sub(b, a);
  const bulge = max(-dot(span, planeA), dot(span, planeB));
  const legs = bulge <= marginOf(faceA >> 1) / 2 ? 1 : 2;
  let end = b;
  if (legs > 1)
    end = addScaled(addScaled(a, span, 0.5), normalize(add(planeA, planeB)), 0.75 * bulge + 0.05 * length(span));
  // A GPU compiles a whole traversal for each call, so there is one.
  for (let leg = 0; leg < legs; leg++) if (transmittanceBetween(leg ? b : a, end) <= 0.5) return false;
  return true;
}

function areClear(a: i32, b: i32): bool {
  return isClear(texels.origins[a], texels.faces[a], texels.origins[b], texels.faces[b]);
}

/** Whether two texels are of one surface and near each other. In a supplied layout, neighbours need not be. */
function areAdjacent(a: i32, b: i32, chart: i32): bool {
  if (triangles.surface[texels.faces[a] >> 1] !== triangles.surface[texels.faces[b] >> 1]) return false;
  const near = length(sub(texels.origins[a], texels.origins[b])) < 4 * charts.texelSize[chart];
  return near && dot(planeOf(texels.faces[a]), planeOf(texels.faces[b])) > 0.3;
}

/** Whether a run of texels is all there, with its origins in one line on one plane. */
function isStraight(first: i32, step: i32, count: i32): bool {
  if (texels.faces[first] < 0) return false;
  const start = texels.origins[first];
  const span = sub(texels.origins[first + count * step], start);
  const margin = marginOf(texels.faces[first] >> 1) / 2;
  if (abs(dot(span, planeOf(texels.faces[first]))) > margin) return false;
  for (let i = 1; i <= count; i++) {
    const face = texels.faces[first + i * step];
    if (face < 0 || triangles.surface[face >> 1] !== triangles.surface[texels.faces[first] >> 1]) return false;
    const off = sub(texels.origins[first + i * step], addScaled(start, span, (i as f32) / (count as f32)));
    if (dot(off, off) > margin * margin) return false;
  }
  return true;
}

/** Sets the links from `count` texels in a line to the next of each. One ray clears a whole straight run. */
function linkRun(chart: i32, first: i32, step: i32, count: i32, open: u8, blocked: u8): void {
  if (count < 1) return;
  const last = first + count * step;
  if (count === 1) {
    if (texels.faces[first] < 0 || texels.faces[last] < 0) return;
    texels.links[first] |= areAdjacent(first, last, chart) && areClear(first, last) ? open : blocked;
  } else if (isStraight(first, step, count) && areClear(first, last)) {
    for (let texel = first; texel < last; texel += step) texels.links[texel] |= open;
  } else {
    const half = count >> 1;
    linkRun(chart, first, step, half, open, blocked);
    linkRun(chart, first + half * step, step, count - half, open, blocked);
  }
}

/** The chart that a ray meets, going down onto a point from `height` above it; -1 for an unlit back, -2 for none. */
function chartBelow(point: v128, plane: v128, height: f32, depth: f32): i32 {
  if (!nearestHit(addScaled(point, plane, height), scale(plane, -1), height + depth, SOLID)) return -2;
  return charts.ofFace[hitFace()];
}

/** Whether the surface may run on, beyond something that stands between an edge texel's origin and the chart's border. */
function overhangs(chart: i32, texel: i32): bool {
  const face = texels.faces[texel];
  const margin = marginOf(face >> 1);
  for (let side = 1; side < 9; side += 2) {
    const neighbour = neighbourOf(chart, texel, side);
    if (neighbour >= 0 && texels.faces[neighbour] >= 0) continue;
    const step = scale(chartAxis(face >> 1, (side === 1 || side === 7) as i32), side < 4 ? -1 : 1);
    const direction = normalize(step);
    if (!nearestHit(texels.origins[texel], direction, length(step), SOLID)) continue;
    if (charts.flanked[face >> 1]) return true;
    const beyond = addScaled(texels.origins[texel], direction, hitDistance + 2 * margin);
    if (chartBelow(beyond, planeOf(face), 0, 3 * margin) === chart) return true;
  }
  return false;
}

/** Whether another surface lies on a texel's own, or within a texel above it. */
function isOverlaid(chart: i32, texel: i32): bool {
  const face = texels.faces[texel];
  const found = chartBelow(texels.origins[texel], planeOf(face), charts.texelSize[chart], marginOf(face >> 1) * 3);
  return found === -2 || hitTriangle !== face >> 1;
}

/** Whether a point lies so near a wall that rounding decides which side of it a ray is on. */
export function touchesWall(origin: v128, plane: v128, texelSize: f32): bool {
  for (let turn = 0; turn < 2; turn++) {
    const axis = turn ? tangentOf(plane) : cross(plane, tangentOf(plane));
    if (!nearestHit(addScaled(origin, axis, -SLIVER * texelSize), axis, 2 * SLIVER * texelSize, SOLID)) continue;
    if (abs(dot(triangles.planes[hitTriangle], plane)) < 0.95) return true;
  }
  return false;
}

/** Whether a texel is sampled on a sliver that touches a wall. */
function isSqueezed(chart: i32, texel: i32): bool {
  const size = charts.texelSize[chart];
  const triangle = texels.faces[texel] >> 1;
  const side = length(sub(cornerOf(triangle, 1), cornerOf(triangle, 0)));
  const longer = max(side, length(sub(cornerOf(triangle, 2), cornerOf(triangle, 0))));
  if (min(wOf(texels.origins[texel]) / size, areaOf(triangle) / longer) > 4 * SLIVER * size) return false;
  return touchesWall(texels.origins[texel], planeOf(texels.faces[texel]), size);
}

// Of the last triangle that was weighed, if it is the same all over: the share of light that lands, and the least that counts.
let weighed = -1;
let landing: f32 = 0;
let least: f32 = 0;

/** Weighs a texel by the light that can meet it, when this share gets past any face that coincides. @inline */
function weigh(texel: i32, share: f32): void {
  const triangle = texels.faces[texel] >> 1;
  if (triangle !== weighed) {
    weighed = hasAlpha(triangle) ? -1 : triangle;
    landing = landingAt(triangle, texels.u[texel], texels.v[texel]);
    least = hasTrait(triangle, MIRRORS | REFRACTS) ? LEAST_LANDING : LEAST_OPACITY;
  }
  texels.weights[texel] = wOf(texels.origins[texel]) * max(share * landing, least);
}

/** Weighs a texel, and notes what lies close over it or cuts it. */
function probeTexel(chart: i32, texel: i32, suspect: bool): void {
  const face = texels.faces[texel];
  let share: f32 = 1;
  if (suspect && isOverlaid(chart, texel)) {
    // Of two faces that coincide, rays only ever meet one.
    const winner = chartBelow(texels.origins[texel], planeOf(face), 0, marginOf(face >> 1) * 3);
    if (winner >= 0 && winner !== chart) share = 1 - opacityAt(hitTriangle, 1.0 / 3, 1.0 / 3);
    texels.links[texel] |= OVERHUNG;
    if (isUnderLid(texels.origins[texel], face, charts.texelSize[chart])) {
      texels.links[texel] |= BLOCKED_ABOVE;
      texels.states[texel] |= ENCLOSED;
    }
  }
  weigh(texel, share);
  if (!(texels.states[texel] & PARTIAL)) return;
  if (isSqueezed(chart, texel)) texels.states[texel] |= BURIED;
  else if (overhangs(chart, texel)) texels.states[texel] |= CUT;
}

/** Probes a block of up to four by four texels. One texel in each row and column tells whether the rest need it. */
function probeBlock(block: Block, left: i32, top: i32): void {
  const corner = block.first + top * block.stride + left;
  const width = min(4, block.width - left);
  const height = min(4, block.height - top);
  let suspect = width * height <= 4;
  for (let i = 0; i < 4 && !suspect; i++) {
    const texel = corner + min(i, height - 1) * block.stride + min((0b10_00_11_01 >> (2 * i)) & 3, width - 1);
    suspect = texels.faces[texel] < 0 || isOverlaid(block.chart, texel);
  }
  for (let y = 0; y < height; y++) {
    for (let texel = corner + y * block.stride, end = texel + width; texel < end; texel++) {
      if (texels.faces[texel] >= 0) probeTexel(block.chart, texel, suspect);
    }
  }
}

/** Does what the rays would, where none could find anything but a wall beyond the chart. */
function linkOpen(block: Block, across: i32, down: i32, walled: bool): void {
  const stride = block.stride;
  for (let y = 0; y < block.height; y++) {
    for (let x = 0, texel = block.first + y * stride; x < block.width; x++, texel++) {
      if (texels.faces[texel] < 0) continue;
      const right = x < across ? linkOf(texel, texel + 1, OPEN_RIGHT, BLOCKED_RIGHT) : 0;
      const below = y < down ? linkOf(texel, texel + stride, OPEN_DOWN, BLOCKED_DOWN) : 0;
      texels.links[texel] = right | below;
      weigh(texel, 1);
      if (!walled || !(texels.states[texel] & PARTIAL)) continue;
      if (isSqueezed(block.chart, texel)) texels.states[texel] |= BURIED;
      else if (charts.flanked[texels.faces[texel] >> 1] && overhangs(block.chart, texel)) texels.states[texel] |= CUT;
    }
  }
}

function linkOf(a: i32, b: i32, open: u8, blocked: u8): u8 {
  if (texels.faces[b] < 0) return 0;
  if (texels.faces[a] === texels.faces[b]) return open;
  return areAdjacent(a, b, charts.ofFace[texels.faces[a]]) ? open : blocked;
}

/** @job For each block. */
export function linkBlock(index: i32): void {
  const block = blockAt(index);
  if (!focusOnBlock(block)) return;
  const chart = block.chart;
  const across = min(block.width, block.stride - 1 - columnOf(chart, block.first));
  const down = min(block.height, charts.height[chart] - 1 - rowOf(chart, block.first));
  weighed = -1;
  const around = surveyBlock(block);
  if (around !== CLUTTERED) linkOpen(block, across, down, around === WALLED);
  else {
    for (let row = 0; row < block.height; row++)
      linkRun(chart, block.first + row * block.stride, 1, across, OPEN_RIGHT, BLOCKED_RIGHT);
    for (let column = 0; column < block.width; column++)
      linkRun(chart, block.first + column, block.stride, down, OPEN_DOWN, BLOCKED_DOWN);
    for (let top = 0; top < block.height; top += 4) {
      for (let left = 0; left < block.width; left += 4) probeBlock(block, left, top);
    }
  }
  unfocus();
}
