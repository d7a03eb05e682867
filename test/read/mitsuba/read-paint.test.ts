import { expect, test } from 'vitest';
import { meanLuminance, readTexel } from '../../../dist/read/images/texels.js';
import { faceNormal, near, png, TRIANGLE_OBJ } from '../../support/scene-files.ts';
import { createPly } from '../ply/ply-files.ts';
import { diffuse, filename, float, read, shape, toWorld } from './xml.ts';

const pfm = (...values) =>
  Buffer.concat([Buffer.from(`Pf\n${values.length} 1\n-1\n`), Buffer.from(Float32Array.from(values).buffer)]);
const files = {
  'grey.png': png([128, 128, 128, 255]),
  'faint.png': png([255, 255, 255, 64]),
  'steps.png': png([0, 0, 0, 255], [255, 255, 255, 255]),
  'fifty.pfm': pfm(50),
  'spot.pfm': pfm(...Array(4000).fill(1), 10_000, 0),
  'm.ply': createPly('ascii'),
};
const materialOf = async (inside, version) => (await read(shape('rectangle', inside), { files, version })).materials[0];
const bitmap = (name, file, inside = '') =>
  `<texture type="bitmap" name="${name}">${filename(file)}${inside}</texture>`;
const albedoAt = ({ color, texture }, u, v) => color[0] * readTexel(texture, u, v, new Float64Array(4))[0];

test.each([
  ['fifty.pfm', 50],
  ['spot.pfm', 14_000 / 4002],
])('an emitter keeps the flux of %s', async (file, mean) => {
  const { emission, emissionTexture } = await materialOf(`<emitter type="area">${bitmap('radiance', file)}</emitter>`);
  expect((emission[1] * meanLuminance(emissionTexture.image)) / mean).toBeCloseTo(1, 2);
});

test.each([
  ['grey.png', '', 0.216],
  ['faint.png', '', 1],
  ['grey.png', '<boolean name="raw" value="true"/>', 0.502],
  ['grey.png', float('gamma', 2), 0.252],
  ['faint.png', '<string name="channel" value="a"/>', 0.251],
])('a mask of %s %s has an opacity of %d', async (file, inside, opacity) => {
  const { texture } = await materialOf(`<bsdf type="mask">${bitmap('opacity', file, inside)}${diffuse('')}</bsdf>`);
  expect(texture.image.pixels[3] / 255).toBeCloseTo(opacity, 2);
});

test('a checkerboard has two squares a side, which its scale repeats', async () => {
  const board = await materialOf(
    diffuse(`<texture type="checkerboard" name="reflectance">${float('uscale', 2)}</texture>`),
  );
  const places = [
    [0.1, 0.1],
    [0.4, 0.1],
    [0.4, 0.9],
    [0.6, 0.1],
  ];
  expect(places.map(([u, v]) => albedoAt(board, u, v))).toEqual(near([0.4, 0.2, 0.4, 0.4], 2));
});

test('a blend follows a bitmap of weights', async () => {
  const parts = [0.1, 0.7].map((value) => diffuse(float('reflectance', value))).join('');
  const blend = await materialOf(`<bsdf type="blendbsdf">${bitmap('weight', 'steps.png')}${parts}</bsdf>`);
  expect([0.25, 0.75].map((u) => albedoAt(blend, u, 0.5))).toEqual(near([0.1, 0.7], 2));
});

test('a mixture adds up its textures, and what is clear in it has no colour', async () => {
  const parts = `${diffuse(bitmap('reflectance', 'steps.png'))}${diffuse(float('reflectance', 0.2))}<bsdf type="null"/>`;
  const mixture = await materialOf(
    `<bsdf type="mixturebsdf"><string name="weights" value="0.25, 0.25, 0.5"/>${parts}</bsdf>`,
  );
  expect([mixture.transmission, ...[0.25, 0.75].map((u) => albedoAt(mixture, u, 0.5))]).toEqual(
    near([0.5, 0.1, 0.6], 2),
  );
});

test.each([
  ['3.0.0', '1 0 0', [0, 0, -1]],
  ['3.0.0', '0 1 0', [1, 0, 0]],
  ['0.6.0', '1 0 0', [0, -1, 0]],
  ['0.6.0', '0 1 0', [1, 0, 0]],
])("in Mitsuba %s, a cylinder toward %s has its texture's first corner at %j", async (version, end, corner) => {
  const [{ mesh }] = (await read(shape('cylinder', `<point name="p1" value="${end}"/>`), { version })).surfaces;
  const vertex = mesh.uvSets[0].findIndex((u, i, uvs) => i % 2 === 0 && u === 0 && uvs[i + 1] === 0) / 2;
  expect([...mesh.positions.subarray(3 * vertex, 3 * vertex + 3)]).toEqual(near(corner));
});

test.each([
  ['cube', ([x, y, z], normal) => (normal[2] > 0.5 ? [(y + z) / 2, (x + 1) / 2] : [])],
  ['cylinder', ([x, y, z]) => (y > 0.01 ? [Math.atan2(y, x) / (2 * Math.PI), z] : [])],
  ['disk', ([x, y]) => (y > 0.01 ? [1, Math.atan2(y, x) / (2 * Math.PI)] : [])],
])("a texture lies on a %s as on Mitsuba's", async (type, expected) => {
  const [{ mesh }] = (await read(shape(type, diffuse(bitmap('reflectance', 'grey.png'))), { files })).surfaces;
  expect.hasAssertions();
  for (let first = 0; first < mesh.indices.length; first += 3) {
    const corners = [...mesh.indices.subarray(first, first + 3)];
    const isTop = corners.every((vertex) => mesh.positions[3 * vertex + 2] === 1);
    for (const vertex of corners) {
      const uv = expected(mesh.positions.subarray(3 * vertex, 3 * vertex + 3), [0, 0, Number(isTop)]);
      if (uv.length) expect([...mesh.uvSets[0].subarray(2 * vertex, 2 * vertex + 2)]).toEqual(near(uv));
    }
  }
});

test.each([
  [
    '<emitter type="area"><spectrum type="d65" name="radiance"><rgb name="color" value="10,0,0"/></spectrum></emitter>',
    { emission: [10, 0, 0] },
  ],
  [diffuse('<rgb name="reflectance" value="#808080"/>'), { color: near([0.502, 0.502, 0.502], 3) }],
  [diffuse('<srgb name="reflectance" value="#808080"/>'), { color: near([0.216, 0.216, 0.216], 3) }],
  [
    diffuse(`<texture type="mesh_attribute" name="reflectance">${float('scale', 0.5)}</texture>`),
    { color: [0.5, 0.5, 0.5] },
  ],
  [
    diffuse(
      `<spectrum type="regular" name="reflectance">${float('wavelength_min', 300)}${float('wavelength_max', 900)}<string name="values" value="0.3, 0.3"/></spectrum>`,
    ),
    { color: near([0.3, 0.3, 0.3]) },
  ],
  [
    '<bsdf type="conductor"><rgb name="eta" value="-0.05, 3, 1"/><rgb name="k" value="-0.04, 0, 0"/></bsdf>',
    { mirror: { color: [1, 0.25, 0] } },
  ],
])('%s', async (inside, expected) => {
  expect(await materialOf(inside)).toMatchObject(expected);
});

test("a PLY file's colours are sRGB unless srgb is false", async () => {
  const green = async (inside) => {
    const body = shape(
      'ply',
      filename('m.ply') + inside + diffuse('<texture type="vertexcolors" name="reflectance"/>'),
    );
    return (await read(body, { files, version: '0.6.0' })).surfaces[0].mesh.colors[1];
  };
  expect([await green(''), await green('<boolean name="srgb" value="false"/>')]).toEqual(near([0.216, 0.502], 3));
});

test.each([
  ['Kd 0.5 0.5 0.5\nKe 5 5 5', { color: near([0.214, 0.214, 0.214], 3), emission: [0, 0, 0] }],
  ['Kd 0.5 0.5 0.5\nmap_Kd grey.png', { color: [1, 1, 1], texture: { image: { name: 'grey.png' } } }],
  ...[4, 6, 7, 9].map((illum) => [`Kd 0.6 0.6 0.6\nillum ${illum}`, { transmission: expect.closeTo(0.96) }]),
  ['illum 5', { mirror: { color: [0.91, 0.92, 0.92] } }],
  ['d 0.25\nTr 0.5', { transmission: 0.75 }],
])('Mitsuba 0.6 has its own meaning for the MTL %j', async (lines, expected) => {
  const more = { 'm.obj': `mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}`, 'm.mtl': `newmtl a\n${lines}` };
  const scene = await read(shape('obj', filename('m.obj')), { files: { ...files, ...more }, version: '0.6.0' });
  expect(scene.materials).toMatchObject([expected]);
});

test('what cannot change a bake is not refused', async () => {
  const unset = '<integrator type="$integrator"><integer name="max_depth" value="$depth"/></integrator>';
  const scene = await read(unset + shape('cube', toWorld('<rotate x="0" y="0" z="0" angle="0"/>')));
  expect([scene.surfaces.length, scene.warnings]).toEqual([1, []]);
});

test('a twosided BSDF with two parts gives each side its own', async () => {
  const parts = [0.1, 0.7].map((value) => diffuse(float('reflectance', value))).join('');
  const { surfaces, materials } = await read(shape('rectangle', `<bsdf type="twosided">${parts}</bsdf>`));
  const sides = surfaces.map(({ mesh, material }) => [
    faceNormal(mesh)[2],
    materials[material].color[0],
    materials[material].twoSided,
  ]);
  expect(sides).toEqual([
    [1, 0.1, false],
    [-1, 0.7, false],
  ]);
});

test.each([
  [60, [0, 0, 1]],
  [100, [0, Math.SQRT1_2, Math.SQRT1_2]],
])('a maxSmoothAngle of %d meets a right angle', async (angle, normal) => {
  const body = shape('obj', filename('m.obj') + float('maxSmoothAngle', angle));
  const { surfaces } = await read(body, { files: { 'm.obj': `${TRIANGLE_OBJ}v 0 0 1\nf 1 4 2` }, version: '0.6.0' });
  expect([...surfaces[0].mesh.normals.subarray(0, 3)]).toEqual(near(normal));
});
