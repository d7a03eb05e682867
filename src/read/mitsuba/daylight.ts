import type { Rgb } from '../../model/color.js';
import { dot, type Vector } from '../../model/geometry/vector.js';
import type { FloatImage } from '../../model/scene.js';
import { blackbody, spectrumToRgb, XYZ_TO_RGB } from '../input/spectrum.js';

/*
 * Daylight after Preetham, Shirley and Smits, "A Practical Analytic Model for Daylight" (1999), in Mitsuba's unit:
 * watts for each nanometre, averaged over what the eye sees. Angles are in radians, from the zenith.
 */

/** The lumens in that unit: 683, times the area under the eye's curve. */
const LUMENS = 683 * 106.857;
/** Above the air. */
const SUN = { lux: 128_000, kelvin: 5778 };
const [WIDTH, HEIGHT] = [256, 128];
const RADIANS = Math.PI / 180;

/** For each of Y, x and y: the five coefficients of Perez's formula, each as a slope in turbidity and an offset. */
const PEREZ = [
  [0.1787, -1.463, -0.3554, 0.4275, -0.0227, 5.3251, 0.1206, -2.5771, -0.067, 0.3703],
  [-0.0193, -0.2592, -0.0665, 0.0008, -0.0004, 0.2125, -0.0641, -0.8989, -0.0033, 0.0452],
  [-0.0167, -0.2608, -0.095, 0.0092, -0.0079, 0.2102, -0.0441, -1.6537, -0.0109, 0.0529],
];
/** The zenith's x and y: cubics in the sun's angle, for turbidity squared, for turbidity, and for 1. */
const ZENITH_COLOR = [
  [0.00166, -0.00375, 0.00209, 0, -0.02903, 0.06377, -0.03202, 0.00394, 0.11693, -0.21196, 0.06052, 0.25886],
  [0.00275, -0.0061, 0.00317, 0, -0.04214, 0.0897, -0.04153, 0.00516, 0.15346, -0.26756, 0.0667, 0.26688],
];

/** The way to the sun as its parts to the east, upward and to the north. `time` is in milliseconds since 1970. */
export function findSun(time: number, latitude: number, longitude: number): Vector {
  // The almanac's short formula, good to a minute of arc.
  const days = (time - Date.UTC(2000, 0, 1, 12)) / 86_400_000;
  const anomaly = (357.528 + 0.9856003 * days) * RADIANS;
  const along = (280.46 + 0.9856474 * days + 1.915 * Math.sin(anomaly) + 0.02 * Math.sin(2 * anomaly)) * RADIANS;
  const tilt = (23.439 - 4e-7 * days) * RADIANS;
  const ascension = Math.atan2(Math.cos(tilt) * Math.sin(along), Math.cos(along));
  const declination = Math.asin(Math.sin(tilt) * Math.sin(along));
  const hourAngle = (280.46061837 + 360.98564736629 * days + longitude) * RADIANS - ascension;
  const [polar, outward] = [Math.sin(declination), Math.cos(declination) * Math.cos(hourAngle)];
  const [sin, cos] = [Math.sin(latitude * RADIANS), Math.cos(latitude * RADIANS)];
  return [-Math.cos(declination) * Math.sin(hourAngle), sin * polar + cos * outward, cos * polar - sin * outward];
}

/** On a surface that faces the sun: a black body's light, less what air, haze and ozone take. */
export function sunIrradiance(sunAngle: number, turbidity: number): Rgb {
  const airMass = 1 / (Math.cos(sunAngle) + 0.15 * (93.885 - sunAngle / RADIANS) ** -1.253);
  const haze = 0.04608 * turbidity - 0.04586;
  const glow = blackbody(SUN.kelvin);
  return spectrumToRgb((wavelength) => {
    const ozone = 0.35 * 0.125 * Math.exp(-(((wavelength - 595) / 72) ** 2));
    const depth = 0.008735 * (wavelength / 1000) ** -4.08 + haze * (wavelength / 1000) ** -1.3 + ozone;
    return (SUN.lux / LUMENS) * (glow(wavelength) / glow(560)) * Math.exp(-airMass * depth);
  }, 'light');
}

/** The sky without the sun, which lies toward the image's centre. `stretch` draws it down below the horizon. */
export function drawSky(sunAngle: number, turbidity: number, stretch: number, extend: boolean): FloatImage {
  // The fit gives negative light in air clearer than any on earth.
  const t = Math.max(1.7, turbidity);
  const chi = (4 / 9 - t / 120) * (Math.PI - 2 * sunAngle);
  const zenith = [
    (1000 * ((4.0453 * t - 4.971) * Math.tan(chi) - 0.2155 * t + 2.4192)) / LUMENS,
    ...ZENITH_COLOR.map((terms) =>
      terms.reduce((sum, term, i) => sum + term * t ** (2 - (i >> 2)) * sunAngle ** (3 - (i & 3)), 0),
    ),
  ];
  const fields = PEREZ.map((terms, i) => {
    const [a, b, c, d, e] = [0, 2, 4, 6, 8].map((at) => terms[at] * t + terms[at + 1]);
    const perez = (angle: number, fromSun: number): number =>
      (1 + a * Math.exp(b / Math.cos(angle))) * (1 + c * Math.exp(d * fromSun) + e * Math.cos(fromSun) ** 2);
    const factor = zenith[i] / perez(0, sunAngle);
    return (angle: number, fromSun: number): number => factor * perez(angle, fromSun);
  });

  const pixels = new Float32Array(WIDTH * HEIGHT * 3);
  for (let row = 0; row < HEIGHT; row++) {
    const polar = (Math.PI * (row + 0.5)) / HEIGHT;
    if (polar / stretch > Math.PI / 2 && !extend) break;
    const angle = Math.min(polar / stretch, Math.PI / 2 - 1e-4);
    const height = extend ? Math.min(1, 2 - (2 * polar) / Math.PI) : 1;
    const fade = height * height * (3 - 2 * height);
    for (let column = 0; column < WIDTH; column++) {
      const turn = Math.cos(2 * Math.PI * ((column + 0.5) / WIDTH - 0.5));
      const fromSun = Math.acos(Math.cos(angle) * Math.cos(sunAngle) + Math.sin(angle) * Math.sin(sunAngle) * turn);
      const [luminance, x, y] = fields.map((field) => field(angle, fromSun));
      const rgb = XYZ_TO_RGB.map((weights) => Math.max(0, (fade * luminance * dot(weights, [x, y, 1 - x - y])) / y));
      pixels.set(rgb, 3 * (row * WIDTH + column));
    }
  }
  return { width: WIDTH, height: HEIGHT, pixels };
}
