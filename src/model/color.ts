/** Three linear Rec. 709 channels. */
export type Rgb = readonly [red: number, green: number, blue: number];

/** Unbounded RGB in a photometric unit: cd, cd/m² or lux. */
export type Light = Rgb & { readonly __kind: 'light' };

/** RGB from 0 to 1: an albedo, or a colour that a screen can show. */
export type Color = Rgb & { readonly __kind: 'color' };

export function light(red: number, green: number = red, blue: number = red): Light {
  return [red, green, blue] as Rgb as Light;
}

export function color(red: number, green: number = red, blue: number = red): Color {
  return [red, green, blue] as Rgb as Color;
}

/** Rec. 709 luminance. */
export function luminance(red: number, green: number, blue: number): number {
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

export function isBlack([red, green, blue]: Rgb): boolean {
  return red === 0 && green === 0 && blue === 0;
}

/** Both run from 0 to 1. */
export function srgbToLinear(value: number): number {
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}

/** Both run from 0 to 1. */
export function linearToSrgb(value: number): number {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055;
}

/** Channel by channel. */
export function times<T extends Rgb>(value: T, factor: Rgb): T {
  return [value[0] * factor[0], value[1] * factor[1], value[2] * factor[2]] as Rgb as T;
}
