// Decides whether the back of a two-sided, connected piece of surface can be seen.
import { landmarks, pieces, triangles } from '../../compute/data.kernel';
import { cornerOf, isSeeThrough, marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { hitDistance, hitTriangle, nearestHit, SOLID } from '../../compute/rays/traverse.kernel';
import { cosineDirection, golden, hash, sobolU, sobolV } from '../../compute/sampling.kernel';
import { add, addScaled, allAtMost, lower, splat, sub, upper } from '../../compute/vector.kernel';
import { planeOf } from './texel.kernel';

const RAYS = 512;

/** Job, for each piece. */
export function boundPiece(piece: i32): void {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  for (let at = 3 * pieces.first[piece]; at < 3 * pieces.first[piece + 1]; at++) {
    const corner = cornerOf(pieces.members[at / 3], at % 3);
    low = lower(low, corner);
    high = upper(high, corner);
  }
  const margin = splat(triangles.radius * 1e-5);
  pieces.boxes[2 * piece] = sub(low, margin);
  pieces.boxes[2 * piece + 1] = add(high, margin);
}

function holds(piece: i32, point: v128): bool {
  return allAtMost(pieces.boxes[2 * piece], point) && allAtMost(point, pieces.boxes[2 * piece + 1]);
}

function isBackSeen(piece: i32): bool {
  const first = pieces.first[piece];
  for (let ray = 0; ray < RAYS; ray++) {
    const triangle = pieces.members[first + ((golden(ray, 0) * ((pieces.first[piece + 1] - first) as f32)) as i32)];
    const normal = planeOf(2 * triangle + 1);
    const along = sqrt(golden(hash(ray), 1 << 31));
    const origin = addScaled(pointAt(triangle, along * 0.45, along * 0.53), normal, marginOf(triangle));
    const direction = cosineDirection(normal, sobolU(ray, 0x2468ace0), sobolV(ray, 0x9bdf1357));
    if (!nearestHit(origin, direction, Infinity, SOLID) || isSeeThrough(hitTriangle)) return true;
    if (!holds(piece, addScaled(origin, direction, hitDistance))) return true;
    const other = pieces.ofTriangle[hitTriangle];
    if (other !== piece && holds(piece, pieces.boxes[2 * other]) && holds(piece, pieces.boxes[2 * other + 1]))
      return true;
  }
  for (let mark = 0; mark < landmarks.count; mark++) {
    if (landmarks.owners[mark] !== pieces.members[first] && holds(piece, landmarks.positions[mark])) return true;
  }
  return false;
}

/** Job, for each piece. Its back is seen if a ray from it gets out of its box, or if anything is in there with it. */
export function lookBehindPiece(piece: i32): void {
  if (pieces.backSeen[piece]) pieces.backSeen[piece] = isBackSeen(piece) as u8;
}
