// Finds the texels that lie inside other geometry. Their darkness must not bleed out, nor their area join a tile.
import { Ints } from '../../compute/arrays.kernel';
import { charts, exposure, landmarks, texels, thread, triangles } from '../../compute/data.kernel';
import { isSeeThrough, marginOf } from '../../compute/rays/surface.kernel';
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
import {
  BLOCKED_DOWN,
  BLOCKED_RIGHT,
  BURIED,
  COVERED,
  CUT,
  columnOf,
  ENCLOSED,
  isLit,
  isSensor,
  MURKY,
  planeOf,
  rowOf,
  squareAt,
  texelAt,
} from './texel.kernel';

const RAYS = 16;
/** The texels of a region that are tested. */
const WITNESSES = 3;
const MAX_LIGHTS = 64;
const UNSHADOWED = -2;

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

function witness(list: Ints, count: i32, index: i32): i32 {
  return list[((2 * index + 1) * count) / (2 * WITNESSES)];
}

/** Job, for each square. Nothing stands within a region, so a few texels tell whether it needs a closer look. */
export function encloseSquare(index: i32): void {
  const square = squareAt(index);
  const list = changetype<Ints>(thread.work);
  labelWhere(square, texels.regions, COVERED | ENCLOSED, COVERED);
  for (let place = 0; place < square.size; place++) {
    const root = square.texel(place);
    if (texels.regions[root] !== root || isSensor(root)) continue;
    const count = listLabelled(square, texels.regions, root, list);
    let enclosed = true;
    for (let i = 0; enclosed && i < min(count, WITNESSES); i++) enclosed = isEnclosed(witness(list, count, i));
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
    if (landmarks.owners[mark] === UNSHADOWED && !nearestHit(origin, plane, triangles.radius / 3, SOLID)) return true;
    if (transmittanceBetween(origin, position) > 0) return true;
  }
  return false;
}

/**
 * Job, for each square. A region that a light shines on is not buried, though it be in a room turned inside out.
 * Given `exposure`, it changes nothing, and only counts the buried texels that a light can now see.
 */
export function exposeSquare(index: i32): void {
  const square = squareAt(index);
  const list = changetype<Ints>(thread.work);
  labelWhere(square, texels.regions, ENCLOSED, ENCLOSED);
  for (let place = 0; place < square.size; place++) {
    const root = square.texel(place);
    if (texels.regions[root] !== root) continue;
    const count = listLabelled(square, texels.regions, root, list);
    let buried = true;
    for (let i = 0; buried && i < min(count, WITNESSES); i++) buried = !seesLight(witness(list, count, i));
    if (!exposure.unearthed.exists) for (let i = 0; buried && i < count; i++) texels.states[list[i]] |= BURIED;
    else if (!buried && texels.states[root] & BURIED) atomic.add<i32>(exposure.unearthed.address(0), count);
  }
  labelLit(square, texels.regions);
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

/** Job, for each square: marks the texels beside a blocked link or a buried texel as cut, and some of those as murky. */
export function finishSquare(index: i32): void {
  const square = squareAt(index);
  const left = columnOf(square.chart, square.first);
  const top = rowOf(square.chart, square.first);
  for (let row = -1; row < square.height; row++) {
    for (let column = -1; column < square.width; column++) {
      if (!isDivided(square.chart, left + column, top + row)) continue;
      for (let y = max(row, 0); y < min(row + 2, square.height); y++) {
        for (let x = max(column, 0); x < min(column + 2, square.width); x++) {
          texels.states[square.first + y * square.stride + x] |= CUT;
        }
      }
    }
  }
  for (let place = 0; place < square.size; place++) {
    const texel = square.texel(place);
    if (texels.states[texel] & CUT && isLit(texel) && isMurky(texel)) texels.states[texel] |= MURKY;
  }
}
