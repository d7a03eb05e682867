// Inputs that trouble other bakers, each followed from the file, through a bake, to what is written.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { NodeIO } from '@gltf-transform/core';
import { PNG } from 'pngjs';
import { FloatType } from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import { expect, test } from 'vitest';
import { bake, readBake, renderPreview } from '../../dist/index.js';
import { dataUri, triangleFile } from '../read/gltf/files.ts';
import { BLACK, bakeBody, level, meanLux, sampler, sensors, tilesOf } from '../support/baking.ts';
import { validationErrors } from '../support/gltf.ts';
import { runKiln } from '../support/run-kiln.js';
import { near, newFolder, png, writeFiles } from '../support/scene-files.ts';
import { readLightmap } from '../support/stored-bakes.ts';

const QUICK = { texelSize: 0.05, quality: 'draft' };
/** The triangle of `triangleFile` from the front, and two of the picture's pixels that lie on it. */
const FRONT = '<camera position="0.5 0.5 1" look-at="0.5 0.5 0" fov="53" width="20" height="20"/>';
const [LEFT, RIGHT] = [17 * 20 + 4, 17 * 20 + 13];
const HEAD_ON = '<sun direction="0 0 -1" irradiance="100"/>';

function bakeModel(json, body, options) {
  return bakeBody(body, { ...QUICK, ...options }, { 'model.gltf': JSON.stringify(json) });
}

function pixelOf(file, pixel) {
  return [...PNG.sync.read(Buffer.from(file)).data.subarray(pixel * 4, pixel * 4 + 3)];
}

test('a texture that uses TEXCOORD_1 keeps its mapping, and the mesh is unwrapped anew', async () => {
  const { json, set } = triangleFile({
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0, texCoord: 1 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: dataUri(png(...Array(4).fill([255, 0, 0, 255]), ...Array(4).fill([0, 0, 255, 255]))) }],
  });
  set('TEXCOORD_0', 'VEC2', Array(6).fill(0.1));
  // Mirrored, so that the left is blue.
  set('TEXCOORD_1', 'VEC2', [1, 0, 0, 0, 1, 1]);
  const out = newFolder();
  const { warnings } = await bakeModel(json, `<mesh src="model.gltf"/>${FRONT}${HEAD_ON}`, { out });
  expect(warnings).toEqual([expect.stringContaining('new lightmap UVs')]);

  for (const picture of [readFileSync(join(out, 'preview.png')), await renderPreview(await readBake(out))]) {
    const isLit = (pixel) => pixelOf(picture, pixel).map((value) => value > 100);
    expect(isLit(LEFT)).toEqual([false, false, true]);
    expect(isLit(RIGHT)).toEqual([true, false, false]);
  }
  const glb = readFileSync(join(out, 'scene.glb'));
  expect(await validationErrors(glb)).toEqual([]);
  const [primitive] = (await new NodeIO().readBinary(glb)).getRoot().listMeshes()[0].listPrimitives();
  const uvs = primitive.getAttribute(`TEXCOORD_${primitive.getMaterial().getBaseColorTextureInfo().getTexCoord()}`);
  expect([0, 1, 2].map((vertex) => uvs.getElement(vertex, [])).sort()).toEqual([
    [0, 0],
    [1, 0],
    [1, 1],
  ]);
  expect(primitive.getAttribute('TEXCOORD_1').getArray()).not.toEqual(uvs.getArray());
});

test('a fully metallic material is lit, bounces its base colour, and is not black in the preview', async () => {
  const [metal, matte] = await Promise.all(
    [1, 0].map((metallicFactor) =>
      bakeModel(
        triangleFile({ materials: [{ pbrMetallicRoughness: { baseColorFactor: [0.8, 0.4, 0.2, 1], metallicFactor } }] })
          .json,
        `<mesh id="plate" src="model.gltf"/>${FRONT}${HEAD_ON}${sensors([['0.3 0.3 0.05', '0 0 -1']])}`,
      ),
    ),
  );
  expect(sampler(metal, 'plate')([0.3, 0.3, 0], [0, 0, 1])).toBeCloseTo(100, 0);
  // The plate fills nearly all of the sensor's view.
  expect([...metal.lighting.sensors].map((lux, c) => lux / [80, 40, 20][c])).toEqual(near([0.97, 0.97, 0.97], 1));
  expect(metal.lighting.sensors).toEqual(matte.lighting.sensors);
  expect(Math.min(...pixelOf(await renderPreview(metal), LEFT))).toBeGreaterThan(60);
});

test('a sun of 120,000 lux neither clips nor turns infinite in the EXR', async () => {
  const out = newFolder();
  await bakeBody(`${level([0, 1], 0, [0, 1])}<sun direction="0 -1 0" irradiance="120000"/>`, { ...QUICK, out });
  const [{ file, scale }] = readLightmap(out).atlases;
  const { data } = new EXRLoader().setDataType(FloatType).parse(new Uint8Array(readFileSync(join(out, file))).buffer);
  expect((Math.max(...data) * scale) / 120_000).toBeCloseTo(1, 2);
});

test.each([
  ['BLEND', { alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 0.2] } }, 80],
  [
    'transmission',
    {
      pbrMetallicRoughness: { metallicFactor: 0 },
      extensions: { KHR_materials_transmission: { transmissionFactor: 1 } },
    },
    96,
  ],
  ['nothing', { pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 0.2] } }, 0],
])('a glTF window that %s makes clear lets its share of the sun in', async (_, material, lux) => {
  const { json } = triangleFile({ materials: [material], extensionsUsed: Object.keys(material.extensions ?? {}) });
  const result = await bakeModel(
    json,
    `${BLACK}<mesh src="model.gltf" scale="4" rotate="-90 0 0" translate="-1 1 1"/>
    ${level([-0.5, 0.5], 0, [-0.5, 0.5], 'id="floor" material="black"')}<sun direction="0 -1 0" irradiance="100"/>`,
  );
  expect(meanLux(tilesOf(result, 'floor'))).toBeCloseTo(lux, 0);
});

test('the default sky lights each side of a box differently, and leaves none dark', async () => {
  const corners = Array.from({ length: 8 }, (_, i) => `v ${i & 1} ${(i >> 1) & 1} ${i >> 2}\n`).join('');
  const faces = ['1 3 4 2', '5 6 8 7', '1 2 6 5', '3 7 8 4', '1 5 7 3', '2 4 8 6'];
  const obj = corners + faces.map((face, i) => `o side${i}\nf ${face}\n`).join('');
  const result = await bake(writeFiles({ 'box.obj': obj }), QUICK);
  const sides = result.surfaces.map(({ id }) => meanLux(tilesOf(result, id))).sort((a, b) => a - b);
  expect(sides).toHaveLength(6);
  expect(Math.min(...sides.slice(1).map((lux, i) => lux / sides[i]))).toBeGreaterThan(1.15);
  expect(sides[0] / sides[5]).toBeGreaterThan(0.15);
  expect(sides.reduce((a, b) => a + b) / 6 / (1000 * Math.PI)).toBeCloseTo(1, 1);
});

test('names and ids write nothing outside the output folder, and stay text', async () => {
  const ids = ['../../x', '&lt;script&gt;', '=1+1'];
  const objects = ids.map(
    (id, i) => `<material id="${id}"/>${level([i, i + 1], 0, [0, 1], `id="${id}" material="${id}"`)}
    <camera id="${id}" position="0 2 3" width="8" height="8"/><sensor id="${id}" position="${i} 0.1 0"/>
    <point-light id="${id}" light-group="${id}" position="${i} 1 0" intensity="1"/>`,
  );
  const scene = writeFiles({ 'a/b/scene.xml': `<scene name="../../x">${objects.join('')}</scene>` });
  const cwd = dirname(scene);
  const { status, stderr } = await runKiln(['bake', 'scene.xml', '--texel-size', '0.1', '--unlit'], { cwd });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });

  const out = join(cwd, 'bake-output', 'x');
  const files = readdirSync(out);
  const others = ['a', 'b', 'scene.xml', 'bake-output', 'x'];
  expect(readdirSync(join(cwd, '../..'), { recursive: true })).toHaveLength(others.length + files.length);
  for (const name of files) expect(name).toMatch(/^\w[\w-]*\.\w+$/);
  expect(readLightmap(out).surfaces.map(({ id }) => id)).toEqual(['../../x', '<script>', '=1+1']);
  const report = readFileSync(join(out, 'report.html'), 'utf8');
  expect(report).toMatch(/&(lt|#60);script/);
  expect(report).not.toContain('<script');
  expect(readFileSync(join(out, 'convergence.csv'), 'utf8')).not.toMatch(/[=<]/);
});
