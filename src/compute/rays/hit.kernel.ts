// What the triangles that a ray meets mean: which of them is its hit, and how much light passes them.

import { hash, toUnit } from '../sampling.kernel';
import { addScaled, dot, scale, splat, sum, wOf, yOf, zOf } from '../vector.kernel';
import {
  DETERMINANTS,
  DIRECTION,
  DISTANCES,
  entryOf,
  HIT,
  heldFace,
  holdHit,
  lane,
  laneVector,
  ORIGIN,
  WEIGHTS_U,
  WEIGHTS_V,
} from './intersect.kernel';
import { SEE_THROUGH } from './node.kernel';
import { findPane, paneValues, tintPane, tintWithin } from './panes.kernel';
import { findPiece, isInPieces, pieceU, pieceV } from './pieces.kernel';
import { castsPicture, hasTrait, marginOf, opacityAt, TINTS, tintAt } from './surface.kernel';
import { bvh, materials, triangles } from './tables.kernel';

/** Pass as `chance` to have a ray stop at glass and cut-outs too. */
export const SOLID: u32 = 0;

// The result of `nearestHit`.
export let hitTriangle: i32 = -1;
export let hitBack: bool = false;
export let hitDistance: f32 = 0;
export let hitU: f32 = 0;
export let hitV: f32 = 0;
/** What multiplies a `transmittance` above 0 in each channel. */
export let passedHue: v128 = splat(1);
/** The distance at which a front and a back last coincided. */
let pairedAt: f32 = -1;

/** Whether the last hit is a front with a back against it, as on a double sheet or where two solids touch. */
export function hitIsPaired(): bool {
  return abs(hitDistance - pairedAt) <= bvh.tieReach;
}

/** The face of the last hit. @inline */
export function hitFace(): i32 {
  return 2 * hitTriangle + (hitBack as i32);
}

/** @inline */
export function forgetPair(): void {
  pairedAt = -Infinity;
}

/** Where the ray in hand looks for the piece of a triangle: just short, so that at a wall's foot it keeps to its side. @inline */
export function shortOf(triangle: i32, distance: f32): v128 {
  return addScaled(laneVector(ORIGIN), laneVector(DIRECTION), distance - 4 * marginOf(triangle));
}

/** The opacity at a see-through hit. Its pane takes its tint, in case the ray passes. */
function opacityOf(triangle: i32, slot: usize, paneValue: f32): f32 {
  // A plain pane is the same on all its pieces.
  const whole = !isInPieces(triangle) || !castsPicture(triangle);
  const piece = whole ? triangle : findPiece(triangle, shortOf(triangle, lane(DISTANCES, slot)));
  const u = whole ? lane(WEIGHTS_U, slot) / lane(DETERMINANTS, slot) : pieceU;
  const v = whole ? lane(WEIGHTS_V, slot) / lane(DETERMINANTS, slot) : pieceV;
  if (hasTrait(piece, TINTS)) tintPane(paneOf(triangle, slot, paneValue), tintAt(piece, u, v));
  return opacityAt(piece, u, v);
}

function paneOf(triangle: i32, slot: usize, value: f32): i32 {
  return findPane(triangle, laneVector(DIRECTION), lane(DISTANCES, slot), value);
}

/** Whether a ray passes a see-through hit, by a draw that all the faces there share. */
function passesBy(chance: u32, triangle: i32, slot: usize): bool {
  const draw = toUnit(hash(chance + triangle));
  const opacity = opacityOf(triangle, slot, draw);
  if (opacity === 0 || opacity === 1) return opacity === 0;
  return paneValues[paneOf(triangle, slot, draw)] >= opacity;
}

/**
 * Whether a hit at about the same distance should replace the one held. Among faces that coincide, a front beats
 * a back and then the later triangle wins, so that rounding never decides.
 */
function winsTie(triangle: i32, back: bool, distance: f32): bool {
  const held = heldFace() >> 1;
  const heldBack = (heldFace() & 1) !== 0;
  const heldDistance = yOf(laneVector(HIT));
  const plane = triangles.planes[triangle];
  const gap = abs((distance - heldDistance) * dot(plane, laneVector(DIRECTION)));
  const parallel = abs(dot(plane, triangles.planes[held])) > 0.9999;
  if (!parallel || gap > max(marginOf(triangle), marginOf(held)) / 2) return distance < heldDistance;
  pairedAt = back === heldBack ? pairedAt : distance;
  return back === heldBack ? triangle > held : heldBack;
}

/** @inline */
function mayTie(slot: usize): bool {
  return heldFace() >= 0 && lane(DISTANCES, slot) > yOf(laneVector(HIT)) - bvh.tieReach;
}

/** @inline */
function takeHit(triangle: i32, slot: usize): void {
  const determinant = lane(DETERMINANTS, slot);
  const u = lane(WEIGHTS_U, slot) / determinant;
  const v = lane(WEIGHTS_V, slot) / determinant;
  holdHit(2 * triangle + ((determinant < 0) as i32), lane(DISTANCES, slot), u, v);
}

/** Takes the nearest of the hits that `testLeaf` found. @inline */
export function acceptHits(leaf: usize, hits: i32, chance: u32): void {
  for (; hits; hits &= hits - 1) {
    const slot = (ctz(hits) >> 3) as usize;
    const entry = entryOf(leaf, slot);
    const triangle = entry & ~SEE_THROUGH;
    if (mayTie(slot) && !winsTie(triangle, lane(DETERMINANTS, slot) < 0, lane(DISTANCES, slot))) continue;
    if (entry !== triangle && chance !== SOLID && passesBy(chance, triangle, slot)) continue;
    takeHit(triangle, slot);
  }
}

/** Takes the first of those hits if it is opaque and clearly the nearest so far, and gives those that are left. @inline */
export function acceptPlainHit(leaf: usize, hits: i32): i32 {
  const slot = (ctz(hits) >> 3) as usize;
  const entry = entryOf(leaf, slot);
  if (entry & SEE_THROUGH || mayTie(slot)) return hits;
  takeHit(entry, slot);
  return hits & (hits - 1);
}

/** Ends the search. If there is a hit, and on a triangle that is in pieces, it becomes one on its piece. @inline */
export function settleHit(): bool {
  const hit = laneVector(HIT);
  hitTriangle = heldFace() >> 1;
  if (hitTriangle < 0) return false;
  hitBack = (heldFace() & 1) !== 0;
  hitDistance = yOf(hit);
  hitU = zOf(hit);
  hitV = wOf(hit);
  if (isInPieces(hitTriangle)) {
    hitTriangle = findPiece(hitTriangle, shortOf(hitTriangle, hitDistance));
    hitU = pieceU;
    hitV = pieceV;
  }
  return true;
}

/** The share of light that passes all the hits that `testLeaf` found. @inline */
export function passHits(leaf: usize, hits: i32): f32 {
  let share: f32 = 1;
  for (; hits; hits &= hits - 1) {
    const slot = (ctz(hits) >> 3) as usize;
    const entry = entryOf(leaf, slot);
    if (!(entry & SEE_THROUGH)) return 0;
    const passed: f32 = 1 - opacityOf(entry & ~SEE_THROUGH, slot, 1);
    if (passed === 1) continue;
    if (passed === 0) return 0;
    const pane = paneOf(entry & ~SEE_THROUGH, slot, 1);
    share *= min<f32>(1, passed / paneValues[pane]);
    paneValues[pane] = min(paneValues[pane], passed);
  }
  return share;
}

/** Takes the colour of the panes into the share of light that passed them. @inline */
export function tintShare(share: f32, limit: f32): f32 {
  if (!(materials.optics & TINTS) || share === 0) return share;
  const tint = tintWithin(limit);
  const mean = sum(tint) / 3;
  passedHue = mean > 0 ? scale(tint, 1 / mean) : splat(1);
  return share * mean;
}
