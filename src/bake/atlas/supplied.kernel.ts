// Keeps a lightmap layout that came with a mesh, as one island.
import { areaOf } from '../../compute/rays/surface.kernel';
import { largest, splat, sub, xOf, yOf } from '../../compute/vector.kernel';
import { claim, FREE } from './claims.kernel';
import { drawn, findOverlaid, overdrawn } from './overlap.kernel';
import { charts, density, growth } from './tables.kernel';
import { unitOf } from './topology.kernel';
import { boundUvs, moveUvs, setIsland, totalArea, uvAreaOf, uvHigh, uvLow } from './uvs.kernel';

// Why a layout is dropped.
/** @shared */
export const NO_AREA: u8 = 1;
/** @shared */
export const LITTLE_AREA: u8 = 2;
/** @shared */
export const OVERLAPPING: u8 = 3;
/** @shared */
export const TOO_LARGE: u8 = 4;

/** The share of a mesh that may have no area in the layout, or lie over another part. */
const TOLERATED: f32 = 0.002;
/** The side of the grid that finds overlaps, for a mesh of many triangles. */
const CHECK_SIZE: f32 = 512;
/** However small the mesh, its islands need a few texels each. */
const MIN_SIZE: f32 = 16;

// From the last `scaleTo`.
let width = 0;
let height = 0;

/** Scales the layout evenly, so that its longer side spans `size` texels. */
function scaleTo(start: i32, end: i32, size: f32): void {
  boundUvs(start, end);
  const extent = sub(uvHigh, uvLow);
  const factor = (size - 1) / largest(extent);
  moveUvs(start, end, uvLow, splat(factor), splat(0.5));
  width = min(size, ceil<f32>(xOf(extent) * factor - 1e-3) + 1) as i32;
  height = min(size, ceil<f32>(yOf(extent) * factor - 1e-3) + 1) as i32;
}

function reject(start: i32, reason: u8): i32 {
  growth.rejections[unitOf(start)] = reason;
  return start;
}

/**
 * Scales the layout of a unit, whose seeds are in order, to its coarsest texel size. It leaves out triangles that need
 * finer texels, or that lie across a barrier from larger ones. Returns the end of those that it took.
 */
export function keepLayout(start: i32, end: i32): i32 {
  let texelSize: f32 = 0;
  let lost: f32 = 0;
  for (let triangle = start; triangle < end; triangle++) {
    charts.order[triangle] = triangle;
    texelSize = max(texelSize, density.texelSizes[triangle]);
    if (!(uvAreaOf(triangle) > 0)) lost += areaOf(triangle);
  }
  const area = totalArea(start, end, false);
  if (lost > TOLERATED * area) return reject(start, NO_AREA);
  const checkSize = min(CHECK_SIZE, 64 + 8 * ceil(sqrt((end - start) as f32)));
  scaleTo(start, end, checkSize);
  const covered = totalArea(start, end, true);
  if (!(covered > 0.01 * ((width * height) as f32))) return reject(start, LITTLE_AREA);
  findOverlaid(start, end, width, height, splat(0), 0.5);
  memory.fill(growth.states.slot(start), FREE, end - start);
  if ((overdrawn as f32) > TOLERATED * (drawn as f32)) return reject(start, OVERLAPPING);
  const metres = (checkSize - 1) * sqrt(area / covered);
  const wanted = ceil(metres / texelSize) + 1;
  if (wanted > 1.1 * growth.maxSize) return reject(start, TOO_LARGE);
  const size = min(growth.maxSize, max(MIN_SIZE, wanted));
  scaleTo(start, end, size);
  // A triangle that starts a chart of its own later must not pass for this one's seed.
  for (let at = start; at < end; at++)
    if (density.texelSizes[growth.seeds[at]] === texelSize) claim(-2 - start, growth.seeds[at]);
  let kept = start;
  for (let triangle = start; triangle < end; triangle++)
    if (growth.states[triangle] !== FREE) charts.order[kept++] = triangle;
  setIsland(start, kept, width, height, metres / (size - 1));
  return kept;
}
