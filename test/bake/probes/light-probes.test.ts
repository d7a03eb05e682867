import { describe, expect, test } from 'vitest';
import { relight, sampleProbes } from '../../../dist/index.js';
import { listProbes } from '../../../dist/model/probes.js';
import { bakeBody, level, readings, sensors } from '../../support/baking.ts';
import { randomDirection, seededRandom } from '../../support/random.js';
import { near } from '../../support/scene-files.ts';

const COARSE = '<bake texel-size="0.2" quality="draft"/>';
const PANEL = `<material id="panel" color="0" emission="100" light-group="panel"/>${level([1.5, 2.5], 2.49, [1.5, 2.5], 'material="panel"', true)}`;
const ROOM = '<room min="0 0 0" max="4 2.5 4"/>';
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const green = (result, position, normal) => sampleProbes(result, position, normal)[1];

/** The mean relative gap between probes and sensors, at random places and normals in a box. */
async function gapToSensors(body, [low, high], count) {
  const random = seededRandom(7);
  const places = Array.from({ length: count }, () => [
    low.map((at, k) => at + (high[k] - at) * random()),
    randomDirection(random),
  ]);
  const result = await bakeBody(`<bake texel-size="0.1" quality="draft"/>${body}${sensors(places)}`, { probes: 0.5 });
  return mean(readings(result).map((lux, i) => Math.abs(green(result, ...places[i]) / lux - 1)));
}

describe('closed forms', () => {
  test('an even sky gives π times its radiance, and the sun its cosine, with nothing behind', async () => {
    const grid = '<probes min="-1 500 -1" max="1 502 1" spacing="1"/>';
    const result = await bakeBody(
      `${COARSE}${level([0, 1], 0, [0, 1])}${grid}<sky radiance="2"/><sun direction="0 -0.6 0.8" irradiance="1000"/>`,
    );
    const random = seededRandom(1);
    for (let i = 0; i < 50; i++) {
      const normal = randomDirection(random);
      const expected = 2 * Math.PI + 1000 * Math.max(0, 0.6 * normal[1] - 0.8 * normal[2]);
      expect(green(result, [random(), 500 + random(), random()], normal) / expected).toBeCloseTo(1, 1.7);
    }
  });

  test('a lamp gives the harmonics of a clamped cosine, and one that an engine draws gives none', async () => {
    const lamps =
      '<point-light position="0 504 0" intensity="0 1600 0"/><point-light position="0 504 0" intensity="9 0 0" direct="false"/>';
    const result = await bakeBody(
      `${COARSE}${level([0, 1], 0, [0, 1])}<probes min="0 500 0" max="0.01 500.01 0.01" spacing="1"/>${lamps}`,
    );
    const at = (normal) => sampleProbes(result, [0, 500, 0], normal);
    expect([at([0, 1, 0]), at([1, 0, 0]), at([0, -1, 0])]).toEqual(
      [106.25, 9.375, 6.25].map((lux) => near([0, lux, 0], -0.3)),
    );
  });
});

test('in a room with a ceiling panel, probes every 0.5 m are within 8% of sensors', async () => {
  expect(
    await gapToSensors(
      ROOM + PANEL,
      [
        [0, 0, 0],
        [4, 2.5, 4],
      ],
      24,
    ),
  ).toBeLessThan(0.08);
});

test.each([
  ['a tube', '<cylinder material="glow" height="3" rotate="0 0 90" translate="2 2.3 2" radius="0.015"/>'],
  ['a globe', '<sphere material="glow" center="2 2.2 2" radius="0.1"/>'],
])('and under %s', async (_, lamp) => {
  const body = `${ROOM}<material id="glow" color="0" emission="500"/>${lamp}`;
  expect(
    await gapToSensors(
      body,
      [
        [0, 0, 0],
        [4, 1.6, 4],
      ],
      6,
    ),
  ).toBeLessThan(0.08);
});

test('the light of a small, bright spot comes as smoothly, through virtual lights', async () => {
  const spot = '<spot-light position="0.3 2 2" direction="-1 0 0" outer-angle="15" intensity="1000"/>';
  expect(
    await gapToSensors(
      ROOM + spot,
      [
        [1.5, 0, 0],
        [4, 2.5, 4],
      ],
      12,
    ),
  ).toBeLessThan(0.1);
});

test.each([
  [0, 0.5],
  [31, 0.5],
  [17, 2],
])('no light crosses a 10 cm wall that is turned by %d°, with probes every %d m', async (degrees, probes) => {
  const walls = [
    ['-.1 -.1 -.1', '6.1 0 4.1'],
    ['-.1 2.5 -.1', '6.1 2.6 4.1'],
    ['-.1 0 -.1', '0 2.5 4.1'],
    ['6 0 -.1', '6.1 2.5 4.1'],
    ['0 0 -.1', '6 2.5 0'],
    ['0 0 4', '6 2.5 4.1'],
    ['3.8 0 0', '3.9 2.5 4'],
  ].map(([min, max]) => `<box min="${min}" max="${max}"/>`);
  const result = await bakeBody(
    `${COARSE}<sky radiance="30"/><group rotate="0 ${degrees} 0">${walls.join('')}${PANEL}</group>`,
    { probes },
  );
  const [cosine, sine] = [Math.cos, Math.sin].map((of) => of((degrees * Math.PI) / 180));
  const random = seededRandom(degrees);
  const sample = (from, to) =>
    Array.from({ length: 1000 }, () => {
      const [x, y, z] = [from + (to - from) * random(), 2.5 * random(), 4 * random()];
      return green(result, [cosine * x + sine * z, y, cosine * z - sine * x], randomDirection(random));
    });
  const lit = mean(sample(0, 3.8));
  expect(Math.max(...sample(3.97, 3.97), ...sample(3.97, 5.93))).toBeLessThan(0.01 * lit);
  expect(Math.min(...sample(3.77, 3.77))).toBeGreaterThan(0.2 * lit);
});

describe('with a solid in the room', () => {
  const body = `${COARSE}${ROOM}${PANEL}<box min="0.2 0 0.2" max="1.9 1.9 1.9"/><point-light position="3 1 3" intensity="9" light-group="lamp"/>`;
  const baked = bakeBody(body, { probes: 0.5, threads: 2 });

  test('probes within it move out or are left out, and what sinks into it is not black', async () => {
    const result = await baked;
    const places = listProbes(result.probes).map(({ position }) => position);
    expect(places.filter(([x, y, z]) => y < 1.9 && Math.min(x, z) > 0.2 && Math.max(x, z) < 1.9)).toEqual([]);
    expect(places.every(([x, y, z]) => Math.min(x, y, z, 4 - x, 2.5 - y, 4 - z) > 0)).toBe(true);
    expect(9 * 6 * 9 - places.length).toBeGreaterThan(0);
    expect(9 * 6 * 9 - places.length).toBeLessThan(3 * 4 * 3);
    expect(green(result, [1, 1, 1], [0, 1, 0])).toBeGreaterThan(0);
  });

  test('a relit bake has the probes of one that was lit so', async () => {
    const [relit, alone] = [
      relight(await baked, { lamp: 0, panel: 2 }),
      await bakeBody(body.replace('"9"', '"0"'), { probes: 0.5 }),
    ];
    for (const normal of [
      [0, 1, 0],
      [-1, 0, 0],
    ])
      expect(green(relit, [3, 1.2, 2.2], normal) / green(alone, [3, 1.2, 2.2], normal)).toBeCloseTo(2, 1);
  });

  test('they are the same on any number of threads', async () => {
    const [one, two] = [await bakeBody(body, { probes: 0.5, threads: 1 }), await baked];
    expect(Buffer.from(one.lighting.probes.buffer).equals(Buffer.from(two.lighting.probes.buffer))).toBe(true);
    expect(Buffer.from(one.probes.walls.buffer).equals(Buffer.from(two.probes.walls.buffer))).toBe(true);
  });
});

test('sampleProbes says what it lacks', async () => {
  const result = await bakeBody(`${COARSE}${level([0, 1], 0, [0, 1])}`);
  expect(() => sampleProbes(result, [0, 0, 0], [0, 1, 0])).toThrow(/no light probes; bake it with --probes/);
});
