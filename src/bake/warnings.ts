import type { Bake } from '../model/bake.js';
import { imbalanceOf } from '../model/diagnostics.js';
import { vectorAt } from '../model/geometry/vector.js';
import { largestOf } from '../model/percentiles.js';
import { totalOf } from '../model/total.js';
import { sumOf } from './atlas/sums.js';
import { isDark } from './lights/layers.js';
import { isSun } from './photons/sources.js';
import type { LightSurvey, NamedHits } from './photons/survey.js';

/** The share of the emitted light by which the energy balance may be off without a word. */
const IMBALANCE = 0.01;
/** A bake is almost black once this share of its area is, and of its tiles: a vast, unlit ground has few. */
const BLACK_AREA = 0.95;
/** A tile is black below this share of the brightest. */
const BLACK = 1e-6;

function warnOfBacks({ surfaces }: Bake, firstHits: NamedHits[]): string[] {
  const behind = firstHits.filter(({ light, blocker }) => !isSun(light) && blocker >= 0);
  const firsts = behind.filter((hits, i) => behind.findIndex(({ blocker }) => blocker === hits.blocker) === i);
  return firsts
    .slice(0, 3)
    .map(
      ({ name, blocker }) =>
        `The faces of "${surfaces[blocker].id}" point away from ${name}, and a back neither takes nor reflects light. ` +
        'Set two-sided="true" on their material, or turn them around (a <room> faces inward, a <box> outward).',
    );
}

function isAlmostBlack({ tiles, lighting }: Bake): boolean {
  const black = BLACK * largestOf(lighting.tiles);
  let [area, count] = [(1 - BLACK_AREA) * sumOf(tiles.area), (1 - BLACK_AREA) * tiles.count];
  for (let tile = 0; tile < tiles.count; tile++) {
    if (totalOf(vectorAt(lighting.tiles, tile)) <= black) continue;
    area -= tiles.area[tile];
    if (area < 0 || --count < 0) return false;
  }
  return true;
}

/** The share of the emitted light that is in doubt. A sun's is counted by its photons, and few land on a sparse scene. */
function doubtOf({ diagnostics }: Bake, firstHits: NamedHits[]): number {
  const suns = firstHits.filter(({ light }) => isSun(light));
  const doubts = suns.map(({ flux, tiles, landed }) => (3 * (landed + 1) ** 0.25 * totalOf(flux)) / tiles.length);
  return totalOf(doubts) / (totalOf(diagnostics.energy.emitted) + Number.MIN_VALUE);
}

function likelyCause({ lights, settings }: Bake, firstHits: NamedHits[]): string {
  const local = firstHits.filter(({ light }) => !isSun(light));
  if (local.some(({ blocker }) => blocker >= 0)) return 'its lights are behind or inside its surfaces';
  if (lights.length > 0 && lights.every(({ direct }) => !direct))
    return 'every light has direct="false", and little of it bounces';
  if (local.length === 0)
    return 'the sun and sky cannot get in: the scene is closed or its faces point away. Add an opening or a lamp';
  if (local.every(({ front }) => front < 0.05)) return 'its lights point away from its surfaces, or lie behind them';
  return settings.indirect ? 'its lights are shut in, or its materials are black' : 'bounced light is turned off';
}

/** What a user should hear about a bake that came out dark, or whose light does not add up. */
export function warnOfLight(bake: Bake, { layers, cameras }: LightSurvey): string[] {
  const firstHits = layers.flat();
  if (firstHits.length === 0 && bake.lights.every(isDark)) {
    return ['The scene has no light, so the bake is black. Add a light, a sky or an emissive material.'];
  }
  const warnings = warnOfBacks(bake, [...firstHits, ...cameras]);
  if (isAlmostBlack(bake))
    warnings.push(`The bake is almost all black, probably because ${likelyCause(bake, firstHits)}.`);
  const imbalance = imbalanceOf(bake.diagnostics.energy);
  if (
    bake.diagnostics.conservative &&
    bake.solve.converged &&
    Math.abs(imbalance) > Math.max(IMBALANCE, doubtOf(bake, firstHits))
  ) {
    warnings.push(
      `The surfaces account for ${(100 * Math.abs(imbalance)).toFixed(1)}% ${imbalance > 0 ? 'more' : 'less'} light than the ` +
        'lights give, so parts of the bake may be off by that much. Try a smaller texel size or a higher quality.',
    );
  }
  return warnings;
}
