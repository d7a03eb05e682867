import { InputError, OptionError } from '../../model/errors.js';
import { QUALITIES, SETTINGS_DEFAULTS, type Settings, SOLVERS } from '../../model/settings.js';
import { quote } from './problems.js';
import { BOOLEAN, NOT_NEGATIVE, numberWhere, oneOf, POSITIVE, type ValueType, wholeNumberFrom } from './values.js';

/** What each setting may be, in a scene file and from a caller alike. */
export const SETTING_TYPES: { [Key in keyof Settings]-?: ValueType<NonNullable<Settings[Key]>> } = {
  texelSize: POSITIVE,
  tileSize: POSITIVE,
  quality: oneOf(QUALITIES),
  solver: oneOf(SOLVERS),
  tolerance: numberWhere((value) => value > 0 && value < 1, 'above 0 and below 1'),
  maxIterations: wholeNumberFrom(1, 1_000_000_000),
  seed: wholeNumberFrom(0, 2 ** 32 - 1),
  atlasSize: wholeNumberFrom(16, 16_384),
  indirect: BOOLEAN,
  directional: BOOLEAN,
  occlusion: NOT_NEGATIVE,
  shadowMask: BOOLEAN,
};

/** The settings among a caller's options, without those left undefined. Throws an `OptionError` for a bad one. */
export function checkSettings(options: Partial<Settings>): Partial<Settings> {
  const given = (Object.keys(SETTING_TYPES) as (keyof Settings)[]).filter((key) => options[key] !== undefined);
  return Object.fromEntries(
    given.map((key) => {
      const text = String(options[key]);
      try {
        return [key, SETTING_TYPES[key].parse(text)];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new OptionError(`${hyphenate(key).replace('-', ' ')} ${quote(text)} ${error.message}`);
      }
    }),
  );
}

/** Later layers win, and the defaults lie under them all. The texel size has no fixed default. */
export function mergeSettings(...layers: Partial<Settings>[]): typeof SETTINGS_DEFAULTS & Partial<Settings> {
  const given = layers.flatMap((layer) => Object.entries(layer)).filter(([, value]) => value !== undefined);
  return { ...SETTINGS_DEFAULTS, ...Object.fromEntries(given) };
}

/** `texelSize` gives `texel-size`. */
export function hyphenate(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
