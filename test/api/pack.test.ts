import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Logger, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { MeshoptDecoder } from 'meshoptimizer';
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { bake, packBake } from '../../dist/index.js';
import { level } from '../support/baking.ts';
import { bumpyFloor } from '../support/bumps.ts';
import { glbJson, validationErrors } from '../support/gltf.ts';
import { pngOf } from '../support/png.ts';
import { runKiln } from '../support/run-kiln.js';
import { near, writeFiles } from '../support/scene-files.ts';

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

function levelsOf(pack, name) {
  const { extensions, bufferViews } = glbJson(pack);
  const { byteOffset, byteLength } = bufferViews[extensions.KILN_bake.files[name]];
  const start = 28 + pack.readUInt32LE(12) + byteOffset;
  return sharp(pack.subarray(start, start + byteLength))
    .raw()
    .toBuffer();
}

test('its lightmap, read as the docs say, is within 0.6% on average and 6.5% at worst, however bright', async () => {
  const [{ file: name, log }] = glbJson(packed).extensions.KILN_bake.lightmap.atlases;
  const levels = await levelsOf(packed, name);
  const [lux] = baked.lighting.atlases;
  const errors = lux.map((exact, i) => {
    const code = levels[i] + 16 * levels[lux.length + i];
    return Math.abs(log.toe * Math.expm1(code * log.step) - exact) / (exact + log.toe);
  });
  expect(errors.reduce((a, b) => a + b) / errors.length).toBeLessThan(0.006);
  expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(0.065);
  expect(lux.reduce((a, b) => Math.max(a, b)) / log.toe).toBeGreaterThan(1e4);
});

async function primitivesOf(bytes) {
  await MeshoptDecoder.ready;
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.ERROR)).registerExtensions(ALL_EXTENSIONS);
  const document = await io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder }).readBinary(bytes);
  return document
    .getRoot()
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives());
}

test('boxes keep their exact corners, and curves move by less than a hundredth of a texel', async () => {
  const coordinatesOf = async (bytes) =>
    (await primitivesOf(bytes)).map((primitive) => {
      const positions = primitive.getAttribute('POSITION');
      return Float32Array.from(
        [...primitive.getIndices().getArray()].flatMap((i) => positions.getElement(i, [])),
      ).sort();
    });
  const [[room, ball, quad], exact] = [
    await coordinatesOf(packed),
    await coordinatesOf(readFileSync(file('bake/scene.glb'))),
  ];
  expect([room, quad]).toEqual([exact[0], exact[2]]);
  expect(ball.reduce((most, value, i) => Math.max(most, Math.abs(value - exact[1][i])), 0)).toBeLessThan(0.0005);
});

test('copies share their vertices, also one that a wall cuts, and each triangle keeps its place in the atlas', async () => {
  const copies = writeFiles({
    'copies.xml': `<scene><bake texel-size="0.25" quality="draft"/><point-light position="1 1 1" intensity="9"/>
      ${[0, 10, 20].map((x) => `<mesh src="strip.obj" translate="${x} 0 0"/>`).join('')}
      <room min="-1 -1 -1" max="0.5 2 2"/><room min="0.5 -1 -1" max="30 2 2"/></scene>`,
    'strip.obj': Array.from({ length: 8 }, (_, x) => `v ${x} 0 0\nv ${x} 0 1\n${x ? 'f -4 -3 -1 -2\n' : ''}`).join(''),
  });
  const out = join(dirname(copies), 'bake');
  const bytes = Buffer.from(await packBake(await bake(copies, { out, threads: 1 }), { threads: 1 }));
  expect(await validationErrors(bytes)).toEqual([]);
  const [after, before] = [await primitivesOf(bytes), await primitivesOf(readFileSync(join(out, 'scene.glb')))];
  const sharing = after.filter((each) => each.getAttribute('POSITION') === after[0].getAttribute('POSITION'));
  expect(sharing.map((each) => each.getIndices().getCount() / 3)).toEqual([12, 14, 14]);
  // Each triangle's summed places and UVs, in the order of its place along the strip.
  const trianglesOf = (primitive) => {
    const indices = [...primitive.getIndices().getArray()];
    const cornerAt = (i) =>
      ['POSITION', 'TEXCOORD_1'].flatMap((name) => primitive.getAttribute(name).getElement(i, []));
    return Array.from({ length: indices.length / 3 }, (_, i) =>
      indices
        .slice(3 * i, 3 * i + 3)
        .map(cornerAt)
        .reduce((sum, corner) => sum.map((value, k) => value + corner[k])),
    ).sort((a, b) => a[0] - b[0]);
  };
  for (const copy of sharing)
    expect(trianglesOf(copy)).toEqual(trianglesOf(before[after.indexOf(copy)]).map((sums) => near(sums, 2)));
});

test.each([
  ['only under normal maps', '<mesh src="bumpy.gltf"/>', [0.3, 0.7]],
  ['everywhere if a page is to bring the normal maps', '', [1, 1]],
])('directions are kept %s', async (_, mesh, [least, most]) => {
  const floors = writeFiles({
    'floors.xml': `<scene><bake texel-size="0.1" quality="draft" directional="true"/><camera position="0 5 5"/>
      ${mesh}${level([2, 4], 0, [-1, 1])}<sun direction="1 -1 0" irradiance="3"/></scene>`,
    ...bumpyFloor('bumpy', [0.5, 0, 0.866]),
  });
  const result = await bake(floors, { threads: 1 });
  const kept = await levelsOf(Buffer.from(await packBake(result, { threads: 1 })), 'direction-0.webp');
  const [all] = result.lighting.maps.direction;
  expect(kept.every((value, i) => value === all[i] || value === 128)).toBe(true);
  const [some, every] = [kept, all].map((levels) => levels.filter((value) => value !== 128).length);
  expect(some / every).toBeGreaterThanOrEqual(least);
  expect(some / every).toBeLessThanOrEqual(most);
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
