import { expect, test } from 'vitest';
import { planGrids } from '../../../dist/bake/probes/grids.js';
import { probeCount, spacingOf } from '../../../dist/model/probes.js';
import { runKiln } from '../../support/run-kiln.js';
import { near, problemsOf, readBody, writeFiles } from '../../support/scene-files.ts';

const ROOM = '<room min="0 0 0" max="4 2.5 4"/>';
const BALL = '<sphere center="1 1 1" radius="0.2" dynamic="true"/>';
const FIELD = '<quad points="-500 0 -500, -500 0 500, 500 0 500, 500 0 -500"/>';
const gridsOf = async (body, options) => planGrids(await readBody(body, {}, options));

test('a scene gets probes if something moves in it, or on request', async () => {
  expect(await gridsOf(ROOM)).toEqual([]);
  expect(await gridsOf(ROOM + BALL, { probes: false })).toEqual([]);
  expect(await gridsOf(ROOM, { probes: 0.5 })).toEqual([{ min: [0, 0, 0], max: [4, 2.5, 4], counts: [9, 6, 9] }]);
  expect(probeCount(...(await gridsOf(ROOM + BALL)))).toBeGreaterThan(1500);
});

test('grids follow their groups, the finest first, and the flag sets the spacing of all', async () => {
  const body = `${ROOM}<probes spacing="2"/><group rotate="0 90 0" translate="0 1 2"><probes min="0" max="2 1 1" spacing="0.5"/></group>`;
  expect(await gridsOf(body)).toMatchObject([
    { min: near([0, 1, 0]), max: near([1, 2, 2]), counts: [3, 3, 5] },
    { counts: [3, 3, 3] },
  ]);
  expect((await gridsOf(body, { probes: 1 })).map(spacingOf)).toEqual(near([1, 1]));
});

test('a hut on a field has a fine grid of its own, and flat ground has room above it', async () => {
  const [hut, field] = await gridsOf(ROOM + FIELD, { probes: 0.5 });
  expect([hut.counts, field.max[0]]).toEqual([[9, 6, 9], 500]);
  expect((await gridsOf(FIELD, { probes: true }))[0].max[1]).toBe(2);
});

test.each([
  ['<probes spacing="0"/>', /above 0/],
  ['<probes min="1" max="0"/>', /min is above max/],
  ['<reflection-probe min="0"/>', /both min and max/],
  ['<reflection-probe min="0" max="1 0 1"/>', /flat/],
  ['<reflection-probe size="100000"/>', /8 to 256/],
])('%s is an error with its place', async (element, message) => {
  expect(await problemsOf(readBody(ROOM + element))).toEqual([expect.stringMatching(message)]);
});

test('the command takes --probes with a spacing or without, and refuses too many at once', async () => {
  const scene = writeFiles({ 'room.xml': `<scene>${ROOM}<sky radiance="1"/></scene>` });
  const check = (...words) => runKiln(['check', ...words]);
  expect(await check('--probes', scene)).toMatchObject({ status: 0, stdout: expect.stringMatching(/light probes/) });
  expect(await check(scene, '--probes', '0.001')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/200,000 light probes/),
  });
  expect(await check(scene, '--probes', '0,5')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/not a comma/),
  });
});
