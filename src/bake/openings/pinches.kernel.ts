// Finds where rays squeeze through something.
import { Vectors } from '../../compute/arrays.kernel';
import { hitDistance } from '../../compute/rays/hit.kernel';
import { add, addScaled, cross, normalize, scale, tangentOf, withW, wOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { send } from '../matrix/hemisphere.kernel';
import { nextRandom, seedRandom } from '../matrix/origins.kernel';
import { glimpses } from './scouts.kernel';

declare namespace pinches {
  /** For each of `glimpses`: where it was pinched, and how far from its start; or zeros. */
  const points: Vectors;
}

/** The tangents of the narrowest and the widest cone about a ray that are tried. */
const NARROWEST: f32 = 0.002;
const WIDEST: f32 = 0.3;
/** Two things pinch a ray if neither is this many times further along it. */
const ABREAST: f32 = 1.6;
/** They lie within this share of its length. */
const SHORT: f32 = 0.8;

/** One over how far along the ray a probe beside it is stopped, or 0. For a plane, that is linear in `aside`. */
function nearnessOf(texel: i32, direction: v128, aside: v128, widening: f32): f32 {
  const met = send(texel, normalize(withW(add(direction, aside), 0)), Infinity, nextRandom());
  return met < 0 || hitDistance > SHORT * wOf(direction) ? 0 : widening / hitDistance;
}

/** How far along a ray lies the narrowest place that stops probes on two opposite sides of it, or 0. */
function findPinch(texel: i32, direction: v128): f32 {
  for (let spread = NARROWEST; spread < WIDEST; spread *= 2) {
    const widening = sqrt<f32>(1 + spread * spread);
    let side = tangentOf(direction);
    for (let eighth = 0; eighth < 4; eighth++, side = normalize(add(side, cross(direction, side)))) {
      const left = nearnessOf(texel, direction, scale(side, spread), widening);
      const right: f32 = left > 0 ? nearnessOf(texel, direction, scale(side, -spread), widening) : 0;
      if (max(left, right) < ABREAST * min(left, right)) return 2 / (left + right);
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
