// Finds the texels that lie inside other geometry. Their darkness must not bleed out, nor their area join a tile.

import { reserve } from '../../compute/arrays.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { anyHas } from './blocks.kernel';
import { abutsHollow, isEnclosed, LITTLE_DOUBT, MUCH_DOUBT, RAYS, seesBacks, seesLight } from './enclosure.kernel';
import { labelLit, labelWhere, listLabelled, nextRegion } from './regions.kernel';
import { charts, exposure, texels } from './tables.kernel';
import {
  BLOCK_SIZE,
  BLOCKED_ABOVE,
  BLOCKED_DOWN,
  BLOCKED_RIGHT,
  Block,
  BURIED,
  blockAt,
  COVERED,
  CUT,
  columnOf,
  ENCLOSED,
  isSensor,
  planeOf,
  rowOf,
  texelAt,
} from './texel.kernel';

/** The texels of a region that are tested. */
const WITNESSES = 3;
/** Texels of a block that is worth sampling as a whole. */
const LARGE = 64;
/** In texels: a hollow thing as thin as this is a slab, and no room turned inside out. */
const SLAB: f32 = 8;
/** In radii of the scene: lamps lie nearer than this, and the landmarks of suns further. */
const LAMPS: f32 = 50;

const list = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);

/** See `isEnclosed`. */
export function isTexelEnclosed(chart: i32, texel: i32, allowed: i32, enough: i32): bool {
  return isEnclosed(
    texels.origins[texel],
    planeOf(texels.faces[texel]),
    charts.texelSize[chart],
    texel,
    allowed,
    enough,
  );
}

/** See `seesBacks`. */
export function seesBacksFrom(chart: i32, texel: i32): bool {
  return seesBacks(texels.origins[texel], planeOf(texels.faces[texel]), charts.texelSize[chart], texel);
}

/** Whether any link is blocked in a rectangle of texels, or so near that the fill could carry its light across. */
function isNearBlockedLink(chart: i32, first: i32, width: i32, height: i32): bool {
  const left = columnOf(chart, first);
  const top = rowOf(chart, first);
  const blocked = BLOCKED_RIGHT | BLOCKED_DOWN | BLOCKED_ABOVE;
  return anyHas(texels.links, blocked, chart, left - 2, top - 2, left + width + 1, top + height + 1);
}

function witness(count: i32, index: i32): i32 {
  return list[((2 * index + 1) * count) / (2 * WITNESSES)];
}

/** Whether every third diagonal of a block is enclosed. No opening worth a texel's light fits between those. */
function isAllEnclosed(block: Block): bool {
  for (let y = 0; y < block.height; y++) {
    for (let x = y % 3; x < block.width; x += 3)
      if (!isTexelEnclosed(block.chart, block.first + y * block.stride + x, LITTLE_DOUBT, 2)) return false;
  }
  return true;
}

/** @job For each block. Nothing stands within a region, so a few texels tell whether it needs a closer look. */
export function encloseBlock(index: i32): void {
  const block = blockAt(index);
  const chart = block.chart;
  const divided = isNearBlockedLink(chart, block.first, block.width, block.height);
  labelWhere(block, texels.regions, COVERED | ENCLOSED, COVERED);
  for (let root = nextRegion(block, -1); root >= 0; root = nextRegion(block, root)) {
    if (isSensor(root)) continue;
    const count = listLabelled(block, texels.regions, root, list);
    let enclosed = seesBacksFrom(chart, witness(count, 0));
    for (let i = 0; enclosed && i < min(count, WITNESSES); i++)
      enclosed = isTexelEnclosed(chart, witness(count, i), LITTLE_DOUBT, i ? 4 : RAYS);
    if (enclosed && !divided && count === block.size && count > LARGE && isAllEnclosed(block)) {
      for (let i = 0; i < count; i++) texels.states[list[i]] |= ENCLOSED;
      continue;
    }
    for (let i = 0; i < count && (enclosed || divided); i++) {
      const texel = list[i];
      const near = divided && isNearBlockedLink(chart, texel, 1, 1);
      if (!enclosed && !(near && seesBacksFrom(chart, texel))) continue;
      if (isTexelEnclosed(chart, texel, near ? MUCH_DOUBT : LITTLE_DOUBT, enclosed ? 2 : RAYS / 2))
        texels.states[texel] |= ENCLOSED;
    }
  }
}

/** Whether a light shines on a texel. A sun that gets in through the open side of a slab does not count. */
function isShoneOn(chart: i32, texel: i32): bool {
  const origin = texels.origins[texel];
  const plane = planeOf(texels.faces[texel]);
  if (!seesLight(origin, plane, texel, Infinity)) return false;
  return (
    !abutsHollow(origin, plane, charts.texelSize[chart], texel, SLAB) ||
    seesLight(origin, plane, texel, LAMPS * triangles.radius)
  );
}

/** Lists the region of enclosed texels that starts at `root`, and returns their number, negated if a light sees them. */
function listEnclosed(block: Block, root: i32): i32 {
  if (texels.regions[root] !== root) return 0;
  const count = listLabelled(block, texels.regions, root, list);
  for (let i = 0; i < min(count, WITNESSES); i++) {
    if (isShoneOn(block.chart, witness(count, i))) return -count;
  }
  return count;
}

/** @job For each block. A region that a light shines on is not buried, though it be in a room turned inside out. */
export function buryBlock(index: i32): void {
  const block = blockAt(index);
  const left = columnOf(block.chart, block.first);
  const top = rowOf(block.chart, block.first);
  // Its regions are then as `encloseBlock` left them.
  if (!anyHas(texels.states, ENCLOSED | BURIED | CUT, block.chart, left, top, left + block.width, top + block.height))
    return;
  labelWhere(block, texels.regions, ENCLOSED, ENCLOSED);
  for (let place = 0; place < block.size; place++) {
    for (let i = 0, count = listEnclosed(block, block.texel(place)); i < count; i++) texels.states[list[i]] |= BURIED;
  }
  labelLit(block, texels.regions);
}

/** @job For each block: counts the buried texels that a light can now see. */
export function countUnearthed(index: i32): void {
  const block = blockAt(index);
  labelWhere(block, texels.regions, ENCLOSED, ENCLOSED);
  for (let place = 0; place < block.size; place++) {
    const root = block.texel(place);
    const count = listEnclosed(block, root);
    if (count < 0 && texels.states[root] & BURIED) atomic.add<i32>(exposure.unearthed.slot(0), -count);
  }
  labelLit(block, texels.regions);
}

/** Whether anything divides the four texels from this column and row. */
function isDivided(chart: i32, column: i32, row: i32): bool {
  for (let corner = 0; corner < 4; corner++) {
    const texel = texelAt(chart, column + (corner & 1), row + (corner >> 1));
    if (texel < 0) continue;
    const inward = (corner & 1 ? 0 : BLOCKED_RIGHT) | (corner & 2 ? 0 : BLOCKED_DOWN);
    if (texels.links[texel] & inward || texels.states[texel] & BURIED) return true;
  }
  return false;
}

/** @job For each block: marks the texels beside a blocked link or a buried texel as cut. */
export function finishBlock(index: i32): void {
  const block = blockAt(index);
  const left = columnOf(block.chart, block.first);
  const top = rowOf(block.chart, block.first);
  const right = left + block.width + 1;
  const bottom = top + block.height + 1;
  const blocked = anyHas(texels.links, BLOCKED_RIGHT | BLOCKED_DOWN, block.chart, left - 1, top - 1, right, bottom);
  if (!blocked && !anyHas(texels.states, BURIED, block.chart, left - 1, top - 1, right, bottom)) return;
  for (let row = -1; row < block.height; row++) {
    for (let column = -1; column < block.width; column++) {
      if (!isDivided(block.chart, left + column, top + row)) continue;
      for (let y = max(row, 0); y < min(row + 2, block.height); y++) {
        for (let x = max(column, 0); x < min(column + 2, block.width); x++) {
          texels.states[block.first + y * block.stride + x] |= CUT;
        }
      }
    }
  }
}
