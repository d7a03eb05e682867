import { expect, test } from 'vitest';
import { relight } from '../../dist/bake/relight.js';
import { OptionError } from '../../dist/model/errors.js';
import { fixtureBake, fixtureIrradiance, ROOM } from '../support/bake-fixture.ts';

const lamp = { ...ROOM[5], material: { ...ROOM[5].material, group: 'lamps' } };
const grouped = () =>
  fixtureBake({
    quads: ROOM.with(5, lamp),
    groups: { lamps: fixtureIrradiance, default: () => [8, 8, 8] },
    lights: [
      { kind: 'point', group: 'lamps', intensity: [10, 10, 10] },
      { kind: 'sun', irradiance: [4, 4, 4] },
    ],
    exposure: -5,
  });

test('scales the light, emission, lamps and energy of each group, and keeps the exposure', () => {
  const bake = grouped();
  const relit = relight(bake, { lamps: 0.5, default: [1, 0.5, 0] });
  expect([...relit.lighting.sensors]).toEqual([108, 89, 75]);
  const mixed = (values) => values.map((lux, i) => lux / 2 + [8, 4, 0][i % 3]);
  expect(relit.lighting.atlases[0]).toEqual(mixed(bake.groups[0].lighting.atlases[0]));
  expect(relit.lighting.tiles).toEqual(mixed(bake.groups[0].lighting.tiles));
  expect([relit.materials[5].emission, [...relit.tiles.emission.slice(-3)]]).toEqual(Array(2).fill([450, 400, 300]));
  expect(relit.lights).toMatchObject([{ intensity: [5, 5, 5] }, { irradiance: [4, 2, 0] }]);
  expect(relit.diagnostics.energy.emitted).toEqual([525, 315, 117.5]);
  expect(relit.exposure).toBe(-5);
  expect(bake).toEqual(grouped());
});

test('a relit bake can be relit back', () => {
  expect(relight(relight(grouped(), { lamps: 4 }), { lamps: 0.25 })).toEqual(grouped());
});

test('a bake with no groups is all in the group "default"', () => {
  const relit = relight(fixtureBake(), { default: 2 });
  expect([[...relit.lighting.sensors], relit.groups]).toEqual([[400, 340, 300], []]);
});

test.each([
  [{ lamp: 1 }, /no light group "lamp"; choose from: lamps, default/],
  [{ lamps: -1 }, /from 0/],
  [{ lamps: Number.NaN }, /from 0/],
  [{ lamps: [1, 2] }, /one number or three/],
])('refuses %o', (factors, message) => {
  expect(() => relight(grouped(), factors)).toThrow(OptionError);
  expect(() => relight(grouped(), factors)).toThrow(message);
});
