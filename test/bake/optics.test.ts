// Tinted glass and translucent sheets, and all kinds of material in one room.
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { bake, readBake, renderPreview } from '../../dist/index.js';
import { imbalanceOf } from '../../dist/model/diagnostics.js';
import { triangleFile } from '../read/gltf/files.ts';
import {
  BLACK,
  bakeBody,
  level,
  readings,
  relativeGap,
  sampler,
  sensors,
  steps,
  tileDifference,
} from '../support/baking.ts';
import { iesFile } from '../support/ies-files.ts';
import { pngOf } from '../support/png.ts';
import { newFolder, writeFiles } from '../support/scene-files.ts';

const SUN = '<sun direction="0 -1 0" irradiance="100"/>';
const FLOOR = BLACK + level([-1, 1], 0, [-1, 1], 'id="floor" material="black"');
const DRAFT = { texelSize: 0.1, quality: 'draft' };
/** From a point to a square of side 2, at this distance under its middle. */
function formFactor(distance) {
  const slope = 1 / Math.hypot(1, distance);
  return (4 / Math.PI) * slope * Math.atan(slope);
}

function expectRgb(actual, expected, tolerance = 0.02) {
  for (const [c, value] of expected.entries())
    expect(Math.abs(actual[c] - value)).toBeLessThanOrEqual(tolerance * value + 1e-3);
}

test.each([
  ['the sun', SUN, 100],
  ['a lamp with a radius', '<point-light position="0 2 0" intensity="400" radius="0.2"/>', 100],
  ['the sky', '<sky radiance="10"/>', 10 * Math.PI],
])('tinted glass passes its colour of %s, and two panes the product', async (_, light, lux) => {
  const panes = [0.01, 0.02].map((y, i) => level([-0.9, 0.9], y, [-0.9, 0.9], `material="g${i}"`));
  const result = await bakeBody(
    `${FLOOR}<material id="g0" color="0" transmission="0.8 0.4 0.1"/><material id="g1" color="0" transmission="0.5 1 1"/>
     ${panes.join('')}${light}${sensors([['0 0 0', '0 1 0']])}`,
    { texelSize: 0.1 },
  );
  expectRgb(result.lighting.sensors, [0.4 * lux, 0.4 * lux, 0.1 * lux]);
  expectRgb(
    [0, 1, 2].map((c) => sampler(result, 'floor')([0, 0, 0], [0, 1, 0], c)),
    [0.4 * lux, 0.4 * lux, 0.1 * lux],
    0.04,
  );
});

test.each([
  ['alike', 'g0', [80, 40, 10]],
  ['once darker', 'dark', [40, 20, 5]],
])('a pane that is given twice, %s, shades as one does, up to the edge of another', async (_, second, once) => {
  const panes = [
    level([-0.8, 0.4], 0.5, [-0.8, 0.8], 'material="g0"'),
    level([-0.8, 0.4], 0.5, [-0.8, 0.8], `material="${second}"`, true),
    level([0, 0.8], 0.7, [-0.8, 0.8], 'material="g1"'),
  ];
  const result = await bakeBody(
    `${FLOOR}<material id="g0" color="0" transmission="0.8 0.4 0.1"/><material id="g1" color="0" transmission="0.5 1 1"/>
     <material id="dark" color="0" transmission="0.4 0.2 0.05"/>${panes.join('')}${SUN}`,
    { texelSize: 0.05 },
  );
  const at = sampler(result, 'floor');
  for (const z of steps(-0.6, 0.6, 13)) {
    const rgbAt = (x) => [0, 1, 2].map((c) => at([x, 0, z], [0, 1, 0], c));
    expectRgb(rgbAt(-0.3), once);
    expectRgb(rgbAt(0.2), [once[0] / 2, once[1], once[2]]);
    expectRgb(rgbAt(0.6), [50, 100, 100]);
  }
});

test('stained glass throws its picture', async () => {
  const [red, blue] = [
    [255, 0, 0, 255],
    [0, 188, 255, 255],
  ];
  const result = await bakeBody(
    `${FLOOR}<material id="g" texture="t.png" transmission="1"/>${level([-1, 1], 1, [-1, 1], 'material="g"')}${SUN}`,
    DRAFT,
    {
      't.png': pngOf([
        [red, blue],
        [blue, red],
      ]),
    },
  );
  const at = (x, z) => [0, 1, 2].map((c) => sampler(result, 'floor')([x, 0, z], [0, 1, 0], c));
  const [one, other] = [at(0.15, 0.15), at(-0.15, 0.15)].sort((a, b) => b[0] - a[0]);
  expectRgb(one, [100, 0, 0]);
  expectRgb(other, [0, 50.3, 100]);
});

test('a translucent sheet under the sun gives its share below', async () => {
  const result = await bakeBody(
    `${FLOOR}<material id="s" color="0.1" translucency="0.8 0.5 0.2"/>${level([-1, 1], 0.5, [-1, 1], 'material="s"')}${SUN}
     ${sensors([['0 0 0', '0 1 0']])}`,
  );
  const expected = [80, 50, 20].map((lux) => lux * formFactor(0.5));
  expectRgb(result.lighting.sensors, expected);
  expectRgb(
    [0, 1, 2].map((c) => sampler(result, 'floor')([0, 0, 0], [0, 1, 0], c)),
    expected,
  );
});

test("glTF's diffuse transmission is translucent, with no warning", async () => {
  const extensions = { KHR_materials_diffuse_transmission: { diffuseTransmissionFactor: 1 } };
  const { json, set } = triangleFile({ materials: [{ pbrMetallicRoughness: { metallicFactor: 0 }, extensions }] });
  set('POSITION', 'VEC3', [-1, 1, 1, 1, 1, 1, 1, 1, -1, -1, 1, 1, 1, 1, -1, -1, 1, -1]);
  const result = await bakeBody(`<mesh src="m.gltf"/>${SUN}${sensors([['0 0.5 0', '0 1 0']])}`, DRAFT, {
    'm.gltf': JSON.stringify(json),
  });
  expect(relativeGap(readings(result)[0], 100 * formFactor(0.5))).toBeLessThan(0.02);
  expect(result.warnings).toEqual([]);
});

test('a volume absorbs by its depth', async () => {
  const volume = { thicknessFactor: 1, attenuationDistance: 0.5, attenuationColor: [1, 0.5, 0.25] };
  const extensions = { KHR_materials_transmission: { transmissionFactor: 1 }, KHR_materials_volume: volume };
  const { json, set } = triangleFile({ materials: [{ pbrMetallicRoughness: { metallicFactor: 0 }, extensions }] });
  const corners = (y, z, turned) => (turned ? [-1, y, -z, 1, y, z, 1, y, -z] : [-1, y, -z, 1, y, -z, 1, y, z]);
  // Two level faces, and an upright one that joins them into a body which is no pane.
  set('POSITION', 'VEC3', [...corners(1.5, 1, true), ...corners(0.5, 1, false), 1, 0.5, -1, 1, 1.5, -1, 1, 0.5, 1]);
  const result = await bakeBody(`<mesh src="m.gltf"/>${SUN}${sensors([['0.4 0.2 -0.4', '0 1 0']])}`, DRAFT, {
    'm.gltf': JSON.stringify(json),
  });
  expectRgb(
    result.lighting.sensors,
    [1, 0.25, 0.0625].map((share) => 100 * 0.96 ** 2 * share),
  );
});

test('light gets through four curtains in a bright room, with none lost', async () => {
  const curtains = [0.3, 0.6, 0.9, 1.2].map((y) => level([-1, 1], y, [-1, 1], 'material="s"'));
  const result = await bakeBody(
    `<material id="s" color="0.05" translucency="0.9"/><material id="w" color="0.95"/>${curtains.join('')}
     <room material="w" min="-1 0 -1" max="1 2 1"/><point-light position="0 1.6 0" intensity="1"/>`,
    { texelSize: 0.1 },
  );
  // Every surface absorbs 5% of what it gets.
  const absorbed = result.tiles.area.reduce((sum, area, i) => sum + 0.05 * area * result.lighting.tiles[3 * i + 1], 0);
  expect(relativeGap(absorbed, 4 * Math.PI)).toBeLessThan(0.01);
});

test('under an even sky, what absorbs nothing changes nothing, but that light is denser in glass', async () => {
  const result = await bakeBody(
    `<material id="g" transmission="1" ior="1.5"/><material id="m" mirror="1"/><sky radiance="1"/>
     <sphere material="g" radius="0.5"/><box material="m" min="0.6 -1 -1" max="1 1 1"/>
     ${sensors([
       ['0 -0.6 0', '0 1 0'],
       ['0.55 0 0', '1 0 0'],
       ['0 0 0', '0 1 0'],
     ])}`,
    DRAFT,
  );
  expectRgb(readings(result), [Math.PI, Math.PI, 1.5 ** 2 * Math.PI], 0.005);
});

const ROOM = `<material id="m" color="0.1" mirror="0.8 0.6 0.3"/><material id="g" transmission="0.9 0.3 0.6" two-sided="true"/>
  <material id="s" color="0.2" translucency="0.7 0.5 0.3"/><material id="w" transmission="1" ior="1.4"/>
  <room min="-1.5 0 -1" max="1.5 2 1"/><quad material="m" points="1.49 0 -1, 1.49 0 1, 1.49 2 1, 1.49 2 -1"/>
  <quad material="s" points="-0.5 0 -1, -0.5 0 1, -0.5 2 1, -0.5 2 -1"/>${level([-0.4, 1], 1.2, [-0.8, 0.5], 'material="g"')}
  <sphere material="w" center="0.8 0.5 0.4" radius="0.4"/>`;
const lamps = (one, other) =>
  `<point-light position="0.5 1.7 0" intensity="10" ${one}/><point-light position="-0.7 1 0.5" intensity="5" ${other}/>`;

test('a closed room of mirrors, glass and sheets keeps the energy of each light group', async () => {
  const { groups } = await bakeBody(ROOM + lamps('light-group="a"', 'light-group="b"'), { texelSize: 0.06 });
  expect(groups).toHaveLength(2);
  for (const { energy } of groups) {
    expect(Math.abs(imbalanceOf(energy))).toBeLessThan(0.01);
    expect(energy.escaped[1]).toBeLessThan(1e-3 * energy.emitted[1]);
  }
});

test('its bytes are the same on any number of threads', async () => {
  const bytesOn = async (threads) =>
    Buffer.from(
      (await bakeBody(ROOM + lamps('', ''), { texelSize: 0.2, quality: 'draft', threads })).lighting.atlases[0].buffer,
    );
  expect((await bytesOn(1)).equals(await bytesOn(3))).toBe(true);
});

test('every solver gives the same light through tints', async () => {
  const bakeBy = (solver) =>
    bakeBody(ROOM.replace(/<sphere.*/, '') + lamps('', ''), {
      texelSize: 0.25,
      tileSize: 0.75,
      quality: 'draft',
      solver,
    });
  const direct = await bakeBy('direct');
  expect(direct.solve.converged).toBe(true);
  for (const solver of ['cg', 'gauss-seidel']) expect(tileDifference(await bakeBy(solver), direct)).toBeLessThan(1e-3);
});

test('a stored bake keeps its materials and luminaires, and draws the same picture', async () => {
  const ies = iesFile([0, 90], [0, 90], (polar, turn) => 100 - polar + turn);
  const camera = '<camera position="-0.3 1.6 0.9" look-at="1.4 0.8 0" width="48" height="32"/>';
  const file = writeFiles({
    's.xml': `<scene>${ROOM}${camera}${lamps('ies="a.ies"', 'ies="a.ies"')}</scene>`,
    'a.ies': ies,
  });
  const out = newFolder();
  const made = await bake(file, { texelSize: 0.25, quality: 'draft', out });
  const stored = await readBake(out);
  expect([stored.materials, stored.lights]).toEqual([made.materials, made.lights]);
  expect(stored.lights[0].photometry.web).toBe(stored.lights[1].photometry.web);
  // Half floats round the light, which can tip a reflection's pixel into taking more rays. So each is checked apart.
  const [exact, rounded] = [made, stored].map(({ lighting }) => lighting.atlases[0]);
  expect(exact.every((lux, i) => Math.abs(lux - rounded[i]) <= lux / 1000 + 1e-6)).toBe(true);
  const [before, after] = [
    await renderPreview({ ...made, lighting: stored.lighting }),
    await renderPreview(stored),
  ].map((png) => PNG.sync.read(Buffer.from(png)).data);
  expect(before.every((level, i) => Math.abs(level - after[i]) <= 1)).toBe(true);
});
