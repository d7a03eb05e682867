import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { beforeAll, expect, test } from 'vitest';
import { readBake, relight, writeBake } from '../../../dist/index.js';
import { bakeBody, level } from '../../support/baking.ts';
import { near, newFolder, readBody } from '../../support/scene-files.ts';
import { readLightmap } from '../../support/stored-bakes.ts';

/** Two closed rooms: a red glow in one, and a green ceiling in the other, over a table. */
const ROOMS = `<bake texel-size="0.2" quality="draft"/>
  <material id="red" color="0" emission="3 0 0" light-group="red"/><material id="green" color="0" emission="0 5 0"/>
  <material id="black" color="0"/><material id="gloss" color="0" specular="0.5" shininess="200"/>
  <room material="red" min="0 0 0" max="3 2.5 4"/><room material="black" min="3.1 0 0" max="9 3 4"/>
  ${level([3.1, 9], 2.999, [0, 4], 'material="green"', true)}<box material="gloss" min="4 0.7 1" max="6 0.8 2"/>`;

let result;
beforeAll(async () => {
  result = await bakeBody(ROOMS, { probes: 2 });
});

/** The pixel of a level that lies nearest a point of the octahedron, from -1 to 1. */
function pixelOf({ reflections, lighting }, probe, level, [u, v]) {
  const { x, y, side: first } = reflections.probes[probe];
  const side = first >> level;
  const [column, row] = [u, v].map((share) => Math.round(((share + 1) / 2) * (side - 1)));
  const at = 3 * ((y + row) * reflections.width + x + 2 * (first - side) + column);
  return [...lighting.reflections.subarray(at, at + 3)];
}

test('each room of a shiny scene gets a probe in its middle, with its walls for a box', () => {
  expect(result.reflections.probes).toMatchObject([
    { position: near([1.5, 1.25, 2], 1), min: near([0, 0, 0], 2), max: near([3, 2.5, 4], 2) },
    { position: near([6.05, 1.5, 2], 0), min: near([3.1, 0, 0], 2), max: near([9, 3, 4], 2) },
  ]);
});

test('blurring keeps even light, and spreads the rest', () => {
  const last = Math.log2(result.reflections.probes[0].side / 8);
  for (let level = 0; level <= last; level++)
    expect(pixelOf(result, 0, level, [0.3, -0.9])).toEqual(near([3, 0, 0], 3));
  expect([pixelOf(result, 1, 0, [0, 0]), pixelOf(result, 1, 0, [1, 0])]).toEqual([near([0, 5, 0], 3), [0, 0, 0]]);
  const [up, aside, down] = [
    [0, 0],
    [1, 0],
    [1, 1],
  ].map((at) => pixelOf(result, 1, last, at)[1]);
  expect(aside).toBeGreaterThan(0.3);
  expect([up > 2 * aside, aside > 2 * down]).toEqual([true, true]);
});

test("a lamp's slanted edge is straight to a twentieth of a pixel, even in a draft", async () => {
  const lit = await bakeBody(`<bake quality="draft" texel-size="1"/><material id="lamp" color="0" emission="100"/>
    <quad material="lamp" points="-9 1 -9, 9 1 -9, 9 1 1.8, -9 1 -1.8"/><reflection-probe position="0 0 0" size="128"/>`);
  // The edge passes overhead, where the map is straight. A column's sum tells where it crosses that column.
  const middle = 127.5;
  const crossings = Array.from({ length: 30 }, (_, i) => {
    const rows = Array.from(
      { length: 30 },
      (_, k) => pixelOf(lit, 0, 0, [(i - 14.5) / middle, (k - 14.5) / middle])[1],
    );
    return rows.reduce((a, b) => a + b) / 100 - 0.2 * (i - 14.5);
  });
  expect(crossings).toEqual(crossings.map(() => expect.closeTo(15, 1)));
});

test('a matt scene gets none unless it asks, and a shiny one can refuse them', async () => {
  const count = async (body, options) => (await readBody(body, {}, options)).reflectionProbes.length;
  const room = '<room min="0" max="3"/>';
  expect([
    await count(room),
    await count(room, { reflections: true }),
    await count(ROOMS, { reflections: false }),
  ]).toEqual([0, 1, 0]);
});

test('a probe that the scene places keeps its name and box, and one in the open sees the sky', async () => {
  const probes =
    '<reflection-probe id="given" min="0" max="2" size="8"/><reflection-probe id="open" position="0 1 0" size="20"/>';
  const placed = await bakeBody(
    `<bake quality="draft" texel-size="1"/><sky radiance="1 2 3"/>${level([-2, 2], 0, [-2, 2])}${probes}`,
  );
  const [given, open] = placed.reflections.probes;
  expect(given).toMatchObject({ id: 'given', position: [1, 1, 1], max: [2, 2, 2], side: 16 });
  expect([open.side, open.max]).toEqual([64, undefined]);
  expect([pixelOf(placed, 1, 0, [0, 0]), pixelOf(placed, 1, 0, [1, 1])]).toEqual([
    near([1, 2, 3], 3),
    near([0.8, 1.6, 2.4], 1),
  ]);
});

test('both kinds of probe are stored, described, relit and checked', async () => {
  const folder = newFolder();
  await writeBake(result, folder);
  const json = readLightmap(folder);
  const schema = JSON.parse(readFileSync(new URL('../../../schema/lightmap.schema.json', import.meta.url), 'utf8'));
  expect(new Ajv({ strict: false }).validate(schema, json)).toBe(true);
  expect(json.groups.map(({ probes, reflections }) => [probes.file, reflections.file])).toContainEqual([
    'group-red-probes.bin',
    'group-red-reflections.exr',
  ]);

  const stored = await readBake(folder);
  expect([stored.probes, stored.lighting.probes]).toEqual([result.probes, result.lighting.probes]);
  expect(pixelOf(relight(stored, { red: 2 }), 0, 1, [0, 0])).toEqual(near([6, 0, 0], 2));
  truncateSync(join(folder, 'reflections.exr'), 300);
  await expect(readBake(folder)).rejects.toThrow(/reflections.exr: it is damaged/);
});
