// Finds where rays squeeze through something.
import { Vectors } from '../../compute/arrays.kernel';
import { hitDistance, hitTriangle } from '../../compute/rays/hit.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { add, addScaled, cross, dot, normalize, scale, tangentOf, withW, wOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { send } from '../matrix/hemisphere.kernel';
import { nextRandom, seedRandom } from '../matrix/origins.kernel';
import { glimpses } from './scouts.kernel';

declare namespace pinches {
  /** For each of `glimpses`: where it was pinched, and how far from its start; or zeros. */
  const points: Vectors;
  /** The tangent of the widest cone about a ray that is tried. */
  const widest: f32;
}

/** The tangent of the narrowest cone about a ray that is tried. */
const NARROWEST: f32 = 0.0005;
/** The widest for a gap between an edge and a surface that runs on past it. */
const WIDEST_GAP: f32 = 0.04;
/** Two things pinch a ray if neither is this many times further along it. */
const ABREAST: f32 = 1.6;
/** The ray ends behind the plane of each, by this share of its way there. */
const HIDDEN: f32 = 0.01;

/** How far along a ray a probe beside it is stopped, by something that would hide the ray's end; or 0. */
function stopOf(texel: i32, direction: v128, aside: v128): f32 {
  const probe = normalize(withW(add(direction, aside), 0));
  if (send(texel, probe, wOf(direction), nextRandom()) < 0) return 0;
  const plane = triangles.planes[hitTriangle];
  const beyond = (wOf(direction) * dot(direction, plane)) / dot(probe, plane) - hitDistance;
  return beyond * abs(dot(probe, plane)) > HIDDEN * hitDistance ? hitDistance * dot(probe, direction) : 0;
}

/** Whether a ray passes within a cone's width of a surface to one side, so far along: as of the floor under a door. */
function skims(texel: i32, direction: v128, distance: f32, side: v128, spread: f32): bool {
  const point = addScaled(texels.origins[texel], direction, distance);
  return nearestHit(point, side, spread * distance, nextRandom());
}

/** How far along a ray lies the narrowest place that closes in on two opposite sides of it, or 0. */
function findPinch(texel: i32, direction: v128): f32 {
  for (let spread = NARROWEST; spread < pinches.widest; spread *= 2) {
    let side = tangentOf(direction);
    for (let eighth = 0; eighth < 4; eighth++, side = normalize(add(side, cross(direction, side)))) {
      const left = stopOf(texel, direction, scale(side, spread));
      const right = stopOf(texel, direction, scale(side, -spread));
      // For a plane, one over the distance is linear in the probe's offset.
      if (max(left, right) < ABREAST * min(left, right)) return (2 * left * right) / (left + right);
      if (spread > WIDEST_GAP) continue;
      if (left > 0 && skims(texel, direction, left, scale(side, -1), spread)) return left;
      if (right > 0 && skims(texel, direction, right, side, spread)) return right;
    }
  }
  return 0;
}

/** @job For each of `glimpses`. */
export function pinchRay(item: i32): void {
  if (glimpses.shares[item] === 0) return;
  seedRandom(item);
  const distance = findPinch(glimpses.texels[item], glimpses.directions[item]);
  const point = addScaled(texels.origins[glimpses.texels[item]], glimpses.directions[item], distance);
  pinches.points[item] = withW(point, distance);
}
