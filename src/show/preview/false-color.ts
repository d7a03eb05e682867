import type { Rgb } from '../../model/color.js';

/** The ends of a logarithmic scale of illuminance, in lux. */
export interface LuxScale {
  min: number;
  max: number;
}

/** Evenly spaced sRGB bytes, from a scale's `min` to its `max`. Lightness rises all the way, so it reads in grey too. */
export const FALSE_COLORS: readonly Rgb[] = [
  [16, 12, 48],
  [52, 36, 140],
  [28, 100, 184],
  [20, 156, 160],
  [96, 192, 88],
  [236, 204, 48],
  [255, 248, 224],
];

/** Where `lux` lies on the scale, from 0 to 1. */
export function luxPosition(lux: number, { min, max }: LuxScale): number {
  return lux <= min ? 0 : Math.min(1, Math.log(lux / min) / Math.log(max / min));
}

/** The sRGB colour, from 0 to 255, at a position from 0 to 1. */
export function falseColor(position: number): Rgb {
  const at = position * (FALSE_COLORS.length - 1);
  const index = Math.min(Math.floor(at), FALSE_COLORS.length - 2);
  const mix = (c: number): number =>
    FALSE_COLORS[index][c] * (index + 1 - at) + FALSE_COLORS[index + 1][c] * (at - index);
  return [mix(0), mix(1), mix(2)];
}

/** 1, 2 and 5 times the powers of ten, from a decade below `low` to a decade above `high`. */
function roundValues(low: number, high: number, steps: readonly number[] = [1, 2, 5]): number[] {
  const values = [];
  for (let power = Math.floor(Math.log10(low)) - 1; power <= Math.log10(high) + 1; power++) {
    for (const step of steps) values.push(Number(`${step}e${power}`));
  }
  return values;
}

/** A scale with round ends that covers `low` to `high` lux. It spans from one decade to four, cut from below. */
export function fitLuxScale(low: number, high: number): LuxScale {
  if (!(high > 0)) return { min: 1, max: 10 };
  const values = roundValues(high / 1e4, high);
  const top = values.findIndex((value) => value >= high);
  const bottom = values.findLastIndex((value) => value <= low);
  return { min: values[Math.min(top - 3, Math.max(top - 12, bottom))], max: values[top] };
}

/** Round values for a legend, in rising order. */
export function luxTicks({ min, max }: LuxScale): number[] {
  return roundValues(min, max, max / min > 500 ? [1] : undefined).filter((value) => value >= min && value <= max);
}
