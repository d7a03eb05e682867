// Cosine-distributed rays from patches. A patch's row counts how many of its rays met each target.
//
// The targets are the patches, then one for all back faces, then the bins of the sky.

import { reserve, thread } from '../../compute/arrays.kernel';
import { followRay, rayDirection, rayGain, rayTint, rayTurns } from '../../compute/rays/optics.kernel';
import { hitBack, hitDistance, hitTriangle, hitU, hitV } from '../../compute/rays/traverse.kernel';
import { cosineDirectionIn, toUnit } from '../../compute/sampling.kernel';
import { cross, splat, tangentOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { locate } from '../atlas/locate.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { beginPatch, nextOrigin, nextRandom } from './origins.kernel';
import { nearField, rowIndex, rows, sky } from './tables.kernel';
import { packTint } from './tints.kernel';

const MAX_LANDINGS = 128;

/** Rows are even steps in height, from the top. Columns are even steps around the diamond |x| + |z| = 1, from +X. */
export function skyBin(direction: v128): i32 {
  const row = min(((yOf(direction) - 1) * -0.5 * (sky.rows as f32)) as i32, sky.rows - 1);
  const half: f32 = 1 - xOf(direction) / (abs(xOf(direction)) + abs(zOf(direction)) + 1e-20);
  const turn: f32 = zOf(direction) < 0 ? 4 - half : half;
  return max(row, 0) * sky.columns + min((turn * 0.25 * (sky.columns as f32)) as i32, sky.columns - 1);
}

/** What a ray meets within `range`: a face, or the bitwise complement of a bin of the sky. @inline */
export function send(texel: i32, direction: v128, range: f32, chance: u32): i32 {
  const found = followRay(departure(texel, direction), direction, range, chance);
  return found ? 2 * hitTriangle + (hitBack as i32) : ~skyBin(rayDirection);
}

/** The target of a ray from a texel. A front face with no lit texel in sight counts as the ray's own patch. */
export function targetOf(texel: i32, met: i32, u: f32, v: f32): i32 {
  if (met < 0) return patches.count + 1 + ~met;
  const chart = charts.ofFace[met];
  if (chart < 0) return patches.count;
  const found = locate(met, chart, u, v);
  return patches.ofTexel[found < 0 ? texel : found];
}

/** A ray that has been traced. Looking up many targets in a row lets their cache misses overlap. */
@unmanaged
class Landing {
  texel: i32;
  met: i32;
  u: f32;
  v: f32;
  weight: f32;
  distance: f32;
  tint: i32;
}

const landingTable = reserve<u8>(MAX_LANDINGS * offsetof<Landing>());

function landingAt(index: i32): Landing {
  return changetype<Landing>(landingTable.slot(index * offsetof<Landing>()));
}

// The patch that is shooting.
let patch: i32 = 0;
let rowEnd: i32 = 0;
let landings: i32 = 0;
let signed: bool = false;
let negative: bool = false;

// The frame of the last ray, which on a flat patch serves them all.
let frameNormal: v128 = splat(0);
let tangent: v128 = splat(0);
let bitangent: v128 = splat(0);

function setFrame(normal: v128): void {
  frameNormal = normal;
  tangent = tangentOf(normal);
  bitangent = cross(normal, tangent);
}

/**
 * Adds to a row's entry for a target, a sign and a tint, or appends one. `rowIndex` says where each was last
 * put, which is stale unless the row agrees.
 * @inline
 */
export function addToRow(start: i32, end: i32, target: i32, amount: f32, tint: i32): i32 {
  const key = thread.index * rowIndex.size + 2 * target + ((amount < 0) as i32);
  const slot = rowIndex.slots[key];
  const listed = slot >= start && slot < end && rows.columns[slot] === target && rows.values[slot] * amount > 0;
  if (listed && (!rows.tinted || rows.tints[slot] === tint)) {
    rows.values[slot] += amount;
    return end;
  }
  rowIndex.slots[key] = end;
  return appendToRow(end, target, amount, tint);
}

/** @inline */
export function appendToRow(end: i32, target: i32, amount: f32, tint: i32): i32 {
  rows.columns[end] = target;
  rows.values[end] = amount;
  if (rows.tinted) rows.tints[end] = tint;
  return end + 1;
}

/** The share of a bright tile's light that rays gather from this squared distance. Virtual lights bring the rest. */
export function nearShare(squared: f32, radius: f32): f32 {
  const rest = max<f32>(0, 1 - squared / (radius * radius));
  return rest * rest;
}

function recordLandings(): void {
  for (let i = 0; i < landings; i++) {
    const landing = landingAt(i);
    landing.met = targetOf(landing.texel, landing.met, landing.u, landing.v);
  }
  for (let i = 0; i < landings; i++) {
    const landing = landingAt(i);
    const radius = nearField.radii[landing.met];
    const weight =
      radius > 0 ? landing.weight * nearShare(landing.distance * landing.distance, radius) : landing.weight;
    if (weight !== 0) rowEnd = addToRow(rows.starts[patch], rowEnd, landing.met, weight, landing.tint);
  }
  landings = 0;
}

/** Cuts a rectangle of the unit square into `count` equal, compact strata, and sends a ray through each. */
export function shoot(left: f32, top: f32, width: f32, height: f32, count: i32, weight: f32): void {
  if (count === 1) {
    const bits = nextRandom();
    const texel = nextOrigin();
    const normal = texels.normals[texel];
    if (v128.any_true(v128.xor(normal, frameNormal))) setFrame(normal);
    const direction = cosineDirectionIn(
      tangent,
      bitangent,
      normal,
      left + width * toUnit(bits),
      top + height * toUnit(bits << 16),
    );
    const landing = landingAt(landings++);
    landing.met = send(texel, direction, Infinity, bits);
    landing.texel = texel;
    landing.u = hitU;
    landing.v = hitV;
    // Photons bring all the light of a bright tile that is seen in a mirror.
    landing.distance = rayTurns > 0 ? Infinity : hitDistance;
    landing.tint = rows.tinted ? packTint(rayTint) : 0;
    // Of each two neighbouring strata, one at random counts as negative: see `multiply`.
    negative = signed && (landings & 1 ? (bits & 1) !== 0 : !negative);
    landing.weight = negative ? -weight : weight;
    // Between tiles, rays stay whole counts, which keeps their matrix symmetric.
    if (rayTurns > 0 && (signed || landing.met < 0)) landing.weight *= rayGain;
    if (landings === MAX_LANDINGS) recordLandings();
    return;
  }
  const half = count >> 1;
  const share = (half as f32) / (count as f32);
  if (width > height) {
    shoot(left, top, width * share, height, half, weight);
    shoot(left + width * share, top, width - width * share, height, count - half, weight);
  } else {
    shoot(left, top, width, height * share, half, weight);
    shoot(left, top + height * share, width, height - height * share, count - half, weight);
  }
}

/** Starts a patch's row, and returns how many rays it has room for. */
export function beginRow(index: i32, withSigns: bool): i32 {
  patch = index;
  signed = withSigns;
  beginPatch(index);
  rowEnd = rows.starts[index];
  return rows.starts[index + 1] - rowEnd;
}

export function endRow(): void {
  recordLandings();
  rows.ends[patch] = rowEnd;
}

/** @job For each tile: shoots its rays evenly. */
export function shootTile(tile: i32): void {
  shoot(0, 0, 1, 1, beginRow(tile, false), 1);
  endRow();
}
