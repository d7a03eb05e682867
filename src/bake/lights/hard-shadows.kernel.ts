// The shadows of a light that is one point. A triangle's shadow is then bounded by planes, and is drawn onto the whole
// grid at once. Only the texels that an outline crosses take samples.

import { Floats, reserve } from '../../compute/arrays.kernel';
import { LEAF_BYTES, LEAF_CORNER, LEAF_TRIANGLES, laneOf, SEE_THROUGH } from '../../compute/rays/node.kernel';
import {
  AT_BACK,
  AT_END,
  AT_FRONT,
  AT_START,
  BLOCKED,
  CROWDED,
  converging,
  doubts,
  occluders,
  occludersEnd,
  RAY_LENGTH,
  span,
} from '../../compute/rays/shaft.kernel';
import { continueSearch, startSearch } from '../../compute/rays/shaft-search.kernel';
import { bvh } from '../../compute/rays/tables.kernel';
import { golden } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  allX,
  allY,
  allZ,
  cross,
  dot,
  dotFour,
  mul,
  scale,
  splat,
  sub,
  withW,
  wOf,
} from '../../compute/vector.kernel';
import { aimAt } from './clusters.kernel';
import { crestOf, gridBox, gridCorners, gridHeight, gridTexels, gridWidth, MAX_PLACES } from './grid.kernel';
import { netU, netV } from './samples.kernel';
import { markBefore, markTexels, placeOf, reserveStencils, Stencil, stencilAt } from './stencil.kernel';
import { direct } from './tables.kernel';
import { isGrazed, sampleCount } from './visibility.kernel';

// What `drawShadows` finds.
export const DARK = 0;
export const DRAWN = 1;
/** Something lets light through, or there are so many triangles that rays are quicker. */
export const UNDRAWN = 2;

/** Of a texel: one for each bit of a vector. */
const MAX_SAMPLES = 128;
/** The most leaves to draw, besides one for each place. */
const FEW_LEAVES = 24;
const MAX_PLANES = 5;
const MAX_OUTLINES = 128;
const EDGE_SLOTS = 64;
const ACROSS = f32x4(0, 1, 0, 1);
const DOWN = f32x4(0, 0, 1, 1);

/** The places that have texels; those of them that are not known to be dark; and those that no shadow comes near. */
const present = reserveStencils(1);
const open = reserveStencils(1);
const untouched = reserveStencils(1);
/** For each place that is open but touched, a bit for each sample that is in shadow. */
const covered = reserve<v128>(MAX_PLACES);
/** For each of those: the x, y and z of its first corner and its three spans, and how its samples are shifted. */
const footprints = reserve<v128>(4 * MAX_PLACES);
/** The places for which those are not yet set. */
const unsampled = reserveStencils(1);
let samples: i32 = 0;
/** For each count of samples, from that index on: where they lie across and down a footprint. */
const netS = reserve<f32>(2 * MAX_SAMPLES);
const netT = reserve<f32>(2 * MAX_SAMPLES);
let hasNets: bool = false;

// Shadows whose outlines are still to be sampled: the planes that bound each, and the places that it may reach.
const planes = reserve<v128>(MAX_PLANES * MAX_OUTLINES);
const planeCounts = reserve<i32>(MAX_OUTLINES);
const reaches = reserveStencils(MAX_OUTLINES);
let outlines: i32 = 0;

/** For each plane of the shadow in hand, the places wholly before it. */
const insides = reserveStencils(MAX_PLANES);
const spare = reserveStencils(1);

// Planes that have bounded a shadow, by a hash; the places within all its other planes; and a bit for each used slot.
const edgePlanes = reserve<v128>(EDGE_SLOTS);
const edgeInsides = reserveStencils(EDGE_SLOTS);
let edgesUsed: u64 = 0;

/** Call this once for each grid. */
export function prepareDrawing(): void {
  markTexels(present);
  for (let count = 4; !hasNets && count <= MAX_SAMPLES; count <<= 1) {
    for (let rank = 0; rank < count; rank++) {
      netS[count + rank] = netU(rank, count);
      netT[count + rank] = netV(rank, count);
    }
  }
  hasNets = true;
}

function startSampling(place: i32): void {
  const texel = gridTexels[place];
  const whole = !isGrazed(place);
  const corner = whole ? gridCorners[4 * place] : crestOf(texel);
  const from = sub(corner, gridBox.center);
  const across = whole ? sub(gridCorners[4 * place + 1], corner) : splat(0);
  const down = whole ? sub(gridCorners[4 * place + 2], corner) : splat(0);
  const skew = whole ? sub(sub(gridCorners[4 * place + 3], corner), add(across, down)) : splat(0);
  const lows = f32x4.shuffle(from, across, 0, 4, 1, 5);
  const highs = f32x4.shuffle(down, skew, 0, 4, 1, 5);
  covered[place] = splat(0);
  footprints[4 * place] = f32x4.shuffle(lows, highs, 0, 1, 4, 5);
  footprints[4 * place + 1] = f32x4.shuffle(lows, highs, 2, 3, 6, 7);
  footprints[4 * place + 2] = f32x4.shuffle(
    f32x4.shuffle(from, across, 2, 6, 2, 6),
    f32x4.shuffle(down, skew, 2, 6, 2, 6),
    0,
    1,
    4,
    5,
  );
  // Each texel shifts the samples within their strata, or a pattern that repeats with the texels would bias them all.
  footprints[4 * place + 3] = scale(
    f32x4(golden(texel, 0) - 0.5, golden(texel, 1 << 30) - 0.5, 0, 0),
    1 / (samples as f32),
  );
}

/** A bit for each of a place's samples that lies before all of a shadow's planes. @inline */
function sampleOutline(place: i32, first: i32, end: i32): v128 {
  const xs = footprints[4 * place];
  const ys = footprints[4 * place + 1];
  const zs = footprints[4 * place + 2];
  const shiftS = allX(footprints[4 * place + 3]);
  const shiftT = allY(footprints[4 * place + 3]);
  let inside = i32x4.splat(-1 >>> (32 - (samples >> 2)));
  for (let at = first; at < end; at++) {
    const plane = planes[at];
    const terms = dotFour(plane, xs, ys, zs);
    const start = add(allX(terms), splat(wOf(plane)));
    // At the footprint's four corners.
    const corners = add(start, dotFour(f32x4.shuffle(terms, terms, 1, 2, 3, 3), ACROSS, DOWN, mul(ACROSS, DOWN)));
    const before = f32x4.ge(corners, splat(0));
    if (!v128.any_true(before)) return before;
    if (i32x4.all_true(before)) continue;
    let bits = splat(0);
    let i = samples;
    do {
      const s = add(v128.load(netS.address(i)), shiftS);
      const t = add(v128.load(netT.address(i)), shiftT);
      const slope = add(allZ(terms), mul(s, splat(wOf(terms))));
      const height = add(add(start, mul(s, allY(terms))), mul(t, slope));
      bits = i32x4.sub(i32x4.add(bits, bits), f32x4.ge(height, splat(0)));
      i += 4;
    } while (i < 2 * samples);
    inside = v128.and(inside, bits);
  }
  return inside;
}

function countCovered(place: i32): i32 {
  const bits = covered[place];
  return (popcnt(i64x2.extract_lane(bits, 0)) + popcnt(i64x2.extract_lane(bits, 1))) as i32;
}

function sampleOutlines(): void {
  const all = i32x4.splat(-1 >>> (32 - (samples >> 2)));
  for (let outline = 0; outline < outlines; outline++) {
    const reach = stencilAt(reaches, outline);
    const first = MAX_PLANES * outline;
    for (let word = 0; word < 4; word++) {
      for (let bits = reach.word(word) & open.word(word) & unsampled.word(word); bits; bits &= bits - 1)
        startSampling(placeOf(word, ctz(bits) as i32));
      for (let bits = reach.word(word) & open.word(word); bits; bits &= bits - 1) {
        const place = placeOf(word, ctz(bits) as i32);
        covered[place] = v128.or(covered[place], sampleOutline(place, first, first + planeCounts[outline]));
        if (!v128.any_true(v128.andnot(all, covered[place]))) open.dropBit(word, ctz(bits) as i32);
      }
    }
    unsampled.drop(reach);
  }
  outlines = 0;
}

/** Where two shadows meet along a plane, a place within all their other planes is dark on either side of it. */
function joinAlong(plane: v128, within: Stencil): void {
  const bits = reinterpret<u32>(dot(f32x4.abs(plane), f32x4(0.75, 0.57, 0.43, 0)) + abs(wOf(plane)));
  const slot = ((bits * 0x9e3779b9) >> 26) as i32;
  const held = stencilAt(edgeInsides, slot);
  if ((edgesUsed >> slot) & 1 && i32x4.all_true(f32x4.eq(edgePlanes[slot], f32x4.neg(plane)))) {
    within.keep(held);
    open.drop(within);
    return;
  }
  edgesUsed |= (1 as u64) << slot;
  edgePlanes[slot] = plane;
  held.copy(within);
}

/** Through the light and an edge. The two triangles of an edge get the same numbers with opposite signs. */
function planeThrough(a: v128, b: v128): v128 {
  const edge = sub(b, a);
  const moment = cross(sub(scale(add(a, b), 0.5), gridBox.center), edge);
  return withW(addScaled(cross(span, edge), moment, -converging), dot(span, moment));
}

/** Draws the shadow of the rays that go in at one side of a leaf's triangle. Only what the shaft left in doubt bounds it. */
function drawTriangle(lane: usize, doubt: i32, front: bool): void {
  const a = laneOf(lane);
  const b = laneOf(lane + LEAF_CORNER);
  const c = laneOf(lane + 2 * LEAF_CORNER);
  const first = MAX_PLANES * outlines;
  let end = first;
  if (doubt & 1) planes[end++] = planeThrough(front ? a : c, front ? c : a);
  if (doubt & 2) planes[end++] = planeThrough(front ? b : a, front ? a : b);
  if (doubt & 4) planes[end++] = planeThrough(front ? c : b, front ? b : c);
  const edges = end - first;
  if (doubt & (AT_START | AT_END)) {
    const normal = scale(cross(sub(a, c), sub(b, c)), front ? 1 : -1);
    const height = dot(normal, sub(gridBox.center, c));
    if (doubt & AT_START) planes[end++] = withW(normal, height);
    if (doubt & AT_END)
      planes[end++] = withW(scale(normal, converging * RAY_LENGTH - 1), -height - RAY_LENGTH * dot(normal, span));
  }
  const count = end - first;
  const reach = stencilAt(reaches, outlines);
  reach.copy(open);
  for (let i = 0; i < count; i++) {
    markBefore(planes[first + i], stencilAt(insides, i), spare);
    reach.keep(spare);
    if (reach.isEmpty) return;
  }
  untouched.drop(reach);
  // First within all the planes, and then within all but each edge's.
  for (let left = -1; left < edges; left++) {
    spare.copy(reach);
    for (let i = 0; i < count; i++) if (i !== left) spare.keep(stencilAt(insides, i));
    if (left < 0) open.drop(spare);
    else if (!spare.isEmpty) joinAlong(planes[first + left], spare);
  }
  planeCounts[outlines++] = count;
  if (outlines === MAX_OUTLINES) sampleOutlines();
}

/** Draws the shaft's list. False if some of it lets light through. */
function drawListed(): bool {
  for (let at = 0; at < occludersEnd; at++) {
    const leaf = bvh.leaves.address(occluders[at] * LEAF_BYTES);
    for (let lane = 0; lane < 16; lane += 4) {
      const doubt = load<i32>(doubts.address(at) + lane);
      if (doubt && load<i32>(leaf + lane, LEAF_TRIANGLES) & SEE_THROUGH) return false;
      if (doubt & AT_FRONT) drawTriangle(leaf + lane, doubt, true);
      if (doubt & AT_BACK) drawTriangle(leaf + lane, doubt, false);
    }
  }
  return true;
}

/** Draws the shadows of the chosen light, which must be a single point or direction. */
export function drawShadows(light: i32): i32 {
  samples = min(min(sampleCount, direct.samples >> 1), MAX_SAMPLES);
  open.copy(present);
  untouched.copy(present);
  outlines = 0;
  edgesUsed = 0;
  unsampled.copy(present);
  aimAt(light, gridBox);
  startSearch();
  for (let holds = CROWDED, room = FEW_LEAVES + gridWidth * gridHeight; holds === CROWDED; room -= occludersEnd) {
    holds = continueSearch(0, 2);
    if (holds === BLOCKED) return DARK;
    if (room < 0 || !drawListed()) return UNDRAWN;
    // Once shadows reach every place, they may well hide the light between them, and so end the search.
    if (outlines > 0 && (holds !== CROWDED || untouched.isEmpty)) sampleOutlines();
    if (open.isEmpty) return DARK;
  }
  return DRAWN;
}

/** Multiplies each place's factor by the share of it that the drawn shadows leave lit. */
export function shade(factors: Floats): void {
  for (let word = 0; word < 4; word++) {
    for (let bits = present.word(word) & ~untouched.word(word); bits; bits &= bits - 1) {
      const place = placeOf(word, ctz(bits) as i32);
      const isOpen = (open.word(word) >> ctz(bits)) & 1;
      factors[place] *= isOpen ? ((samples - countCovered(place)) as f32) / (samples as f32) : 0;
    }
  }
}
