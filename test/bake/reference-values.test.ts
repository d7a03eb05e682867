// Closed forms and published tables, at default quality: view factors from NISTIR 6925 (Walton, 2002), and the test
// cases of CIE 171:2006, both as recomputed from their geometry.
import { describe, expect, test } from 'vitest';
import { BLACK, bakeBody, level, meanLux, readings, sensors, tilesOf } from '../support/baking.ts';

const GLOW = '<material id="glow" color="0" emission="1000"/>';

/** Within 1%, or 0.02 if that is more. */
function expectTable(values, table) {
  const excess = values.map((value, i) => Math.abs(value - table[i]) / Math.max(0.02, 0.01 * table[i]));
  expect(Math.max(...excess), values.map((value) => value.toFixed(3)).join(' ')).toBeLessThan(1);
}

describe('view factors', () => {
  const receiver = level([0, 1], 0, [0, 1], 'id="receiver" material="black"');
  const facing = level([0, 1], 1, [0, 1], 'material="glow"', true);
  test.each([
    ['facing squares', facing, 0.199825],
    ['squares at a right angle', '<quad material="glow" points="0 0 0, 1 0 0, 1 1 0, 0 1 0"/>', 0.200044],
    ['facing squares with a blocker', facing + level([0.25, 0.75], 0.75, [0.25, 0.75], 'material="black"'), 0.115621],
  ])('%s', async (_, source, factor) => {
    // A far speck makes the emitter small in its scene, so that it is traced as a light rather than gathered.
    for (const speck of ['', level([9, 9.1], -5, [9, 9.1], 'material="black"')]) {
      const result = await bakeBody(BLACK + GLOW + receiver + source + speck);
      expect(meanLux(tilesOf(result, 'receiver')) / (Math.PI * 1000 * factor)).toBeCloseTo(1, 2);
    }
  });
});

describe('CIE 171', () => {
  const POINTS = sensors([
    ...[2.75, 2.25, 1.75, 1.25, 0.75, 0.25].map((height) => [`0 ${height} 2`, '1 0 0']),
    ...[0.25, 0.75, 1.25, 1.75].map((distance) => [`${distance} 0 2`, '0 1 0']),
  ]);
  const wall = (points, material = 'black') => `<quad material="${material}" points="${points}"/>`;
  const FAR_WALL = '4 0 0, 4 0 4, 4 3 4, 4 3 0';
  const THREE_WALLS = ['0 0 0, 0 3 0, 0 3 4, 0 0 4', '0 0 0, 4 0 0, 4 3 0, 0 3 0', '0 0 4, 0 3 4, 4 3 4, 4 0 4'];
  const SHELL =
    BLACK + POINTS + level([0, 4], 0, [0, 4], 'material="black"') + THREE_WALLS.map((points) => wall(points)).join('');
  const roof = (xs, zs) => level(xs, 3, zs, 'material="black"', true);
  const PIERCED =
    roof([0, 1.5], [0, 4]) + roof([2.5, 4], [0, 4]) + roof([1.5, 2.5], [0, 1.5]) + roof([1.5, 2.5], [2.5, 4]);

  test('5.3: a luminous panel', async () => {
    const panel = level([1.5, 2.5], 3, [1.5, 2.5], 'material="glow"', true);
    const result = await bakeBody(SHELL + wall(FAR_WALL) + roof([0, 4], [0, 4]) + GLOW + panel);
    expectTable(readings(result), [32.68, 75.19, 81.32, 69.06, 53.4, 40, 61.42, 79.26, 95.67, 105.78]);
  });

  test('5.7: a reflecting wall behind an obstruction', async () => {
    const block = '<box material="black" min="2.5 0 0" max="2.7 1 4"/>';
    const sun = '<sun direction="1 0 0" irradiance="100" shadows="false"/><material id="grey" color="0.6"/>';
    const result = await bakeBody(SHELL + wall(FAR_WALL, 'grey') + roof([0, 4], [0, 4]) + block + sun);
    expectTable(
      readings(result).map((lux) => lux / 0.6),
      [16.07, 16.33, 15.4, 13.32, 10.32, 7.08, 3.38, 3.63, 3.01, 0],
    );
  });

  test.each([
    ['an opening, uniform sky', PIERCED, '', 1, [1.04, 2.39, 2.59, 2.2, 1.7, 1.27, 1.96, 2.52, 3.05, 3.37]],
    [
      'an opening, overcast',
      PIERCED,
      'model="overcast"',
      7 / 9,
      [0.56, 1.78, 2.32, 2.2, 1.82, 1.43, 2.29, 3.07, 3.82, 4.29],
    ],
    ['no roof', '', '', 1, [45.12, 35.9, 27.99, 21.64, 16.72, 12.97, 26.8, 30.94, 33.98, 35.57]],
  ])('5.9: %s', async (_, cover, model, horizontal, table) => {
    const result = await bakeBody(`${SHELL + wall(FAR_WALL) + cover}<sky radiance="100" ${model}/>`);
    expectTable(
      readings(result).map((lux) => lux / (Math.PI * horizontal)),
      table,
    );
  });

  test.each([0, 0.5, 0.9, 0.99])('5.8: a closed cube of albedo %d', async (albedo) => {
    const result = await bakeBody(
      `<material id="paint" color="${albedo}"/><room id="cube" material="paint" min="0 0 0" max="4 4 4"/>
       <point-light position="2 2 2" intensity="795.77"/>`,
    );
    expect((meanLux(tilesOf(result, 'cube')) * (1 - albedo)) / 104.17).toBeCloseTo(1, 2);
  });
});

test.each([0, 0.5, 0.99])('a furnace of albedo %d is even everywhere, around furniture too', async (albedo) => {
  const result = await bakeBody(
    `<material id="hot" color="${albedo}" emission="10"/><room material="hot" min="0 0 0" max="3 2 4"/>
     <box material="hot" min="-0.4 0 -0.4" max="0.4 0.9 0.4" rotate="0 30 0" translate="1 0.2 1"/>
     <sphere material="hot" center="2 1 2.8" radius="0.5"/>`,
  );
  const errors = result.lighting.tiles.map((lux) => Math.abs((lux * (1 - albedo)) / (Math.PI * 10) - 1));
  expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(0.01);
});
