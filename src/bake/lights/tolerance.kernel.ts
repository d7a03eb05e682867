// How far off the chosen light's visibility may be before that shows, and so how many samples it gets. Errors are shares
// of the light, were it all to arrive. They show most where only a chink of it does, as between curtains, and there is
// little other light.

import { has, RODS } from './clusters.kernel';
import { isMeasured } from './fittings.kernel';
import { gridHeight, gridWidth } from './grid.kernel';
import { MAX_SAMPLES } from './samples.kernel';
import { direct } from './tables.kernel';
import { darkest, darkestWithin } from './totals.kernel';
import { breadth, chooseLight, sampleChink, sampleCount, visibilityAround } from './visibility.kernel';

/** A soft light with this share of all the light gets more samples where its noise would show. */
const STRONG: f32 = 0.1;
/** Even samples of an outline are seldom off by more than this, over their count to the power 3/4. */
const OUTLINE_NOISE: f32 = 1.5;
/** The share of what reaches the surfaces around that comes back from them; and the least that any level is taken for. */
const BOUNCED: f32 = 0.5;
const LEAST_LEVEL: f32 = 0.005;
/** Below this level of light, the samples grow as it falls. */
const CHINK: f32 = 0.25;
/** Their factor is at most the grid's places over this, since no block shows on a thing as small as a leaf. */
const PLACES_A_FACTOR = 8;

/** The samples that a lone light gets in this grid. */
export let effort: f32 = 0;

// As `weighLight` was given them.
let light: i32 = 0;
let hard: bool = false;
let strength: f32 = 0;
let level: f32 = 0;

// Of the part of the grid that is in hand.
/** The light's share of all the light at its darkest place. It counts for less where it is one of many. */
export let share: f32 = 0;
/** The error that is lost among its own samples, or among the other lights. */
export let tolerance: f32 = 0;
/** The samples that a texel needs there. */
export let texelSamples: i32 = 0;
/** `visibilityAround`, or -1 until that is needed. */
let around: f32 = -1;
/** What the samples are multiplied by, since only a chink of the light arrives. */
let chink: i32 = 1;

/** Call this for each grid, with a multiple of the quality's samples. */
export function setEffort(factor: f32): void {
  effort = factor * (direct.samples as f32);
}

/** How plainly a faint light's shadows show. Those of a rod are blurred by its whole length, unless they run along it. */
export function edgeOf(cluster: i32): f32 {
  return has(cluster, RODS) ? 0.35 : 1;
}

/** For a place that has got so much light already. */
function tolerateBeside(got: f32): void {
  const part = strength / (level + got);
  // The errors of many soft lights are unrelated, and partly cancel.
  share = part * min<f32>(1, 0.4 * edgeOf(light) + 2 * part);
  tolerance = 1 / (share * ((direct.samples * chink) as f32));
  const wanted = effort * (hard ? sqrt(part) : min<f32>(sqrt(share), 2 * share));
  let samples = 8;
  while ((samples as f32) * 1.5 < wanted && samples < MAX_SAMPLES) samples <<= 1;
  // A fitting hides about half of its own samples.
  texelSamples = chink * (isMeasured(light) ? min(2 * samples, MAX_SAMPLES) : samples);
}

/**
 * Chooses a light, with the samples that the grid's darkest place needs. `itsLevel` is all the light that it is weighed
 * against, but for the grid's `totals`.
 */
export function weighLight(cluster: i32, isHard: bool, itsStrength: f32, itsLevel: f32): void {
  light = cluster;
  hard = isHard;
  strength = itsStrength;
  level = itsLevel;
  chink = 1;
  around = -1;
  tolerateBeside(darkest);
  chooseLight(cluster, texelSamples);
}

/** One place in deep shade must not make work for all those that other lights have reached. */
export function tolerateWithin(left: i32, top: i32, right: i32, bottom: i32): void {
  const whole = right - left === gridWidth && bottom - top === gridHeight;
  tolerateBeside(whole ? darkest : darkestWithin(left, top, right, bottom));
}

/** Whether a change of this share of the light here, over one texel, is too small to trace. */
export function isSlight(change: f32): bool {
  return change * (direct.samples as f32) <= 2;
}

export function isStrong(): bool {
  return share > STRONG && breadth > 0;
}

/** What so many samples of an outline may be off by. */
export function outlineNoise(samples: i32): f32 {
  return OUTLINE_NOISE * Mathf.pow(min(samples, MAX_SAMPLES) as f32, -0.75);
}

/** About all the light at a place where this much of the chosen one arrives: with the others, and with its own bounce. */
function levelAt(passed: f32): f32 {
  return passed + (1 - share) / share + BOUNCED * max<f32>(0, around) + LEAST_LEVEL;
}

/** Whether that is below a level. The bounce is measured only if it could decide. */
function isDimmer(passed: f32, level: f32): bool {
  if (around < 0 && levelAt(passed) < level) around = visibilityAround();
  return levelAt(passed) < level;
}

/** What the samples should be multiplied by, if no more than this arrives anywhere in the grid: a power of two. */
export function chinkFactor(brightest: f32): i32 {
  const most = isStrong() ? min((gridWidth * gridHeight) / PLACES_A_FACTOR, MAX_SAMPLES / sampleCount) : 1;
  let factor = 1;
  while (2 * factor <= most && isDimmer(brightest, CHINK / (factor as f32))) factor *= 2;
  return factor;
}

/** If only a chink arrives, this narrows the tolerance, gives the light more samples, and returns true. */
export function allowForChink(brightest: f32): bool {
  tolerateBeside(darkest);
  chink = brightest > 0 ? chinkFactor(brightest) : 1;
  if (chink > 1) sampleChink(chink);
  return chink > 1;
}
