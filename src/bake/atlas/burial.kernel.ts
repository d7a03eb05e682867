// Finds the texels that lie inside other geometry. Their darkness must not bleed out, nor their area join a tile.

import { reserve } from '../../compute/arrays.kernel';
import { anyHas, anyInBlock } from './blocks.kernel';
import { isEnclosed, LITTLE_DOUBT, MUCH_DOUBT, RAYS, seesBacks, seesLight } from './enclosure.kernel';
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
  OVERHUNG,
  planeOf,
  rowOf,
  texelAt,
} from './texel.kernel';

/** The texels of a region that are tested. */
const WITNESSES = 3;
/** In a region of more texels than this, only one in five starts a search for pockets. */
const FEW = 8;
const BLOCKED = BLOCKED_RIGHT | BLOCKED_DOWN | BLOCKED_ABOVE;

const list = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);
/** For each place of the block in hand. */
const searched = reserve<u8>(BLOCK_SIZE * BLOCK_SIZE);

/** See `isEnclosed`. */
function isTexelEnclosed(chart: i32, texel: i32, allowed: i32, enough: i32): bool {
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
function seesBacksFrom(chart: i32, texel: i32): bool {
  return seesBacks(texels.origins[texel], planeOf(texels.faces[texel]), charts.texelSize[chart], texel);
}

/** Whether such a link is so near a texel that the fill could carry its light across. */
function isNearLink(bits: u8, chart: i32, texel: i32): bool {
  const column = columnOf(chart, texel);
  const row = rowOf(chart, texel);
  return anyHas(texels.links, bits, chart, column - 2, row - 2, column + 2, row + 2);
}

function witness(count: i32, index: i32): i32 {
  return list[((2 * index + 1) * count) / (2 * WITNESSES)];
}

/** Whether a texel is unlike its region. In an open one, it can be enclosed only near a contact or under something. */
function isPocket(chart: i32, texel: i32): bool {
  const near = isNearLink(BLOCKED, chart, texel);
  const allowed = near ? MUCH_DOUBT : LITTLE_DOUBT;
  if (texels.states[texel] & ENCLOSED) return !isTexelEnclosed(chart, texel, allowed, 2);
  if (!(near || texels.links[texel] & OVERHUNG) || !seesBacksFrom(chart, texel)) return false;
  return isTexelEnclosed(chart, texel, allowed, RAYS / 2);
}

/** Turns the verdict on the pocket of a region that a place of the block lies in, if any. */
function fillPocket(block: Block, root: i32, x: i32, y: i32): void {
  if (min(x, y) < 0 || x >= block.width || y >= block.height || searched[y * block.width + x]) return;
  const texel = block.first + y * block.stride + x;
  if (texels.regions[texel] !== root) return;
  searched[y * block.width + x] = 1;
  if (!isPocket(block.chart, texel)) return;
  texels.states[texel] ^= ENCLOSED;
  for (let i = 0; i < 9; i++) fillPocket(block, root, x + (i % 3) - 1, y + i / 3 - 1);
}

/** The searches start a knight's move apart, so every line of texels soon comes to one; and all along the edge of a lid. */
function findPockets(block: Block, root: i32, count: i32): void {
  const left = columnOf(block.chart, block.first);
  const top = rowOf(block.chart, block.first);
  const lidded = anyInBlock(texels.links, BLOCKED_ABOVE, block, 1);
  for (let i = 0; i < count; i++) {
    const y = (list[i] - block.first) / block.stride;
    const x = list[i] - block.first - y * block.stride;
    const beside =
      lidded && anyHas(texels.links, BLOCKED_ABOVE, block.chart, left + x - 1, top + y - 1, left + x + 2, top + y + 2);
    if (beside || count <= FEW || (x + 2 * y) % 5 === 0) fillPocket(block, root, x, y);
  }
}

/** @job For each block. Nothing stands within a region, so a few texels give the verdict for all but its pockets. */
export function encloseBlock(index: i32): void {
  const block = blockAt(index);
  const chart = block.chart;
  const doubtful = anyInBlock(texels.links, BLOCKED | OVERHUNG, block, 2);
  memory.fill(searched.slot(0), 0, block.size);
  labelWhere(block, texels.regions, COVERED | ENCLOSED, COVERED);
  for (let root = nextRegion(block, -1); root >= 0; root = nextRegion(block, root)) {
    if (isSensor(root)) continue;
    const count = listLabelled(block, texels.regions, root, list);
    let enclosed = seesBacksFrom(chart, witness(count, 0));
    for (let i = 0; enclosed && i < min(count, WITNESSES); i++)
      enclosed = isTexelEnclosed(chart, witness(count, i), LITTLE_DOUBT, i ? 4 : RAYS);
    for (let i = 0; enclosed && i < count; i++) texels.states[list[i]] |= ENCLOSED;
    if (enclosed || doubtful) findPockets(block, root, count);
  }
}

/** Lists the region of enclosed texels that starts at `root`, and returns their number, negated if a light sees them. */
function listEnclosed(block: Block, root: i32): i32 {
  const count = listLabelled(block, texels.regions, root, list);
  for (let i = 0; i < min(count, WITNESSES); i++) {
    const texel = witness(count, i);
    const size = charts.texelSize[block.chart];
    // A light that only slants in under the edge of a sheet leaves the rest of it buried.
    const highest: f32 = isNearLink(BLOCKED_ABOVE, block.chart, texel) ? size : Infinity;
    if (seesLight(texels.origins[texel], planeOf(texels.faces[texel]), size, texel, highest)) return -count;
  }
  return count;
}

/** @job For each block. A region that a light shines on is not buried, though it be in a room turned inside out. */
export function buryBlock(index: i32): void {
  const block = blockAt(index);
  // Its regions are then as `encloseBlock` left them.
  if (!anyInBlock(texels.states, ENCLOSED | BURIED | CUT, block, 0)) return;
  labelWhere(block, texels.regions, ENCLOSED, ENCLOSED);
  for (let root = nextRegion(block, -1); root >= 0; root = nextRegion(block, root)) {
    for (let i = 0, count = listEnclosed(block, root); i < count; i++) texels.states[list[i]] |= BURIED;
  }
  labelLit(block, texels.regions);
}

/** @job For each block: counts the buried texels that a light can now see. */
export function countUnearthed(index: i32): void {
  const block = blockAt(index);
  labelWhere(block, texels.regions, ENCLOSED, ENCLOSED);
  for (let root = nextRegion(block, -1); root >= 0; root = nextRegion(block, root)) {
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
  if (!anyInBlock(texels.links, BLOCKED_RIGHT | BLOCKED_DOWN, block, 1) && !anyInBlock(texels.states, BURIED, block, 1))
    return;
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
