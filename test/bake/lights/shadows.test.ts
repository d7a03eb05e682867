import { expect, test } from 'vitest';
import { add, cross, dot, subtract } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, relativeGap, sampler, steps, tileDifference, tilesOf } from '../../support/baking.ts';
import { randomDirection, seededRandom } from '../../support/random.js';

const DIRECT = { indirect: false, texelSize: 0.02 };
const FLOOR = BLACK + level([-1, 1], 0, [-1, 1], 'id="floor" material="black"');

const floorOf = async (body, options) => sampler(await bakeBody(FLOOR + body, { ...DIRECT, ...options }), 'floor');
const bar = ([x0, x1], y) => level([x0, x1], y, [-3, 3], 'material="black" texel-scale="0.1"');
const range = (values) => Math.max(...values) - Math.min(...values);

/** A point of the floor, turned as `rotate="0 degrees 0"` turns it. */
function turned(x, z, degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [cos * x + sin * z, 0, cos * z - sin * x];
}

test.each([
  [48, 0.3, 'medium'],
  [48, 3, 'medium'],
  [1000, 3, 'medium'],
  [1000, 3, 'draft'],
])('under %i equal lamps within %d m, at %s, a low bar keeps its shadow', async (count, reach, quality) => {
  const lamps = Array.from({ length: count }, (_, i) => {
    const [radius, angle] = [reach * Math.sqrt((i + 0.5) / count), 2.4 * i];
    return [radius * Math.cos(angle), 3, radius * Math.sin(angle)];
  });
  const lights = lamps.map((position) => `<point-light position="${position.join(' ')}" intensity="1"/>`);
  const at = await floorOf(`${lights.join('')}<group rotate="0 10 0">${bar([0.15, 0.29], 0.03)}</group>`, { quality });
  const open = (point) => lamps.reduce((sum, lamp) => sum + 3 / Math.hypot(...subtract(lamp, point)) ** 3, 0);
  for (const z of steps(-0.9, 0.9, 37)) {
    const [under, beside] = [turned(0.22, z, 10), turned(0.4, z, 10)];
    expect(at(under) / open(under)).toBeLessThan(quality === 'draft' ? 0.2 : 0.02);
    expect(relativeGap(at(beside), open(beside))).toBeLessThan(quality === 'draft' ? 0.05 : 0.005);
  }
});

test.each([
  ['a third of a texel', 0.0067, 0],
  ['three texels', 0.06, 0.53],
])('the shadow of a bar %s wide has no holes', async (_, width, angle) => {
  const sun = `<sun direction="0 -1 0" irradiance="1" angle="${angle}"/>`;
  const at = await floorOf(`${sun}<group rotate="0 7 0">${bar([0, width], 1.5)}</group>`);
  for (const z of steps(-0.9, 0.9, 91)) {
    const lost = steps(-0.05, 0.11, 33).reduce((sum, x) => sum + 0.005 * (1 - at(turned(x, z, 7))), 0);
    expect(Math.abs(lost - width), `at ${z}`).toBeLessThan(0.001);
  }
});

test('the faint edges under six suns are as smooth as means over texels can be', async () => {
  const slopes = steps(-0.5, 0.5, 6);
  const suns = slopes.map((slope) => `<sun direction="${slope} -1 0" irradiance="${Math.hypot(1, slope)}"/>`);
  const at = await floorOf(`<group rotate="0 17 0">${bar([0, 4], 1)}${suns.join('')}</group>`);
  for (const slope of slopes)
    expect(range(steps(-0.7, 0.7, 141).map((z) => at(turned(slope, z, 17))))).toBeLessThan(0.17);
});

test.each([
  [1, 6, 0.5, 0],
  [2, 400, 0.06, 0],
  [3, 30, 0.25, 0.15],
])('seed %i: shadows of %i random triangles agree with brute force', async (seed, count, size, radius) => {
  const random = seededRandom(seed);
  const triangles = Array.from({ length: count }, () => {
    const center = [1.4 * random() - 0.7, 0.6 + 0.4 * random(), 1.4 * random() - 0.7];
    return [0, 1, 2].map(() =>
      add(
        center,
        randomDirection(random).map((x) => x * size),
      ),
    );
  });
  const mesh = triangles.map((corners) => `${corners.map((corner) => `v ${corner.join(' ')}\n`).join('')}f -3 -2 -1\n`);
  const result = await bakeBody(
    `${FLOOR}<mesh src="soup.obj" material="black"/><point-light position="0 6 0" intensity="36" radius="${radius}"/>`,
    { ...DIRECT, texelSize: 0.05, tileSize: 0.5 },
    { 'soup.obj': mesh.join('') },
  );
  const isBlocked = (point, lamp) =>
    triangles.some((corners) => {
      const [a, b, c] = corners.map((corner) => subtract(corner, point));
      const sides = [cross(a, b), cross(b, c), cross(c, a)].map((side) => dot(side, subtract(lamp, point)));
      return sides.every((side) => side > 0) || sides.every((side) => side < 0);
    });
  const [rays, lamp] = [4000, [0, 6, 0]];
  let total = 0;
  for (let i = 0; i < rays; i++) {
    const point = [(2 * (i + 0.5)) / rays - 1, 0, 2 * ((i * 0.618034) % 1) - 1];
    const [reach, angle] = [radius * Math.sqrt(random()), 2 * Math.PI * random()];
    if (!isBlocked(point, [reach * Math.cos(angle), 6, reach * Math.sin(angle)]))
      total += 216 / Math.hypot(...subtract(lamp, point)) ** 3;
  }
  const flux = tilesOf(result, 'floor').reduce((sum, { area, lux }) => sum + area * lux, 0);
  expect(flux).toBeLessThan(3.6);
  expect(relativeGap(flux, (4 * total) / rays)).toBeLessThan(0.01);
});

test('a glowing ball at rest has no holes around its foot', async () => {
  const ball = '<material id="glow" color="0" emission="20"/><sphere material="glow" center="0 0.5 0" radius="0.5"/>';
  const at = await floorOf(ball + level([9, 9.1], -5, [9, 9.1]), { texelSize: 0.04 });
  for (const x of [0.12, 0.2, 0.4]) {
    const lux = (20 * Math.PI * 0.5 ** 3) / Math.hypot(x, 0.5) ** 3;
    for (const degrees of steps(0, 350, 36)) expect(relativeGap(at(turned(x, 0, degrees)), lux)).toBeLessThan(0.02);
  }
});

test('at draft, glowing balls cast no shadows where there are none', async () => {
  const balls = [
    [[2, 3, 1], 0.3, 100],
    [[-0.6, 1, 0], 0.02, 900],
    [[0.5, 1, 0], 0.2, 1],
  ];
  const body = balls.map(
    ([center, radius, glow], i) =>
      `<material id="m${i}" color="0" emission="${glow}"/><sphere material="m${i}" center="${center.join(' ')}" radius="${radius}"/>`,
  );
  const at = await floorOf(body.join(''), { quality: 'draft', texelSize: 0.04 });
  for (const point of steps(0.3, 0.9, 7).flatMap((z) => steps(-0.9, 0.9, 10).map((x) => [x, 0, z]))) {
    const lux = balls.map(
      ([center, radius, glow]) =>
        (glow * Math.PI * radius ** 2 * center[1]) / Math.hypot(...subtract(center, point)) ** 3,
    );
    expect(relativeGap(at(point), lux[0] + lux[1] + lux[2])).toBeLessThan(0.02);
  }
});

const FURNISHED = `${BLACK}<room id="room" material="black" min="-1 0 -1" max="1 2 1"/>
  <box material="black" min="-0.3 0.5 -0.02" max="0.4 0.54 0.02" rotate="0 25 0"/>`;

test('a sun outside a sealed room leaves the shadows within as they were', async () => {
  const body = `${FURNISHED}<point-light position="0.2 1.7 0.3" intensity="1"/>`;
  const options = { ...DIRECT, texelSize: 0.04, tileSize: 0.12 };
  const sunlit = await bakeBody(`${body}<sun direction="0.3 -1 0.2" irradiance="100000"/>`, options);
  expect(tileDifference(sunlit, await bakeBody(body, options))).toBeLessThan(1e-4);
});

test("a group's light is just what its lights give alone, however bright the other groups", async () => {
  const lamp = '<point-light position="0.2 1.7 0.3" radius="0.05" intensity="1" light-group="dim"/>';
  const options = { ...DIRECT, texelSize: 0.04, tileSize: 0.12 };
  const bright = '<point-light position="-0.5 1.5 0" intensity="10000" light-group="bright"/>';
  const { groups } = await bakeBody(FURNISHED + lamp + bright, options);
  expect(
    tileDifference(
      groups.find(({ name }) => name === 'dim'),
      await bakeBody(FURNISHED + lamp, options),
    ),
  ).toBe(0);
});

/** A level, square plate 0.6 m wide, cut into so many squares a side. */
function plate(squares) {
  const places = steps(-0.3, 0.3, squares + 1);
  const vertices = places.flatMap((x) => places.map((z) => `v ${x} 0 ${z}\n`));
  const faces = Array.from({ length: squares ** 2 }, (_, i) => {
    const first = i + Math.floor(i / squares) + 1;
    return `f ${first} ${first + 1} ${first + squares + 2} ${first + squares + 1}\n`;
  });
  return vertices.join('') + faces.join('');
}

const LAMP = '<point-light position="0.2 3 0" intensity="9"';
const PANEL =
  '<material id="glow" color="0" emission="100"/><quad material="glow" points="0 3 0, 0.4 3 0, 0.4 3 0.3, 0 3 0.3"/>';

test.each([
  ['a point', `${LAMP}/>`, ''],
  ['a wide lamp', `${LAMP} radius="0.2"/>`, ''],
  ['a panel', PANEL, ''],
  ['a point, through glass', `${LAMP}/>`, 'transmission="0.5"'],
])('under %s, a plate of tiny triangles casts the shadow that one of two does', async (_, light, glass) => {
  const body = `${FLOOR}${light}<material id="plate" color="0" ${glass}/>
    <mesh src="plate.obj" material="plate" rotate="10 20 0" translate="0 0.6 0"/>`;
  const [coarse, fine] = await Promise.all(
    [1, 150].map(async (squares) =>
      sampler(await bakeBody(body, { ...DIRECT, texelSize: 0.04 }, { 'plate.obj': plate(squares) }), 'floor'),
    ),
  );
  const points = steps(-0.8, 0.8, 41).flatMap((x) => steps(-0.8, 0.8, 41).map((z) => [x, 0, z]));
  const gaps = points.map((point) => Math.abs(fine(point) - coarse(point)) / coarse([0.8, 0, 0]));
  expect(fine([0, 0, 0])).toBeLessThan(0.6 * fine([0.8, 0, 0]));
  expect(Math.max(...gaps)).toBeLessThan(0.1);
  expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(0.003);
});
