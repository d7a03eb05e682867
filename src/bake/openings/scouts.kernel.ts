// Finds rays from dim tiles to what is far brighter, and which openings each tile sees that through.
import { Floats, Ints, reserve, Vectors } from '../../compute/arrays.kernel';
import { hitDistance, hitU, hitV } from '../../compute/rays/hit.kernel';
import { rayTurns } from '../../compute/rays/optics.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
import { WAVE } from '../../compute/rays/steps.kernel';
import { hash, toUnit } from '../../compute/sampling.kernel';
import { dot, normalize, PI, sub, withW, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import {
  beginRays,
  chances,
  directions,
  drawRays,
  send,
  shootPatch,
  starts,
  targetOf,
  targets,
  traceRays,
} from '../matrix/hemisphere.kernel';
import { densityInto, directionInto, offerView, outlineOf, VIEWS } from '../matrix/openings.kernel';
import { beginPatch, nextOrigin, nextRandom } from '../matrix/origins.kernel';
import { appendToRow } from '../matrix/sparse-rows.kernel';
import { hits, openings, rows, views } from '../matrix/tables.kernel';
import { gloom } from './gloom.kernel';

/** For each of some tiles, a ray to something far brighter. */
export declare namespace glimpses {
  const tiles: Ints;
  /** How many each sends to an opening. */
  const rays: i32;
  /** The share of the tile's view that it stands for, or 0 if there is none; and the glare that it met. */
  const shares: Floats;
  const glares: Floats;
  const texels: Ints;
  /** With how far it went. */
  const directions: Vectors;
}

declare namespace dazzle {
  /** A ray is dazzled by what is this many times brighter than its tile's ambient light. */
  const contrast: f32;
}

/** @shared */
export const MAX_OPENINGS = 256;
/** A tile sends rays to so many openings, the brightest in its view first. @shared */
export const SCOUTED = 8;
/** An opening that gives less than this share of a tile's light is left to its spiral. */
const SLIGHT: f32 = 0.02;
/** What is this many times brighter than a tile's ambient light is taken to lie beyond an opening. @shared */
export const BEYOND: f32 = 10;
/**
 * A deep crack sends all its light one way, so its mean area says little of what one tile gets. Past this contrast, a
 * ray through it would leave a blotch, and its whole box is taken to shine.
 * @shared
 */
export const BLINDING: f32 = 100;

/** For each opening: the light that it would give the tile, were it faced and nothing in the way. */
const estimates = reserve<f32>(MAX_OPENINGS);
/** The directions of a wave's rays before any of them turned. */
const drawn = reserve<v128>(WAVE);

/** The glare along a straight ray, if that is over `least`. It then becomes the tile's glimpse, as often as its share of them all. */
function look(item: i32, texel: i32, direction: v128, chance: u32, share: f32, least: f32): f32 {
  const met = send(texel, direction, Infinity, chance);
  const distance: f32 = met < 0 ? Infinity : hitDistance;
  const glare: f32 = rayTurns > 0 ? 0 : gloom.glare[targetOf(texel, met, hitU, hitV)];
  if (!(glare > least)) return 0;
  glimpses.shares[item] += share;
  if (toUnit(hash(~chance)) * glimpses.shares[item] > share) return glare;
  glimpses.glares[item] = glare;
  glimpses.texels[item] = texel;
  glimpses.directions[item] = withW(direction, distance);
  return glare;
}

/** @job For each tile of `glimpses`: sends as many rays as its row has room for, and takes one that is dazzled. */
export function recallGlimpse(item: i32): void {
  const rays = beginRays(glimpses.tiles[item]);
  const least = dazzle.contrast * gloom.ambient[glimpses.tiles[item]];
  for (let left = rays; left > 0; left -= WAVE) {
    drawRays(glimpses.tiles[item], min(left, WAVE));
    memory.copy(drawn.slot(0), directions.slot(0), 16 * WAVE);
    traceRays(min(left, WAVE));
    for (let ray = 0; ray < min(left, WAVE); ray++)
      if (gloom.glare[targets[ray]] > least)
        look(item, starts[ray], drawn[ray], chances[ray], 1 / (rays as f32), least);
  }
  dropOutlook();
}

/** The irradiance of the patch in hand by way of an opening. */
function lightThrough(item: i32, opening: i32, least: f32): f32 {
  const shift = nextRandom();
  let total: f32 = 0;
  for (let ray = 0; ray < glimpses.rays; ray++) {
    const texel = nextOrigin();
    const direction = directionInto(opening, texels.origins[texel], ray, glimpses.rays, shift);
    const even = dot(direction, texels.normals[texel]) / PI;
    if (!(even > 0)) continue;
    const share = even / (even + densityInto(opening, texels.origins[texel], direction)) / (glimpses.rays as f32);
    total += share * look(item, texel, direction, nextRandom(), share, least);
  }
  return total;
}

/** @job For each tile of `glimpses`: finds its views, and a new ray. */
export function scoutOpenings(item: i32): void {
  const tile = glimpses.tiles[item];
  const ambient = gloom.ambient[tile];
  for (let opening = 0; opening < openings.count; opening++) {
    const span = sub(openings.boxes[4 * opening], patches.centers[tile]);
    const glare: f32 = openings.glares[opening] > BEYOND * ambient ? openings.glares[opening] : 0;
    const area = glare > BLINDING * ambient ? outlineOf(opening, normalize(span)) : wOf(openings.boxes[4 * opening]);
    estimates[opening] = (glare * area) / (PI * dot(span, span));
  }
  beginPatch(tile);
  for (let round = 0; round < SCOUTED; round++) {
    let best = 0;
    for (let opening = 1; opening < openings.count; opening++) if (estimates[opening] > estimates[best]) best = opening;
    if (!(estimates[best] > SLIGHT * ambient)) return;
    estimates[best] = 0;
    const light = lightThrough(item, best, BEYOND * ambient);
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
