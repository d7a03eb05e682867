// How far off the chosen light's visibility may be before that shows. Errors are shares of the light, were it all to
// arrive. They show most where only a chink of it does, as between curtains, and there is little other light.

import { gridHeight, gridWidth } from './grid.kernel';
import { MAX_SAMPLES } from './samples.kernel';
import { direct } from './tables.kernel';
import { breadth, sampleChink, sampleCount, visibilityAround } from './visibility.kernel';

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

/** The light's share of all the light here. */
export let share: f32 = 0;
/** The error that is lost among its own samples, or among the other lights. */
export let tolerance: f32 = 0;
/** `visibilityAround`, or -1 until that is needed. */
let around: f32 = -1;

/** Call this once the light is chosen. */
export function tolerate(itsShare: f32): void {
  share = itsShare;
  tolerance = 1 / (share * (direct.samples as f32));
  around = -1;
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
  const factor = brightest > 0 ? chinkFactor(brightest) : 1;
  if (factor === 1) return false;
  sampleChink(factor);
  tolerance /= factor as f32;
  return true;
}
