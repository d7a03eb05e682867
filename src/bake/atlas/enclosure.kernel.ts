// Whether a point of a surface lies inside other geometry, where nobody can see it.

import { hitBack, hitDistance, hitIsPaired, hitTriangle, SOLID } from '../../compute/rays/hit.kernel';
import { hasAlpha, hasTrait, isSeeThrough, marginOf, TRANSLUCENT } from '../../compute/rays/surface.kernel';
import { materials, triangles } from '../../compute/rays/tables.kernel';
import { nearestHit, transmittanceBetween } from '../../compute/rays/traverse.kernel';
import { cosineDirection, hash, sobolU, sobolV } from '../../compute/sampling.kernel';
import { addScaled, cross, dot, largest, length, normalize, scale, sub, tangentOf } from '../../compute/vector.kernel';
import { landmarks, sides } from './tables.kernel';
import { planeOf } from './texel.kernel';

export const RAYS = 16;
/** Surfaces within this many texels of each other touch. */
export const HAIR: f32 = 0.1;
/** The least cosine between a surface and a sheet that lies along it. */
export const PARALLEL: f32 = 0.95;
/** In metres. One can see into a wider gap under a sheet, so that keeps its shade, however wide the texels. */
export const SHEET_GAP: f32 = 0.03;
/** In gaps. Light gets in behind a sheet that reaches less far from a point, such as the slat of a blind. */
const SHEET_REACH: f32 = 4;
/** So many rays must meet the inside of a thing that a face lies against. */
const HOLLOW_RAYS = 3;
/** In texels: a hollow thing as thin as this is a slab, and no room turned inside out. */
const SLAB: f32 = 8;
/** In radii of the scene: lamps lie nearer than this, and the landmarks of suns further. */
const LAMPS: f32 = 50;
const MAX_LIGHTS = 64;
/** The owner of a landmark that lies on no surface, and of one that is a light without shadows. @shared */
export const FREE_LANDMARK = -1;
/** @shared */
export const UNSHADOWED_LANDMARK = -2;

// How much doubt a verdict of enclosed allows. A ray that meets a front adds 1 to it, and one that escapes adds 2.
/** For a texel anywhere. */
export const LITTLE_DOUBT = 1;
/** For the surface behind a contact, which then needs no cut. */
export const SOME_DOUBT = 2;
/** For a texel behind a contact. Had it been open, the chart would have been cut there. */
export const MUCH_DOUBT = 9;

/** Whether the last hit is a back that takes no light. */
export function hitIsUnlit(): bool {
  return hitBack && !sides.backs[hitTriangle] && !isSeeThrough(hitTriangle);
}

/** Whether the last hit is on a dark, opaque face that lies within `gap` over the plane that the ray left. */
function hitIsLid(plane: v128, direction: v128, gap: f32): bool {
  if (hitDistance * dot(direction, plane) > gap || abs(dot(triangles.planes[hitTriangle], plane)) < 0.7) return false;
  return !isSeeThrough(hitTriangle) && largest(materials.emission[triangles.material[hitTriangle]]) === 0;
}

/** Whether a triangle's back gives off light: its own, or what it scatters from its front. */
export function glowsBehind(triangle: i32): bool {
  if (hasTrait(triangle, TRANSLUCENT)) return true;
  return sides.backs[triangle] !== 0 && largest(materials.emission[triangles.material[triangle]]) > 0;
}

/** The same, or light passes it. */
function shinesBehind(triangle: i32): bool {
  return isSeeThrough(triangle) || glowsBehind(triangle);
}

/** Whether the last ray, from this face, crossed the dark gap behind a sheet that lies close along a surface. */
export function crossedGap(face: i32, direction: v128): bool {
  const plane = planeOf(face);
  const gap = hitDistance * dot(direction, plane);
  if (gap > SHEET_GAP || abs(dot(triangles.planes[hitTriangle], plane)) < PARALLEL) return false;
  // The holes in a decal light what is under them, and not its own back.
  const lit = hasAlpha(face >> 1) ? glowsBehind(face >> 1) : shinesBehind(face >> 1);
  return (hitBack || ((face & 1) !== 0 && !lit)) && !shinesBehind(hitTriangle);
}

/** Whether a sheet that lies this far over a point reaches on along both axes, one way or the other. */
function isWideSheet(origin: v128, face: i32, gap: f32): bool {
  const plane = planeOf(face);
  let axes = 0;
  for (let side = 0; side < 4; side++) {
    const axis = side & 1 ? tangentOf(plane) : cross(plane, tangentOf(plane));
    const slant = normalize(addScaled(plane, axis, side & 2 ? -SHEET_REACH : SHEET_REACH));
    if (axes & (1 << (side & 1)) || !nearestHit(origin, slant, gap * SHEET_REACH * 2, SOLID)) continue;
    if (crossedGap(face, slant)) axes |= 1 << (side & 1);
  }
  return axes === 3;
}

/** Whether a lid lies within a hair straight over a point, as a rug does; or it lies behind a poster, within a texel. */
export function isUnderLid(origin: v128, face: i32, texelSize: f32): bool {
  const plane = planeOf(face);
  if (!nearestHit(origin, plane, texelSize, SOLID)) return false;
  return (
    hitIsLid(plane, plane, HAIR * texelSize) || (crossedGap(face, plane) && isWideSheet(origin, face, hitDistance))
  );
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

/** Whether one ray says that it starts within a solid. */
export function startsInSolid(origin: v128, direction: v128): bool {
  return nearestHit(origin, direction, Infinity, SOLID) && (hitIsUnlit() || leavesSolid(origin, direction));
}

export function rayOf(plane: v128, seed: i32, ray: i32): v128 {
  return cosineDirection(plane, sobolU(ray, hash(seed)), sobolV(ray, hash(~seed)));
}

/**
 * Whether the rays from a point meet backs, or stop within a hair. A minority may instead meet what touches or reaches
 * into the same solid. The first `enough` rays settle it if they all do so.
 */
export function isEnclosed(origin: v128, plane: v128, texelSize: f32, seed: i32, allowed: i32, enough: i32): bool {
  let fronts = 0;
  let doubt = 0;
  for (let ray = 0; ray < RAYS && doubt <= allowed && (ray < enough || fronts + doubt > 0); ray++) {
    const direction = rayOf(plane, seed, ray);
    if (!nearestHit(origin, direction, Infinity, SOLID)) doubt += 2;
    else if (!hitIsUnlit() && !hitIsLid(plane, direction, HAIR * texelSize)) {
      const paired = hitIsPaired();
      const within = leavesSolid(origin, direction);
      if (!(paired && within) && (++fronts > (RAYS * 2) / 3 || !(paired || within))) doubt++;
    }
  }
  return doubt <= allowed || abutsHollow(origin, plane, texelSize, seed, Infinity);
}

/** Whether another face lies back to back with the one under a point. */
function isPaired(origin: v128, plane: v128, texelSize: f32): bool {
  return nearestHit(origin, scale(plane, -1), HAIR * texelSize, SOLID) && hitIsPaired();
}

/**
 * Whether a face lies flush against another surface, and looks into that from within. Modules often have no underside,
 * so light gets in there; but nobody sees it, and it must not show at their joint. Rays go `depth` texels.
 */
function abutsHollow(origin: v128, plane: v128, texelSize: f32, seed: i32, depth: f32): bool {
  if (!isPaired(origin, plane, texelSize)) return false;
  const own = triangles.surface[hitTriangle];
  if (!nearestHit(addScaled(origin, plane, -HAIR * texelSize), plane, HAIR * texelSize, SOLID)) return false;
  const other = triangles.surface[hitTriangle];
  let backs = 0;
  for (let ray = 0; other !== own && ray < RAYS && backs < HOLLOW_RAYS; ray++) {
    const met = nearestHit(origin, rayOf(plane, seed, ray), depth * texelSize, SOLID);
    if (met && hitIsUnlit() && triangles.surface[hitTriangle] === other) backs++;
  }
  return backs === HOLLOW_RAYS;
}

/**
 * A quick test, which nearly every enclosed point passes: whether one of three rays meets a back, even one behind a
 * front, or a lid; or another face lies against this one.
 */
export function seesBacks(origin: v128, plane: v128, texelSize: f32, seed: i32): bool {
  for (let ray = 0; ray < 3; ray++) {
    const direction = rayOf(plane, seed, ray);
    if (!nearestHit(origin, direction, Infinity, SOLID)) continue;
    if (hitIsUnlit() || hitIsPaired() || hitIsLid(plane, direction, HAIR * texelSize)) return true;
  }
  return isPaired(origin, plane, texelSize);
}

/** Of a run of the landmarks. Points near each other choose alike, so their verdicts agree. */
function nearestLight(origin: v128, first: i32, end: i32): i32 {
  let nearest = first;
  let least: f32 = Infinity;
  for (let mark = first; mark < end; mark++) {
    const span = sub(landmarks.positions[mark], origin);
    if (dot(span, span) >= least) continue;
    least = dot(span, span);
    nearest = mark;
  }
  return nearest;
}

/**
 * Whether a light shines on a point, other than a sun that gets into an open slab beside it. If so it is not buried, though
 * it be in a room turned inside out. A light that is higher over its plane than `highest` does not count.
 */
export function seesLight(origin: v128, plane: v128, texelSize: f32, seed: i32, highest: f32 = Infinity): bool {
  const step = landmarks.lights / MAX_LIGHTS + 1;
  for (let first = 0; first < landmarks.lights; first += step) {
    const mark = nearestLight(origin, first, min(first + step, landmarks.lights));
    const position = landmarks.positions[mark];
    const span = sub(position, origin);
    if (dot(span, plane) <= 0 || dot(span, plane) > highest) continue;
    // A light without shadows reaches everywhere, but only matters under something as large as a sky dome.
    const unshadowed =
      landmarks.owners[mark] === UNSHADOWED_LANDMARK && !nearestHit(origin, plane, triangles.radius / 3, SOLID);
    if (!unshadowed && transmittanceBetween(origin, position) === 0) continue;
    if (length(span) < LAMPS * triangles.radius || !abutsHollow(origin, plane, texelSize, seed, SLAB)) return true;
  }
  return false;
}
