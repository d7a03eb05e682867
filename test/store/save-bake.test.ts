import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { withWorkers } from '../../dist/compute/node/thread-pool.js';
import { srgbToLinear } from '../../dist/model/color.js';
import { decodeExr } from '../../dist/read/images/exr.js';
import { saveBake } from '../../dist/store/save-bake.js';
import { fixtureBake, fixtureCamera, fixtureIrradiance } from '../support/bake-fixture.ts';
import { contentsOf, readLightmap, useStore } from '../support/stored-bakes.ts';

const { newFolder, save } = useStore();
const schema = JSON.parse(readFileSync(new URL('../../schema/lightmap.schema.json', import.meta.url), 'utf8'));
const times = (factor) => (point) => fixtureIrradiance(point).map((lux) => lux * factor);
const worstRatio = (values, truth) => Math.max(...Array.from(values, (value, i) => Math.abs(value / truth[i] - 1)));

test('a bake has the documented files, and its tiles obey their definitions', async () => {
  const bake = fixtureBake();
  const folder = await save(bake);
  expect(readdirSync(folder).sort()).toEqual([
    ...['convergence.csv', 'kiln-data.bin', 'kiln-files.json', 'lightmap-0.exr', 'lightmap-0.png'],
    ...['lightmap.json', 'preview.png', 'report.html', 'scene.glb'],
  ]);
  const json = readLightmap(folder);
  expect(json).toMatchObject({ scene: 'fixture', exposure: bake.exposure, sensors: [{ irradiance: [200, 170, 150] }] });
  const { tiles } = json.surfaces[2];
  expect(tiles.irradiance.slice(0, 3)).toEqual(fixtureIrradiance(tiles.center.slice(0, 3)));
  expect(tiles.radiosity.slice(0, 3)).toEqual([98, 14.5, 18.5]);
  expect(tiles.luminosity[0]).toBeCloseTo(0.2126 * 98 + 0.7152 * 14.5 + 0.0722 * 18.5, 3);
  expect(json.surfaces[5].tiles.radiosity[0]).toBeCloseTo(900 * Math.PI, 1);

  const rows = readFileSync(join(folder, 'convergence.csv'), 'utf8').trim().split('\n');
  expect(rows[0]).toMatch(/^iteration,seconds,residual_r,residual_g,residual_b,/);
  expect(rows[1]).toMatch(/^0,0\.0+,0\.5,0\.4,0\.3,/);
  expect(rows).toHaveLength(9);
});

test('lightmap.json with everything in it fits the schema, and a broken one does not', async () => {
  const lamp = { position: [0, 1, 0], intensity: [1, 1, 1], radius: 0, falloff: 'square', shadows: true, direct: true };
  const lights = [
    { ...lamp, kind: 'point', group: 'a' },
    { ...lamp, kind: 'spot', direction: [0, -1, 0], innerAngle: 10, outerAngle: 20 },
    { kind: 'sun', direction: [0, -1, 0], irradiance: [1, 1, 1], angle: 0, shadows: true, direct: false },
  ];
  const bake = fixtureBake({ groups: { a: times(1), b: times(2) }, lights, origin: [500_000, 0, 0] });
  const json = readLightmap(await save(bake, { jsonTexels: true }));
  const validate = new Ajv().compile(schema);
  expect(validate(json) || validate.errors).toBe(true);
  expect(worstRatio(json.atlases[0].texels, bake.lighting.atlases[0])).toBeLessThan(6e-4);
  expect(json.surfaces[0].meshes[0].positions.slice(0, 6)).toEqual([499_999, 0, 1, 500_001, 0, 1]);
  expect(json.groups[1].tiles[0].slice(0, 3)).toEqual([340, 240, 370]);
  json.surfaces[0].tiles.irradiance[0] = -1;
  expect(validate(json)).toBe(false);
});

test('lightmap.json does not depend on threads, times or the folder', async () => {
  const texts = await Promise.all(
    [1, 3].map(async (threads) => {
      const bake = fixtureBake({ cameras: [] });
      bake.diagnostics.threads = threads;
      bake.solve.history[1].seconds = threads;
      const folder = newFolder();
      await withWorkers({ threads }, (workers) => saveBake(bake, folder, {}, workers));
      return contentsOf(folder)['lightmap.json'];
    }),
  );
  expect(texts[0]).toBe(texts[1]);
});

test.each([1e-9, 1, 1e3, 1e9])('light of %d times the usual neither clips nor underflows', async (factor) => {
  const bake = fixtureBake({ irradiance: times(factor) });
  const folder = await save(bake);
  const [{ file, scale, png }] = readLightmap(folder).atlases;
  const truth = bake.lighting.atlases[0];
  const { pixels } = await decodeExr(readFileSync(join(folder, file)));
  expect(scale === 1).toBe(factor === 1);
  expect(
    worstRatio(
      pixels.map((value) => value * scale),
      truth,
    ),
  ).toBeLessThan(6e-4);
  const levels = [...PNG.sync.read(readFileSync(join(folder, png.file))).data].filter((_, i) => i % 4 < 3);
  expect(
    worstRatio(
      levels.map((level) => srgbToLinear(level / 255) * png.scale),
      truth,
    ),
  ).toBeLessThan(0.01);
});

test('names from a scene become distinct file names inside the folder', async () => {
  const ids = [undefined, '../../x', 'Tür', 'TÜR', '<script>', undefined, 'é'.repeat(400)];
  const cameras = ids.map((id) => fixtureCamera([0, 1, 3], [0, 1, 0], { id, width: 8, height: 8 }));
  const parent = newFolder();
  const folder = join(parent, 'a', 'b');
  await save(fixtureBake({ name: '../../x', cameras, groups: { '../g': times(1), '..\\g': times(2) } }), {}, folder);
  const json = readLightmap(folder);
  const stems = ['', '-x', '-Tür', '-TÜR-2', '-script', '-6', `-${'é'.repeat(50)}`];
  expect(json.cameras.map(({ file }) => file)).toEqual(stems.map((stem) => `preview${stem}.png`));
  expect(json.groups.map(({ atlases }) => atlases[0].file)).toEqual(['group-g-0.exr', 'group-g-2-0.exr']);
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(json.cameras.map(({ file }) => file)));
  expect([readdirSync(parent), readdirSync(join(parent, 'a'))]).toEqual([['a'], ['b']]);
});

test('snapshots share one exposure', async () => {
  const bake = fixtureBake();
  bake.snapshots = [0.25, 0.5, 1].map((share) => bake.lighting.tiles.map((lux) => lux * share));
  const folder = await save(bake, { snapshots: true });
  const middles = [0, 1, 2].map(
    (i) => PNG.sync.read(readFileSync(join(folder, `snapshot-00${i}.png`))).data[(50 * 160 + 70) * 4],
  );
  expect(srgbToLinear(middles[1] / 255) / srgbToLinear(middles[0] / 255)).toBeCloseTo(2, 1);
  expect(middles[2]).toBeGreaterThan(middles[1]);
});

test('the matrix is written as the lower triangle of I - S G S', async () => {
  const system = {
    size: 2,
    rowStart: Uint32Array.of(0, 2),
    rowEnd: Uint32Array.of(1, 3),
    columns: Uint32Array.of(1, 9, 0),
    values: Float32Array.of(0.25, 9, 0.25),
    diagonal: Float64Array.of(0.5, -0.125),
    scale: Float64Array.of(0.5, 0, 1, 0, 2, 1, 1, 0),
    b: Float64Array.of(3, 0, 0, 0, 1.5e-7, 0, 0, 0),
  };
  const files = contentsOf(await save(fixtureBake({ system }), { exportMatrix: true }));
  const header = '%%MatrixMarket matrix coordinate real symmetric\n';
  expect(files['matrix-A-red.mtx']).toBe(`${header}2 2 3\n1 1 0.875\n2 1 -0.25\n2 2 1.5\n`);
  expect(files['matrix-A-green.mtx']).toBe(`${header}2 2 2\n1 1 1\n2 2 1.125\n`);
  expect(files['matrix-b-red.mtx'].trim().split('\n').slice(2).map(Number)).toEqual([3, 1.5e-7]);
});
