// Cosine-distributed rays from patches. A patch's row counts how many of its rays met each target.
//
// The targets are the patches, then one for all back faces, then the bins of the sky.
// hemisphere.wgsl has the GPU's own `shootPatch`.

import { reserve } from '../../compute/arrays.kernel';
import { hitDistance, hitFace, hitU, hitV } from '../../compute/rays/hit.kernel';
import { followRay, rayDirection, rayGain, rayTint, rayTurns } from '../../compute/rays/optics.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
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
  tangentOf,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { isWhole, locate, nearestTexel } from '../atlas/locate.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { beginPatch, heaviestOf, lookOutFor, nextOrigin, nextRandom } from './origins.kernel';
import { addToRow } from './sparse-rows.kernel';
import { beginSpiral, nextOnSpiral } from './spiral.kernel';
import { rows, shooting, sky } from './tables.kernel';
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
  return found ? hitFace() : ~skyBin(rayDirection);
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
  target: i32;
}

const landingTable = reserve<u8>(MAX_LANDINGS * offsetof<Landing>());

function landingAt(index: i32): Landing {
  return changetype<Landing>(landingTable.slot(index * offsetof<Landing>()));
}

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

/** `targetOf` for some landings. Its usual case goes in short loops, whose cache misses overlap. */
function findTargets(count: i32): void {
  for (let i = 0; i < count; i++) {
    const landing = landingAt(i);
    const chart = landing.met < 0 ? -1 : charts.ofFace[landing.met];
    landing.target = chart < 0 ? -1 : nearestTexel(landing.met, chart, landing.u, landing.v);
  }
  for (let i = 0; i < count; i++) {
    const landing = landingAt(i);
    const none = landing.target >> 31;
    const texel = landing.target & ~none;
    landing.target = patches.ofTexel[texel] | none | ((isWhole(texel) as i32) - 1);
  }
  for (let i = 0; i < count; i++) {
    const landing = landingAt(i);
    if (landing.target < 0) landing.target = targetOf(landing.texel, landing.met, landing.u, landing.v);
  }
}

/** Adds some landings to a row that ends at `end`, and returns its new end. */
function recordLandings(patch: i32, count: i32, end: i32): i32 {
  findTargets(count);
  for (let i = 0; i < count; i++) {
    const landing = landingAt(i);
    const weight = landing.weight * shareOf(landing.target, landing.distance);
    if (weight !== 0) end = addToRow(rows.starts[patch], end, landing.target, weight, landing.tint);
  }
  return end;
}

/** @job For each patch: fills its row, with as many rays as it has room for. */
export function shootPatch(patch: i32): void {
  const start = rows.starts[patch];
  const rays = rows.starts[patch + 1] - start;
  let normal = patches.normals[patch];
  let tangent = tangentOf(normal);
  let bitangent = cross(normal, tangent);
  beginPatch(patch);
  lookOutFor(rays);
  beginSpiral(rays, leanOf(patch, normal, tangent));
  let end = start;
  let total: f64 = 0;
  let negative: i32 = 0;
  for (let ray = 0; ray < rays; ray++) {
    const bits = nextRandom();
    const texel = nextOrigin();
    if (v128.any_true(v128.xor(texels.normals[texel], normal))) {
      normal = texels.normals[texel];
      tangent = carryTangent(tangent, normal);
      bitangent = cross(normal, tangent);
    }
    const local = nextOnSpiral();
    const direction = add(add(mul(tangent, allX(local)), mul(bitangent, allY(local))), mul(normal, allZ(local)));
    const landing = landingAt(ray % MAX_LANDINGS);
    landing.met = send(texel, direction, Infinity, bits);
    landing.texel = texel;
    landing.u = hitU;
    landing.v = hitV;
    landing.distance = nearDistance();
    landing.tint = rows.tinted ? packTint(rayTint) : 0;
    negative = shooting.signed & (ray & 1 ? ~negative : bits);
    landing.weight = reinterpret<f32>(reinterpret<i32>(wOf(local)) ^ (negative << 31)) * gainOf(landing.met);
    total += wOf(local);
    if (ray % MAX_LANDINGS === MAX_LANDINGS - 1 || ray === rays - 1)
      end = recordLandings(patch, (ray % MAX_LANDINGS) + 1, end);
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
