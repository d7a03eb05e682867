// Decides whether the back of a two-sided, connected component can be seen.

import { Bytes } from '../../compute/arrays.kernel';
import { hitDistance, hitIsPaired, hitTriangle, SOLID } from '../../compute/rays/hit.kernel';
import { cornerOf, hasTrait, isSeeThrough, marginOf, pointAt, TRANSLUCENT } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { cosineDirection, golden, hash, sobolU, sobolV } from '../../compute/sampling.kernel';
import { add, addScaled, allAtMost, lower, splat, sub, upper } from '../../compute/vector.kernel';
import { components, landmarks } from './tables.kernel';
import { planeOf } from './texel.kernel';

declare namespace insides {
  /** For each component: whether it has two-sided triangles, and then whether their backs can be seen. */
  const seen: Bytes;
}

const RAYS = 512;

/** @job For each component. */
export function boundComponent(component: i32): void {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  for (let at = 3 * components.first[component]; at < 3 * components.first[component + 1]; at++) {
    const corner = cornerOf(components.members[at / 3], at % 3);
    low = lower(low, corner);
    high = upper(high, corner);
  }
  const margin = splat(triangles.radius * 1e-5);
  components.boxes[2 * component] = sub(low, margin);
  components.boxes[2 * component + 1] = add(high, margin);
}

function holds(component: i32, point: v128): bool {
  return allAtMost(components.boxes[2 * component], point) && allAtMost(point, components.boxes[2 * component + 1]);
}

function isBackSeen(component: i32): bool {
  const first = components.first[component];
  for (let ray = 0; ray < RAYS; ray++) {
    const triangle =
      components.members[first + ((golden(ray, 0) * ((components.first[component + 1] - first) as f32)) as i32)];
    const normal = planeOf(2 * triangle + 1);
    const along = sqrt(golden(hash(ray), 1 << 31));
    const origin = addScaled(pointAt(triangle, along * 0.45, along * 0.53), normal, marginOf(triangle));
    const direction = cosineDirection(normal, sobolU(ray, 0x2468ace0), sobolV(ray, 0x9bdf1357));
    if (!nearestHit(origin, direction, Infinity, SOLID)) return true;
    // Glass that merely lies against a solid is no way out of it.
    if (isSeeThrough(hitTriangle) && !hitIsPaired()) return true;
    if (hasTrait(hitTriangle, TRANSLUCENT)) return true;
    if (!holds(component, addScaled(origin, direction, hitDistance))) return true;
    const other = components.ofTriangle[hitTriangle];
    if (
      other !== component &&
      holds(component, components.boxes[2 * other]) &&
      holds(component, components.boxes[2 * other + 1])
    )
      return true;
  }
  for (let mark = 0; mark < landmarks.count; mark++) {
    if (landmarks.owners[mark] !== component && holds(component, landmarks.positions[mark])) return true;
  }
  return false;
}

/** @job For each component. Its back is seen if a ray from it gets out of its box, or if anything is in there with it. */
export function lookBehindComponent(component: i32): void {
  if (insides.seen[component]) insides.seen[component] = isBackSeen(component) as u8;
}
