// How far off the chosen light's visibility may be before that shows. Errors are shares of the light, were it all to
// arrive. They show most where only a sliver of it does, as through a louvre or between curtains, and little else.

import { MAX_SAMPLES } from './samples.kernel';
import { direct } from './tables.kernel';
import { breadth, sampleCount, sampleSliver, visibilityAround } from './visibility.kernel';

/** A soft light with this share of all the light gets more samples where its noise would show. */
const STRONG: f32 = 0.1;
/** Even samples of an outline are seldom off by more than this, over their count to the power 3/4. */
const OUTLINE_NOISE: f32 = 1.5;
/** Any noise is seldom more than this many of its deviations. */
export const DEVIATIONS: f32 = 2.5;
/** The share of what reaches the surfaces around that comes back from them; and the least that any level is taken for. */
const BOUNCED: f32 = 0.5;
const LEAST_LEVEL: f32 = 0.005;
/** Below this level of light, the samples grow as it falls, up to this factor. */
const SLIVER: f32 = 0.25;
const MAX_FACTOR = 32;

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

/** The same for the light's samples of a fine pattern that passes this share. They do no better than chance. */
export function patternNoise(passed: f32): f32 {
  return DEVIATIONS * sqrt<f32>((passed * max<f32>(0, 1 - passed)) / (sampleCount as f32));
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

/** Whether noise of this deviation shows, where this much arrives. */
export function showsNoise(deviation: f32, passed: f32): bool {
  return isDimmer(passed, (deviation * (direct.samples as f32)) / 2);
}

/** Whether a sliver that all the samples have missed would show, and some of the light does get near here. */
export function mayMissSliver(): bool {
  return isStrong() && isDimmer(0, SLIVER) && around > 0;
}

/** If no more than a sliver arrives anywhere, this narrows the tolerance, gives the light more samples, and returns true. */
export function allowForSliver(brightest: f32): bool {
  if (brightest === 0 || !isStrong() || sampleCount === MAX_SAMPLES || !isDimmer(brightest, SLIVER)) return false;
  let factor = 2;
  while (factor < MAX_FACTOR && levelAt(brightest) * (factor as f32) < SLIVER) factor *= 2;
  sampleSliver(factor);
  tolerance /= factor as f32;
  return true;
}
