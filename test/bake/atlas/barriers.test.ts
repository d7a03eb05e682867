// Where surfaces meet: no leak, and no dark rim.
import { describe, expect, test } from 'vitest';
import { bake, readScene } from '../../../dist/index.js';
import { length } from '../../../dist/model/geometry/vector.js';
import { triangleFile } from '../../read/gltf/files.ts';
import { BLACK, bakeBody, level, relativeGap, sampler, steps, trianglesOf } from '../../support/baking.ts';
import { pngOf } from '../../support/png.ts';
import { writeFiles } from '../../support/scene-files.ts';
import { DAYLIGHT_LUX, lightInside, sealedRoom } from './sealed-room.js';

const FLOOR = BLACK + level([-2, 2], 0, [-2, 2], 'id="floor" material="black"');
const TWO_SIDED = '<material id="two" color="0" two-sided="true"/>';

/** From a frame that is turned 20° about the vertical, as `rotate="0 20 0"` does. */
function turn([x, y, z]) {
  const [cos, sin] = [Math.cos(Math.PI / 9), Math.sin(Math.PI / 9)];
  return [x * cos + z * sin, y, z * cos - x * sin];
}

/** On a level floor, from a lamp of 100 cd. */
function lampLux([x, , z], [lampX, height, lampZ]) {
  return (100 * height) / Math.hypot(x - lampX, height, z - lampZ) ** 3;
}

test('lamps within columns, among thousands, leave no dark spots at their feet', async () => {
  const lamp = (x, y, z, cd = 30) => `<point-light position="${x} ${y} ${z}" intensity="${cd}"/>`;
  const high = steps(0, 2999, 3000).map((i) => lamp(20 * Math.cos(i), 300, 20 * Math.sin(i)));
  const places = steps(-1.5, 1.5, 4).flatMap((x) => steps(-1.5, 1.5, 4).map((z) => [x, z]));
  const columns = places.map(
    ([x, z]) =>
      `<box material="black" min="-0.25 0 -0.25" max="0.25 4 0.25" translate="${x} 0 ${z}"/>${lamp(x, 3.9, z, 1e-4).repeat(2)}`,
  );
  const at = sampler(
    await bakeBody(FLOOR + columns.join('') + high.join(''), { texelSize: 0.05, quality: 'draft' }),
    'floor',
  );
  const feet = places.flatMap(([x, z]) =>
    steps(-0.25, 0.25, 11).flatMap((t) =>
      [-0.252, 0.252].flatMap((side) => [at([x + t, 0, z + side]), at([x + side, 0, z + t])]),
    ),
  );
  // The lamps above give 1 lux, and a column hides about half of them from its foot.
  expect(Math.min(...feet)).toBeGreaterThan(0.4);
});

describe('a wall thinner than a texel', () => {
  const LAMP = turn([-1.2, 2, 0]);
  const lamp = (at, more = '') => `<point-light position="${at.join(' ')}" intensity="100" ${more}/>`;
  const box = (from, to, foot = 0) => `<box material="black" min="-0.02 ${foot} ${from}" max="0.02 3 ${to}"/>`;

  /** The floor has the lamp's light right up to the wall, and none beyond it. */
  function expectOwnLight(at) {
    for (const z of steps(-1, 1, 41)) {
      const lit = turn([-0.021, 0, z]);
      expect(relativeGap(at(lit), lampLux(lit, LAMP))).toBeLessThan(0.04);
      expect(at(turn([0.021, 0, z]))).toBe(0);
    }
  }

  test.each([
    ['standing on the floor', box(-3, 3)],
    ['sunk into it', box(-3, 3, -0.3)],
    ['hovering by a thousandth of a texel', box(-3, 3, 0.0001)],
    ['of planks', steps(-3, 2.9, 60).map((z) => box(z, z + 0.1001))],
    ['with a doorway', box(-3, 1.2) + box(1.6, 3)],
    ['that is a one-sided sheet', '<quad material="black" points="0 0 -3, 0 0 3, 0 3 3, 0 3 -3"/>'],
    ['that is a two-sided sheet', '<quad material="two" points="0 0 -3, 0 0 3, 0 3 3, 0 3 -3"/>'],
  ])('%s leaves each side its own light', async (_, wall) => {
    const body = `${FLOOR}${TWO_SIDED}<group rotate="0 20 0">${[wall].flat().join('')}</group>${lamp(LAMP)}`;
    const at = sampler(await bakeBody(body, { texelSize: 0.1 }), 'floor');
    expectOwnLight(at);
  });

  test.each([
    ['none of its pixels', 255],
    ['one of its pixels', 0],
  ])('leaves each side its own light though it and the floor are cut-outs that lack %s', async (_, alpha) => {
    const rows = steps(0, 15, 16).map((y) => steps(0, 15, 16).map((x) => [0, 0, 0, x + y > 0 ? 255 : alpha]));
    const material = '<material id="black" texture="mask.png" alpha-cutoff="0.5"/>';
    const body = `${FLOOR.replace(BLACK, material)}<group rotate="0 20 0">${box(-9, 9)}</group>${lamp(LAMP)}`;
    const at = sampler(await bakeBody(body, { texelSize: 0.1 }, { 'mask.png': pngOf(rows) }), 'floor');
    expectOwnLight(at);
  });

  test.each([
    ['lies under a copy of itself', FLOOR + level([-2, 2], 0, [-2, 2], 'material="black"'), box(-3, 3)],
    ['is overlapped by another slab', FLOOR + level([-0.1, 3], 0, [-3, 3], 'material="black"'), box(-3, 3)],
    [
      'is two-sided and inside out, as the wall is',
      level([-2, 2], 0, [-2, 2], 'id="floor" material="two"', true),
      '<room material="two" min="-0.02 0 -3" max="0.02 3 3"/>',
    ],
  ])('divides a floor that %s', async (_, floor, wall) => {
    const body = `${floor}${TWO_SIDED}<group rotate="0 20 0">${wall}</group>${lamp(LAMP)}`;
    const at = sampler(await bakeBody(body, { texelSize: 0.1 }), 'floor');
    expectOwnLight(at);
  });

  test('is lit on both sides alike, with or without light groups', async () => {
    const other = turn([1, 1.5, 0.4]);
    const body = (a, b) => `${FLOOR}<group rotate="0 20 0">${box(-3, 3)}</group>${lamp(LAMP, a)}${lamp(other, b)}`;
    const plain = await bakeBody(body(), { texelSize: 0.1 });
    const grouped = await bakeBody(body('light-group="a"', 'light-group="b"'), { texelSize: 0.1 });
    for (const z of steps(-1, 1, 21)) {
      for (const point of [turn([-0.021, 0, z]), turn([0.021, 0, z])]) {
        expect(relativeGap(sampler(grouped, 'floor')(point), sampler(plain, 'floor')(point))).toBeLessThan(1e-3);
      }
    }
  });

  test('divides a mesh with a lightmap layout of its own too', async () => {
    const { json, set } = triangleFile();
    set('POSITION', 'VEC3', [-3, 0, -2, 0, 0, 4, 3, 0, -2]);
    set('TEXCOORD_0', 'VEC2', Array(6).fill(0));
    set('TEXCOORD_1', 'VEC2', [0, 0, 0.5, 1, 1, 0]);
    const body = `${BLACK}<mesh id="floor" src="floor.gltf"/><group rotate="0 20 0">${box(-4, 4)}</group>${lamp(LAMP)}`;
    const result = await bakeBody(body, { texelSize: 0.1 }, { 'floor.gltf': JSON.stringify(json) });
    const at = sampler(result);
    for (const z of steps(-1, 1, 21)) {
      const lit = turn([-0.021, 0, z]);
      expect(relativeGap(at(lit), lampLux(lit, LAMP))).toBeLessThan(0.04);
      expect(at(turn([0.021, 0, z]))).toBe(0);
    }
    expect(result.warnings.join()).not.toMatch(/unwrapped/);
  });
});

test('a box sunk through a two-sided floor is lit down to its foot, and not from below', async () => {
  const result = await bakeBody(
    `${TWO_SIDED}${level([-2, 2], 0, [-2, 2], 'material="two"')}<box id="box" material="two" min="-0.5 -0.33 -0.5" max="0.5 0.6 0.5"/>
     <sun direction="0 -1 -1" irradiance="${100 * Math.SQRT2}"/><sun direction="-1 0.1 0" irradiance="1000"/>`,
    { texelSize: 0.1 },
  );
  const at = sampler(result, 'box');
  for (const along of steps(-0.49, 0.49, 15)) {
    expect(at([along, 0.001, 0.5], [0, 0, 1])).toBeCloseTo(100, 1);
    expect(at([0.5, 0.001, along], [1, 0, 0])).toBe(0);
  }
});

test('a two-sided rug a hair above the floor has no dark rim', async () => {
  const rug = `<group rotate="0 20 0">${level([-0.5, 0.5], 0.001, [-0.5, 0.5], 'material="two"')}</group>`;
  const body = `${FLOOR}${TWO_SIDED}${rug}<sun direction="0 -1 0" irradiance="100"/>`;
  const at = sampler(await bakeBody(body, { texelSize: 0.05 }), 'floor');
  for (const z of steps(-0.5, 0.5, 21)) expect(at(turn([0.501, 0, z]))).toBeGreaterThan(99);
});

test.each([
  ['black', 0.15],
  ['black', 0.6],
  ['two', 0.3],
])('the floor beside a sheet of %s, %d texels over it, has no dashes', async (material, height) => {
  const sheet = level([-0.5, 0.5], 0.02 * height, [-0.5, 0.5], `material="${material}"`);
  const lights = '<sky radiance="100"/><sun direction="-1 -0.2 0" irradiance="100"/>';
  const body = `${FLOOR}${TWO_SIDED}<group rotate="0 20 0">${sheet}</group>${lights}`;
  const at = sampler(await bakeBody(body, { texelSize: 0.02 }), 'floor');
  const beside = steps(-0.45, 0.45, 181).map((z) => at(turn([0.503, 0, z])));
  expect(relativeGap(Math.min(...beside), Math.max(...beside))).toBeLessThan(0.05);
  expect(relativeGap(beside[90], Math.PI * 100 + 20 / Math.hypot(1, 0.2))).toBeLessThan(0.06);
});

test('the slats of a blind are lit, though they lie within a texel of each other', async () => {
  const slats = steps(1, 1.2, 11).map((y, i) => level([0, 0.025], y, [-0.5, 0.5], `id="slat${i}" material="two"`));
  const body = `${TWO_SIDED}${slats.join('')}<sun direction="1 -0.3 0" irradiance="100"/>`;
  const at = sampler(await bakeBody(body, { texelSize: 0.03, indirect: false }), 'slat5');
  expect(relativeGap(at([0.012, 1.1, 0]), 30 / Math.hypot(1, 0.3))).toBeLessThan(0.02);
});

test('a low shelf keeps its shadow under texels that are wider than it is high', async () => {
  const shelf = level([-0.75, 0.75], 0.2, [-0.75, 0.75], 'material="two"');
  const body = `${FLOOR}${TWO_SIDED}${shelf}<sun direction="0 -1 0" irradiance="100"/>`;
  expect(sampler(await bakeBody(body, { texelSize: 0.25 }), 'floor')([0, 0, 0])).toBeLessThan(5);
});

test('the floor beside a thin round rug has no dashes', async () => {
  const rug = '<cylinder material="black" center="0 0.005 0" radius="0.83" height="0.01"/>';
  const at = sampler(await bakeBody(`${FLOOR}${rug}<sky radiance="100"/>`, { texelSize: 0.02 }), 'floor');
  const around = steps(0, 2 * Math.PI, 400).map((angle) => at([0.85 * Math.cos(angle), 0, 0.85 * Math.sin(angle)]));
  expect(relativeGap(Math.min(...around), Math.max(...around))).toBeLessThan(0.05);
  expect(relativeGap(around[0], 0.97 * Math.PI * 100)).toBeLessThan(0.04);
});

test('a strip of a buried face that is too thin for a texel has its own light, and a crack shows no black', async () => {
  const result = await bakeBody(
    `${BLACK}<box id="base" material="black" min="0 0 0" max="1.01 0.5 1"/><box material="black" min="0 0.5 0" max="1 1 1"/>
     <sun direction="-1 -1 -1" irradiance="${100 * Math.sqrt(3)}"/>`,
    { texelSize: 0.1 },
  );
  const at = sampler(result, 'base');
  for (const along of steps(0.2, 0.7, 6)) {
    expect(at([1.005, 0.5, along + 0.1])).toBeGreaterThan(90);
    expect(at([along, 0.5, 1])).toBeGreaterThan(90);
  }
});

describe('cuts', () => {
  test('are not made for thick walls, boxes or legs', async () => {
    const props = `<box min="-2 0 1" max="2 2 1.3"/><box min="0 0 0" max="0.5 0.5 0.5" rotate="0 30 0"/>
      <cylinder center="-1 0.4 0" radius="0.02" height="0.8"/><box min="1 0 -1" max="1.06 0.8 -0.94"/>`;
    const result = await bakeBody(`${FLOOR}${props}<sky radiance="1"/>`, { texelSize: 0.05, quality: 'draft' });
    expect([...trianglesOf(result, 'floor')]).toHaveLength(2);
  });

  test('leave a closed mesh closed, with no T-junction, and of the same area', async () => {
    const shapes =
      '<sphere id="ball" radius="0.6"/><box id="crate" min="0.8 -0.4 -0.5" max="1.5 0.3 0.4" rotate="10 20 30"/>';
    const blades = [0, 50, 100].map((angle) =>
      level([-2, 2], 0.1, [-2, 2], `material="two" rotate="${angle} 0 ${angle / 5}"`),
    );
    const options = { texelSize: 0.08, quality: 'draft' };
    const whole = await bakeBody(`${shapes}<sky radiance="1"/>`, options);
    const cut = await bakeBody(`${TWO_SIDED}${shapes}${blades.join('')}<sky radiance="1"/>`, options);
    for (const id of ['ball', 'crate']) {
      const [before, after] = [whole, cut].map((result) => [...trianglesOf(result, id)]);
      const areaOf = (triangles) => triangles.reduce((sum, { span }) => sum + length(span), 0);
      expect(after.length).toBeGreaterThan(before.length + 10);
      expect(relativeGap(areaOf(after), areaOf(before))).toBeLessThan(1e-5);
      const edges = after.flatMap(({ corners }) => corners.map((corner, i) => [corner, corners[(i + 1) % 3]]));
      const known = new Set(edges.map(([from, to]) => `${from} ${to}`));
      expect(edges.filter(([from, to]) => !known.has(`${to} ${from}`))).toEqual([]);
    }
  });
});

test.each([3, 5, 8, 10, 15, 23, 30, 62, 172, 179])(
  'seed %d: no daylight gets into a sealed room, whatever passes through its walls',
  async (seed) => {
    const [room, space] = await Promise.all(
      Object.values(sealedRoom(seed)).map((xml) => readScene(writeFiles({ 'scene.xml': xml }))),
    );
    const result = await bake(room);
    const points = lightInside(result, room, space);
    expect(points.length).toBeGreaterThan(1000);
    expect(points.filter(({ lux }) => lux !== 0).slice(0, 3)).toEqual([]);
    expect(result.lighting.tiles.some((lux) => lux > DAYLIGHT_LUX / 2)).toBe(true);
  },
);

test('two parts of one mesh whose edges meet only once they are cut keep charts of their own', async () => {
  const quad = (x, z) => `v ${x} 0 ${-z}\nv ${x} 0 ${z}\nv ${x + 2} 0 ${z}\nv ${x + 2} 0 ${-z}\nf -4 -3 -2 -1\n`;
  const walls = [-0.5, 0.5].map((z) => `<quad material="two" points="-5 0 ${z}, 5 0 ${z}, 5 1 ${z}, -5 1 ${z}"/>`);
  const result = await bakeBody(
    `${TWO_SIDED}<mesh id="floor" src="floor.obj"/>${walls.join('')}<sun direction="0 -1 0" irradiance="100"/>`,
    { texelSize: 0.1, quality: 'draft' },
    { 'floor.obj': quad(-2, 1) + quad(0, 2) },
  );
  for (const x of [-1, 1]) expect(relativeGap(sampler(result, 'floor')([x, 0, 0]), 100)).toBeLessThan(0.02);
});
