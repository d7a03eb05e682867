import { OptionError } from '../model/errors.js';

/** A flag that takes one value, which `parse` reads. If it is given twice, the later one wins. */
export function flag<T>(
  describe: string,
  parse: (text: string) => T,
): { type: 'string'; requiresArg: true; describe: string; coerce: (given: string | string[]) => T } {
  return { type: 'string', requiresArg: true, describe, coerce: (given) => parse(String([given].flat().at(-1))) };
}

/** A flag that takes `name=value`, any number of times. `free` says which of the two may itself hold a `=`. */
export function pairsFlag<T>(
  describe: string,
  shape: string,
  parse: (text: string, name: string) => T,
  free: 'name' | 'value' = 'value',
): { type: 'string'; requiresArg: true; describe: string; coerce: (given: string | string[]) => Record<string, T> } {
  const parsePair = (pair: string): [string, T] => {
    const [, name, value] = (free === 'name' ? /^(.+)=(.*)$/s : /^(.+?)=(.*)$/s).exec(pair) ?? [];
    if (!name) throw new OptionError(`"${pair}" should have the form ${shape}`);
    return [name, parse(value, name)];
  };
  const coerce = (given: string | string[]): Record<string, T> => Object.fromEntries([given].flat().map(parsePair));
  return { type: 'string', requiresArg: true, describe, coerce };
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

export function numberFor(name: string): (text: string) => number {
  return (text) => parseNumbers(text, `--${name}`, [1])[0];
}

export function choiceFor<T extends string>(name: string, choices: readonly T[]): (text: string) => T {
  return (text) => {
    const choice = choices.find((known) => known === text.toLowerCase().replace('colour', 'color'));
    if (!choice) throw new OptionError(`--${name} must be one of ${choices.join(', ')}, not "${text}"`);
    return choice;
  };
}

export function pathFor(name: string): (text: string) => string {
  return (text) => {
    if (!text) throw new OptionError(`--${name} needs a path`);
    return text;
  };
}

/**
 * Rewrites what people type, and yargs would misread: `--position -1,2,3`, `-Dname=value`, `--set -a=1 b=2` and
 * `--probes scene.xml`.
 */
export function normalizeArguments(given: readonly string[]): string[] {
  const normal: string[] = [];
  for (const argument of given) {
    const before = normal.at(-1) ?? '';
    if (/^--[\w-]+$/.test(before) && (/^-[\d.]/.test(argument) || (before === '--set' && /^[^-]|=/.test(argument)))) {
      normal.push(`${normal.pop()}=${argument}`);
    } else if (before === '--probes' && /^[^-].*\.[a-z]+$/i.test(argument)) normal.splice(-1, 0, argument);
    else if (before.startsWith('--set=') && /^[^-].*=/.test(argument)) normal.push(`--set=${argument}`);
    else normal.push(argument.replace(/^-D(?=[^=])/, '--define='));
  }
  return normal;
}
