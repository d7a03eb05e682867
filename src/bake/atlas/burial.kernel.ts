// Finds the texels that lie inside other geometry. Their darkness must not bleed out, nor their area join a tile.
import { reserve } from '../../compute/arrays.kernel';
import { isSeeThrough, marginOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  hitBack,
  hitDistance,
  hitIsPaired,
  hitTriangle,
  nearestHit,
  SOLID,
  transmittanceBetween,
} from '../../compute/rays/traverse.kernel';
import { cosineDirection, hash, sobolU, sobolV } from '../../compute/sampling.kernel';
import { addScaled, dot, sub } from '../../compute/vector.kernel';
import { labelLit, labelWhere, listLabelled } from './regions.kernel';
import { charts, exposure, landmarks, texels } from './tables.kernel';
import {
  BLOCK_SIZE,
  BLOCKED_DOWN,
  BLOCKED_RIGHT,
  Block,
  BURIED,
  blockAt,
  COVERED,
  CUT,
  columnOf,
  ENCLOSED,
  isLit,
  isSensor,
  MURKY,
  planeOf,
  rowOf,
  texelAt,
} from './texel.kernel';

const RAYS = 16;
/** The texels of a region that are tested. */
const WITNESSES = 3;
const MAX_LIGHTS = 64;
/** The owner of a landmark that lies on no surface, and of one that is a light without shadows. @shared */
export const FREE_LANDMARK = -1;
/** @shared */
export const UNSHADOWED_LANDMARK = -2;

const list = reserve<i32>(BLOCK_SIZE * BLOCK_SIZE);

/** Whether the last hit is a back that takes no light. */
export function hitIsUnlit(): bool {
  return charts.ofFace[2 * hitTriangle + (hitBack as i32)] < 0 && !isSeeThrough(hitTriangle);
}

/** Whether a ray that has just met a front goes on through whole objects to meet an unmatched back. */
function leavesSolid(start: v128, direction: v128): bool {
  let origin = start;
  for (let depth = hitIsPaired() ? 0 : 1, step = 0; step < 6; step++) {
    origin = addScaled(origin, direction, hitDistance + 2 * marginOf(hitTriangle));
    if (!nearestHit(origin, direction, Infinity, SOLID)) return false;
    if (!hitIsPaired()) depth += hitBack ? -1 : 1;
    if (depth < 0) return true;
  }
  return false;
}

function rayFrom(texel: i32, ray: i32): v128 {
  return cosineDirection(planeOf(texels.faces[texel]), sobolU(ray, hash(texel)), sobolV(ray, hash(~texel)));
}

/**
 * Whether all rays but one meet backs. A minority may instead meet what touches or reaches into the same solid.
 * If the first `enough` rays all meet backs, that settles it.
 */
export function isEnclosed(texel: i32, enough: i32 = RAYS): bool {
  const origin = texels.origins[texel];
  let fronts = 0;
  let open = 0;
  for (let ray = 0; ray < RAYS && open < 2 && (ray < enough || fronts > 0); ray++) {
    const direction = rayFrom(texel, ray);
    if (!nearestHit(origin, direction, Infinity, SOLID)) return false;
    if (hitIsUnlit()) continue;
    const paired = hitIsPaired();
    const within = leavesSolid(origin, direction);
    if (!(paired && within) && (++fronts > (RAYS * 2) / 3 || !(paired || within))) open++;
  }
  return open < 2;
}

/**
 * Whether a texel sees many backs and few fronts, as it would inside a solid that has faces missing. It may also lie
 * behind a lone sheet; but engines do not draw backs, so there too the other side is the one to get right.
 */
function isMurky(texel: i32): bool {
  let backs = 0;
  let fronts = 0;
  for (let ray = 0; ray < RAYS; ray++) {
    if (ray === RAYS / 4 && backs === 0) return false;
    const direction = rayFrom(texel, ray);
    if (!nearestHit(texels.origins[texel], direction, Infinity, SOLID)) continue;
    if (hitIsUnlit()) backs++;
    else if (backs === 0 || !leavesSolid(texels.origins[texel], direction)) fronts++;
  }
  return 4 * backs >= RAYS && 2 * backs >= 3 * fronts;
}

function witness(count: i32, index: i32): i32 {
  return list[((2 * index + 1) * count) / (2 * WITNESSES)];
}

/** @job For each block. Nothing stands within a region, so a few texels tell whether it needs a closer look. */
export function encloseBlock(index: i32): void {
  const block = blockAt(index);
  labelWhere(block, texels.regions, COVERED | ENCLOSED, COVERED);
  for (let place = 0; place < block.size; place++) {
    const root = block.texel(place);
    if (texels.regions[root] !== root || isSensor(root)) continue;
    const count = listLabelled(block, texels.regions, root, list);
    let enclosed = true;
    for (let i = 0; enclosed && i < min(count, WITNESSES); i++) enclosed = isEnclosed(witness(count, i));
    for (let i = 0; enclosed && i < count; i++) if (isEnclosed(list[i], 2)) texels.states[list[i]] |= ENCLOSED;
  }
}

function seesLight(texel: i32): bool {
  const origin = texels.origins[texel];
  const plane = planeOf(texels.faces[texel]);
  const step = landmarks.lights / MAX_LIGHTS + 1;
  for (let mark = (hash(texel) % (step as u32)) as i32; mark < landmarks.lights; mark += step) {
    const position = landmarks.positions[mark];
    if (dot(sub(position, origin), plane) <= 0) continue;
    // A light without shadows reaches everywhere, but only matters under something as large as a sky dome.
    if (landmarks.owners[mark] === UNSHADOWED_LANDMARK && !nearestHit(origin, plane, triangles.radius / 3, SOLID))
      return true;
    if (transmittanceBetween(origin, position) > 0) return true;
  }
  return false;
}

/** Lists the region of enclosed texels that starts at `root`, and returns their number, negated if a light sees them. */
function listEnclosed(block: Block, root: i32): i32 {
  if (texels.regions[root] !== root) return 0;
  const count = listLabelled(block, texels.regions, root, list);
  for (let i = 0; i < min(count, WITNESSES); i++) if (seesLight(witness(count, i))) return -count;
  return count;
}

/** @job For each block. A region that a light shines on is not buried, though it be in a room turned inside out. */
export function buryBlock(index: i32): void {
  const block = blockAt(index);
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

/** @job For each block: marks the texels beside a blocked link or a buried texel as cut, and some of those as murky. */
export function finishBlock(index: i32): void {
  const block = blockAt(index);
  const left = columnOf(block.chart, block.first);
  const top = rowOf(block.chart, block.first);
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
  for (let place = 0; place < block.size; place++) {
    const texel = block.texel(place);
    if (texels.states[texel] & CUT && isLit(texel) && isMurky(texel)) texels.states[texel] |= MURKY;
  }
}
