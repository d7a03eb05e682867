import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Logger, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { MeshoptDecoder } from 'meshoptimizer';
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { bake, packBake } from '../../dist/index.js';
import { glbJson, validationErrors } from '../support/gltf.ts';
import { pngOf } from '../support/png.ts';
import { runKiln } from '../support/run-kiln.js';
import { writeFiles } from '../support/scene-files.ts';

const grain = (x, y) =>
  [0, 1, 2].map((c) => 100 + x / 3 + (((x * x * 31 + y * y * 17 + x * y * c) >> 2) % 23)).concat(255);
const scene = writeFiles({
  'room.xml': `<scene>
    <bake texel-size="0.05" quality="draft"/>
    <material id="photo" texture="photo.png"/>
    <room min="-2 0 -2" max="2 2.5 2"/>
    <sphere id="ball" center="0.3 0.5 0.1" radius="0.5" lightmap="false"/>
    <quad material="photo" points="-1.5 0.8 -1.9, -0.3 0.8 -1.9, -0.3 2 -1.9, -1.5 2 -1.9"/>
    <point-light position="-1 0.02 0.6" intensity="300 200 100" light-group="lamp"/>
  </scene>`,
  'photo.png': pngOf(Array.from({ length: 256 }, (_, y) => Array.from({ length: 256 }, (_, x) => grain(x, y)))),
  'model.glb': 'glTF of my own',
});
const file = (name) => join(dirname(scene), name);
let [baked, packed] = [];

beforeAll(async () => {
  baked = await bake(scene, { out: file('bake') });
  packed = Buffer.from(await packBake(baked));
});

test('a pack is valid, and holds only what a page needs', async () => {
  expect(await validationErrors(packed)).toEqual([]);
  const { extensions, images, extensionsRequired } = glbJson(packed);
  expect(extensionsRequired).toContain('EXT_meshopt_compression');
  expect(Object.keys(extensions.KILN_bake.files)).toEqual(['lightmap-0.webp', 'preview-atlas-1.webp']);
  expect(extensions.KILN_bake.lightmap).toMatchObject({ surfaces: [], groups: [], exposure: baked.exposure });
  expect(images.map(({ mimeType }) => mimeType)).toEqual(['image/webp']);
});

test('its lightmap, read as the docs say, has each texel within 2%, however bright', async () => {
  const { extensions, bufferViews } = glbJson(packed);
  const [{ file: name, log }] = extensions.KILN_bake.lightmap.atlases;
  const { byteOffset, byteLength } = bufferViews[extensions.KILN_bake.files[name]];
  const start = 28 + packed.readUInt32LE(12) + byteOffset;
  const levels = await sharp(packed.subarray(start, start + byteLength))
    .raw()
    .toBuffer();
  const [lux] = baked.lighting.atlases;
  const errors = lux.map((exact, i) => {
    const code = levels[i] + 16 * levels[lux.length + i];
    return Math.abs(log.toe * Math.expm1(code * log.step) - exact) / (exact + log.toe);
  });
  expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(0.02);
  expect(lux.reduce((a, b) => Math.max(a, b)) / log.toe).toBeGreaterThan(1e4);
});

test('its positions are exact', async () => {
  await MeshoptDecoder.ready;
  const io = new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.ERROR))
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
  const cornersOf = async (bytes) =>
    (await io.readBinary(bytes))
      .getRoot()
      .listMeshes()
      .flatMap((mesh) => mesh.listPrimitives())
      .map((primitive) =>
        Array.from(primitive.getIndices().getArray(), (i) =>
          primitive.getAttribute('POSITION').getElement(i, []).join(),
        ).sort(),
      );
  expect(await cornersOf(packed)).toEqual(await cornersOf(readFileSync(file('bake/scene.glb'))));
});

test('the command is quiet about its encoder, and replaces a pack but no other file', async () => {
  const pack = (out, ...flags) => runKiln(['pack', file('bake'), '--out', file(out), ...flags]);
  expect(await pack('web/room.glb')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Wrote .*room.glb/) });
  expect(await pack('web/room.glb', '--textures', 'ktx2', '-q')).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(await validationErrors(readFileSync(file('web/room.glb')))).toEqual([]);
  expect(await pack('model.glb')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/kiln pack did not write it/),
  });
  expect(readFileSync(file('model.glb'), 'utf8')).toBe('glTF of my own');
  expect((await pack('room.gltf')).status).toBe(2);
  expect(existsSync(file('room.gltf'))).toBe(false);
});
