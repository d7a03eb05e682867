// Follows light for as long as it stays on bright tiles.
//
// Light from lamps and emitters is sampled from both ends, and weighed by the balance heuristic: photons from the source
// find a spot however small, and points on the tiles find light however little of its source's it is.

import { focusOn, unfocus } from '../../compute/rays/focus.kernel';
import { hitFace, hitU, hitV, passedHue, SOLID } from '../../compute/rays/hit.kernel';
import { followRay, rayDirection, rayGain, rayTint, rayTurns } from '../../compute/rays/optics.kernel';
import { dropOutlook } from '../../compute/rays/outlook.kernel';
import { colorAt, hasTrait, marginOf, pointAt, TRANSLUCENT, translucencyAt } from '../../compute/rays/surface.kernel';
import { nearestHit, transmittance } from '../../compute/rays/traverse.kernel';
import { cosineDirection, plasticU, plasticV, seedOf, sobolU, sobolV } from '../../compute/sampling.kernel';
import { add, addScaled, dot, largest, length, mul, scale, splat, sub, sum, withW } from '../../compute/vector.kernel';
import { locate } from '../atlas/locate.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { offHit, planeOf } from '../atlas/texel.kernel';
import { twinAt } from '../atlas/twins.kernel';
import { findFootprint, pointInFootprint } from '../lights/footprint.kernel';
import { skyBin } from '../matrix/hemisphere.kernel';
import { balanceOf, beginViews, spiralRays, towardOpening } from '../matrix/openings.kernel';
import { beginPatch, lookOutFor, nextOrigin, nextRandom, nextUnit, seedRandom } from '../matrix/origins.kernel';
import {
  densityToward,
  directionFrom,
  falloffAt,
  pickSource,
  source,
  sourceFlux,
  sourcePoint,
  UNSHADOWED_SOURCE,
} from './sources.kernel';
import { bright, paths, sources } from './tables.kernel';

/** Paths in one item of `traceEmitted`. @shared */
export const PATH_BATCH = 256;
/** A path that carries less than this share of what it brought goes on only by chance. */
const ROULETTE: f32 = 0.3;
/** What a point on a tile counts for against a photon. Photons are exact, but a texel's footprint only nearly so. */
const FROM_TILES: f32 = 0.1;

// Where the last ray landed.
let landing: v128 = splat(0);
let face: i32 = 0;
let u: f32 = 0;
let v: f32 = 0;

/** Sends a ray, and returns its target. Where no texel speaks for a front, that is `fallback`. */
function cast(origin: v128, direction: v128, fallback: i32): i32 {
  if (!followRay(origin, direction, Infinity, nextRandom())) return patches.count + 1 + skyBin(rayDirection);
  face = hitFace();
  u = hitU;
  v = hitV;
  landing = offHit();
  if (charts.ofFace[face] < 0) return patches.count;
  const texel = locate(face, charts.ofFace[face], u, v);
  return texel < 0 ? fallback : patches.ofTexel[texel];
}

function isBright(target: i32): bool {
  return target < patches.count && bright.nearRadii[target] > 0;
}

/** Leaves the last landing on its side of a translucent sheet, or takes it through. Returns what multiplies its light. */
function chooseSide(): v128 {
  const albedo = colorAt(face >> 1, u, v);
  const through = translucencyAt(face >> 1, u, v);
  const chance = sum(through) / (sum(through) + sum(albedo) + 1e-20);
  if (nextUnit() >= chance) return scale(albedo, 1 / (1 - chance));
  face ^= 1;
  landing = addScaled(pointAt(face >> 1, u, v), planeOf(face), marginOf(face >> 1));
  return scale(through, 1 / chance);
}

/** The bright tile on the side that the last landing is now on, or else this one. */
function tileOfSide(tile: i32): i32 {
  const texel = twinAt(face ^ 1, u, v);
  return texel >= 0 && isBright(patches.ofTexel[texel]) ? patches.ofTexel[texel] : tile;
}

/** Bounces a path on from the last landing, which is on a bright tile. */
function follow(path: i32, start: i32): void {
  let carried = splat(1);
  let target = start;
  let total: f32 = 0;
  while (isBright(target)) {
    const sheet = hasTrait(face >> 1, TRANSLUCENT);
    carried = mul(carried, sheet ? chooseSide() : colorAt(face >> 1, u, v));
    const point = landing;
    total += sum(carried);
    if (nextUnit() * total < sum(carried)) {
      paths.points[path] = withW(point, bright.nearRadii[sheet ? tileOfSide(target) : target]);
      paths.normals[path] = planeOf(face);
      // What leaves a sheet says nothing of the light on either side.
      paths.tiles[path] = sheet ? patches.count : target;
      paths.reflected[path] = scale(carried, 1 / sum(carried));
    }
    const chance = min<f32>(1, largest(carried) / ROULETTE);
    if (nextUnit() >= chance) {
      carried = splat(0);
      break;
    }
    carried = scale(carried, 1 / chance);
    target = cast(point, cosineDirection(planeOf(face), nextUnit(), nextUnit()), target);
    carried = mul(carried, rayTint);
  }
  paths.reflected[path] = scale(paths.reflected[path], total);
  paths.to[path] = target;
  paths.carried[path] = carried;
}

/** For each m². */
function startsOn(tile: i32): f32 {
  return ((bright.firstPath[tile + 1] - bright.firstPath[tile]) as f32) / patches.weights[tile];
}

/** The flux of one photon from the picked lamp or facet that meets a tile at this cosine. */
function localFlux(direction: v128, distance: f32, cosine: f32, tile: i32): v128 {
  const density = (densityToward(direction) * cosine) / (distance * distance);
  const emitted = sources.traits[source] & UNSHADOWED_SOURCE ? 0 : paths.count - paths.firstEmitted;
  return scale(
    sourceFlux,
    (falloffAt(distance) * density) / ((emitted as f32) * density + FROM_TILES * startsOn(tile)),
  );
}

/** @job For each batch of the paths that start at lamps and emitters. */
export function traceEmitted(batch: i32): void {
  const count = paths.count - paths.firstEmitted;
  seedRandom(~batch);
  for (let i = batch * PATH_BATCH; i < min(count, (batch + 1) * PATH_BATCH); i++) {
    pickSource(0, sources.firstSun, ((i as f64) + 0.5) / (count as f64), i);
    if (sources.traits[source] & UNSHADOWED_SOURCE) continue;
    const direction = directionFrom(sobolU(i, seedOf(0)), sobolV(i, seedOf(1)));
    const tile = cast(sourcePoint, direction, patches.count);
    // What has turned on its way is a caustic, which the paths that start on tiles bring.
    if (!isBright(tile) || rayTurns > 0) continue;
    const distance = length(sub(landing, sourcePoint));
    paths.direct[paths.firstEmitted + i] = mul(
      localFlux(direction, distance, abs(dot(direction, planeOf(face))), tile),
      rayTint,
    );
    follow(paths.firstEmitted + i, tile);
  }
}

/** What one sample of the picked source brings to a point of a tile. */
function arriving(point: v128, normal: v128, tile: i32): v128 {
  const sun = source >= sources.firstSun;
  const distance: f32 = sun ? Infinity : length(sub(point, sourcePoint));
  const direction = sun ? directionFrom(nextUnit(), nextUnit()) : scale(sub(point, sourcePoint), 1 / distance);
  const cosine = -dot(direction, normal);
  if (!(cosine > 0)) return splat(0);
  const flux = sun
    ? scale(sourceFlux, cosine / startsOn(tile))
    : scale(localFlux(direction, distance, cosine, tile), FROM_TILES);
  if (sum(flux) === 0 || sources.traits[source] & UNSHADOWED_SOURCE) return flux;
  const passed = transmittance(point, scale(direction, -1), distance);
  return mul(scale(flux, passed), passedHue);
}

/** Lands on the point at shares `s` across and `t` down a texel. Off the flat, the texel's own sample gives the colour. */
function landInTexel(texel: i32, s: f32, t: f32): void {
  findFootprint(texel);
  landing = pointInFootprint(s, t);
  face = texels.faces[texel];
  const below = nearestHit(landing, scale(planeOf(face), -1), 3 * marginOf(face >> 1), SOLID);
  const met = hitFace();
  const own = below && charts.ofFace[met] === charts.ofFace[face];
  if (own) face = met;
  u = own ? hitU : texels.u[texel];
  v = own ? hitV : texels.v[texel];
}

/** @job For each tile: the paths that start on it, each with a sample of every kind of light that arrives. */
export function traceFromTile(tile: i32): void {
  const first = bright.firstPath[tile];
  const count = bright.firstPath[tile + 1] - first;
  if (count === 0) return;
  beginPatch(tile);
  beginViews(tile, count);
  lookOutFor(count);
  const around = splat(sqrt(patches.areas[tile]));
  focusOn(sub(patches.centers[tile], around), add(patches.centers[tile], around));
  for (let i = 0; i < count; i++) {
    const path = first + i;
    const texel = nextOrigin();
    landInTexel(texel, plasticU(path), plasticV(path));
    const point = landing;
    const normal = planeOf(face);
    const ownFace = face;
    const ownU = u;
    const ownV = v;
    const share = ((i as f64) + (nextUnit() as f64)) / (count as f64);
    let direct = paths.caustic ? scale(paths.caustics[texel], 1 / startsOn(tile)) : splat(0);
    if (sources.firstSun > 0) {
      pickSource(0, sources.firstSun, share, nextRandom());
      direct = add(direct, arriving(point, normal, tile));
    }
    if (sources.count > sources.firstSun) {
      pickSource(sources.firstSun, sources.count, share, 0);
      direct = add(direct, arriving(point, normal, tile));
    }
    paths.direct[path] = direct;
    const back =
      i < spiralRays
        ? cosineDirection(normal, sobolU(i, seedOf(tile)), sobolV(i, seedOf(~tile)))
        : towardOpening(point, i, seedOf(tile));
    paths.from[path] = cast(point, back, tile);
    const weight = (balanceOf(point, normal, back) * patches.weights[tile]) / (spiralRays as f32);
    paths.gains[path] = scale(rayTint, rayGain * weight);
    // What comes from another bright tile is on a path of its own.
    if (sum(direct) === 0 && isBright(paths.from[path])) continue;
    landing = point;
    face = ownFace;
    u = ownU;
    v = ownV;
    follow(path, tile);
  }
  unfocus();
  dropOutlook();
}
