// The triangles that may stand between two boxes, after Haines and Wallace, "Shaft Culling for Efficient Ray-Traced
// Radiosity". They are tested four at a time, in their leaves, against every ray from the one box to the other.

import { reserve } from '../arrays.kernel';
import {
  add,
  allX,
  allY,
  allZ,
  cross,
  dot,
  dotFour,
  dots,
  length,
  lower,
  mul,
  scale,
  splat,
  sub,
  upper,
  xOf,
  yOf,
  zOf,
} from '../vector.kernel';
import { Box } from './box.kernel';
import { LEAF_CORNER, LEAF_TRIANGLES, laneOf, leafAt, SEE_THROUGH, seeThroughIn } from './node.kernel';
import { hollow, withoutBody } from './overlook.kernel';
import {
  ALL,
  AT_BACK,
  AT_END,
  AT_FRONT,
  AT_START,
  doubts,
  hasBit,
  MAX_LISTED,
  OWN_PLANE,
  occluders,
  sidesOf,
} from './shaft-list.kernel';
import { castsPicture } from './surface.kernel';

/** The share of its span that a ray covers. A lamp may lie exactly on a ceiling, and rounding must not hide it. */
export const RAY_LENGTH: f32 = 1 - 1e-4;

// What a shaft holds.
export const CLEAR = 0;
/** The listed triangles and no others, and all their penumbras are wider than the near box. */
export const SOFT = 1;
/** The listed triangles and no others. */
export const SHARP = 2;
/** More than is worth listing. */
export const CROWDED = 3;
/** One opaque triangle, or two side by side, stop every ray. */
export const BLOCKED = 4;

/** Where the last list ends. */
export let occludersEnd: i32 = 0;

export let near: Box = changetype<Box>(0);
export let far: Box = changetype<Box>(0);
/** From the near box's centre to the far one's. */
export let span: v128 = splat(0);
/** Whether the far box is more than a point. */
let wide: bool = false;
/** 1 if the far box holds points, and 0 if it holds each ray's own span, as for a sun. */
export let converging: f32 = 1;
export let nearHalfSize: v128 = splat(0);
/** By component, the greatest cross product of an offset in the near box with one in the far box. */
let twist: v128 = splat(0);
/** An edge whose squared length is below this share of its squared distance hides too little of the far box to show. */
let speck: f32 = 0;
let sharp: bool = false;
/** The summed widths of the listed triangles that reach into a hollow light. */
let intrusion: f32 = 0;
/** Past this share of the light's width, rays must find out whether it lies before those. A cord stays below that. */
const MAX_INTRUSION: f32 = 0.1;
/** A pattern that repeats may hide between the corners of the near box, unless its penumbras are this many times as wide. */
const BLUR: f32 = 3;
/** Whether a triangle of the last list is plain glass. */
export let holdsPane: bool = false;
/** For each listed triangle that stops all rays on one side of one edge: a key for that edge and side. */
const halves = reserve<f32>(4 * (MAX_LISTED + 1));
let halfCount: i32 = 0;
const MIXER = f32x4(0.7548777, 0.5698403, 0.4301597, 0);

/** With `parallel`, rays run from each point of `from` by the vectors in `to`, rather than to its points. */
export function aimShaft(from: Box, to: Box, parallel: bool): void {
  near = from;
  far = to;
  span = parallel ? to.center : sub(to.center, from.center);
  wide = v128.any_true(f32x4.abs(v128.or(to.xs, v128.or(to.ys, to.zs))));
  converging = parallel ? 0 : 1;
  nearHalfSize = from.halfSize;
  speck = wide ? (to.radius * to.radius) / (1024 * dot(span, span) + 1e-30) : 0;
  twist = splat(0);
  for (let i = 0; wide && i < 3; i++) {
    for (let k = 0; k < 3; k++) twist = add(twist, f32x4.abs(cross(from.axis(k), to.axis(i))));
  }
}

/** Whether these triangles of a leaf each lack only one edge to stop every ray, and two such meet along that edge. */
function completesCover(lanes: i32, keys: v128): bool {
  v128.store(halves.slot(halfCount), keys);
  const first = halfCount;
  for (let rest = lanes; rest; rest &= rest - 1) {
    const key = halves[first + ctz(rest)];
    for (let i = 0; i < halfCount; i++) if (halves[i] === -key) return true;
    halves[halfCount++] = key;
  }
  return false;
}

/** Whether each of a leaf's triangles overlaps a range along one axis. */
function overlaps(corners: usize, center: f32, halfSize: f32): v128 {
  const a = v128.load(corners);
  const b = v128.load(corners, LEAF_CORNER);
  const c = v128.load(corners, 2 * LEAF_CORNER);
  const below = f32x4.le(lower(a, lower(b, c)), splat(center + halfSize));
  return v128.and(below, f32x4.ge(upper(a, upper(b, c)), splat(center - halfSize)));
}

/** A bit for each of these lanes of a leaf that may reach into a box along the world's axes. */
function touching(leaf: usize, lanes: v128, center: v128, halfSize: v128): i32 {
  lanes = v128.and(lanes, overlaps(leaf, xOf(center), xOf(halfSize)));
  lanes = v128.and(lanes, overlaps(leaf + 16, yOf(center), yOf(halfSize)));
  return i32x4.bitmask(v128.and(lanes, overlaps(leaf + 32, zOf(center), zOf(halfSize))));
}

/** Adds the widths of those lanes' triangles that reach into a hollow light. */
function intrude(leaf: usize, lanes: v128): void {
  for (let rest = touching(leaf, lanes, far.center, far.halfSize); rest; rest &= rest - 1) {
    const lane = leaf + 4 * ctz(rest);
    const a = sub(laneOf(lane + LEAF_CORNER), laneOf(lane));
    const b = sub(laneOf(lane + 2 * LEAF_CORNER), laneOf(lane));
    const size = max(length(a), length(b));
    intrusion += length(cross(a, b)) / (2 * max(size, hollow));
  }
}

/** Whether any outline within a leaf's triangle, whichever way it runs, has a penumbra far wider than the near box. */
function isBlurred(corners: usize): bool {
  if (!wide) return false;
  let along: f32 = 1;
  let narrowest: f32 = Infinity;
  for (let i = 0; i < 3; i++) {
    along = min(along, dot(sub(laneOf(corners + i * LEAF_CORNER), near.center), span) / dot(span, span));
    const across = cross(span, far.axis(i));
    if (length(across) > 0) narrowest = min(narrowest, far.reach(across) / length(across));
  }
  return along * narrowest > BLUR * (1 - converging * along) * near.radius;
}

/** Keeps those ways in which rays may cross each of a leaf's planes, and the doubt of it unless they all do. */
function crossPlanes(leaf: usize, doubt: v128): v128 {
  const center = near.center;
  const zero = splat(0);
  const ax = v128.load(leaf, 2 * LEAF_CORNER);
  const ay = v128.load(leaf, 2 * LEAF_CORNER + 16);
  const az = v128.load(leaf, 2 * LEAF_CORNER + 32);
  const ux = sub(v128.load(leaf), ax);
  const uy = sub(v128.load(leaf, 16), ay);
  const uz = sub(v128.load(leaf, 32), az);
  const vx = sub(v128.load(leaf, LEAF_CORNER), ax);
  const vy = sub(v128.load(leaf, LEAF_CORNER + 16), ay);
  const vz = sub(v128.load(leaf, LEAF_CORNER + 32), az);
  const nx = sub(mul(uy, vz), mul(uz, vy));
  const ny = sub(mul(uz, vx), mul(ux, vz));
  const nz = sub(mul(ux, vy), mul(uy, vx));
  const start = dots(nx, ny, nz, sub(allX(center), ax), sub(allY(center), ay), sub(allZ(center), az));
  const own = sidesOf(occludersEnd, OWN_PLANE);
  own.x = f32x4.neg(nx);
  own.y = f32x4.neg(ny);
  own.z = f32x4.neg(nz);
  own.value = f32x4.neg(start);
  const startReach = near.reachFour(nx, ny, nz);
  const end = add(start, scale(dotFour(span, nx, ny, nz), RAY_LENGTH));
  const endReach = add(wide ? far.reachFour(nx, ny, nz) : zero, scale(startReach, 1 - converging * RAY_LENGTH));
  // Unused lanes hold NaN, and fail both.
  const front = v128.and(f32x4.gt(add(start, startReach), zero), f32x4.lt(end, endReach));
  const back = v128.and(f32x4.lt(start, startReach), f32x4.gt(add(end, endReach), zero));
  let lost = v128.or(v128.andnot(i32x4.splat(AT_FRONT), front), v128.andnot(i32x4.splat(AT_BACK), back));
  lost = v128.or(lost, v128.and(i32x4.splat(AT_START), f32x4.gt(f32x4.abs(start), startReach)));
  lost = v128.or(lost, v128.and(i32x4.splat(AT_END), f32x4.gt(f32x4.abs(end), endReach)));
  return v128.andnot(doubt, lost);
}

/**
 * Lists those of a leaf's triangles that some ray may meet, or returns true if they stop all rays. What a wider shaft
 * has not left in doubt is not tested again. A ray from p along d meets the triangle abc where it crosses the plane,
 * and d · (a - p) × (b - p) has the same sign for all three edges. Each of those is bounded over the two boxes.
 */
export function sift(index: i32, before: v128): bool {
  const leaf = leafAt(index);
  const center = near.center;
  const zero = splat(0);
  const counted = withoutBody(before, leaf);
  const open = v128.any_true(hasBit(counted, AT_START | AT_END)) ? crossPlanes(leaf, counted) : counted;
  let front = hasBit(open, AT_FRONT);
  let back = hasBit(open, AT_BACK);
  let abrupt = zero;
  let crossings = zero;
  let doubt = v128.and(open, i32x4.splat(AT_START | AT_END));
  const parts = i32x4.eq(doubt, zero);
  let keys = zero;
  for (let corner = leaf, edge = 1; edge < AT_START; corner += LEAF_CORNER, edge <<= 1) {
    if (!v128.any_true(v128.and(v128.or(front, back), hasBit(open, edge)))) continue;
    const previous = edge === 1 ? leaf + 2 * LEAF_CORNER : corner - LEAF_CORNER;
    const ax = v128.load(previous);
    const ay = v128.load(previous, 16);
    const az = v128.load(previous, 32);
    const bx = v128.load(corner);
    const by = v128.load(corner, 16);
    const bz = v128.load(corner, 32);
    const ex = sub(bx, ax);
    const ey = sub(by, ay);
    const ez = sub(bz, az);
    // From the edge's middle, so that the two triangles of an edge round alike.
    const px = sub(mul(add(ax, bx), splat(0.5)), allX(center));
    const py = sub(mul(add(ay, by), splat(0.5)), allY(center));
    const pz = sub(mul(add(az, bz), splat(0.5)), allZ(center));
    const mx = sub(mul(py, ez), mul(pz, ey));
    const my = sub(mul(pz, ex), mul(px, ez));
    const mz = sub(mul(px, ey), mul(py, ex));
    const nx = sub(sub(mul(allY(span), ez), mul(allZ(span), ey)), mul(splat(converging), mx));
    const ny = sub(sub(mul(allZ(span), ex), mul(allX(span), ez)), mul(splat(converging), my));
    const nz = sub(sub(mul(allX(span), ey), mul(allY(span), ex)), mul(splat(converging), mz));
    const side = dotFour(span, mx, my, mz);
    const kept = sidesOf(occludersEnd, edge >> 1);
    kept.x = nx;
    kept.y = ny;
    kept.z = nz;
    kept.value = side;
    kept.edgeX = ex;
    kept.edgeY = ey;
    kept.edgeZ = ez;
    kept.momentX = mx;
    kept.momentY = my;
    kept.momentZ = mz;
    const byNear = near.reachFour(nx, ny, nz);
    const byFar = wide ? far.reachFour(mx, my, mz) : zero;
    const range = wide ? add(add(byNear, byFar), dotFour(twist, f32x4.abs(ex), f32x4.abs(ey), f32x4.abs(ez))) : byNear;
    front = v128.and(front, f32x4.le(side, range));
    back = v128.and(back, f32x4.ge(add(side, range), zero));
    const crosses = f32x4.le(f32x4.abs(side), range);
    crossings = i32x4.sub(crossings, crosses);
    doubt = v128.or(doubt, v128.and(crosses, i32x4.splat(edge)));
    // Any number that two unlike edges will hardly share, and that changes sign with the edge.
    keys = v128.bitselect(add(dotFour(MIXER, mx, my, mz), dotFour(MIXER, ez, ey, ex)), keys, crosses);
    const long = f32x4.ge(dots(ex, ey, ez, ex, ey, ez), scale(dots(px, py, pz, px, py, pz), speck));
    abrupt = v128.or(abrupt, v128.and(v128.and(crosses, long), f32x4.ge(byNear, byFar)));
  }
  const met = v128.or(front, back);
  if (!v128.any_true(met)) return false;
  const seeThrough = seeThroughIn(leaf);
  const walls = v128.andnot(v128.and(met, parts), seeThrough);
  if (v128.any_true(v128.and(walls, i32x4.eq(crossings, zero)))) return true;
  const halved = i32x4.bitmask(v128.and(walls, i32x4.eq(crossings, i32x4.splat(1))));
  if (halved && completesCover(halved, v128.bitselect(keys, f32x4.neg(keys), front))) return true;
  const ways = v128.or(v128.and(front, i32x4.splat(AT_FRONT)), v128.and(back, i32x4.splat(AT_BACK)));
  doubts[occludersEnd] = v128.or(v128.and(doubt, met), ways);
  occluders[occludersEnd++] = index;
  for (let lanes = i32x4.bitmask(v128.and(met, seeThrough)); lanes; lanes &= lanes - 1) {
    const lane = leaf + 4 * ctz(lanes);
    if (castsPicture(load<i32>(lane, LEAF_TRIANGLES) & ~SEE_THROUGH)) sharp = sharp || !isBlurred(lane);
    else holdsPane = true;
  }
  if (hollow > 0) intrude(leaf, v128.and(met, hasBit(open, AT_END)));
  sharp = sharp || v128.any_true(v128.and(met, abrupt));
  sharp = sharp || touching(leaf, v128.and(met, hasBit(open, AT_START)), center, nearHalfSize) !== 0;
  return false;
}

export function startList(start: i32): void {
  occludersEnd = start;
  halfCount = 0;
  sharp = false;
  intrusion = 0;
  holdsPane = false;
}

export function verdict(start: i32): i32 {
  return occludersEnd === start ? CLEAR : intrusion > MAX_INTRUSION * hollow ? CROWDED : sharp ? SHARP : SOFT;
}

/** Whether one of the triangles of this leaf, if there is one, stops every ray. It may spoil the list at `start`. */
export function isBlockedBy(leaf: i32, start: i32): bool {
  startList(start);
  return leaf >= 0 && sift(leaf, ALL);
}

/** What the shaft holds, if it lies within the one whose list runs from `start` to `end`. Its own list follows that. */
export function narrowShaft(start: i32, end: i32): i32 {
  startList(end);
  for (let i = start; i < end; i++) if (sift(occluders[i], doubts[i])) return BLOCKED;
  return verdict(end);
}
