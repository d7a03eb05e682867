import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { packBake, relight } from '../../dist/index.js';
import { InputError } from '../../dist/model/errors.js';
import { summarize } from '../../dist/model/summary.js';
import { loadBake } from '../../dist/store/load-bake.js';
import { loadSummary } from '../../dist/store/load-summary.js';
import { fixtureBake, fixtureIrradiance } from '../support/bake-fixture.ts';
import { validationErrors } from '../support/gltf.ts';
import { readLightmap, useStore } from '../support/stored-bakes.ts';

const { workers, newFolder, save } = useStore();

/** A bake with one of everything that is stored: groups, a sky image, and an atlas for previews only. */
function fullBake() {
  const image = { width: 2, height: 1, pixels: Float32Array.of(1, 2, 3, 4, 5, 6) };
  const axes = [0, 1, 2].map((axis) => [0, 0, 0].with(axis, 1));
  const lights = [{ kind: 'sky', model: 'uniform', radiance: [1, 1, 1], image, axes, shadows: true, direct: true }];
  const bake = fixtureBake({
    groups: { lamps: fixtureIrradiance, default: () => [1, 2, 3] },
    lights,
    warnings: ['A note.'],
  });
  bake.atlases.push({ ...bake.atlases[0], previewOnly: true });
  for (const { lighting } of [bake, ...bake.groups]) lighting.atlases.push(lighting.atlases[0]);
  bake.surfaces[1].lightmap = false;
  bake.surfaces[1].meshes[0].atlas = 1;
  return bake;
}

function expectSameBake(loaded, bake) {
  for (const key of [
    'name',
    'settings',
    'origin',
    'materials',
    'surfaces',
    'atlases',
    'tiles',
    'lights',
    'cameras',
    'solve',
  ]) {
    expect(loaded[key], key).toEqual(bake[key]);
  }
  for (const [index, { lighting }] of [bake, ...bake.groups].entries()) {
    const { atlases, ...rest } = [loaded, ...loaded.groups][index].lighting;
    expect(rest).toEqual({ tiles: lighting.tiles, sensors: lighting.sensors });
    expect(atlases).toHaveLength(2);
    expect(atlases[1].every((lux, i) => Math.abs(lux / lighting.atlases[1][i] - 1) < 6e-4)).toBe(true);
  }
}

test('a saved bake loads as it was', async () => {
  const bake = fullBake();
  const folder = await save(bake);
  expectSameBake(await loadBake(folder, workers), bake);
  const stages = [...bake.diagnostics.stages, { name: 'export', seconds: expect.any(Number) }];
  expect(await loadSummary(folder)).toEqual(summarize({ ...bake, diagnostics: { ...bake.diagnostics, stages } }));
  expect(readLightmap(folder)).toMatchObject({ atlases: [{}], previewAtlases: [{ file: 'preview-atlas-1.exr' }] });
});

test('a bake that was stored in version 1 of the format still loads, relights and packs', async () => {
  const folder = fileURLToPath(new URL('fixtures/version-1', import.meta.url));
  const stored = await loadBake(folder, workers);
  expectSameBake(stored, fullBake());
  const relit = await loadBake(await save(relight(stored, { lamps: 2 })), workers);
  expectSameBake(relit, relight(fullBake(), { lamps: 2 }));
  expect(await validationErrors(await packBake(relit))).toEqual([]);
});

test('a damaged mesh is refused in a bake that has no checksums', async () => {
  const folder = newFolder();
  cpSync(new URL('fixtures/version-1', import.meta.url), folder, { recursive: true });
  const bytes = readFileSync(join(folder, 'scene.glb'));
  const { accessors, bufferViews, meshes } = JSON.parse(bytes.toString('utf8', 20, 20 + bytes.readUInt32LE(12)));
  const { byteOffset } = bufferViews[accessors[meshes[0].primitives[0].attributes.POSITION].bufferView];
  bytes.writeFloatLE(Number.NaN, 28 + bytes.readUInt32LE(12) + byteOffset);
  writeFileSync(join(folder, 'scene.glb'), bytes);
  await expect(loadBake(folder, workers)).rejects.toThrow(/scene.glb: it is damaged/);
});

describe('a folder that was changed', () => {
  let original;
  beforeAll(async () => {
    original = await save(fixtureBake());
  });
  const changed = (name, change) => {
    const folder = newFolder();
    cpSync(original, folder, { recursive: true });
    change(join(folder, name));
    return folder;
  };
  const edit = (from, to) => (file) => writeFileSync(file, readFileSync(file, 'latin1').replace(from, to), 'latin1');
  const cut = (file) => truncateSync(file, 500);

  test('loads if lightmap.json was only reformatted', async () => {
    const text = `\uFEFF${JSON.stringify(readLightmap(original), null, 2).replaceAll('\n', '\r\n')}`;
    expect((await loadSummary(changed('lightmap.json', (file) => writeFileSync(file, text)))).name).toBe('fixture');
  });

  test.each([
    ['lightmap.json', rmSync, /there is no lightmap.json here/],
    ['lightmap.json', cut, /lightmap.json: it is damaged/],
    ['lightmap.json', edit('"version":1', '"version":2'), /version 2, from a later Kiln/],
    ['lightmap.json', edit('kiln-lightmap', 'other'), /format is not/],
    ['lightmap.json', edit('"tiles":24', '"tiles":25'), /not from the same bake/],
    ['kiln-data.bin', rmSync, /kiln-data.bin: this file of the bake is missing/],
    ['kiln-data.bin', cut, /kiln-data.bin: it is damaged/],
    ['kiln-data.bin', edit('KILNDATA\x01', 'KILNDATA\x07'), /version 7, from a later Kiln/],
    ['lightmap-0.exr', rmSync, /lightmap-0.exr: this file of the bake is missing/],
    ['lightmap-0.exr', cut, /lightmap-0.exr: it is damaged/],
    ['scene.glb', cut, /scene.glb: /],
    ['scene.glb', edit(/.(?=.{40}$)/s, (byte) => (byte === '?' ? '!' : '?')), /scene.glb: it is damaged/],
    ['lightmap-0.exr', edit('screenWindowWidth', 'screenWindowWidtH'), /lightmap-0.exr: it is damaged/],
    ['.', (folder) => rmSync(folder, { recursive: true }), /no such folder/],
  ])('is refused, naming %s (%#)', async (name, change, message) => {
    const error = await loadBake(changed(name, change), workers).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });
});
