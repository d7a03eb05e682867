import type { Rgb } from '../../model/color.js';
import { dot, type Vector } from '../../model/geometry/vector.js';

/** A value for each wavelength, in nanometres. */
export type Spectrum = (wavelength: number) => number;

/**
 * The CIE 1931 observer's x, y and z as sums of bells: height, centre, and width below and above the centre.
 * The fit is that of Wyman, Sloan and Shirley (2013).
 */
const OBSERVER = [
  [
    [1.056, 599.8, 37.9, 31.0],
    [0.362, 442.0, 16.0, 26.7],
    [-0.065, 501.1, 20.4, 26.2],
  ],
  [
    [0.821, 568.8, 46.9, 40.5],
    [0.286, 530.9, 16.3, 31.1],
  ],
  [
    [1.217, 437.0, 11.8, 36.0],
    [0.681, 459.0, 26.0, 13.8],
  ],
];

export const XYZ_TO_RGB: Vector[] = [
  [3.2406, -1.5372, -0.4986],
  [-0.9689, 1.8758, 0.0415],
  [0.0557, -0.204, 1.057],
];

function toXyz(spectrum: Spectrum): Vector {
  const [x, y, z] = OBSERVER.map((bells) => {
    let sum = 0;
    for (let wavelength = 360; wavelength <= 830; wavelength++) {
      const value = spectrum(wavelength);
      for (const [height, centre, below, above] of bells) {
        sum += value * height * Math.exp(-0.5 * ((wavelength - centre) / (wavelength < centre ? below : above)) ** 2);
      }
    }
    return sum;
  });
  return [x, y, z];
}

/** A flat spectrum of 1 gives light of luminance 1, or a white reflectance. */
export function spectrumToRgb(spectrum: Spectrum, kind: 'light' | 'reflectance' | 'index'): Rgb {
  const [xyz, flat] = [toXyz(spectrum), toXyz(() => 1)];
  const [red, green, blue] = XYZ_TO_RGB.map((row) =>
    Math.max(0, dot(row, xyz) / (kind === 'light' ? flat[1] : dot(row, flat))),
  );
  return [red, green, blue];
}

/** Straight lines between samples of a wavelength and a value, and 0 outside them. */
export function interpolate(samples: (readonly [number, number])[]): Spectrum {
  const sorted = samples.toSorted(([a], [b]) => a - b);
  return (wavelength) => {
    const next = sorted.findIndex(([at]) => at >= wavelength);
    if (next <= 0) return next === 0 && sorted[0][0] === wavelength ? sorted[0][1] : 0;
    const [[from, low], [to, high]] = [sorted[next - 1], sorted[next]];
    return low + ((high - low) * (wavelength - from)) / (to - from);
  };
}

/** Planck's law, in W/(m² sr nm). */
export function blackbody(kelvin: number): Spectrum {
  return (wavelength) => 1.191042972e20 / wavelength ** 5 / Math.expm1(1.438776877e7 / (wavelength * kelvin));
}
