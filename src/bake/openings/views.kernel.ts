// Which openings each tile sees the sky through.
import { reserve } from '../../compute/arrays.kernel';
import { dot, PI, sub, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { send } from '../matrix/hemisphere.kernel';
import { densityInto, directionInto, offerView } from '../matrix/openings.kernel';
import { beginPatch, nextOrigin, nextRandom } from '../matrix/origins.kernel';
import { openings } from '../matrix/tables.kernel';
import { gloom, isGloomy } from './pinches.kernel';

/** @shared */
export const MAX_OPENINGS = 256;
/** A tile sends so many rays to each of so many openings, the largest in its view first. */
const SCOUT_RAYS = 12;
const SCOUTED = 8;
/** An opening that gives less than this share of a tile's light is left to its spiral. */
const SLIGHT: f32 = 0.02;

/** For each opening: the share of the tile's view that it would take, were it faced and nothing in the way. */
const estimates = reserve<f32>(MAX_OPENINGS);

/** The share of the view of the patch in hand that is sky, by way of an opening. */
function skyThrough(opening: i32): f32 {
  const shift = nextRandom();
  let total: f32 = 0;
  for (let ray = 0; ray < SCOUT_RAYS; ray++) {
    const texel = nextOrigin();
    const direction = directionInto(opening, texels.origins[texel], ray, SCOUT_RAYS, shift);
    const even = dot(direction, texels.normals[texel]) / PI;
    if (even > 0 && send(texel, direction, Infinity, nextRandom()) < 0)
      total += even / (even + densityInto(opening, texels.origins[texel], direction));
  }
  return total / (SCOUT_RAYS as f32);
}

/** @job For each tile. */
export function scoutOpenings(tile: i32): void {
  if (!isGloomy(tile)) return;
  for (let opening = 0; opening < openings.count; opening++) {
    const span = sub(openings.boxes[4 * opening], patches.centers[tile]);
    estimates[opening] = wOf(openings.boxes[4 * opening]) / (PI * dot(span, span));
  }
  beginPatch(tile);
  const ambient = gloom.ambient[tile];
  for (let round = 0; round < SCOUTED; round++) {
    let best = 0;
    for (let opening = 1; opening < openings.count; opening++) if (estimates[opening] > estimates[best]) best = opening;
    if (!(estimates[best] > SLIGHT * ambient)) return;
    estimates[best] = 0;
    const sky = skyThrough(best);
    if (sky > SLIGHT * ambient) offerView(tile, best, sky / (sky + ambient));
  }
}
