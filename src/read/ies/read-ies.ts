import { light } from '../../model/color.js';
import type { Place } from '../../model/errors.js';
import { cross, normalize, scale, type UnitVector, X_AXIS } from '../../model/geometry/vector.js';
import { LIMITS } from '../../model/limits.js';
import type { PhotometricWeb } from '../../model/photometry.js';
import type { PointLight } from '../../model/scene.js';
import { decodeText } from '../input/decode-text.js';
import { fail, quote } from '../input/problems.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { MAX_MAGNITUDE, NUMBER } from '../input/values.js';

/** What a photometric file says of a luminaire. */
export interface Luminaire {
  web: PhotometricWeb;
  /** In cd. */
  peak: number;
}

const TYPE_NAMES: Record<number, string> = { 2: 'B', 3: 'A' };

/** The numbers after the TILT line, which spaces, commas or line breaks part. */
class Numbers {
  readonly #text: string;
  readonly #file: string;
  /** DOS ends a file with the control character 26. */
  readonly #words = /[^\s,\p{Cc}]+/gu;
  #at: number;

  constructor(text: string, start: number, file: string) {
    [this.#text, this.#file] = [text, file];
    this.#at = this.#words.lastIndex = start;
  }

  /** Fails at the last number. */
  fail(message: string): never {
    const lines = this.#text.slice(0, this.#at).split(/\r\n?|\n/);
    return fail(message, { file: this.#file, line: lines.length, column: lines[lines.length - 1].length + 1 });
  }

  next(name: string, isValid: (value: number) => boolean = () => true, rule = ''): number {
    const match = this.#words.exec(this.#text) ?? this.fail(`the file ends before ${name}; is it cut short?`);
    this.#at = match.index;
    const value = match[0].length < 64 && NUMBER.test(match[0]) ? Number(match[0]) : Number.NaN;
    if (!(Math.abs(value) <= MAX_MAGNITUDE)) this.fail(`${quote(match[0])} is not a number, as ${name} must be`);
    return isValid(value) ? value : this.fail(`${name} is ${value}, and must be ${rule}`);
  }

  count(name: string, least: number): number {
    const isValid = (value: number): boolean => Number.isInteger(value) && value >= least && value <= this.#text.length;
    return this.next(name, isValid, `a whole number from ${least}, and no more than the file holds`);
  }

  /** Files that were converted from EULUMDAT may run from 270 through 0 to 90. Those come out from -90 to 90. */
  angles(kind: string, count: number, least: number, most: number): number[] {
    const angles: number[] = [];
    const signed = (angle: number): number =>
      (angles.length === 0 ? angle === 270 : angles[0] === -90 && angle > 270) ? angle - 360 : angle;
    const isValid = (angle: number): boolean =>
      angle >= least && angle <= most && !(signed(angle) < angles[angles.length - 1]);
    while (angles.length < count)
      angles.push(signed(this.next(`a ${kind} angle`, isValid, `from ${least} to ${most}, and above the one before`)));
    return angles;
  }

  /** Words may follow the last value, as END does; more numbers mean that a count is wrong. */
  end(): void {
    const match = this.#words.exec(this.#text);
    if (!match || !NUMBER.test(match[0].slice(0, 64))) return;
    this.#at = match.index;
    this.fail(
      'there are more values than the counts of angles call for; is one repeated, or is there a decimal comma?',
    );
  }
}

/** For each horizontal angle from 0 to 360 that the file's symmetry gives: the angle, and the file's plane for it. */
function unfold(angles: number[]): [angle: number, plane: number][] {
  const [first, last] = [angles[0], angles[angles.length - 1]];
  const images = (angle: number): number[] => {
    if (first === last) return [0];
    if (first === 0 && last <= 90) return [angle, 180 - angle, 180 + angle, -angle];
    if (first === 0 && last <= 180) return [angle, -angle];
    return Math.abs(first) === 90 && last === first + 180 ? [angle, 180 - angle] : [angle];
  };
  const planes = new Map<number, number>();
  for (const [plane, angle] of angles.entries()) {
    // Rounding must not part an angle from its own image.
    for (const image of images(angle).map((one) => Number((one + 360).toFixed(4)) % 360))
      if (!planes.has(image)) planes.set(image, plane);
  }
  return [...planes].sort(([a], [b]) => a - b);
}

/** The web with its symmetry written out, and without the angles that are given twice. */
function toLuminaire(vertical: number[], horizontal: number[], candelas: number[]): Luminaire {
  const peak = candelas.reduce((a, b) => Math.max(a, b));
  const rows = [...vertical.keys()].filter((row) => vertical[row] !== vertical[row - 1]);
  const planes = unfold(horizontal).map(([angle, plane]) => ({
    angle,
    shares: rows.map((row) => Number((candelas[plane * vertical.length + row] / peak).toPrecision(6))),
  }));
  const [first, last] = [planes[0], planes[planes.length - 1]];
  const across = first.angle / (first.angle + 360 - last.angle);
  const seam = first.shares.map((share, row) => share + across * (last.shares[row] - share));
  const whole = [{ angle: 0, shares: seam }, ...planes.filter(({ angle }) => angle > 0), { angle: 360, shares: seam }];
  return {
    peak,
    web: {
      vertical: rows.map((row) => vertical[row]),
      horizontal: whole.map(({ angle }) => angle),
      values: whole.flatMap(({ shares }) => shares),
    },
  };
}

/** Reads IES LM-63, in any edition from 1986 to 2019. `file` names the text in errors. */
export function parseIes(text: string, file: string): Luminaire {
  const tilt =
    /^[ \t]*TILT[ \t]*=[ \t]*(.*)/im.exec(text) ??
    fail('there is no line that starts with TILT=; is this an IES LM-63 file?', { file, line: 1, column: 1 });
  const numbers = new Numbers(text, tilt.index + tilt[0].length, file);
  if (/^INCLUDE\s*$/i.test(tilt[1])) {
    numbers.next('the geometry of the lamp');
    for (let left = 2 * numbers.count('the count of tilt angles', 0); left > 0; left--) numbers.next('a tilt value');
  }
  numbers.next('the count of lamps');
  // Absolute or relative, the values are the candelas of the lamps as rated.
  numbers.next('the lumens of a lamp');
  let factor = numbers.next('the multiplier', (value) => value > 0, 'above 0');
  const verticals = numbers.count('the count of vertical angles', 2);
  const horizontals = numbers.count('the count of horizontal angles', 1);
  const type = numbers.next('the photometric type', (value) => value === 1 || value in TYPE_NAMES, '1, for type C');
  if (type !== 1) numbers.fail(`this is type ${TYPE_NAMES[type]} photometry, and Kiln reads type C; convert the file`);
  for (const name of ['the unit', 'the width', 'the length', 'the height']) numbers.next(name);
  // Writers that know no factor leave it at 0. From 1995 on, the second is no factor at all.
  const readFactor = (name: string): number => numbers.next(name, (value) => value >= 0, '0 or more') || 1;
  factor *= readFactor('the ballast factor');
  const lampFactor = readFactor('the ballast-lamp factor');
  if (!/LM-?63-?(199[5-9]|2\d\d\d)/i.test(text.slice(0, Math.min(tilt.index, 80)))) factor *= lampFactor;
  numbers.next('the watts');
  const vertical = numbers.angles('vertical', verticals, 0, 180);
  if (vertical[0] === vertical[verticals - 1]) numbers.fail('the vertical angles are all the same');
  const horizontal = numbers.angles('horizontal', horizontals, -180, 360);
  const candelas: number[] = [];
  // A goniometer's noise takes dark directions a little below zero.
  while (candelas.length < verticals * horizontals)
    candelas.push(Math.max(0, factor * numbers.next('a candela value')));
  if (!candelas.some((value) => value > 0)) numbers.fail('every candela value is 0');
  if (candelas.some((value) => value > MAX_MAGNITUDE)) numbers.fail('with its multiplier, a value is above 1e15 cd');
  numbers.end();
  return toLuminaire(vertical, horizontal, candelas);
}

/** Reads the photometric file that is named at `place`, once however many lamps have it. */
export async function readIes(name: string, place: Place, reading: Reading): Promise<Luminaire> {
  const file = await reading.locate(name, place);
  return reading.once(`ies ${file}`, async () => {
    await reading.admit(file, place, LIMITS.iesBytes);
    return parseIes(await decodeText(await readBytes(file, place), 'windows-1252'), file);
  });
}

/**
 * The lamp as a luminaire, whose candelas its intensity multiplies. Hanging straight down, 0° lies toward +X and 90°
 * toward -Z; it is turned the shortest way to any other nadir.
 */
export function withLuminaire(lamp: PointLight, { web, peak }: Luminaire, nadir: UnitVector): PointLight {
  const [x, y, z] = nadir;
  const across = y > 1 - 1e-12 ? X_AXIS : normalize([1 - (x * x) / (1 - y), x, (-x * z) / (1 - y)]);
  const axes = [across, normalize(cross(across, nadir)), nadir] as const;
  return { ...lamp, intensity: light(...scale(lamp.intensity, peak)), photometry: { web, axes } };
}
