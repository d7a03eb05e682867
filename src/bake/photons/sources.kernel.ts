// Light as it leaves its source.

import { Doubles } from '../../compute/arrays.kernel';
import { hitFace, hitU, hitV } from '../../compute/rays/hit.kernel';
import { followRay, rayTint } from '../../compute/rays/optics.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  coneDirection,
  cosineDirection,
  golden,
  hash,
  onDisc,
  plasticU,
  plasticV,
  sobolU,
  sobolV,
} from '../../compute/sampling.kernel';
import { addScaled, blend, clamp, dot, PI, scale, splat, sub, wOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { BURIED_HIT, texelOfHit } from '../atlas/locate.kernel';
import { charts, patches } from '../atlas/tables.kernel';
import { drawFromProfile, profileToward, solidAngleOfProfile } from '../lights/profiles.kernel';
import { beams, sources } from './tables.kernel';

// Bits of `sources.traits`.
/** It shines by Lambert's cosine law. @shared */
export const DIFFUSE_SOURCE = 1;
/** It ignores occluders. @shared */
export const UNSHADOWED_SOURCE = 2;
/** Its light falls off with distance, not with the square of it. @shared */
export const LINEAR_SOURCE = 4;

// The result of `pickSource`.
export let source: i32 = 0;
export let sourcePoint: v128 = splat(0);
/** The source's flux, over the chance that it is picked. */
export let sourceFlux: v128 = splat(0);

/** The last index from `first` and before `end` whose running total is at most `value`. */
export function findInTotals(totals: Doubles, first: i32, end: i32, value: f64): i32 {
  for (let size = end - first; size > 1; size -= size >> 1)
    first += (size >> 1) * ((totals[first + (size >> 1)] <= value) as i32);
  return first;
}

/** Picks one of a run of sources by its weight, and a point on it. `share` is even in [0, 1), and `index` counts the picks. */
export function pickSource(first: i32, end: i32, share: f64, index: u32): void {
  const total = sources.cumulative[end] - sources.cumulative[first];
  const value = sources.cumulative[first] + share * total;
  source = findInTotals(sources.cumulative, first, end, value);
  const own = sources.cumulative[source + 1] - sources.cumulative[source];
  const along = sqrt(((value - sources.cumulative[source]) / own) as f32);
  const across = along * plasticU(index);
  const corner = 3 * source;
  sourcePoint = blend(
    sources.corners[corner],
    sources.corners[corner + 1],
    sources.corners[corner + 2],
    along - across,
    across,
  );
  sourceFlux = scale(sources.fluxes[source], (total / own) as f32);
}

/** The solid angle, over 2π, that the lamp would fill if its edge did not fade. */
function beamSize(): f32 {
  return wOf(sources.axes[source]) - (2 * wOf(sources.fluxes[source])) / 3;
}

/** The share of the picked lamp's or facet's light that goes this way, for each steradian. */
export function densityToward(direction: v128): f32 {
  const axis = sources.axes[source];
  if (sources.traits[source] & DIFFUSE_SOURCE) return max<f32>(0, dot(axis, direction)) / PI;
  const profile = sources.profile[source];
  if (profile)
    return profileToward(sources.profiles, profile, direction) / solidAngleOfProfile(sources.profiles, profile);
  const turn = sub(direction, axis);
  const cone = clamp((wOf(axis) - dot(turn, turn) / 2) / (wOf(sources.fluxes[source]) + 1e-12), 0, 1);
  return (cone * cone) / (2 * PI * beamSize());
}

/** What multiplies the picked source's light, beyond its spreading, once it has come this far. */
export function falloffAt(distance: f32): f32 {
  const near = distance / sources.ranges[source];
  return max<f32>(0, 1 - near * near * near * near) * (sources.traits[source] & LINEAR_SOURCE ? distance : 1);
}

/** A direction in which the picked source sends light, as often as `densityToward` says. */
export function directionFrom(u: f32, v: f32): v128 {
  const axis = sources.axes[source];
  if (sources.traits[source] & DIFFUSE_SOURCE) return cosineDirection(axis, u, v);
  if (source >= sources.firstSun) return coneDirection(axis, 1 - wOf(axis), u, v);
  if (sources.profile[source]) return drawFromProfile(sources.profiles, sources.profile[source], u, v);
  const disc = onDisc(axis, u, v);
  const squared = clamp(dot(disc, disc), 1e-12, 1);
  const ramp = wOf(sources.fluxes[source]);
  // Over the cosine from the axis, the light is a square that rises for `ramp`, and then constant.
  const beyond: f32 = (1 - squared) * beamSize();
  const drop: f32 = beyond * 3 < ramp ? wOf(axis) - ramp * Mathf.cbrt((3 * beyond) / ramp) : squared * beamSize();
  return addScaled(scale(axis, 1 - drop), disc, sqrt(max<f32>(0, drop * (2 - drop)) / squared));
}

/** Photons in one item of `landPhotons`. @shared */
export const PHOTON_BATCH = 256;

/** @job For each batch of the beams' photons, which have equal flux. A sun's cross the sphere around the scene. */
export function landPhotons(batch: i32): void {
  for (let ray = batch * PHOTON_BATCH; ray < min(beams.rays, (batch + 1) * PHOTON_BATCH); ray++) {
    const beam = beams.ofRay[ray];
    const i = ray - beams.firstRay[beam];
    const count = beams.firstRay[beam + 1] - beams.firstRay[beam];
    pickSource(beams.firstSource[beam], beams.firstSource[beam + 1], ((i as f64) + 0.5) / (count as f64), i);
    const sun = source >= sources.firstSun;
    // A sun's form a golden lattice, which no edge lines up with. Lamps in a row would hit the same tiles with one shift.
    const u = sun ? ((i as f32) + 0.5) / (count as f32) : sobolU(i, hash(2 * beam + 1));
    const v = sun ? golden(i, 0) : sobolV(i, hash(2 * beam + 2));
    const direction = sun ? directionFrom(plasticU(i), plasticV(i)) : directionFrom(u, v);
    const origin = sun ? scale(addScaled(onDisc(direction, u, v), direction, -1.01), triangles.radius) : sourcePoint;
    beams.faces[ray] = followRay(origin, direction, Infinity, hash(ray)) ? hitFace() : -1;
    beams.tints[ray] = rayTint;
    const texel = beams.faces[ray] < 0 ? -1 : texelOfHit(hitFace(), hitU, hitV);
    beams.tiles[ray] = texel < 0 ? texel : patches.ofTexel[texel];
  }
}

declare namespace fates {
  /** For each beam, of its photons on a front, on a back, escaped and buried: the sums of their three tints, and their count. */
  const sums: Doubles;
}

/** @job For each beam, once its photons have landed. */
export function tallyBeam(beam: i32): void {
  for (let ray = beams.firstRay[beam]; ray < beams.firstRay[beam + 1]; ray++) {
    const face = beams.faces[ray];
    const fate = face < 0 ? 2 : charts.ofFace[face] < 0 ? 1 : beams.tiles[ray] === BURIED_HIT ? 3 : 0;
    const at = 16 * beam + 4 * fate;
    fates.sums[at] += xOf(beams.tints[ray]);
    fates.sums[at + 1] += yOf(beams.tints[ray]);
    fates.sums[at + 2] += zOf(beams.tints[ray]);
    fates.sums[at + 3] += 1;
  }
}
