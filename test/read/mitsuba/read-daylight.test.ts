import { expect, test } from 'vitest';
import { bake } from '../../../dist/index.js';
import { luminance } from '../../../dist/model/color.js';
import { near, problemsOf } from '../../support/scene-files.ts';
import { float, RECTANGLE, read, toWorld } from './xml.ts';

const emitter = (type, inside = '', version = '0.6.0') =>
  read(`<emitter type="${type}">${inside}</emitter>${RECTANGLE}`, { version });
const towards = (direction) => `<vector name="sunDirection" value="${direction}"/>`;
const place = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => float(name, value))
    .join('');
/** Mitsuba's unit, in lumens. */
const UNIT = 683 * 106.857;

test('at an equinox the sun stands as far south of the zenith as the latitude, and sets in the west', async () => {
  // The sun is then seven minutes behind the clock.
  const equinox = (hour) =>
    place({ year: 2010, month: 3, day: 20, hour, minute: 7, latitude: 30, longitude: 15, timezone: 1 });
  const direction = async (...args) => (await emitter('sun', ...args)).lights[0].direction;
  expect(await direction(equinox(12))).toEqual(near([0, -0.866, -0.5], 2));
  expect(await direction(equinox(17))).toEqual(near([0.966, -0.224, -0.129], 2));
  expect(await direction(equinox(12), '3.6.0')).toEqual(near([-0.5, 0, -0.866], 2));
});

test('a clear day has the light of one, and a low sun is dim and red', async () => {
  const scene = await emitter('sunsky', towards('0 1 0'));
  expect(scene.warnings).toEqual([expect.stringMatching(/the sky is Preetham's/)]);
  const [sun, sky] = scene.lights;
  expect(luminance(...sun.irradiance) * UNIT).toBeGreaterThan(85_000);
  expect(luminance(...sun.irradiance) * UNIT).toBeLessThan(110_000);
  expect(sky.image.pixels.at(-1)).toBe(0);
  const [red, , blue] = (await emitter('sun', towards('1 0.1 0'))).lights[0].irradiance;
  expect([red < 0.6 * sun.irradiance[0], red > 3 * blue]).toEqual([true, true]);
});

test('a turned sky is blue, and brighter on the side of a sun that is given in world space', async () => {
  const scene = await emitter('sky', towards('0 -1 1') + toWorld('<rotate x="1" angle="90"/>'));
  const sensors = [
    [0, 0, 1],
    [0, -1, 0],
    [0, 1, 0],
    [0, 0, -1],
  ].map((normal, i) => ({ id: `${i}`, position: [500, 0, 0], normal }));
  const { lighting } = await bake({ ...scene, sensors }, { texelSize: 1, quality: 'draft', threads: 1 });
  const [up, sunny, shady, down] = [0, 3, 6, 9].map((at) => lighting.sensors.subarray(at, at + 3));
  expect(luminance(...up) * UNIT).toBeGreaterThan(10_000);
  expect(luminance(...up) * UNIT).toBeLessThan(30_000);
  expect(up[2]).toBeGreaterThan(1.3 * up[0]);
  expect(sunny[1]).toBeGreaterThan(1.4 * shady[1]);
  expect(down[1]).toBeLessThan(0.01 * up[1]);
});

test('scales multiply, and a sun below the horizon is an error', async () => {
  const { lights } = await emitter('sunsky', place({ scale: 3, sunScale: 0 }));
  expect(lights).toMatchObject([{ kind: 'sky', radiance: [3, 3, 3] }]);
  expect(await problemsOf(emitter('sunsky', float('hour', 23)))).toEqual([
    expect.stringMatching(/^s.xml:2:1: the sun is below/),
  ]);
});
