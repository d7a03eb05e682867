// A probe has no scouts of its own. It takes over what the tiles around it know of openings and of virtual lights.
import { Ints } from '../../compute/arrays.kernel';
import { hitFace, hitU, hitV } from '../../compute/rays/hit.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { hash, seedOf } from '../../compute/sampling.kernel';
import { PI, wOf } from '../../compute/vector.kernel';
import { texelOfHit } from '../atlas/locate.kernel';
import { patches } from '../atlas/tables.kernel';
import { inheritFromTile } from '../gather/aim.kernel';
import { guides, MAX_GUIDES } from '../gather/picks.kernel';
import { SIGHTINGS, scouts } from '../gather/scouts.kernel';
import { aimedDensity } from '../matrix/openings.kernel';
import { sphereDirection } from './place.kernel';
import { probes } from './tables.kernel';

declare namespace surroundings {
  /** For each probe: `SEEN_TILES` that it sees, or -1 for a ray that met none. */
  const tiles: Ints;
}

/** @shared */
export const SEEN_TILES = 36;

/** @job For each probe. */
export function surveyProbe(probe: i32): void {
  const seed = ~seedOf(probe);
  for (let i = 0; i < SEEN_TILES && wOf(probes.places[probe]) >= 0; i++) {
    const met = nearestHit(probes.places[probe], sphereDirection(i, SEEN_TILES, seed), Infinity, hash(seed + i));
    const texel = met ? texelOfHit(hitFace(), hitU, hitV) : -1;
    surroundings.tiles[SEEN_TILES * probe + i] = texel < 0 ? -1 : patches.ofTexel[texel];
  }
}

/** @job For each probe. */
export function inheritProbeViews(probe: i32): void {
  for (let at = SEEN_TILES * probe; at < SEEN_TILES * (probe + 1); at++) inheritFromTile(probe, surroundings.tiles[at]);
}

/** Lists a few of the sightings of each tile that a probe sees as the `guides`, and gives their number. */
export function listGuides(probe: i32): i32 {
  const each = MAX_GUIDES / SEEN_TILES;
  let count = 0;
  for (let at = SEEN_TILES * probe; at < SEEN_TILES * (probe + 1); at++) {
    const tile = surroundings.tiles[at];
    const sighted = tile < 0 ? 0 : scouts.counts[tile];
    for (let i = 0; i < min(each, sighted); i++)
      guides[count++] = scouts.sightings[SIGHTINGS * tile + (i * sighted) / min(each, sighted)];
  }
  return count;
}

/** What multiplies any of a probe's rays, of which so many go evenly over the sphere: the balance heuristic. */
export function balanceOnSphere(place: v128, direction: v128, rays: i32): f32 {
  const even = (rays as f32) / (4 * PI);
  return even / (even + aimedDensity(place, direction));
}
