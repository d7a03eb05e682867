// Cosine-distributed rays from patches. A patch's row counts how many of its rays met each target.
//
// The targets are the patches, then one for all back faces, then the bins of the sky.
// hemisphere.wgsl has the GPU's own `shootPatch`.

import { reserve } from '../../compute/arrays.kernel';
import { hitDistance, hitFace, hitU, hitV } from '../../compute/rays/hit.kernel';
import { faceOf, hitOf } from '../../compute/rays/intersect.kernel';
import { followRay, rayDirection, rayGain, rayTint, rayTurns } from '../../compute/rays/optics.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
import { WAVE } from '../../compute/rays/steps.kernel';
import { hasTrait, MIRRORS, REFRACTS } from '../../compute/rays/surface.kernel';
import { materials } from '../../compute/rays/tables.kernel';
import { putRay, setWaveHit, traceWave, waveHit, waveTint } from '../../compute/rays/wave.kernel';
import { seedOf } from '../../compute/sampling.kernel';
import {
  add,
  allX,
  allY,
  allZ,
  bell,
  carryTangent,
  cross,
  dot,
  mul,
  splat,
  tangentOf,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { isWhole, locate, nearestTexel } from '../atlas/locate.kernel';
import { isFlat } from '../atlas/patches.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { departure, departureFrom } from '../atlas/texel.kernel';
import { balanceOf, beginViews, spiralRays, towardOpening } from './openings.kernel';
import { beginPatch, heaviestOf, lookOutFor, lookOutFromCenter, nextOrigin, nextRandom } from './origins.kernel';
import { addToRow } from './sparse-rows.kernel';
import { beginSpiral, drawSpiral, onSpiral, spiralPoints } from './spiral.kernel';
import { rows, shooting, sky } from './tables.kernel';
import { packTint } from './tints.kernel';

/** Rows are even steps in height, from the top. Columns are even steps around the diamond |x| + |z| = 1, from +X. */
export function skyBin(direction: v128): i32 {
  const row = min(((yOf(direction) - 1) * -0.5 * (sky.rows as f32)) as i32, sky.rows - 1);
  const half: f32 = 1 - xOf(direction) / (abs(xOf(direction)) + abs(zOf(direction)) + 1e-20);
  const turn: f32 = zOf(direction) < 0 ? 4 - half : half;
  return max(row, 0) * sky.columns + min((turn * 0.25 * (sky.columns as f32)) as i32, sky.columns - 1);
}

/** What a ray meets within `range`: a face, or the bitwise complement of a bin of the sky. @inline */
function sendFrom(origin: v128, direction: v128, range: f32, chance: u32): i32 {
  return followRay(origin, direction, range, chance) ? hitFace() : ~skyBin(rayDirection);
}

/** The same from a texel. @inline */
export function send(texel: i32, direction: v128, range: f32, chance: u32): i32 {
  return sendFrom(departure(texel, direction), direction, range, chance);
}

/** The target of a ray from a texel. A front face with no lit texel in sight counts as the ray's own patch. */
export function targetOf(texel: i32, met: i32, u: f32, v: f32): i32 {
  if (met < 0) return patches.count + 1 + ~met;
  const chart = charts.ofFace[met];
  if (chart < 0) return patches.count;
  const found = locate(met, chart, u, v);
  return patches.ofTexel[found < 0 ? texel : found];
}

// For each ray of the wave: its texel, origin, chance, direction, weight, tint and target.
export const starts = reserve<i32>(WAVE);
const origins = reserve<v128>(WAVE);
export const chances = reserve<u32>(WAVE);
export const directions = reserve<v128>(WAVE);
const weights = reserve<f32>(WAVE);
const tints = reserve<i32>(WAVE);
export const targets = reserve<i32>(WAVE);

/** Targets share so many hints, which then stay in the cache. One that has lost its hint gets another entry in the row. */
const HINTS = 2048;
const hints = reserve<i32>(HINTS);

// The frame of the last ray's texel.
let normal: v128 = splat(0);
let tangent: v128 = splat(0);
let bitangent: v128 = splat(0);

/** The share of a bright tile's light that rays gather from this squared distance. Virtual lights bring the rest. */
export function nearShare(squared: f32, radius: f32): f32 {
  return bell(squared / (radius * radius));
}

/** The share of a target's light that rays gather from this distance. @inline */
function shareOf(target: i32, distance: f32): f32 {
  const radius = shooting.radii[target];
  return radius > 0 ? nearShare(distance * distance, radius) : 1;
}

/** That of the last ray, for `shareOf`. Photons bring all the light of a bright tile that is seen in a mirror. @inline */
function nearDistance(): f32 {
  return rayTurns > 0 ? Infinity : hitDistance;
}

/** What multiplies the last ray. Between tiles, rays stay whole counts, which keeps their matrix symmetric. @inline */
function gainOf(met: i32): f32 {
  return rayTurns > 0 && (shooting.signed !== 0 || met < 0) ? rayGain : 1;
}

/** A patch's lean, in the frame of its surface. */
function leanOf(patch: i32, normal: v128, tangent: v128): v128 {
  const lean = shooting.leans[patch];
  return vector(dot(lean, tangent), dot(lean, cross(normal, tangent)), dot(lean, normal));
}

function turnFrame(to: v128): void {
  normal = to;
  tangent = carryTangent(tangent, normal);
  bitangent = cross(normal, tangent);
}

function drawOrigins(patch: i32, count: i32): void {
  const centered = shooting.centered[patch];
  for (let ray = 0; ray < count; ray++) {
    chances[ray] = nextRandom();
    starts[ray] = centered ? patches.anchors[patch] : nextOrigin();
    origins[ray] = centered ? patches.centers[patch] : texels.origins[starts[ray]];
  }
}

/** Every other point of a spiral, or of an opening, counts as negative. Each half then covers all of it. @inline */
function withSign(weight: f32, point: i32): f32 {
  return reinterpret<f32>(reinterpret<i32>(weight) ^ ((shooting.signed & point) << 31));
}

/** Takes some of the spiral's directions into the frame, and gives the sum of their weights. @inline */
function placeRays(first: i32, end: i32): f64 {
  let total: f64 = 0;
  for (let ray = first; ray < end; ray++) {
    const local = onSpiral[ray];
    directions[ray] = add(add(mul(tangent, allX(local)), mul(bitangent, allY(local))), mul(normal, allZ(local)));
    weights[ray] = withSign(wOf(local), spiralPoints[ray]);
    total += wOf(local);
  }
  return total;
}

/** Draws the next rays of the spiral, and gives the sum of their weights. */
export function drawRays(patch: i32, count: i32): f64 {
  drawOrigins(patch, count);
  drawSpiral(count);
  if (isFlat(patch)) return placeRays(0, count);
  let total: f64 = 0;
  for (let ray = 0; ray < count; ray++) {
    if (v128.any_true(v128.xor(texels.normals[starts[ray]], normal))) turnFrame(texels.normals[starts[ray]]);
    total += placeRays(ray, ray + 1);
  }
  return total;
}

/** Turns those past the end of the spiral toward openings, weighs them all for that, and gives the new sum. */
function aimAtOpenings(patch: i32, first: i32, count: i32): f64 {
  let total: f64 = 0;
  for (let ray = 0; ray < count; ray++) {
    const origin = origins[ray];
    if (first + ray >= spiralRays) {
      directions[ray] = towardOpening(origin, first + ray, seedOf(patch));
      weights[ray] = withSign(1, ray);
    }
    weights[ray] *= balanceOf(origin, texels.normals[starts[ray]], directions[ray]);
    total += abs(weights[ray]);
  }
  return total;
}

function putRays(count: i32): void {
  for (let ray = 0; ray < count; ray++) {
    origins[ray] = departureFrom(origins[ray], starts[ray], directions[ray]);
    putRay(ray, origins[ray], directions[ray], Infinity, chances[ray] | 1);
  }
}

/** Tints the rays, and sends again, one by one, those that may turn. */
function followOptics(count: i32): void {
  for (let ray = 0; ray < count; ray++) {
    const face = faceOf(waveHit(ray));
    tints[ray] = rows.tinted ? packTint(waveTint(ray)) : 0;
    if (face < 0 || !hasTrait(face >> 1, MIRRORS | REFRACTS)) continue;
    const met = sendFrom(origins[ray], directions[ray], Infinity, chances[ray]);
    setWaveHit(ray, hitOf(met, nearDistance(), hitU, hitV));
    directions[ray] = rayDirection;
    weights[ray] *= gainOf(met);
    tints[ray] = rows.tinted ? packTint(rayTint) : 0;
  }
}

/** `targetOf` for each ray. Its usual case goes in short loops, whose cache misses overlap. */
function findTargets(count: i32): void {
  for (let ray = 0; ray < count; ray++) {
    const hit = waveHit(ray);
    const chart = faceOf(hit) < 0 ? -1 : charts.ofFace[faceOf(hit)];
    targets[ray] = chart < 0 ? -1 : nearestTexel(faceOf(hit), chart, zOf(hit), wOf(hit));
  }
  for (let ray = 0; ray < count; ray++) {
    const none = targets[ray] >> 31;
    const texel = targets[ray] & ~none;
    targets[ray] = patches.ofTexel[texel] | none | ((isWhole(texel) as i32) - 1);
  }
  for (let ray = 0; ray < count; ray++) {
    if (targets[ray] >= 0) continue;
    const hit = waveHit(ray);
    const met = faceOf(hit) < 0 ? ~skyBin(directions[ray]) : faceOf(hit);
    targets[ray] = targetOf(starts[ray], met, zOf(hit), wOf(hit));
  }
}

/** Finds the `targets` of the rays that have been drawn. @inline */
export function traceRays(count: i32): void {
  putRays(count);
  traceWave(count);
  if (materials.optics) followOptics(count);
  findTargets(count);
}

/** Adds the rays to a row that runs from `start` to `end`, and returns its new end. */
function recordRays(count: i32, start: i32, end: i32): i32 {
  for (let ray = 0; ray < count; ray++) weights[ray] *= shareOf(targets[ray], yOf(waveHit(ray)));
  for (let ray = 0; ray < count; ray++) {
    const weight = weights[ray];
    const hint = hints.slot((2 * targets[ray] + ((weight < 0) as i32)) & (HINTS - 1));
    if (weight !== 0) end = addToRow(start, end, targets[ray], weight, rows.tinted ? tints[ray] : 0, hint);
  }
  return end;
}

/** Gives the number of its rays. */
export function beginRays(patch: i32): i32 {
  const rays = rows.starts[patch + 1] - rows.starts[patch];
  normal = patches.normals[patch];
  tangent = tangentOf(normal);
  bitangent = cross(normal, tangent);
  beginPatch(patch);
  if (shooting.centered[patch]) lookOutFromCenter(patch);
  else lookOutFor(rays);
  beginViews(patch, rays);
  beginSpiral(spiralRays, leanOf(patch, normal, tangent));
  return rays;
}

/** @job For each patch: fills its row, with as many rays as it has room for. */
export function shootPatch(patch: i32): void {
  const start = rows.starts[patch];
  const rays = beginRays(patch);
  let end = start;
  let total: f64 = 0;
  for (let first = 0; first < rays; first += WAVE) {
    const count = min(rays - first, WAVE);
    const drawn = drawRays(patch, count);
    total += spiralRays < rays ? aimAtOpenings(patch, first, count) : drawn;
    traceRays(count);
    end = recordRays(count, start, end);
  }
  // The weights add up to the count only on average. Making them do so exactly keeps even light free of noise.
  const factor = ((rays as f64) / total) as f32;
  for (let at = start; factor !== 1 && at < end; at++) rows.values[at] *= factor;
  rows.ends[patch] = end;
  dropOutlook();
}

/** @job For each patch. */
export function findHeaviest(patch: i32): void {
  shooting.heaviest[patch] = heaviestOf(patch);
}
