// Mirrors and lenses against images, and against geometrical optics.
import { expect, test } from 'vitest';
import { imbalanceOf } from '../../../dist/model/diagnostics.js';
import {
  BLACK,
  bakeBody,
  level,
  meanLux,
  readings,
  relativeGap,
  sampler,
  sensors,
  steps,
  tilesOf,
} from '../../support/baking.ts';
import { iesFile } from '../../support/ies-files.ts';

const FLOOR = BLACK + level([-2, 2], 0, [-2, 2], 'id="floor" material="black"');
/** At this x, facing -X; or +X if that is negative. */
const mirrorAt = (x, material = 'm') =>
  `<quad material="${material}" scale="${Math.sign(x)} 1 1" points="${['0 -3', '0 3', '3 3', '3 -3'].map((rest) => `${Math.abs(x)} ${rest}`).join(', ')}"/>`;
const fromLamp = ([x, y, z], [px, , pz]) => (100 * y) / Math.hypot(x - px, y, z - pz) ** 3;
const brightest = (places, lux) => places.reduce((best, place) => (lux(place) > lux(best) ? place : best));

test('a lamp beside a tinted mirror equals the lamp plus its image, in the lightmap and at sensors', async () => {
  const tint = [0.9, 0.6, 0.3];
  const points = steps(-1.5, 1.7, 5).flatMap((x) => steps(-1.2, 1.5, 3).map((z) => [x, 0, z]));
  const result = await bakeBody(
    `${FLOOR}<material id="m" mirror="${tint.join(' ')}"/>${mirrorAt(2)}<point-light position="1 1.5 0" intensity="100"/>
     ${sensors(points.map((point) => [point.join(' '), '0 1 0']))}`,
    { texelSize: 0.05 },
  );
  const at = sampler(result, 'floor');
  for (const [i, point] of points.entries()) {
    for (const [c, share] of tint.entries()) {
      const lux = fromLamp([1, 1.5, 0], point) + share * fromLamp([3, 1.5, 0], point);
      expect(relativeGap(at(point, [0, 1, 0], c), lux)).toBeLessThan(0.02);
      expect(relativeGap(result.lighting.sensors[3 * i + c], lux)).toBeLessThan(0.02);
    }
  }
});

test.each([
  [
    'a wide spot',
    '<spot-light position="1 1.5 0" direction="1 -0.5 0" intensity="100" inner-angle="40" outer-angle="80"/>',
  ],
  ['a luminaire', '<point-light position="1 1.5 0" ies="a.ies" radius="0.1"/>'],
  [
    'a lamp of linear falloff and a range',
    '<point-light position="1 1.5 0" intensity="100" falloff="linear" range="5"/>',
  ],
  ['a tube', '<cylinder material="glow" radius="0.015" height="1" rotate="90 0 0" translate="1 1.5 0"/>'],
])('%s beside a mirror equals itself plus its image', async (_, light) => {
  const files = { 'a.ies': iesFile([0, 45, 90], [0, 90, 180], (polar, turn) => 200 - (polar * turn) / 100) };
  const floorOf = async (rest) => {
    const body = `${FLOOR}<material id="glow" color="0" emission="500"/><material id="m" mirror="1"/>${light}${rest}`;
    return sampler(await bakeBody(body, { texelSize: 0.08 }, files), 'floor');
  };
  const mirrored = await floorOf(mirrorAt(2));
  const doubled = await floorOf(`<group scale="-1 1 1" translate="4 0 0">${light}</group>`);
  for (const x of steps(0, 1.6, 5)) expect(relativeGap(mirrored([x, 0, 0.5]), doubled([x, 0, 0.5]))).toBeLessThan(0.02);
});

test.each([
  ['whole', undefined],
  ['in parts', 6000],
])('baked %s, each light group has its own image, even of a lamp whose direct light is left out', async (_, room) => {
  const result = await bakeBody(
    `${FLOOR}<material id="m" mirror="0.5"/>${mirrorAt(2)}<point-light position="1 1.5 0" intensity="100" light-group="a"/>
     <point-light position="0 1 1" intensity="100" light-group="b" direct="false"/>`,
    { texelSize: 0.05, room },
  );
  const [a, b] = result.groups.map(({ lighting }) => sampler({ ...result, lighting }, 'floor'));
  for (const point of steps(-1, 1.7, 4).map((x) => [x, 0, 0.3])) {
    expect(relativeGap(a(point), fromLamp([1, 1.5, 0], point) + 0.5 * fromLamp([3, 1.5, 0], point))).toBeLessThan(0.02);
    expect(relativeGap(b(point), 0.5 * fromLamp([4, 1, 1], point))).toBeLessThan(0.02);
  }
});

test('between two mirrors, a lamp has a row of images', async () => {
  const result = await bakeBody(
    `${FLOOR}<material id="m" mirror="0.8"/>${mirrorAt(1)}${mirrorAt(-1)}<point-light position="0 2 0" intensity="100"/>`,
    { texelSize: 0.08 },
  );
  for (const point of [
    [0, 0, 0],
    [0.7, 0, 1],
  ]) {
    const lux = steps(-20, 20, 41).reduce((sum, k) => sum + 0.8 ** Math.abs(k) * fromLamp([2 * k, 2, 0], point), 0);
    expect(relativeGap(sampler(result, 'floor')(point), lux)).toBeLessThan(0.02);
  }
});

test.each([
  ['a lamp', '<point-light position="-0.7 1.5 0.3" intensity="10"/>'],
  ['a panel', level([-1, -0.6], 1.9, [0, 0.4], 'material="glow"', true)],
  ['a narrow spot', '<spot-light position="-0.7 1.5 0.3" direction="1 -1.5 0" intensity="900" outer-angle="5"/>'],
])('under %s, a room with a mirror wall equals half of a room twice as long', async (_, light) => {
  const places = [
    ['-0.3 0 -0.5', '0 1 0'],
    ['-2 1 0', '1 0 0'],
    ['-1.5 2 0.5', '0 -1 0'],
    ['-1.6 0.5 -0.6', '1 0 0'],
  ];
  const half = `${light}<box min="-1.3 0 -0.8" max="-0.9 0.7 -0.3"/>`;
  const common = `<material id="glow" emission="50"/><material id="m" mirror="1"/>${half}${sensors(places)}`;
  const options = { texelSize: 0.1, tileSize: 0.2 };
  const mirrored = await bakeBody(`${common}<room id="r" min="-2 0 -1" max="0.001 2 1"/>${mirrorAt(1e-9)}`, options);
  const doubled = await bakeBody(
    `${common}<room id="r" min="-2 0 -1" max="2 2 1"/><group scale="-1 1 1">${half}</group>`,
    options,
  );
  for (const [i, lux] of readings(mirrored).entries())
    expect(relativeGap(lux, readings(doubled)[i])).toBeLessThan(0.02);
  const [one, other] = [mirrored, doubled].map((result) =>
    tilesOf(result, 'r').filter(({ center }) => center[0] < -0.2),
  );
  expect(relativeGap(meanLux(one), meanLux(other))).toBeLessThan(0.02);
  expect(Math.abs(imbalanceOf(mirrored.diagnostics.energy))).toBeLessThan(0.01);
});

test('a mirror throws the sun on a ceiling, with a sharp edge and no speckle', async () => {
  const result = await bakeBody(
    `${BLACK}<material id="m" mirror="0.5"/>${level([-0.5, 0.5], 0, [-0.5, 0.5], 'material="m"')}
     ${level([1, 3], 1, [-1, 1], 'id="ceiling" material="black"', true)}<sun direction="2 -1 0" irradiance="100"/>`,
    { texelSize: 0.04 },
  );
  const at = sampler(result, 'ceiling');
  for (const x of steps(1.55, 2.45, 24))
    expect(relativeGap(at([x, 1, 0.4], [0, -1, 0]), 50 / Math.sqrt(5))).toBeLessThan(0.02);
  expect(at([2.55, 1, 0], [0, -1, 0])).toBeLessThan(0.2);
});

test('sunlight off a lake of 2 km casts sharp shadows on a ceiling of 2 m', async () => {
  const result = await bakeBody(
    `${BLACK}<material id="m" mirror="0.5"/>${level([-900, 1100], 0, [-1000, 1000], 'material="m" texel-scale="0.001"')}
     ${level([1, 3], 1, [-1, 1], 'id="ceiling" material="black"', true)}<sun direction="3 -1 0" irradiance="100"/>
     ${level([1.1, 1.4], 0.8, [-1, 1], 'material="black"')}`,
    { texelSize: 0.04 },
  );
  const at = (x) => sampler(result, 'ceiling')([x, 1, 0.2], [0, -1, 0]);
  for (const x of [1.2, 1.6, 2.1, 2.7]) expect(relativeGap(at(x), 50 / Math.sqrt(10))).toBeLessThan(0.03);
  for (const x of [1.8, 1.9]) expect(at(x)).toBeLessThan(0.5);
});

test('a glass ball has its focus at 1.5 radii, and Fresnel takes 4% at each face', async () => {
  const hole = 0.15;
  const mask = [0, 90, 180, 270].map((turn) =>
    level([hole, 3], 3.1, [-3, 3], `material="black" rotate="0 ${turn} 0" texel-scale="0.05"`),
  );
  const heights = steps(0.2, 0.8, 13);
  const result = await bakeBody(
    `${FLOOR}<material id="glass" transmission="1" ior="1.5"/><sphere center="0 2 0" radius="1" material="glass"/>${mask.join('')}
     <sun direction="0 -1 0" irradiance="100"/>${sensors(heights.map((y) => [`0 ${y} 0`, '0 1 0']))}`,
    { texelSize: 0.05, quality: 'draft' },
  );
  const lux = readings(result);
  const peak = heights.filter((_, i) => lux[i] > 0.9 * Math.max(...lux));
  expect(Math.abs((peak[0] + peak.at(-1)) / 2 - 0.5)).toBeLessThan(0.04);
  expect(relativeGap(16 * meanLux(tilesOf(result, 'floor')), 100 * (2 * hole) ** 2 * 0.96 ** 2)).toBeLessThan(0.02);
});

test('a ring mirror with a lamp on it draws a cardioid', async () => {
  const turns = steps(0, 2 * Math.PI, 97).map((turn) => [Math.cos(turn), Math.sin(turn)]);
  const corners = turns.map(([x, z]) => `v ${x} 0 ${z}\nv ${x} 0.6 ${z}\nvn ${-x} 0 ${-z}\n`);
  const faces = turns
    .slice(1)
    .map((_, i) => `f ${[1, 3, 4, 2].map((k) => `${2 * i + k}//${i + (k > 2 ? 2 : 1)}`).join(' ')}\n`);
  const result = await bakeBody(
    `${FLOOR}<material id="m" mirror="1"/><mesh src="ring.obj" material="m"/><point-light position="-1 1 0" intensity="100"/>`,
    { texelSize: 0.025, quality: 'draft' },
    { 'ring.obj': [...corners, ...faces].join('') },
  );
  const at = sampler(result, 'floor');
  // About its cusp, a third of the way out, the curve is r = 2/3 (1 - cos a).
  for (const angle of [0.7, 1, -1]) {
    const along = (r) => at([1 / 3 + r * Math.cos(angle), 0, r * Math.sin(angle)]);
    expect(Math.abs(brightest(steps(0.08, 0.45, 75), along) - (2 / 3) * (1 - Math.cos(angle)))).toBeLessThan(0.04);
  }
});

test('the sky gets into water but for what its surface reflects', async () => {
  const walls = [0, 90, 180, 270].map((turn) => `<group rotate="0 ${turn} 0">${mirrorAt(1)}</group>`);
  const result = await bakeBody(
    `${FLOOR}<material id="water" transmission="1" ior="1.33"/><material id="m" mirror="1"/>${walls.join('')}
     ${level([-1, 1], 2.9, [-1, 1], 'material="water"')}<sky radiance="1"/>${sensors([['0.2 0.5 0', '0 1 0']])}`,
    { texelSize: 0.2, quality: 'draft' },
  );
  // Of even light, that is 6.6%.
  expect(relativeGap(readings(result)[0], Math.PI * 0.934)).toBeLessThan(0.01);
});
