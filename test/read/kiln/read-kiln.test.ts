import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { boundsOf } from '../../../dist/model/geometry/vector.js';
import { fitTexelSize, SETTINGS_DEFAULTS } from '../../../dist/model/settings.js';
import {
  areaOf,
  faceNormal,
  near,
  png,
  problemsOf,
  QUAD,
  readBody,
  readFiles,
  TRIANGLE_OBJ,
  volumeOf,
} from '../../support/scene-files.ts';

const boundsOfSurface = ({ mesh }) => Object.values(boundsOf([mesh.positions])).flat();
const idsOf = (things) => things.map(({ id }) => id);

describe('shapes and transforms', () => {
  test('scale comes first, then X, Y and Z rotations, then translation, then the group', async () => {
    const scene = await readBody(`<group translate="0 0 10" scale="2">${QUAD}
      <sensor position="1 2 3" scale="1 1 2" rotate="90 90 0" translate="100 0 0"/></group>`);
    expect(scene.sensors[0]).toEqual({ id: 'sensor', position: [204, -12, 8], normal: near([1, 0, 0]) });
  });

  test('a mirror keeps fronts as fronts', async () => {
    const scene = await readBody(
      `<group scale="-1 1 1">${QUAD}<box min="0" max="1"/><room min="0" max="1" scale="1 -2 1"/></group>`,
    );
    expect(faceNormal(scene.surfaces[0].mesh)).toEqual(near([0, 0, 1]));
    expect(scene.surfaces.slice(1).map(({ mesh }) => volumeOf(mesh))).toEqual(near([1, -2]));
  });

  test('round shapes have their size and place', async () => {
    const { surfaces } = await readBody(`<sphere center="1 2 3" radius="2"/>
      <cylinder center="0 1 0" radius="1" height="4"/><disk center="5 0 0" radius="3" normal="-2 0 0"/>`);
    expect(surfaces.map(boundsOfSurface)).toEqual([
      near([-1, 0, 1, 3, 4, 5]),
      near([-1, -1, -1, 1, 3, 1]),
      near([5, -3, -3, 5, 3, 3]),
    ]);
    expect(faceNormal(surfaces[2].mesh)).toEqual(near([-1, 0, 0]));
  });

  test("curves follow the caller's texel size, their scale and their texel-scale", async () => {
    const body =
      '<bake texel-size="9"/><disk radius="1"/><disk radius="1" scale="4"/><disk radius="1" texel-scale="4"/>';
    const { surfaces } = await readBody(body, {}, { texelSize: 0.1 });
    expect(surfaces.map(({ mesh }) => mesh.indices.length / 3)).toEqual([60, 116, 116]);
  });

  test('quads and polygons may be concave', async () => {
    const scene = await readBody(`<quad points="0 0 0, 2 1 0, 0 2 0, 1 1 0"/>
      <polygon points="2 1 0, 1 1 0, 1 2 0, 0 2 0, 0 0 0, 2 0 0"/>`);
    expect(areaOf(scene)).toBeCloseTo(1 + 3);
  });

  test('chosen ids are kept, and made-up ones make way', async () => {
    const box = (id) => `<box ${id} min="0" max="1"/>`;
    const scene = await readBody(
      `${box('')}${box('')}${box('id="box"')}${box('id="box-2" material="default"')}<material id="default"/>`,
    );
    expect(idsOf(scene.surfaces)).toEqual(['box-3', 'box-4', 'box', 'box-2']);
    expect(scene.surfaces.map(({ material }) => scene.materials[material].id)).toEqual([
      ...Array(3).fill('default-2'),
      'default',
    ]);
  });
});

describe('materials, lights and cameras', () => {
  const materialOf = async (attributes, files) =>
    (await readBody(`<sphere radius="1" material="m"/><material id="m" ${attributes}/>`, files, { texelSize: 9 }))
      .materials[0];

  test('a material has every attribute', async () => {
    const attributes = `color="#ff8000" transmission=".5" emission="1 2 3" two-sided="true" light-group="g"
      flat="0.1" specular="0.2" shininess="9" alpha-cutoff="0.3"`;
    expect(await materialOf(attributes)).toMatchObject({
      ...{
        color: near([1, 0.2158605, 0]),
        transmission: 0.5,
        emission: [1, 2, 3],
        twoSided: true,
        emits: 'both',
        group: 'g',
      },
      ...{ flat: [0.1, 0.1, 0.1], specular: [0.2, 0.2, 0.2], shininess: 9, alphaCutoff: 0.3 },
    });
    expect(await materialOf('')).toMatchObject({ color: [0.8, 0.8, 0.8], twoSided: false, emits: 'front' });
  });

  test('a texture makes the default colour white', async () => {
    const material = await materialOf('texture="t.png"', { 't.png': png([9, 8, 7, 255]) });
    expect([material.color, [...material.texture.image.pixels]]).toEqual([
      [1, 1, 1],
      [9, 8, 7, 255],
    ]);
  });

  test('lights move with their group, and keep their intensity', async () => {
    const { lights } = await readBody(`${QUAD}<group scale="2" rotate="0 90 0" translate="0 1 0">
      <point-light id="p" position="1 0 0" intensity="5" radius="0.1" falloff="linear" shadows="false"/>
      <spot-light direction="3 0 0" intensity="1 2 3" inner-angle="10" outer-angle="20" direct="false"/>
      <sun direction="0 0 1" irradiance="9" angle="1" light-group="day"/>
      <sky radiance="2" model="overcast"/></group>`);
    expect(lights).toMatchObject([
      {
        id: 'p',
        kind: 'point',
        position: near([0, 1, -2]),
        intensity: [5, 5, 5],
        radius: 0.2,
        falloff: 'linear',
        shadows: false,
      },
      { kind: 'spot', direction: near([0, 0, -1]), innerAngle: 10, outerAngle: 20, falloff: 'square', direct: false },
      {
        kind: 'sun',
        direction: near([1, 0, 0]),
        irradiance: [9, 9, 9],
        angle: 1,
        group: 'day',
        shadows: true,
        direct: true,
      },
      {
        kind: 'sky',
        model: 'overcast',
        radiance: [2, 2, 2],
        axes: [near([0, 0, -1]), near([0, 1, 0]), near([1, 0, 0])],
      },
    ]);
  });

  test('a sky may be an image', async () => {
    const scene = await readBody(`${QUAD}<sky src="sky.png"/>`, { 'sky.png': png([255, 0, 0, 255], [0, 0, 255, 255]) });
    expect(scene.lights[0]).toMatchObject({ radiance: [1, 1, 1], image: { width: 2, height: 1 } });
    expect(scene.files.map((file) => basename(file))).toEqual(['scene.xml', 'sky.png']);
  });

  test('a camera that looks straight down gets an up of its own', async () => {
    const { cameras } = await readBody(
      `${QUAD}<camera position="0 5 0" look-at="0 0 0" tone-map="raw" exposure="-1" width="9"/>`,
    );
    expect(cameras).toMatchObject([{ up: [0, 0, -1], fov: 50, width: 9, height: 600, exposure: -1, toneMap: 'raw' }]);
  });

  test("a sensor's normal stays square to a stretched slope", async () => {
    const { sensors } = await readBody(`${QUAD}<sensor normal="1 1 0" scale="3 4 1"/>`);
    expect(sensors[0].normal).toEqual(near([0.8, 0.6, 0]));
  });
});

describe('settings', () => {
  test("the caller's win over the file's, and those over an included file's", async () => {
    const files = { 'b.xml': '<scene><bake seed="1" quality="draft" tile-size="2"/></scene>' };
    const body = `<bake seed="2" quality="high" texel-size="0.5"/><include src="b.xml"/>${QUAD}`;
    const { settings } = await readBody(body, files, { seed: 3, quality: undefined, threads: 8 });
    expect(settings).toEqual({ ...SETTINGS_DEFAULTS, seed: 3, quality: 'high', tileSize: 2, texelSize: 0.5 });
  });

  test('the texel size is fitted to the area, weighted by texel scale', async () => {
    expect((await readBody('<box min="0" max="1" texel-scale="2"/>')).settings.texelSize).toBe(fitTexelSize(24, 12));
  });

  test.each([
    [{ texelSize: Number.NaN }, /^texel size "NaN" /],
    [{ texelSize: 0 }, /must be above 0/],
    [{ seed: 1.5 }, /whole number/],
    [{ quality: 'hihg' }, /did you mean "high"/],
    [{ atlasSize: 8 }, /from 16 to 16384/],
  ])('%o is an OptionError', async (options, message) => {
    expect((await problemsOf(readBody(QUAD, {}, options), 'OptionError'))[0]).toMatch(message);
  });

  test('an aborted signal stops the reading', async () => {
    await expect(readBody(QUAD, {}, { signal: AbortSignal.abort(new Error('enough')) })).rejects.toThrow('enough');
  });
});

describe('includes and meshes', () => {
  test('a file may be included twice, with paths from its own folder', async () => {
    const scene = await readBody(
      '<include src="parts/a.xml"/><include src="parts/a.xml" translate="5 0 0"/><material id="red"/>',
      {
        'parts/a.xml': '<scene><material id="own"/><mesh id="tri" src="t.obj" material="red"/><sensor id="s"/></scene>',
        'parts/t.obj': TRIANGLE_OBJ,
      },
    );
    expect([idsOf(scene.surfaces), idsOf(scene.sensors), idsOf(scene.materials)]).toEqual([
      ['tri', 'tri-2'],
      ['s', 's-2'],
      ['red'],
    ]);
    expect(boundsOfSurface(scene.surfaces[1])).toEqual([5, 0, 0, 6, 1, 0]);
  });

  const house = {
    'h.obj': `mtllib h.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 1 1\no wall\nusemtl brick\nf 1//1 2//1 3//1
      usemtl glass\nf 1 2 3\no sky dome\nusemtl brick\nf 1 2 3\no roof\nf 1 2 3`,
    'h.mtl': 'newmtl brick\nKd 0.5\nnewmtl glass\nd 0.1',
  };

  test('parts override by object or material name, and the later one wins', async () => {
    const body = `<material id="brick"/><mesh id="h" src="h.obj" texel-scale="3"><part name="*" texel-scale="2"/>
      <part name="s*d*e" skip="true"/><part name="glass" lightmap="false" texel-scale="0.5"/><part name="roof" material="brick"/></mesh>`;
    const { surfaces, materials } = await readBody(body, house);
    expect(surfaces.map((s) => [s.id, materials[s.material].id, s.texelScale, s.lightmap])).toEqual([
      ['h/wall/brick', 'brick-2', 2, true],
      ['h/wall/glass', 'glass', 0.5, false],
      ['h/roof', 'brick', 2, true],
    ]);
  });

  test("a mesh's material replaces the file's, but parts still match the old names", async () => {
    const body = '<material id="m"/><mesh src="h.obj" material="m"><part name="brick" skip="true"/></mesh>';
    const scene = await readBody(body, { 'h.obj': house['h.obj'] });
    expect([idsOf(scene.surfaces), idsOf(scene.materials), scene.warnings]).toEqual([['wall'], ['m'], []]);
  });

  test('smooth="false" drops the normals of that use alone', async () => {
    const { surfaces } = await readBody('<mesh src="h.obj" smooth="false"/><mesh src="h.obj"/>', house);
    expect([surfaces[0].mesh.normals, surfaces[4].mesh.normals.length]).toEqual([undefined, 9]);
  });

  test('a mesh file alone gets a sky only if it has no light of its own', async () => {
    const dark = await readFiles({ 'My Model.OBJ': TRIANGLE_OBJ });
    expect(dark).toMatchObject({
      name: 'My Model',
      lights: [{ kind: 'sky' }],
      warnings: [expect.stringContaining('default sky')],
    });
    const lit = await readFiles({ 'm.obj': `mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}`, 'm.mtl': 'newmtl a\nKe 1 1 1' });
    expect([lit.lights, lit.warnings]).toEqual([[], []]);
  });

  test("a glTF file's lights come along, and its cameras only if the scene has none", async () => {
    const data = Buffer.from(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer).toString('base64');
    const gltf = JSON.stringify({
      asset: { version: '2.0' },
      scenes: [{ nodes: [0] }],
      nodes: [{ mesh: 0, camera: 0, extensions: { KHR_lights_punctual: { light: 0 } } }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
      cameras: [{ type: 'perspective', perspective: { yfov: 1, znear: 0.1 } }],
      extensions: { KHR_lights_punctual: { lights: [{ type: 'point' }] } },
      accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: 'VEC3' }],
      bufferViews: [{ buffer: 0, byteLength: 36 }],
      buffers: [{ byteLength: 36, uri: `data:application/octet-stream;base64,${data}` }],
    });
    const mesh = '<mesh src="m.gltf" translate="0 3 0"/>';
    const scene = await readBody(mesh, { 'm.gltf': gltf });
    expect(scene).toMatchObject({ lights: [{ position: [0, 3, 0] }], cameras: [{ position: [0, 3, 0] }] });
    expect(idsOf((await readBody(`${mesh}<camera id="own" position="1 2 3"/>`, { 'm.gltf': gltf })).cameras)).toEqual([
      'own',
    ]);
  });
});
