// How much of the broad emitters is in view from the places that one of them lights.
import { Bytes, Ints, Vectors } from '../../compute/arrays.kernel';
import { hitFace, hitTriangle } from '../../compute/rays/hit.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { cosineDirection, hash, plasticU, plasticV, sobolU, sobolV } from '../../compute/sampling.kernel';
import { charts } from '../atlas/tables.kernel';
import { offHit, planeOf } from '../atlas/texel.kernel';

declare namespace breadth {
  /** For each surface: 1 if it may be broad, and 1 if it is not after all. */
  const candidates: Bytes;
  const narrow: Bytes;
  /** The surfaces to judge; where the facets of each begin, and one more for the end; and points just off those. */
  const surfaces: Ints;
  const first: Ints;
  const points: Vectors;
  const normals: Vectors;
}

const RAYS = 128;
/** A surface stays broad if such ones fill this share of the view. */
const IN_VIEW: f32 = 1.0 / 32;

/** @job For each of the surfaces. */
export function judgeBreadth(item: i32): void {
  const first = breadth.first[item];
  let landed = 0;
  let seen = 0;
  for (let i = 0; i < RAYS; i++) {
    const facet = first + (i * (breadth.first[item + 1] - first)) / RAYS;
    const outward = cosineDirection(breadth.normals[facet], plasticU(i), plasticV(i));
    if (!nearestHit(breadth.points[facet], outward, Infinity, hash(i)) || charts.ofFace[hitFace()] < 0) continue;
    const normal = planeOf(hitFace());
    const landing = offHit();
    landed++;
    if (nearestHit(landing, cosineDirection(normal, sobolU(i, item), sobolV(i, ~item)), Infinity, hash(~i)))
      seen += breadth.candidates[triangles.surface[hitTriangle]];
  }
  breadth.narrow[breadth.surfaces[item]] = ((seen as f32) < IN_VIEW * (landed as f32)) as u8;
}
