// Where a cell's rays are worth most. The form factors of the tiles around it list what it can see and how bright
// that is, so a sunlit patch or a small window draws rays that would seldom find it by chance.

import { reserve } from '../../compute/arrays.kernel';
import { fromDisc } from '../../compute/sampling.kernel';
import { clamp, cross, dot, length, sub, tangentOf, xOf, yOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { beginRow, endRow, shoot } from '../matrix/hemisphere.kernel';
import { hits, sky } from '../matrix/tables.kernel';
import { listNearbyTiles, MAX_NEARBY_TILES, nearbyTiles } from './nearby-tiles.kernel';
import { guide } from './tables.kernel';

/** The unit square of a hemisphere's directions is cut into this many bins a side. */
const BINS = 8;
/** The share of rays that are spread evenly, whatever the tiles say. */
const EVEN: f32 = 0.15;
/** Any stratum is taken to vary by this share of the mean light. What is brighter than that adds to it. */
const ORDINARY: f32 = 0.5;
/** Fewer rays than this are not worth aiming. */
const AIMED_RAYS = 32;

/** Each bin's importance, and at last the sum over all bins above and left of each corner. Rows are `BINS + 1` long. */
const table = reserve<f32>((BINS + 1) * (BINS + 1));

// The cell's frame.
let normal: v128 = f32x4.splat(0);
let tangent: v128 = f32x4.splat(0);
let bitangent: v128 = f32x4.splat(0);

/** Shares an amount among the four bins nearest a direction. */
function splatToward(span: v128, amount: f32): void {
  const distance = length(span);
  if (!(dot(span, normal) > 0)) return;
  const place = fromDisc(dot(span, tangent) / distance, dot(span, bitangent) / distance);
  const x = clamp(xOf(place) * (BINS as f32) - 0.5, 0, (BINS as f32) - 1.001);
  const y = clamp(yOf(place) * (BINS as f32) - 0.5, 0, (BINS as f32) - 1.001);
  const at = ((y as i32) + 1) * (BINS + 1) + (x as i32) + 1;
  const right = x - floor(x);
  const lower = amount * (y - floor(y));
  table[at] += (amount - lower) * (1 - right);
  table[at + 1] += (amount - lower) * right;
  table[at + BINS + 1] += lower * (1 - right);
  table[at + BINS + 2] += lower * right;
}

/** Adds the squared excess of each bright thing that a tile sees. Returns how many things it sees. */
function addViewOf(tile: i32, center: v128): i32 {
  const base = guide.gathered[tile] * ORDINARY;
  const widest: f32 = 2 / ((BINS * BINS) as f32);
  for (let at = guide.starts[tile]; at < guide.ends[tile]; at++) {
    const excess = guide.radiosity[guide.columns[at]] - base;
    if (excess < base / 2) continue;
    splatToward(
      sub(guide.centers[guide.columns[at]], center),
      min(widest, guide.values[at] / guide.weights[tile]) * excess * excess,
    );
  }
  const rays = (hits.starts[tile + 1] - hits.starts[tile]) as f32;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    if (hits.columns[at] <= guide.count) continue;
    const excess = guide.radiosity[hits.columns[at]] - base;
    if (excess > base / 2)
      splatToward(
        sky.directions[hits.columns[at] - guide.count - 1],
        min(widest, hits.values[at] / rays) * excess * excess,
      );
  }
  return guide.ends[tile] - guide.starts[tile];
}

/** Fills the table for a cell that will shoot this many rays. Returns false if no direction stands out. */
function aimCell(cell: i32, rays: i32): bool {
  const nearby = listNearbyTiles(cell, MAX_NEARBY_TILES);
  if (nearby === 0) return false;
  normal = patches.normals[cell];
  tangent = tangentOf(normal);
  bitangent = cross(normal, tangent);
  for (let i = 0; i < (BINS + 1) * (BINS + 1); i++) table[i] = 0;
  let tiles = 0;
  let mean: f32 = 0;
  for (let seen = 0; tiles < nearby && seen < 2 * rays; tiles++) {
    seen += addViewOf(nearbyTiles[tiles], patches.centers[cell]);
    mean += guide.gathered[nearbyTiles[tiles]];
  }
  // A stratum's share of the error, and so of the rays, goes by its deviation.
  const ordinary = (ORDINARY * mean) / (tiles as f32);
  let total: f32 = 0;
  for (let bin = 0; bin < BINS * BINS; bin++) {
    const at = (bin / BINS + 1) * (BINS + 1) + (bin % BINS) + 1;
    table[at] = sqrt((table[at] * ((BINS * BINS) as f32)) / (tiles as f32) + ordinary * ordinary);
    total += table[at];
  }
  if (!(total > 1.05 * ordinary * ((BINS * BINS) as f32))) return false;
  for (let bin = 0; bin < BINS * BINS; bin++) {
    const at = (bin / BINS + 1) * (BINS + 1) + (bin % BINS) + 1;
    const share = (table[at] * (1 - EVEN)) / total + EVEN / ((BINS * BINS) as f32);
    table[at] = share + table[at - 1] + table[at - BINS - 1] - table[at - BINS - 2];
  }
  return true;
}

/** The share of the rays that a rectangle of bins deserves. */
function shareOf(left: i32, top: i32, width: i32, height: i32): f32 {
  const above = top * (BINS + 1) + left;
  const below = above + height * (BINS + 1);
  return table[below + width] - table[below] - table[above + width] + table[above];
}

/** Shares `count` rays between the halves of a rectangle of bins as `aimCell` advises, each half getting at least one. */
function shootAimed(left: i32, top: i32, width: i32, height: i32, count: i32, rays: f32): void {
  if (count === 1 || width * height === 1) {
    const side: f32 = 1 / (BINS as f32);
    const weight = (rays * side * side * ((width * height) as f32)) / (count as f32);
    shoot(side * (left as f32), side * (top as f32), side * (width as f32), side * (height as f32), count, weight);
    return;
  }
  const halfWidth = width > height ? width >> 1 : width;
  const halfHeight = width > height ? height : height >> 1;
  const share = shareOf(left, top, halfWidth, halfHeight) / shareOf(left, top, width, height);
  const first = max(1, min(count - 1, nearest(share * (count as f32)) as i32));
  shootAimed(left, top, halfWidth, halfHeight, first, rays);
  shootAimed(left + width - halfWidth, top + height - halfHeight, halfWidth, halfHeight, count - first, rays);
}

/** @job For each cell: shoots its rays, more of them where the tiles show something bright. */
export function shootCell(cell: i32): void {
  const rays = beginRow(cell, true);
  if (rays >= AIMED_RAYS && aimCell(cell, rays)) shootAimed(0, 0, BINS, BINS, rays, rays as f32);
  else shoot(0, 0, 1, 1, rays, 1);
  endRow();
}
