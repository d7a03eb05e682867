// The shadows of a light that is one point. A triangle's shadow is then bounded by planes, and is drawn onto the whole
// grid at once. Only the texels that an outline crosses take samples.

import { Floats, reserve } from '../../compute/arrays.kernel';
import { LEAF_TRIANGLES, laneOf, leafAt, SEE_THROUGH } from '../../compute/rays/node.kernel';
import { BLOCKED, CROWDED, converging, occludersEnd } from '../../compute/rays/shaft.kernel';
import {
  AT_END,
  AT_START,
  doubts,
  laneOfWay,
  occluders,
  Sides,
  sidesOf,
  signOfWay,
  waysOf,
} from '../../compute/rays/shaft-list.kernel';
import { continueSearch, hasMoreAhead, startSearch } from '../../compute/rays/shaft-search.kernel';
import { dot, scale, splat, withW, wOf } from '../../compute/vector.kernel';
import { aimAt } from './clusters.kernel';
import { COVERAGE_SAMPLES, coverageOf, placeSamples } from './coverage.kernel';
import { gridBox, gridHeight, gridWidth, MAX_PLACES } from './grid.kernel';
import { markBefore, markTexels, Planes, placeOf, reserveStencils, Stencil, stencilAt } from './stencil.kernel';

// What `drawShadows` finds.
export const DARK = 0;
export const DRAWN = 1;
/** Something lets light through, or there are so many triangles that rays are quicker. */
export const UNDRAWN = 2;

/** So many leaves are always drawn, as they may hide the light. The rest are only if they are few for the places. */
const FEW_LEAVES = 16;
const LEAVES_PER_PLACE = 2;
const MAX_OUTLINES = 128;
const EDGE_SLOTS = 64;

/** The places that have texels; those of them that are not known to be dark; and those that no shadow comes near. */
const present = reserveStencils(1);
const open = reserveStencils(1);
const untouched = reserveStencils(1);
/** For each place that is open but touched, a bit for each sample that is in shadow. */
const covered = reserve<v128>(MAX_PLACES);
/** The places whose samples are not yet placed. */
const unsampled = reserveStencils(1);

// Shadows whose outlines are still to be sampled: the planes that bound each, and the places that it may reach.
const bounds = reserve<v128>(4 * MAX_OUTLINES);
const reaches = reserveStencils(MAX_OUTLINES);
let outlines: i32 = 0;

/** For each plane of the shadow in hand, the places wholly before it. */
const insides = reserveStencils(4);
/** For each of its edges, the places wholly before the other three planes. */
const besides = reserveStencils(3);
const spare = reserveStencils(1);

// Planes that have bounded a shadow, by a hash; the places within all its other planes; and a bit for each used slot.
const edgePlanes = reserve<v128>(EDGE_SLOTS);
const edgeInsides = reserveStencils(EDGE_SLOTS);
let edgesUsed: u64 = 0;

/** Call this once for each grid. */
export function prepareDrawing(): void {
  markTexels(present);
}

function planesOf(outline: i32): Planes {
  return changetype<Planes>(bounds.slot(4 * outline));
}

function sampleOutlines(): void {
  for (let outline = 0; outline < outlines; outline++) {
    const reach = stencilAt(reaches, outline);
    const planes = planesOf(outline);
    for (let word = 0; word < 4; word++) {
      for (let bits = reach.word(word) & open.word(word) & unsampled.word(word); bits; bits &= bits - 1) {
        const place = placeOf(word, ctz(bits) as i32);
        covered[place] = splat(0);
        placeSamples(place);
      }
      for (let bits = reach.word(word) & open.word(word); bits; bits &= bits - 1) {
        const place = placeOf(word, ctz(bits) as i32);
        covered[place] = v128.or(covered[place], coverageOf(place, planes));
        if (!v128.any_true(v128.not(covered[place]))) open.dropBit(word, ctz(bits) as i32);
      }
    }
    unsampled.drop(reach);
  }
  outlines = 0;
}

/** Where two shadows meet along a plane, a place within all their other planes is dark on either side of it. */
function joinAlong(plane: v128, places: Stencil): void {
  const bits = reinterpret<u32>(dot(f32x4.abs(plane), f32x4(0.75, 0.57, 0.43, 0)) + abs(wOf(plane)));
  const slot = ((bits * 0x9e3779b9) >> 26) as i32;
  const held = stencilAt(edgeInsides, slot);
  if ((edgesUsed >> slot) & 1 && i32x4.all_true(f32x4.eq(edgePlanes[slot], f32x4.neg(plane)))) {
    places.keep(held);
    open.drop(places);
    return;
  }
  edgesUsed |= (1 as u64) << slot;
  edgePlanes[slot] = plane;
  held.copy(places);
}

/** One field of a triangle's four `Sides`, from its address in the first. @inline */
function gatherSides(field: usize): v128 {
  const two = v128.load32_lane(field + offsetof<Sides>(), v128.load32_splat(field), 1);
  return v128.load32_lane(field + 3 * offsetof<Sides>(), v128.load32_lane(field + 2 * offsetof<Sides>(), two, 2), 3);
}

/** Sets the planes that bound a triangle's shadow. One that the shaft left in no doubt bounds nothing. @inline */
function boundShadow(planes: Planes, sides: usize, doubt: i32, sign: f32): void {
  const bounding = i32x4.ne(v128.and(i32x4.splat(doubt), i32x4(1, 2, 4, AT_START)), splat(0));
  planes.x = v128.and(scale(gatherSides(sides + offsetof<Sides>('x')), sign), bounding);
  planes.y = v128.and(scale(gatherSides(sides + offsetof<Sides>('y')), sign), bounding);
  planes.z = v128.and(scale(gatherSides(sides + offsetof<Sides>('z')), sign), bounding);
  planes.value = v128.bitselect(scale(gatherSides(sides + offsetof<Sides>('value')), sign), splat(1), bounding);
}

/** Draws the shadow of the rays that go in at one side of a leaf's triangle. */
function drawTriangle(sides: usize, doubt: i32, sign: f32): void {
  const planes = planesOf(outlines);
  const reach = stencilAt(reaches, outlines);
  boundShadow(planes, sides, doubt, sign);
  reach.copy(open);
  markBefore(planes, insides, reach);
  if (reach.isEmpty) return;
  untouched.drop(reach);
  // The places before all the planes but one edge's. Those that are before that one too are dark.
  let joined = 0;
  for (let edge = 0; edge < 3; edge++) {
    const places = stencilAt(besides, edge);
    places.copy(reach);
    places.keep(stencilAt(insides, (edge + 1) & 3));
    places.keep(stencilAt(insides, (edge + 2) & 3));
    places.keep(stencilAt(insides, (edge + 3) & 3));
    joined |= (!places.isEmpty as i32) << edge;
  }
  spare.copy(besides);
  spare.keep(insides);
  open.drop(spare);
  for (joined &= doubt; joined; joined &= joined - 1) {
    const at = changetype<usize>(planes) + 4 * ctz(joined);
    joinAlong(withW(laneOf(at), load<f32>(at, 48)), stencilAt(besides, ctz(joined)));
  }
  if (++outlines === MAX_OUTLINES) sampleOutlines();
}

/** Draws the shaft's list. False if some of it lets light through, or may have the lamp in its plane. */
function drawListed(): bool {
  // No triangle is as far off as a sun.
  const undrawable = i32x4.splat(converging > 0 ? AT_END : 0);
  for (let at = 0; at < occludersEnd; at++) {
    const leaf = leafAt(occluders[at]);
    const doubt = doubts[at];
    const clear = v128.and(v128.load(leaf, LEAF_TRIANGLES), i32x4.splat(SEE_THROUGH));
    if (v128.any_true(v128.or(v128.and(clear, i32x4.ne(doubt, splat(0))), v128.and(doubt, undrawable)))) return false;
    for (let ways = waysOf(doubt); ways; ways &= ways - 1) {
      const lane = laneOfWay(ways);
      drawTriangle(changetype<usize>(sidesOf(at, 0)) + lane, load<i32>(doubts.address(at) + lane), signOfWay(ways));
    }
  }
  return true;
}

/** Draws the shadows of the chosen light, which must be a single point or direction. What they leave lit lies behind the `veil`. */
export function drawShadows(light: i32): i32 {
  open.copy(present);
  untouched.copy(present);
  outlines = 0;
  edgesUsed = 0;
  unsampled.copy(present);
  aimAt(light, gridBox);
  startSearch(true);
  for (let holds = CROWDED, drawn = 0; holds === CROWDED; drawn += occludersEnd) {
    holds = continueSearch(0, 2);
    if (holds === BLOCKED) return DARK;
    if (!drawListed()) return UNDRAWN;
    // Once shadows reach every place, they may well hide the light between them, and so end the search.
    if (outlines > 0 && (holds !== CROWDED || untouched.isEmpty)) sampleOutlines();
    if (open.isEmpty) return DARK;
    const isLong = holds === CROWDED && drawn <= FEW_LEAVES && drawn + occludersEnd > FEW_LEAVES;
    if (isLong && hasMoreAhead(FEW_LEAVES + LEAVES_PER_PLACE * gridWidth * gridHeight)) return UNDRAWN;
  }
  return DRAWN;
}

/** Multiplies each place's factor by the share of it that the drawn shadows leave lit. */
export function shade(factors: Floats): void {
  for (let word = 0; word < 4; word++) {
    for (let bits = present.word(word) & ~untouched.word(word); bits; bits &= bits - 1) {
      const place = placeOf(word, ctz(bits) as i32);
      const isOpen = (open.word(word) >> ctz(bits)) & 1;
      const dark = popcnt(i64x2.extract_lane(covered[place], 0)) + popcnt(i64x2.extract_lane(covered[place], 1));
      factors[place] *= isOpen ? 1 - (dark as f32) / COVERAGE_SAMPLES : 0;
    }
  }
}
