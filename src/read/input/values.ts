import { type Color, color, type Light, light, srgbToLinear } from '../../model/color.js';
import { length, normalize, type UnitVector, type Vector } from '../../model/geometry/vector.js';
import { fail, quote } from './problems.js';
import { suggest } from './suggest.js';

/** A kind of attribute value. */
export interface ValueType<T> {
  /** Throws an `InputError` with no place, whose message goes on from the attribute's name and text. */
  parse(text: string): T;
  /** The type's name in the XSD, or the words that it allows. */
  schema: string | readonly string[];
}

/** No length or light comes near this, and the product of two still fits a 32-bit float. */
export const MAX_MAGNITUDE = 1e15;

export const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
export const DECIMAL_COMMA = 'looks like it has a decimal comma; write 0.5 for 0,5 and 1000 for 1,000';

/** Numbers between spaces or commas. `counts` are the lengths that the list may have. */
export function parseNumbers(text: string, counts?: readonly number[]): number[] {
  const words = text.split(/[\s,]+/).filter((word) => word !== '');
  const wrongCount = counts !== undefined && !counts.includes(words.length);
  // No list has a number such as 000 in it, so 1,000,000 is not three numbers.
  if (/\d,0\d/.test(text) || (wrongCount && /(^|\s)[+-]?\d+,\d+,?(\s|$)/.test(text))) fail(DECIMAL_COMMA);
  const values = words.map((word) => {
    if (!NUMBER.test(word)) fail(`has ${quote(word)}, which is not a finite number; write one such as 2, 0.5 or 1e-3`);
    if (Math.abs(Number(word)) > MAX_MAGNITUDE) fail(`has a number that is too large; keep it within ±1e15`);
    return Number(word);
  });
  if (wrongCount)
    fail(`needs ${counts.join(' or ')} number${counts.at(-1) === 1 ? '' : 's'}, and has ${values.length}`);
  return values;
}

/** One number that `isValid`; `rule` says the same in words. */
export function numberWhere(isValid: (value: number) => boolean, rule: string, schema = 'number'): ValueType<number> {
  return {
    schema,
    parse(text) {
      const [value] = parseNumbers(text, [1]);
      return isValid(value) ? value : fail(`must be ${rule}`);
    },
  };
}

export function numberFrom(least: number, most: number): ValueType<number> {
  return numberWhere((value) => value >= least && value <= most, `from ${least} to ${most}`);
}

export function wholeNumberFrom(least: number, most: number): ValueType<number> {
  const rule = `a whole number from ${least} to ${most}`;
  return numberWhere((value) => Number.isInteger(value) && value >= least && value <= most, rule, 'whole');
}

/** One of `words`, in any case. */
export function oneOf<const T extends string>(words: readonly T[]): ValueType<T> {
  return {
    schema: words,
    parse: (text) =>
      words.find((word) => word === text.trim().toLowerCase()) ?? fail(`is not known; ${suggest(text, words)}`),
  };
}

function parseTriple(text: string, counts: readonly number[]): Vector {
  const [x, y = x, z = x] = parseNumbers(text, counts);
  return [x, y, z];
}

function parseRgb(text: string): Vector {
  if (/^\s*(?!nan|inf)[a-z]+\s*$/i.test(text)) fail('is a name; write one number, three, or sRGB as #rrggbb');
  if (text.includes('#')) {
    const pairs =
      /^#([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i.exec(text.trim()) ?? fail('must be #rrggbb, with six hex digits');
    const [red, green, blue] = pairs.slice(1).map((pair) => srgbToLinear(Number.parseInt(pair, 16) / 255));
    return [red, green, blue];
  }
  const rgb = parseTriple(text, [1, 3]);
  return Math.min(...rgb) < 0 ? fail('must not be negative') : rgb;
}

export const ANY_NUMBER = numberWhere(() => true, 'a number');
export const POSITIVE = numberWhere((value) => value >= 1 / MAX_MAGNITUDE, 'above 0', 'size');
export const NOT_NEGATIVE = numberWhere((value) => value >= 0, '0 or more', 'size');
export const SHARE = numberFrom(0, 1);
export const FIELD_OF_VIEW = numberWhere((value) => value >= 1e-3 && value < 180, 'above 0 and below 180 degrees');
export const PIXELS = wholeNumberFrom(1, 65_535);

export const TEXT: ValueType<string> = {
  schema: 'text',
  parse: (text) => text.trim().normalize() || fail('must not be empty'),
};

const TRUTH = oneOf(['true', 'false']);

export const BOOLEAN: ValueType<boolean> = {
  schema: TRUTH.schema,
  parse: (text) => (/^\s*[01]\s*$/.test(text) ? Number(text) === 1 : TRUTH.parse(text) === 'true'),
};

/** Three numbers, or one for all three. */
export const VECTOR: ValueType<Vector> = { schema: 'triple', parse: (text) => parseTriple(text, [1, 3]) };

/** Three numbers, where one alone would more likely be a slip than mean all three. */
export const FULL_VECTOR: ValueType<Vector> = {
  schema: 'triple',
  parse: (text) => parseTriple(text, /^\s*0\s*$/.test(text) ? [1] : [3]),
};

export const DIRECTION: ValueType<UnitVector> = {
  schema: 'triple',
  parse(text) {
    const vector = FULL_VECTOR.parse(text);
    return length(vector) > 1 / MAX_MAGNITUDE ? normalize(vector) : fail('is zero; give a direction, such as 0 -1 0');
  },
};

export const SCALE: ValueType<Vector> = {
  schema: 'triple',
  parse(text) {
    const factors = VECTOR.parse(text);
    return factors.includes(0) ? fail('must not be 0 on any axis; 1 leaves an axis as it is') : factors;
  },
};

export const LIGHT: ValueType<Light> = { schema: 'rgb', parse: (text) => light(...parseRgb(text)) };

export const COLOR: ValueType<Color> = {
  schema: 'rgb',
  parse(text) {
    const rgb = parseRgb(text);
    return Math.max(...rgb) > 1 ? fail('is above 1; use numbers from 0 to 1, or sRGB as #rrggbb') : color(...rgb);
  },
};

/** The corners of a face, as a flat list: `count` of them, or any number from three. */
export function corners(count?: number): ValueType<number[]> {
  return {
    schema: count ? 'quad-corners' : 'corners',
    parse(text) {
      const values = parseNumbers(text, count ? [count * 3] : undefined);
      // Decimal commas can give a count that passes. A comma that parts two corners follows a third number.
      let seen = 0;
      for (const word of text.trim().split(/\s+/)) {
        if (/^[+-]?\d+,\d+,?$/.test(word) && seen % 3 !== 2) fail(DECIMAL_COMMA);
        seen += word.split(',').filter((part) => part !== '').length;
      }
      if (values.length >= 9 && values.length % 3 === 0) return values;
      return fail(`needs three or more corners of three numbers each, and has ${values.length} numbers`);
    },
  };
}
