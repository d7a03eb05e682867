// Finds rays from gloomy tiles to the sky, and which openings each tile sees it through.
import { Floats, Ints, reserve, Vectors } from '../../compute/arrays.kernel';
import { hitU, hitV } from '../../compute/rays/hit.kernel';
import { dot, PI, sub, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { escapeDirection, replayToSky, send, shootPatch, targetOf } from '../matrix/hemisphere.kernel';
import { densityInto, directionInto, offerView, VIEWS } from '../matrix/openings.kernel';
import { beginPatch, nextOrigin, nextRandom, nextUnit } from '../matrix/origins.kernel';
import { appendToRow } from '../matrix/sparse-rows.kernel';
import { hits, openings, rows, views } from '../matrix/tables.kernel';
import { gloom, skyShareOf } from './gloom.kernel';

/** For each of some gloomy tiles, a ray to the sky. */
export declare namespace escapes {
  const tiles: Ints;
  /** The share of the tile's view that it stands for, or 0 if there is none. */
  const shares: Floats;
  const texels: Ints;
  const directions: Vectors;
}

/** @shared */
export const MAX_OPENINGS = 256;
/** A tile sends so many rays to each of so many openings, the largest in its view first. */
const SCOUT_RAYS = 12;
const SCOUTED = 8;
/** An opening that gives less than this share of a tile's light is left to its spiral. */
const SLIGHT: f32 = 0.02;
/** What is this many times brighter than a tile's ambient light is taken to lie beyond the opening. */
const OUTDOORS: f32 = 5;

/** For each opening: the share of the tile's view that it would take, were it faced and nothing in the way. */
const estimates = reserve<f32>(MAX_OPENINGS);

/** @job For each tile of `escapes`: takes one of the rays that it has shot. */
export function recallEscape(item: i32): void {
  const tile = escapes.tiles[item];
  const texel = skyShareOf(tile) > 0 ? replayToSky(tile) : -1;
  if (texel < 0) return;
  escapes.shares[item] = skyShareOf(tile);
  escapes.texels[item] = texel;
  escapes.directions[item] = escapeDirection;
}

/** Makes a ray a tile's escape, as often as its share of all those that have reached the sky. */
function offerEscape(item: i32, texel: i32, direction: v128, share: f32): void {
  escapes.shares[item] += share;
  if (nextUnit() * escapes.shares[item] > share) return;
  escapes.texels[item] = texel;
  escapes.directions[item] = direction;
}

/** What the sky, and the ground under it, give a tile by way of an opening: as a share of what an open sky would. */
function lightThrough(item: i32, opening: i32, ambient: f32): f32 {
  const shift = nextRandom();
  let total: f32 = 0;
  for (let ray = 0; ray < SCOUT_RAYS; ray++) {
    const texel = nextOrigin();
    const direction = directionInto(opening, texels.origins[texel], ray, SCOUT_RAYS, shift);
    const even = dot(direction, texels.normals[texel]) / PI;
    if (!(even > 0)) continue;
    const share = even / (even + densityInto(opening, texels.origins[texel], direction)) / (SCOUT_RAYS as f32);
    const met = send(texel, direction, Infinity, nextRandom());
    if (met < 0) offerEscape(item, texel, direction, share);
    const target = targetOf(texel, met, hitU, hitV);
    const glare: f32 = met < 0 ? 1 : target < patches.count ? gloom.glare[target] : 0;
    if (glare > OUTDOORS * ambient) total += share * glare;
  }
  return total;
}

/** @job For each tile of `escapes`: finds its views, and a new ray. */
export function scoutOpenings(item: i32): void {
  const tile = escapes.tiles[item];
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
    const light = lightThrough(item, best, ambient);
    if (light > SLIGHT * ambient) offerView(tile, best, light / (light + ambient));
  }
}

/** @job For each tile: shoots anew if it has a view, and else keeps its `hits`. */
export function reshootTile(tile: i32): void {
  if (views.shares[VIEWS * tile] > 0) {
    shootPatch(tile);
    return;
  }
  rows.ends[tile] = rows.starts[tile];
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++)
    rows.ends[tile] = appendToRow(rows.ends[tile], hits.columns[at], hits.values[at], rows.tinted ? hits.tints[at] : 0);
}
