// Light that reaches a dim room through a small opening.
import { expect, test } from 'vitest';
import { fitOpenings } from '../../../dist/bake/openings/boxes.js';
import { sampleProbes } from '../../../dist/index.js';
import { add, dot, scale, subtract } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, meanLux, relativeGap, sampler, steps, tilesOf } from '../../support/baking.ts';
import { viewWithin } from '../../support/form-factors.ts';
import { seededRandom } from '../../support/random.js';

const HEIGHT = 2;

/** A black room of 4 m, whose thin roof has a hole of these half widths in its middle. */
function cellar([x, z]) {
  const roof = [
    [
      [-2, -x],
      [-2, 2],
    ],
    [
      [x, 2],
      [-2, 2],
    ],
    [
      [-x, x],
      [-2, -z],
    ],
    [
      [-x, x],
      [z, 2],
    ],
  ].map(([xs, zs]) => level(xs, HEIGHT, zs, 'material="black"', true));
  const walls = [0, 90, 180, 270].map(
    (turn) => `<quad material="black" points="-2 0 -2, 2 0 -2, 2 ${HEIGHT} -2, -2 ${HEIGHT} -2" rotate="0 ${turn} 0"/>`,
  );
  return BLACK + level([-2, 2], 0, [-2, 2], 'id="floor" material="black"') + roof.join('') + walls.join('');
}

/** The form factor from a point of the floor to that hole. */
function viewOf([x, z], point) {
  return viewWithin([-x - point[0], x - point[0]], [-z - point[2], z - point[2]], HEIGHT);
}

const POINTS = steps(-1.6, 1.6, 9).flatMap((x) => steps(-1.6, 1.6, 9).map((z) => [x, 0, z]));

/** What is left is the blur of cells 80 cm wide. Rays that go by chance alone are 12% off on average. */
function expectSmooth(at, hole, radiosity) {
  const gaps = POINTS.map((point) => relativeGap(at(point), radiosity * viewOf(hole, point)));
  expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(0.03);
  expect(Math.max(...gaps)).toBeLessThan(0.08);
}

test.each([
  ['a small skylight', [0.12, 0.1]],
  ['a slit', [0.9, 0.015]],
])('the sky lights a floor smoothly through %s', async (_, hole) => {
  const result = await bakeBody(`${cellar(hole)}<sky radiance="1000"/>`, { texelSize: 0.05 });
  expectSmooth(sampler(result, 'floor'), hole, 1000 * Math.PI);
});

test('so does a large, glowing ceiling in the room above', async () => {
  const above = `<material id="glow" color="0" emission="1000"/>${level([-12, 12], 3.5, [-12, 12], 'material="glow" texel-scale="0.1"', true)}`;
  const result = await bakeBody(cellar([0.12, 0.1]) + above, { texelSize: 0.05 });
  expectSmooth(sampler(result, 'floor'), [0.12, 0.1], 1000 * Math.PI);
});

test("a sky's group is smooth though another group's lamp outshines it", async () => {
  const lights =
    '<sky radiance="1000" light-group="day"/><point-light position="1 1.5 1" intensity="1e5" light-group="lamp"/>';
  const result = await bakeBody(cellar([0.12, 0.1]) + lights, { texelSize: 0.05 });
  const { lighting } = result.groups.find(({ name }) => name === 'day');
  expectSmooth(sampler({ ...result, lighting }, 'floor'), [0.12, 0.1], 1000 * Math.PI);
});

test('each opening gets a box that holds it closely, at any angle, and without the strays', () => {
  const random = seededRandom(3);
  const [along, across] = [
    [0.6, 0.8, 0],
    [0, 0, 1],
  ];
  const pinchAt = (point) => ({ point, distance: 3, area: 1e-4, glare: 1 });
  const slit = Array.from({ length: 300 }, () => add(scale(along, 2 * random()), scale(across, 0.04 * random())));
  const window = Array.from({ length: 100 }, () => [5 + 0.3 * random(), 0.3 * random(), 0]);
  const [first, second, ...others] = fitOpenings([...slit, [0.6, 0.8, 0.3], ...window].map(pinchAt));
  expect(others).toEqual([]);
  for (const [{ center, axes }, points] of [
    [first, slit],
    [second, window],
  ]) {
    for (const point of points)
      for (const { direction, half } of axes)
        expect(Math.abs(dot(subtract(point, center), direction))).toBeLessThan(half);
  }
  expect(4 * first.axes[0].half * first.axes[1].half).toBeLessThan(2 * 2 * 0.04);
});

test('the cracks around a door each get a box', () => {
  const random = seededRandom(5);
  const sides = [(t) => [0.9 * t, 0], (t) => [0.9 * t, 2.1], (t) => [0, 2.1 * t], (t) => [0.9, 2.1 * t]];
  const pinches = sides.flatMap((side) =>
    Array.from({ length: 100 }, () => ({
      point: [...side(random()), 0.01 * random()],
      distance: 3,
      area: 1e-4,
      glare: 1,
    })),
  );
  const openings = fitOpenings(pinches).filter(({ pinches }) => pinches.length > 50);
  expect(openings).toHaveLength(4);
  for (const { axes } of openings) expect(axes[1].half).toBeLessThan(0.05);
});

test.each([0, 10, 25])(
  'daylight comes evenly through all of a gap of 2 cm under a thick wall, with seed %d',
  async (seed) => {
    const [gap, thickness, radiance] = [0.02, 0.1, 1000];
    const result = await bakeBody(
      `${BLACK}<material id="glow" color="0" emission="${radiance}"/>${level([-9, 0], 0, [-9, 9], 'material="glow" texel-scale="0.1"')}
     ${level([0, 2], 0, [-2, 2], 'material="black"')}<box material="black" min="0 ${gap} -2" max="${thickness} 2 2"/>
     <box id="wall" material="black" min="1.1 0 -2" max="2 2 2"/><box material="black" min="0 2 -2.1" max="2 2.1 2.1"/>
     <box material="black" min="0 0 -2.1" max="2 2 -2"/><box material="black" min="0 0 2" max="2 2 2.1"/>`,
      { texelSize: 0.02, seed },
    );
    // A point 8 cm up sees the ground through what the wall's inner edge leaves of the gap: a strip 4 m long.
    const [height, at] = [0.08, sampler(result, 'wall')];
    const width = gap - thickness * (height - gap);
    const stripAt = (z) => {
      const distance = Math.hypot(1.1, height - width / 2);
      const along = (end) => Math.atan(end / distance) + (end * distance) / (end ** 2 + distance ** 2);
      return (radiance * width * 1.1 ** 2 * (along(2 - z) + along(2 + z))) / (2 * distance ** 3);
    };
    const gaps = steps(-1.5, 1.5, 31).map((z) => relativeGap(at([1.1, height, z], [-1, 0, 0]), stripAt(z)));
    expect(Math.max(...gaps)).toBeLessThan(0.1);
  },
);

test('a white room behind a deep hatch has the same light with any seed', async () => {
  const walls = ['-3 0 -3" max="-2 3 3', '2 0 -3" max="3 3 3', '-2 0 -3" max="2 3 -2', '-2 0 2" max="2 3 3'];
  const roof = [
    '-2 2 -2" max="-0.1 2.5 2',
    '0.1 2 -2" max="2 2.5 2',
    '-0.1 2 -2" max="0.1 2.5 -0.1',
    '-0.1 2 0.1" max="0.1 2.5 2',
  ];
  const body = `${[...walls, ...roof].map((corners) => `<box min="${corners}"/>`).join('')}
    ${level([-2, 2], 0, [-2, 2], 'id="floor"')}<sky radiance="5000"/>`;
  const levels = [];
  for (const seed of [0, 1, 2]) levels.push(meanLux(tilesOf(await bakeBody(body, { texelSize: 0.05, seed }), 'floor')));
  // Over twelve seeds the deviation is 1.2%; and 10% if paths find the hatch by chance alone.
  expect(Math.max(...levels) / Math.min(...levels)).toBeLessThan(1.05);
});

test('every probe finds the sky through a small skylight', async () => {
  const [half, grid] = [0.08, '<probes spacing="0.5" min="-1 0.25 -1" max="1 0.75 1"/>'];
  const result = await bakeBody(`${cellar([half, half])}<sky radiance="1000"/>${grid}`, { texelSize: 0.05 });
  for (const place of steps(-1, 1, 5).flatMap((x) => steps(-1, 1, 5).map((z) => [x, 0.25, z]))) {
    const span = subtract([0, HEIGHT, 0], place);
    const distance = Math.hypot(...span);
    // Second-order harmonics give 17/16 of a small light's irradiance to a surface that faces it.
    const expected = ((17 / 16) * 1000 * (2 * half) ** 2 * span[1]) / distance ** 3;
    expect(relativeGap(sampleProbes(result, place, scale(span, 1 / distance))[1], expected)).toBeLessThan(0.1);
  }
});

test('sky that is glimpsed between slats leaves no dashes along the corners of a white room', async () => {
  const slats = steps(0.82, 2.28, 34).map(
    (y) => `<box min="-0.025 -0.001 1" max="0.025 0.001 3.4" rotate="0 0 -55" translate="-0.08 ${y} 0"/>`,
  );
  const walls = ['0 0" max="0 0.8 4.4', '2.3 0" max="0 2.6 4.4', '0.8 0" max="0 2.3 1', '0.8 3.4" max="0 2.3 4.4'];
  const room = `<sky radiance="1000"/>${level([0, 5.5], 0, [0, 4.4], 'id="floor"')}${level([0, 5.5], 2.6, [0, 4.4], '', true)}
    <quad points="0 0 0, 5.5 0 0, 5.5 2.6 0, 0 2.6 0"/><quad points="0 0 4.4, 0 2.6 4.4, 5.5 2.6 4.4, 5.5 0 4.4"/>
    <quad points="5.5 0 0, 5.5 0 4.4, 5.5 2.6 4.4, 5.5 2.6 0"/>${walls.map((wall) => `<box min="-0.3 ${wall}"/>`).join('')}`;
  const at = sampler(await bakeBody(room + slats.join(''), { texelSize: 0.03 }), 'floor');
  const bumps = [0.02, 0.08, 4.32, 4.38].flatMap((z) =>
    steps(1.5, 5, 36).map((x) => relativeGap(at([x, 0, z]), (at([x - 0.25, 0, z]) + at([x + 0.25, 0, z])) / 2)),
  );
  // Five seeds gave means of 0.4 to 0.6%, and at most 3%. Rays that go by chance alone leave 5 to 15%.
  expect(bumps.reduce((a, b) => a + b) / bumps.length).toBeLessThan(0.0075);
  expect(Math.max(...bumps)).toBeLessThan(0.04);
});

test('a narrow face holds the slope of the light across it', async () => {
  const board = level([0.7, 1.06], 0, [-0.18, 0.18], 'id="board" material="black"');
  const room = cellar([0.5, 0.5]).replace(/<quad id="floor"[^>]*>/, level([-2, 2], -1.5, [-2, 2], 'material="black"'));
  const at = sampler(await bakeBody(`${room}${board}<sky radiance="1000"/>`, { texelSize: 0.03 }), 'board');
  const [near, far] = [0.71, 1.05].map((x) => [x, 0, 0]);
  expect(relativeGap(at(near) / at(far), viewOf([0.5, 0.5], near) / viewOf([0.5, 0.5], far))).toBeLessThan(0.06);
});

test("the sky's patch under a light well of three storeys keeps its edge", async () => {
  const [half, storey] = [1.5, 4];
  const slab = (y) =>
    [0, 90, 180, 270].map(
      (turn) => `<box material="black" min="${half} ${y} -8" max="8 ${y + 0.01} ${half}" rotate="0 ${turn} 0"/>`,
    );
  const walls = [0, 90, 180, 270].map(
    (turn) => `<quad material="black" points="-8 0 -8, 8 0 -8, 8 12 -8, -8 12 -8" rotate="0 ${turn} 0"/>`,
  );
  const body = [
    BLACK,
    level([-8, 8], 0, [-8, 8], 'id="floor"'),
    ...walls,
    ...[1, 2, 3].flatMap((i) => slab(i * storey)),
  ];
  const at = sampler(await bakeBody(`${body.join('')}<sky radiance="1000"/>`, { texelSize: 0.1 }), 'floor');
  // The top hole, as far as the lowest shows it.
  const bounds = (x) => [Math.max(-half - x, 3 * (-half - x)), Math.min(half - x, 3 * (half - x))];
  const lux = (x, z) => 1000 * Math.PI * Math.max(0, viewWithin(bounds(x), bounds(z), 3 * storey));
  const gaps = steps(-3.2, 3.2, 33).flatMap((along) =>
    steps(-1, 1, 5).flatMap((aside) =>
      [
        [along, aside],
        [aside, along],
      ].map(([x, z]) => Math.abs(at([x, 0, z]) - lux(x, z)) / lux(0, 0)),
    ),
  );
  // Four seeds gave means of 1.2 to 1.6% of the patch's light, and at most 7%.
  expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(0.02);
  expect(Math.max(...gaps)).toBeLessThan(0.085);
});
