import { light, type Rgb } from '../model/color.js';
import { OptionError } from '../model/errors.js';
import { normalize, X_AXIS, Y_AXIS, Z_AXIS } from '../model/geometry/vector.js';
import type { LightSource, Sky, Sun } from '../model/scene.js';
import { quote } from './input/problems.js';
import type { Reading } from './input/reading.js';
import { LIGHT, MAX_MAGNITUDE } from './input/values.js';

/** Lights that take the place of the scene's own of their kind. Each also takes its flag's text. */
export interface LightOptions {
  /** Radiance in cd/m², or the path of an equirectangular image. */
  sky?: number | Rgb | string;
  /** Degrees from -Z toward +X, degrees above the horizon, and lux on a surface that faces it. */
  sun?: readonly [azimuth: number, elevation: number, lux?: number] | string;
}

/** In lux: beside a sky of 1,000 cd/m², as the default one is, this leaves shadows at about a quarter. */
const DEFAULT_SUN_LUX = 10_000;
/** The real sun's, in degrees. */
const SUN_ANGLE = 0.53;

export async function readGivenLights({ sky, sun }: LightOptions, reading: Reading): Promise<LightSource[]> {
  return [...(sun === undefined ? [] : [parseSun(sun)]), ...(sky === undefined ? [] : [await readSky(sky, reading)])];
}

function parseSun(given: NonNullable<LightOptions['sun']>): Sun {
  const text = String(given);
  const numbers = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(Number);
  const [azimuth, elevation, lux = DEFAULT_SUN_LUX] = numbers;
  if (
    numbers.length > 3 ||
    !Number.isFinite(azimuth) ||
    !(Math.abs(elevation) <= 90 && lux >= 0 && lux <= MAX_MAGNITUDE)
  ) {
    const rule = 'an azimuth, an elevation from -90 to 90 degrees, and optionally lux, such as 135,40,20000';
    throw new OptionError(`the sun must be ${rule}, not ${quote(text)}`);
  }
  const [turn, rise] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  const direction = normalize([-Math.sin(turn) * Math.cos(rise), -Math.sin(rise), Math.cos(turn) * Math.cos(rise)]);
  return { kind: 'sun', id: 'sun', direction, irradiance: light(lux), angle: SUN_ANGLE, shadows: true, direct: true };
}

async function readSky(given: NonNullable<LightOptions['sky']>, reading: Reading): Promise<Sky> {
  const text = String(given);
  const sky = {
    kind: 'sky',
    id: 'sky',
    model: 'uniform',
    axes: [X_AXIS, Y_AXIS, Z_AXIS],
    shadows: true,
    direct: true,
  } as const;
  if (typeof given === 'string' && /\.[a-z]\w+$/i.test(text) && Number.isNaN(Number(text))) {
    const { readSkyImage } = await import('./images/sky-image.js');
    await reading.admit(text, { file: text });
    return { ...sky, radiance: light(1), image: await readSkyImage(text, { file: text }, reading.signal) };
  }
  try {
    return { ...sky, radiance: LIGHT.parse(text) };
  } catch (cause) {
    throw new OptionError(
      `the sky must be a radiance or an image file, and ${quote(text)} ${(cause as Error).message}`,
    );
  }
}
