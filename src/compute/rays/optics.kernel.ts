// What a ray of light does at the surfaces that do not scatter it: it passes panes, and turns at mirrors and at the
// faces of refracting solids. Rays from texels and photons from lights both go by this, so the two agree.
//
// A ray goes on by chance, as often as its strongest channel does, and takes a tint for the rest. So light that is
// grey stays a whole count of rays.

import { hash, toUnit } from '../sampling.kernel';
import { addScaled, dot, largest, mul, normalize, scale, splat, vector, wOf, xOf, yOf, zOf } from '../vector.kernel';
import { hitBack, hitDistance, hitTriangle, hitU, hitV } from './hit.kernel';
import { tintWithin } from './panes.kernel';
import {
  filterAt,
  hasTrait,
  MIRRORS,
  marginOf,
  normalAt,
  pointAt,
  REFRACTS,
  TINTS,
  TWO_SIDED,
  tintAt,
} from './surface.kernel';
import { bvh, materials, triangles } from './tables.kernel';
import { nearestHit } from './traverse.kernel';

/** A ray that is still turning after this many is trapped, and counts as absorbed. */
const MAX_TURNS = 64;

// The ray in hand: its last straight stretch, and what has become of it so far.
export let rayOrigin: v128 = splat(0);
export let rayDirection: v128 = splat(0);
export let rayTint: v128 = splat(1);
export let rayTurns: i32 = 0;
/** Radiance goes by the square of the index of refraction: this is that where the ray began, over that where it is. */
export let rayGain: f32 = 1;
/** Its tint where the last stretch began. */
let startTint: v128 = splat(1);
/** That of the solid which it is in. */
let absorption: v128 = splat(0);

export function beginRay(origin: v128, direction: v128): void {
  rayOrigin = origin;
  rayDirection = direction;
  rayTint = splat(1);
  rayTurns = 0;
  rayGain = 1;
  absorption = splat(0);
}

/** The ray's tint at a distance along its last stretch. No other ray may have been traced since. */
export function tintAlong(distance: f32): v128 {
  if (!(materials.optics & TINTS)) return startTint;
  const tint = mul(startTint, tintWithin(distance));
  if (largest(absorption) === 0) return tint;
  const depth = scale(absorption, -min<f32>(distance, 2 * triangles.radius));
  return mul(tint, vector(Mathf.exp(xOf(depth)), Mathf.exp(yOf(depth)), Mathf.exp(zOf(depth))));
}

/** `nearestHit` for the ray in hand, which takes the colour of what it passes. */
export function advanceRay(limit: f32, chance: u32): bool {
  const found = nearestHit(rayOrigin, rayDirection, limit, chance);
  if (found && hitBack && hasTrait(hitTriangle, REFRACTS))
    absorption = materials.interior[triangles.material[hitTriangle]];
  startTint = rayTint;
  rayTint = tintAlong(found ? max<f32>(0, hitDistance - bvh.tieReach) : limit);
  return found;
}

/** The part of `turnChance` that is its mirror's. */
export function mirrorChance(): f32 {
  const material = triangles.material[hitTriangle];
  if (!hasTrait(hitTriangle, MIRRORS) || (hitBack && !hasTrait(hitTriangle, TWO_SIDED))) return 0;
  return materials.mirrored[material];
}

/** The chance that a ray which the last hit has stopped turns there, rather than lands. */
export function turnChance(): f32 {
  return mirrorChance() + materials.refracted[triangles.material[hitTriangle]];
}

/** The share of unpolarized light that is reflected, by Fresnel's equations. `ratio` is the index before over that beyond. */
function fresnel(cosine: f32, ratio: f32): f32 {
  const squared: f32 = 1 - ratio * ratio * (1 - cosine * cosine);
  if (squared <= 0) return 1;
  const beyond = sqrt(squared);
  const across = (ratio * cosine - beyond) / (ratio * cosine + beyond);
  const along = (cosine - ratio * beyond) / (cosine + ratio * beyond);
  return (across * across + along * along) / 2;
}

function reflectAbout(normal: v128): v128 {
  return addScaled(rayDirection, normal, -2 * dot(rayDirection, normal));
}

/** Snell's law. */
function refractAbout(normal: v128, ratio: f32): v128 {
  const cosine = -dot(rayDirection, normal);
  const beyond = sqrt(max<f32>(1e-6, 1 - ratio * ratio * (1 - cosine * cosine)));
  return addScaled(scale(rayDirection, ratio), normal, ratio * cosine - beyond);
}

/** At the last hit, on the ray's side. Where a smooth normal would face away from the ray, the flat face's own serves. */
function facingNormal(): v128 {
  const side: f32 = hitBack ? -1 : 1;
  const normal = scale(normalAt(hitTriangle, hitU, hitV), side);
  return dot(normal, rayDirection) < 0 ? normal : scale(triangles.planes[hitTriangle], side);
}

/** The index of refraction before the last hit, over that beyond it. */
function indexRatio(): f32 {
  const ior = wOf(materials.interior[triangles.material[hitTriangle]]);
  return hitBack ? ior : 1 / ior;
}

/** Of the light that the face of a solid turns at the last hit. */
export function reflectedShare(): f32 {
  return fresnel(-dot(rayDirection, facingNormal()), indexRatio());
}

/** Turns the ray at the last hit. `draw` is even from 0 up to `turnChance`: first it is mirrored, then reflected, then refracted. */
export function turnRay(draw: f32): void {
  const material = triangles.material[hitTriangle];
  const plane = scale(triangles.planes[hitTriangle], hitBack ? -1 : 1);
  const normal = facingNormal();
  const ratio = indexRatio();
  const past = draw - mirrorChance();
  const enters = past >= 0 && past >= materials.refracted[material] * fresnel(-dot(rayDirection, normal), ratio);
  let direction = enters ? refractAbout(normal, ratio) : reflectAbout(normal);
  // A smooth normal must not send it to the wrong side of its flat face.
  if (dot(direction, plane) < 0 !== enters) direction = enters ? refractAbout(plane, ratio) : reflectAbout(plane);
  if (past < 0) rayTint = mul(rayTint, filterAt(materials.mirror[material], hitTriangle, hitU, hitV));
  if (enters) {
    rayTint = mul(rayTint, tintAt(hitTriangle, hitU, hitV));
    rayGain *= ratio * ratio;
    absorption = hitBack ? splat(0) : materials.interior[material];
  }
  rayOrigin = addScaled(pointAt(hitTriangle, hitU, hitV), plane, marginOf(hitTriangle) * (enters ? -1 : 1));
  rayDirection = normalize(direction);
  rayTurns++;
}

/** Whether the ray has turned too often to go on. */
export function isTrapped(): bool {
  return rayTurns >= MAX_TURNS;
}

function followTurns(origin: v128, direction: v128, limit: f32, chance: u32): bool {
  beginRay(origin, direction);
  while (advanceRay(limit, chance | 1)) {
    if (!hasTrait(hitTriangle, MIRRORS | REFRACTS)) return true;
    chance = hash(chance);
    if (toUnit(chance) >= turnChance()) return true;
    if (isTrapped()) {
      rayTint = splat(0);
      return true;
    }
    turnRay(toUnit(chance));
  }
  return false;
}

/**
 * Follows light to where it lands, which is left in the `hit` variables, or returns false if it escapes along
 * `rayDirection`. Each straight stretch goes as far as `limit`.
 * @inline
 */
export function followRay(origin: v128, direction: v128, limit: f32, chance: u32): bool {
  if (materials.optics & (TINTS | MIRRORS | REFRACTS)) return followTurns(origin, direction, limit, chance);
  rayDirection = direction;
  return nearestHit(origin, direction, limit, chance | 1);
}
