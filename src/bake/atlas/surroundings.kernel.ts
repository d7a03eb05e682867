// Samples how closely the scene's surfaces are surrounded, which says how fine their light can be.
import { hitDistance, SOLID } from '../../compute/rays/hit.kernel';
import { areaOf, marginOf, pointAt } from '../../compute/rays/surface.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { coneDirection, golden, hash, sobolU, sobolV, toUnit } from '../../compute/sampling.kernel';
import { addScaled, vector, withW } from '../../compute/vector.kernel';
import { hitIsUnlit, RAYS, rayOf } from './enclosure.kernel';
import { landmarks, sides, spots } from './tables.kernel';
import { planeOf } from './texel.kernel';

/** A triangle gets a spot for each so many m², up to a few. A large one has them this many fitted texels apart. */
const SPOT_AREA: f32 = 0.25;
const SPACING: f32 = 16;
/** A spot is indoors if this share of its rays meet something, and they go this many metres on average. */
const SHELTERED: f32 = 0.75;
const HEADROOM: f32 = 0.5;
/** Texels across the harmonic mean of the distances that a spot sees. */
const TEXELS_IN_VIEW: f32 = 128;
/** Texels across a lamp's distance from the nearest surface. */
const TEXELS_TO_LAMP: f32 = 16;
const LAMP_RAYS = 64;

function addSpot(triangle: i32, position: v128, needs: v128): void {
  const spot = atomic.add<i32>(spots.count.slot(0), 1);
  if (spot >= spots.capacity) return;
  spots.triangles[spot] = triangle;
  spots.positions[spot] = position;
  spots.needs[spot] = needs;
}

/** Adds a spot for a point of a face, and tells whether anything was in view. */
function probePoint(face: i32, point: v128, area: f32, triangleShare: f32, seed: i32): bool {
  const plane = planeOf(face);
  const origin = addScaled(point, plane, marginOf(face >> 1));
  let fronts = 0;
  let backs = 0;
  let nearness: f32 = 0;
  let distance: f32 = 0;
  for (let ray = 0; ray < RAYS; ray++) {
    if (ray === 4 && fronts === 0) return backs > 0;
    if (!nearestHit(origin, rayOf(plane, seed, ray), Infinity, SOLID)) continue;
    nearness += 1 / hitDistance;
    if (hitIsUnlit()) backs++;
    else {
      fronts++;
      distance += hitDistance;
    }
  }
  distance /= fronts as f32;
  const size = (RAYS as f32) / nearness / TEXELS_IN_VIEW;
  const indoors = (fronts as f32) >= SHELTERED * (RAYS as f32) && distance >= HEADROOM;
  if (!indoors && size > spots.texelSize) return true;
  // Half the distance reaches from a ceiling to the floor, which may be a mere part of some huge ground.
  const radius: f32 = max<f32>(sqrt(area) / 2, indoors ? distance / 2 : 0);
  addSpot(face >> 1, withW(point, radius), indoors ? f32x4(size, area, triangleShare, distance) : vector(size, 0, 0));
  return true;
}

/** @job For each triangle: adds spots on it, where anything is in view. */
export function probeTriangle(triangle: i32): void {
  const area = areaOf(triangle);
  const sparse = area / (spots.texelSize * spots.texelSize * SPACING * SPACING);
  const wanted = max(sparse, min(spots.few, area / SPOT_AREA));
  const count = (wanted + toUnit(hash(triangle))) as i32;
  const shares = max(wanted, 1e-30);
  for (let face = 2 * triangle; face <= 2 * triangle + (sides.backs[triangle] as i32); face++) {
    for (let i = 0, seen = false; i < count && (seen || (i as f32) < sparse); i++) {
      const along = sqrt(sobolU(i, hash(face)));
      const across = sobolV(i, hash(~face));
      const point = pointAt(triangle, along * across, along * (1 - across));
      if (probePoint(face, point, area / shares, 1 / shares, face * 31 + i)) seen = true;
    }
  }
}

/** @job For each light's landmark: adds a spot where it is nearest to a surface. */
export function probeLight(mark: i32): void {
  const origin = landmarks.positions[mark];
  let nearest: f32 = Infinity;
  let point = origin;
  for (let ray = 0; ray < LAMP_RAYS; ray++) {
    const direction = coneDirection(vector(0, 1, 0), -1, ((ray as f32) + 0.5) / (LAMP_RAYS as f32), golden(ray, 0));
    if (!nearestHit(origin, direction, nearest, SOLID)) continue;
    nearest = hitDistance;
    point = addScaled(origin, direction, nearest);
  }
  if (nearest < Infinity) addSpot(-1, withW(point, nearest), vector(nearest / TEXELS_TO_LAMP, 0, 0));
}
