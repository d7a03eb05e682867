// The shadows of one light over the grid. The grid is quartered into plots, until each is lit, dark, smooth or one texel.

import { reserve } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import {
  BLOCKED,
  CLEAR,
  CROWDED,
  isBlockedBy,
  narrowShaft,
  occludersEnd,
  SHARP,
} from '../../compute/rays/shaft.kernel';
import { searchShaft } from '../../compute/rays/shaft-search.kernel';
import { lastBlocker } from '../../compute/rays/traverse.kernel';
import { clearVeil, veilShares } from '../../compute/rays/veil.kernel';
import { golden, hash, toUnit } from '../../compute/sampling.kernel';
import { add, addScaled, largest, lower, mix, scale, splat, sub, upper, wOf } from '../../compute/vector.kernel';
import { BLOCK_SIZE } from '../atlas/texel.kernel';
import { zoom } from './bitmasks.kernel';
import { aimAt, has, radiusOf, SHADOWLESS, THICKET } from './clusters.kernel';
import { isMeasured, overlookFitting } from './fittings.kernel';
import { within } from './footprint.kernel';
import { enclose, gridHeight, gridMiddle, gridTexels, gridWidth, MAX_PLACES, pointOf } from './grid.kernel';
import {
  distinctScouts,
  forgetKnots,
  knotScouts,
  knotValues,
  listEnd,
  listStart,
  refineKnot,
  traceKnot,
  useList,
  varianceOf,
} from './knots.kernel';
import { MAX_SCOUTS } from './samples.kernel';
import { clusters, direct } from './tables.kernel';
import {
  allowForChink,
  chinkFactor,
  isSlight,
  isStrong,
  outlineNoise,
  share,
  texelSamples,
  tolerance,
  tolerateWithin,
} from './tolerance.kernel';
import { breadth, masked, sampleCount, traceScout, visibilityOf, WHOLE } from './visibility.kernel';

/** The share of the light that gets to each place, by channel. */
export const visible = reserve<v128>(MAX_PLACES);

/** A wide penumbra changes by less than this across a plot, for each unit of `breadth`. */
const WIDE_SPREAD: f32 = 0.25;
/** That of a fine pattern, such as a louvre, is steeper, and its noise adds to that. */
const PATTERN_SPREAD: f32 = 0.75;
/** Noise is seldom more than this many of its deviations. */
const DEVIATIONS: f32 = 2.5;
/** A deviation past this share of the tolerance shows, and could hide a real shadow between the knots. */
const NOISY: f32 = 0.6;
/** A grid that seems dark is searched for a chink of the light with up to this many times its samples. */
const CHINK_SEARCH = 8;
/** Its middle may lie in a shadow, and bitmasks are cheap enough to try so many more places. */
const CHINK_PLACES = 6;
/** In texels. A chink casts thin shadows, and scouts seldom pass it to find them. */
const CHINK_PLOT = 4;

let light: i32 = 0;
/** What the knots of the plot in hand may be off by, beyond the `tolerance`. */
let noise: f32 = 0;
/** For `hidesSomething`. Once it has found anything, it looks at each plot as closely as at a texel. */
let fewestRays: i32 = 0;
/** The most of the light that has been found to reach any place. */
let brightest: f32 = 0;
/** Whether it is a fitting whose own shade is already in its unshadowed light. */
let measured: bool = false;
/** The grid is plot 0, and the quarters of plot p are 4 p + 1 to 4 p + 4. */
const MAX_PLOTS = (4 * MAX_PLACES - 1) / 3;
const plotBoxes = reserve<v128>(4 * MAX_PLOTS);
/** 0 until a plot's box is known; then 1, or -1 if it has no texels. */
const plotStates = reserve<i8>(MAX_PLOTS);

/** The knots at the corners of the plot in hand. */
const corners = reserve<i32>(4);

// The plot in hand: its places, less its right and bottom.
let left: i32 = 0;
let top: i32 = 0;
let right: i32 = 0;
let bottom: i32 = 0;

/** The knot at a corner of the plot, or the nearest to it where the region does not reach so far. */
function traceCorner(corner: i32): i32 {
  for (let distance = 0; distance < 2 * BLOCK_SIZE; distance++) {
    for (let across = max(0, distance - (bottom - top - 1)); across <= min(distance, right - left - 1); across++) {
      const x = corner & 1 ? right - 1 - across : left + across;
      const y = corner & 2 ? bottom - 1 - (distance - across) : top + distance - across;
      if (gridTexels[y * gridWidth + x] >= 0) return traceKnot(x, y, corner);
    }
  }
  return unreachable();
}

/** Between the plot's corners, at a point that is measured in texels from the grid's corner. */
function interpolate(x: f32, y: f32): v128 {
  const s = (x - (left as f32)) / ((right - left) as f32);
  const t = (y - (top as f32)) / ((bottom - top) as f32);
  return within(knotValues[corners[0]], knotValues[corners[1]], knotValues[corners[2]], knotValues[corners[3]], s, t);
}

function agrees(value: v128, x: f32, y: f32): bool {
  return largest(f32x4.abs(sub(value, interpolate(x, y)))) <= tolerance + noise;
}

function tracePlace(place: i32, samples: i32): v128 {
  const value = visibilityOf(place, WHOLE, samples, listStart, listEnd);
  brightest = max(brightest, wOf(value));
  return value;
}

/**
 * Looks for a shadow or a beam between the corners, with single rays. One that differs from the same scout at all the
 * corners has its whole texel traced, and that decides.
 */
function hidesSomething(rays: i32, boost: i32): bool {
  const width = right - left;
  const size = width * (bottom - top);
  const seed = hash(hash(light) + gridTexels[top * gridWidth + left] + size);
  const scouts = distinctScouts();
  for (let ray = 0; ray < rays; ray++) {
    // Down the plot in even steps, and across it by the golden ratio.
    const x = (left as f32) + golden(ray, seed) * (width as f32);
    const y = (top as f32) + (((ray as f32) + toUnit(hash(seed + ray))) / (rays as f32)) * ((bottom - top) as f32);
    const column = min(x as i32, right - 1);
    const row = min(y as i32, bottom - 1);
    const place = row * gridWidth + column;
    if (gridTexels[place] < 0) continue;
    const scout = ray & (scouts - 1);
    const passed = traceScout(place, pointOf(place, x - (column as f32), y - (row as f32)), scout);
    let above = passed >= 0;
    let below = passed >= 0;
    for (let corner = 0; corner < 4; corner++) {
      const there = knotScouts[corners[corner] * MAX_SCOUTS + scout];
      above = above && passed > max<f32>(0, there);
      below = below && passed < there;
    }
    if (!above && !below) continue;
    if (agrees(tracePlace(place, boost * sampleCount), (column as f32) + 0.5, (row as f32) + 0.5)) return false;
    fewestRays = sampleCount;
    return true;
  }
  return false;
}

// Of the plot's corners, by channel.
let least: v128 = splat(0);
let most: v128 = splat(0);

/** Sets `least` and `most`, and returns their greatest difference. */
function spreadOfCorners(boost: i32): f32 {
  least = most = refineKnot(corners[0], boost);
  for (let corner = 1; corner < 4; corner++) {
    least = lower(least, refineKnot(corners[corner], boost));
    most = upper(most, knotValues[corners[corner]]);
  }
  return largest(sub(most, least));
}

/** Of their noise. */
function deviationOfCorners(): f32 {
  let variance: f32 = 0;
  for (let corner = 0; corner < 4; corner++) variance += varianceOf(corners[corner]) / 4;
  return sqrt(variance);
}

/**
 * Whether corners that differ by this much lie in a penumbra so wide that its samples would show as bands and rings.
 * Smaller plots would only follow those more closely, so the knots take more samples instead.
 */
function isWide(spread: f32, widest: f32): bool {
  return spread > 0 && spread < widest * breadth && isStrong();
}

/** What multiplies such a plot's samples: half its shorter side, as a power of two; squared, if noise still shows. */
function chooseBoost(): i32 {
  const boost = 1 << (30 - clz(min(right - left, bottom - top) + 1));
  spreadOfCorners(boost);
  return boost > 1 && deviationOfCorners() > NOISY * tolerance ? boost * boost : boost;
}

/** Whether the plot's corners, which have been traced, speak for all of it. */
function isSmooth(crowded: bool): bool {
  if (zoom > 1 && max(right - left, bottom - top) > CHINK_PLOT) return false;
  const rough = spreadOfCorners(1);
  const boost = isWide(rough, crowded ? PATTERN_SPREAD : WIDE_SPREAD) ? chooseBoost() : 1;
  const spread = spreadOfCorners(boost);
  noise = max<f32>(
    isWide(rough, WIDE_SPREAD) && zoom === 1 ? outlineNoise(boost * sampleCount) : 0,
    boost > 1 ? DEVIATIONS * deviationOfCorners() : 0,
  );
  // A penumbra's curvature goes as the square of its slope.
  if ((spread - noise) * spread * (zoom as f32) > min<f32>(4 * tolerance, 0.5)) return false;
  // Where it fades to nothing, the least error is all the light there is.
  if (share * (wOf(most) - 2 * wOf(least) - noise) > 1 - share) return false;
  if (spread > 0 || !crowded) {
    const x = (left + right) >> 1;
    const y = (top + bottom) >> 1;
    if (gridTexels[y * gridWidth + x] < 0 || !agrees(refineKnot(traceKnot(x, y, 0), boost), x as f32, y as f32))
      return false;
  }
  if (!crowded) return true;
  const rays = (min<f32>(1, 2 * share) * (((right - left) * (bottom - top) * direct.samples) as f32)) / 128;
  return !hidesSomething(max(rays as i32, fewestRays), boost);
}

function fill(value: v128): void {
  for (let row = top * gridWidth; row < bottom * gridWidth; row += gridWidth)
    for (let place = row + left; place < row + right; place++) visible[place] = value;
  brightest = max(brightest, wOf(value));
}

function fillBetweenCorners(): void {
  for (let corner = 0; corner < 4; corner++) brightest = max(brightest, wOf(knotValues[corners[corner]]));
  const across: f32 = 1 / ((right - left) as f32);
  for (let y = top; y < bottom; y++) {
    const down = (((y - top) as f32) + 0.5) / ((bottom - top) as f32);
    const start = mix(knotValues[corners[0]], knotValues[corners[2]], down);
    const step = scale(sub(mix(knotValues[corners[1]], knotValues[corners[3]], down), start), across);
    let value = addScaled(start, step, 0.5);
    for (let place = y * gridWidth + left, end = y * gridWidth + right; place < end; place++, value = add(value, step))
      visible[place] = value;
  }
}

function searchForChink(): void {
  const boost = min(chinkFactor(0), CHINK_SEARCH);
  if (boost === 1) return;
  tracePlace(gridMiddle, boost * sampleCount);
  for (let i = 0; i < CHINK_PLACES && masked && brightest === 0; i++) {
    const column = (golden(i, 1 << 28) * (gridWidth as f32)) as i32;
    const place = (((2 * i + 1) * gridHeight) / (2 * CHINK_PLACES)) * gridWidth + column;
    if (gridTexels[place] >= 0) brightest = wOf(visibilityOf(place, 0, boost * sampleCount, listStart, listEnd));
  }
}

/**
 * Resolves a plot. `start` and `end` bound the list of the plot around it, if that has one. That is `outlined` if a hard
 * shadow runs between its corners.
 */
function resolve(plot: i32, x0: i32, y0: i32, x1: i32, y1: i32, start: i32, end: i32, outlined: bool): void {
  if (x0 === x1 || y0 === y1) return;
  left = x0;
  top = y0;
  right = x1;
  bottom = y1;
  let holds = BLOCKED;
  if (plotStates[plot] === 0) plotStates[plot] = enclose(boxAt(plotBoxes, plot), x0, y0, x1, y1) ? 1 : -1;
  if (plotStates[plot] > 0) {
    aimAt(light, boxAt(plotBoxes, plot));
    if (measured) overlookFitting(clusters.fittings[light]);
    if (end >= 0) holds = narrowShaft(start, end);
    else if (!isBlockedBy(lastBlocker, 0)) holds = has(light, THICKET) ? CROWDED : searchShaft(0);
  }
  if (holds === CLEAR || holds === BLOCKED) {
    fill(holds === CLEAR ? veilShares() : splat(0));
    return;
  }
  const ownStart = max(end, 0);
  const ownEnd = holds === CROWDED ? -1 : occludersEnd;
  useList(ownStart, ownEnd);
  tolerateWithin(x0, y0, x1, y1);
  const size = max(x1 - x0, y1 - y0);
  if (size === 1) {
    // Along an outline, noise only shifts it by a little of a texel. A gleam between the corners needs all the samples.
    const samples = outlined && holds === CROWDED ? max(8, texelSamples >> 2) : texelSamples;
    fill(tracePlace(y0 * gridWidth + x0, samples));
    return;
  }
  // The fainter a light, the wider the plots whose detail is lost among the other lights.
  const slight = isSlight(share * (size as f32));
  if (slight || holds !== SHARP) {
    for (let corner = 0; corner < 4; corner++) corners[corner] = traceCorner(corner);
    if (slight || isSmooth(holds === CROWDED)) {
      fillBetweenCorners();
      if (plot === 0 && brightest === 0) searchForChink();
      return;
    }
    outlined = radiusOf(light) === 0 && spreadOfCorners(1) > 0;
  }
  const x = (x0 + x1) >> 1;
  const y = (y0 + y1) >> 1;
  resolve(4 * plot + 1, x0, y0, x, y, ownStart, ownEnd, outlined);
  resolve(4 * plot + 2, x, y0, x1, y, ownStart, ownEnd, outlined);
  resolve(4 * plot + 3, x0, y, x, y1, ownStart, ownEnd, outlined);
  resolve(4 * plot + 4, x, y, x1, y1, ownStart, ownEnd, outlined);
}

/** Call this once for each grid. */
export function forgetPlots(): void {
  memory.fill(plotStates.slot(0), 0, MAX_PLOTS);
}

function resolveGrid(): void {
  brightest = 0;
  forgetKnots();
  // A light with no shadows has an empty list.
  clearVeil();
  resolve(0, 0, 0, gridWidth, gridHeight, 0, has(light, SHADOWLESS) ? 0 : -1, false);
}

/** Fills `visible` for the chosen light. False if none of it gets through. */
export function traceShadows(cluster: i32): bool {
  light = cluster;
  fewestRays = sampleCount >> 3;
  measured = isMeasured(cluster);
  resolveGrid();
  if (allowForChink(brightest)) resolveGrid();
  return brightest > 0;
}
