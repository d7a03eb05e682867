import { OptionError } from '../model/errors.js';
import type { Flag } from './command.js';

export function switchFlag(describe: string): Flag<boolean> {
  return { describe, negatable: true };
}

export function textFlag(value: string, describe: string): Flag<string> {
  return { describe, value, parse: (text) => text };
}

export function numberFlag(value: string, describe: string): Flag<number> {
  return { describe, value, parse: (text, name) => parseNumbers(text, name, [1])[0] };
}

export function choiceFlag<T extends string>(choices: readonly T[], describe: string): Flag<T> {
  const parse = (text: string, name: string): T => {
    const choice = choices.find((known) => known === text.toLowerCase().replace('colour', 'color'));
    if (!choice) throw new OptionError(`${name} must be one of ${choices.join(', ')}, not "${text}"`);
    return choice;
  };
  return { describe, value: '<name>', parse };
}

export function outFlag(value: string, describe: string): Flag<string> {
  const parse = (text: string, name: string): string => {
    if (!text) throw new OptionError(`${name} needs a path`);
    return text;
  };
  return { describe, value, parse, short: 'o' };
}

/** A flag that takes `name=value`, any number of times. `free` says which of the two may itself hold a `=`. */
export function pairsFlag<T>(
  shape: string,
  describe: string,
  parseValue: (text: string, name: string) => T,
  free: 'name' | 'value' = 'value',
): Flag<Record<string, T>> {
  const parse = (pair: string, _flag: string, before?: Record<string, T>): Record<string, T> => {
    const [, name, value] = (free === 'name' ? /^(.+)=(.*)$/s : /^(.+?)=(.*)$/s).exec(pair) ?? [];
    if (!name) throw new OptionError(`"${pair}" should have the form ${shape}`);
    return { ...before, [name]: parseValue(value, name) };
  };
  return { describe, value: `<${shape}>`, parse };
}

/** Reads numbers that spaces or commas separate. There must be one of `counts` of them. */
export function parseNumbers(text: string, what: string, counts: number[]): number[] {
  const numbers = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(Number);
  if (counts.includes(numbers.length) && numbers.every(Number.isFinite)) return numbers;
  const wanted = counts.map((count) => (count === 1 ? 'a number' : 'three numbers such as 1,0.5,2'));
  const hint = /^\d+,\d+$/.test(text) && counts.includes(1) ? '; write decimals with a point, not a comma' : '';
  throw new OptionError(`${what} must be ${wanted.join(', or ')}, not "${text}"${hint}`);
}

/** Rewrites what people type, and the parser would misread: `--set a=1 b=2`, and `--probes scene.xml`. */
export function normalizeArguments(given: readonly string[]): string[] {
  const normal: string[] = [];
  for (const argument of given) {
    const [earlier, before] = [normal.at(-2), normal.at(-1)];
    if (before === '--probes' && /^[^-].*\.[a-z]+$/i.test(argument)) normal.splice(-1, 0, argument);
    else if ((earlier === '--set' || before?.startsWith('--set=')) && /^[^-].*=/.test(argument))
      normal.push('--set', argument);
    else normal.push(argument);
  }
  return normal;
}
