import { describe, expect, test } from 'vitest';
import { bake, readScene } from '../../../dist/index.js';
import { luminance } from '../../../dist/model/color.js';
import { boundsOf, dot } from '../../../dist/model/geometry/vector.js';
import { readings } from '../../support/baking.ts';
import {
  areaOf,
  contentOf,
  faceNormal,
  near,
  png,
  problemsOf,
  TRIANGLE_OBJ,
  volumeOf,
  writeFiles,
} from '../../support/scene-files.ts';
import { createPly } from '../ply/ply-files.ts';
import { diffuse, filename, RECTANGLE, read, shape, toWorld } from './xml.ts';

const meshOf = async (...args) => (await read(...args)).surfaces[0].mesh;
const box = (mesh) => Object.values(boundsOf([mesh.positions])).flat();

describe('shapes', () => {
  test.each([
    ['rectangle', '', [-1, -1, 0, 1, 1, 0], 4],
    ['cube', '', [-1, -1, -1, 1, 1, 1], 24],
    ['disk', '', [-1, -1, 0, 1, 1, 0], Math.PI],
    ['sphere', '', [-1, -1, -1, 1, 1, 1], 4 * Math.PI],
    [
      'sphere',
      '<point name="center" x="1" z="3"/><float name="radius" value="0.5"/>',
      [0.5, -0.5, 2.5, 1.5, 0.5, 3.5],
      Math.PI,
    ],
    ['cylinder', '', [-1, -1, 0, 1, 1, 1], 2 * Math.PI],
    [
      'cylinder',
      '<point name="p0" value="1, 0, 0"/><point name="p1" value="3 0 0"/>',
      [1, -1, -1, 3, 1, 1],
      4 * Math.PI,
    ],
    ['rectangle', toWorld('<translate x="2"/><scale x="2"/><rotate z="1" angle="90"/>'), [-1, 2, 0, 1, 6, 0], 8],
    ['rectangle', toWorld('<matrix value="0 3 0 1  2 0 0 2  0 0 1 3  0 0 0 1"/>'), [-2, 0, 3, 4, 4, 3], 24],
  ])('%s %s', async (type, inside, bounds, area) => {
    const scene = await read(shape(type, inside));
    expect(box(scene.surfaces[0].mesh)).toEqual(near(bounds));
    expect(areaOf(scene) / area).toBeCloseTo(1, 2);
    expect(scene).toMatchObject({ materials: [{ color: [0.5, 0.5, 0.5], twoSided: false }], warnings: [] });
  });

  test('rectangles and disks face +Z, even in a mirror, unless flipped', async () => {
    for (const type of ['rectangle', 'disk']) {
      expect(faceNormal(await meshOf(shape(type, toWorld('<scale x="-1"/>'))))).toEqual(near([0, 0, 1]));
      expect(faceNormal(await meshOf(shape(type, '<boolean name="flip_normals" value="true"/>')))).toEqual(
        near([0, 0, -1]),
      );
    }
    expect(volumeOf(await meshOf(shape('cube', '<boolean name="flipNormals" value="true"/>')))).toBeCloseTo(-8);
  });

  test('a mesh with no normals is smoothed, unless it asks for face normals', async () => {
    const files = { 'roof.obj': 'v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\nf 1 2 3\nf 2 1 4' };
    expect([...(await meshOf(shape('obj', filename('roof.obj')), { files })).normals.slice(0, 3)]).toEqual(
      near([0, 1, 0]),
    );
    const flat = shape('obj', `${filename('roof.obj')}<boolean name="face_normals" value="true"/>`);
    expect((await meshOf(flat, { files })).normals).toBeUndefined();
  });

  test("a mesh's front is where its normals point", async () => {
    const files = { 'm.obj': TRIANGLE_OBJ.replace('f 1 2 3', 'vn 0 0 -1\nf 1//1 2//1 3//1') };
    expect(faceNormal(await meshOf(shape('obj', filename('m.obj')), { files }))).toEqual(near([0, 0, -1]));
  });

  test('PLY keeps its UVs unflipped, and its colours only if the BSDF asks for them', async () => {
    const files = { 'm.ply': createPly('binary_little_endian') };
    const plain = await meshOf(shape('ply', filename('m.ply')), { files });
    expect([plain.colors, ...plain.uvSets[0].slice(0, 2)]).toEqual([undefined, 0.5, 0.25]);
    const bsdf = '<bsdf type="diffuse"><texture type="mesh_attribute" name="reflectance"/></bsdf>';
    expect((await meshOf(shape('ply', filename('m.ply') + bsdf), { files })).colors).toHaveLength(24);
  });

  test('only Mitsuba 0.6 reads MTL files', async () => {
    const files = { 'm.obj': `mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}`, 'm.mtl': 'newmtl a\nKd 0.1' };
    const colorIn = async (version) =>
      (await read(shape('obj', filename('m.obj')), { files, version })).materials[0].color[0];
    expect([await colorIn('0.6.0'), await colorIn('3.0.0')]).toEqual(near([0.01, 0.5], 3));
  });

  test('a shape group appears only through its instances', async () => {
    const instance = (x) => shape('instance', `<ref id="g"/>${toWorld(`<translate x="${x}"/>`)}`);
    const { surfaces } = await read(
      `<shape type="shapegroup" id="g"><shape type="rectangle" id="r"/></shape>${instance(10)}${instance(20)}`,
    );
    expect(surfaces.map(({ id, mesh }) => [id, box(mesh)[0]])).toEqual([
      ['r', 9],
      ['r-2', 19],
    ]);
  });
});

describe('materials', () => {
  const files = { 'red.png': png([255, 0, 0, 255]), 'grey.png': png([64, 64, 64, 255]) };
  const materialOf = async (inside, version) =>
    (await read(shape('rectangle', inside), { files, version })).materials[0];
  const grey = (value) => near([value, value, value], 2);

  test.each([
    [diffuse('<rgb name="reflectance" value="0.1, 0.2, 0.3"/>'), { color: [0.1, 0.2, 0.3] }],
    [diffuse('<srgb name="reflectance" value="0.5"/>'), { color: grey(0.214) }],
    [diffuse('<spectrum name="reflectance" value="0.3"/>'), { color: grey(0.3) }],
    [diffuse('<spectrum name="reflectance" value="300:0.4, 900:0.4"/>'), { color: grey(0.4) }],
    [`<bsdf type="twosided">${diffuse('')}</bsdf>`, { color: grey(0.5), twoSided: true }],
    [`<bsdf type="mask">${diffuse('')}</bsdf>`, { transmission: expect.closeTo(0.5) }],
    ['<bsdf type="dielectric"/>', { transmission: expect.closeTo(0.96), twoSided: true }],
    ['<bsdf type="conductor"/>', { color: grey(0), mirror: { color: grey(1) } }],
    ['<bsdf type="roughconductor"><float name="alpha" value="0.01"/></bsdf>', { mirror: { color: grey(1) } }],
    ['<bsdf type="thindielectric"/>', { transmission: expect.closeTo(0.922) }],
    ['<bsdf type="difftrans"/>', { color: grey(0), translucency: { color: grey(0.5) }, twoSided: true }],
    ['<bsdf type="roughconductor"><rgb name="eta" value="3"/><rgb name="k" value="0"/></bsdf>', { color: grey(0.25) }],
    [
      '<bsdf type="bumpmap"><bsdf type="plastic"><rgb name="diffuseReflectance" value="0.2"/></bsdf></bsdf>',
      { color: grey(0.2) },
    ],
    [
      `<bsdf type="blendbsdf"><float name="weight" value="0.2"/>${diffuse('')}<bsdf type="conductor"/></bsdf>`,
      { color: grey(0.4), mirror: { color: grey(0.2) } },
    ],
    ['<emitter type="area"/>', { color: grey(0), emission: [1, 1, 1] }],
    [
      `<bsdf type="twosided">${diffuse('')}</bsdf><emitter type="area"/>`,
      { twoSided: true, emits: 'front', color: grey(0.5) },
    ],
  ])('%s', async (inside, expected) => {
    expect(await materialOf(inside)).toMatchObject(expected);
  });

  test('a bitmap has its transform, and a mask becomes its alpha', async () => {
    const bitmap = `<texture type="bitmap" name="reflectance">${filename('red.png')}<string name="wrap_mode" value="mirror"/>
      <transform name="to_uv"><scale x="2" y="3"/><translate x="0.5"/></transform></texture>`;
    const mask = `<bsdf type="mask"><texture type="bitmap" name="opacity">${filename('grey.png')}</texture>${diffuse(bitmap)}</bsdf>`;
    const { texture, ...material } = await materialOf(mask);
    expect(material).toMatchObject({ color: [1, 1, 1], alphaBlend: true, transmission: expect.closeTo(0) });
    expect([texture.wrapV, ...texture.transform, ...texture.image.pixels]).toEqual([
      'mirror',
      2,
      0,
      0,
      3,
      0.5,
      0,
      255,
      0,
      0,
      13,
    ]);
  });

  test('spectra and black bodies have their hue and level', async () => {
    const emissionOf = async (inside) =>
      (await materialOf(`<emitter type="area">${inside}</emitter>`, '0.6.0')).emission;
    expect(luminance(...(await emissionOf('<spectrum name="radiance" value="300:2, 900:2"/>')))).toBeCloseTo(2, 2);
    // sRGB's white is near a black body at 6,500 K, which gives about 43,000 W/(m² sr nm) in the green.
    const daylight = await emissionOf('<blackbody name="radiance" temperature="6500K"/>');
    expect(daylight.map((value) => value / 43_000)).toEqual(near([1, 1, 1], 1));
    const [red, green, blue] = await emissionOf('<spectrum name="radiance" value="600:1, 700:1"/>');
    expect(red).toBeGreaterThan(10 * (green + blue));
  });

  test('a dielectric refracts, unless it is a flat pane, in any place', async () => {
    const water = '<bsdf type="dielectric" id="b"><string name="int_ior" value="Water"/></bsdf>';
    const pane = '<transform name="to_world"><scale z="0.02"/><rotate x="1" y="2" angle="40"/></transform>';
    const scene = await read(water + shape('cube', '<ref id="b"/>') + shape('cube', `<ref id="b"/>${pane}`));
    const [block, sheet] = scene.surfaces.map(({ material }) => scene.materials[material]);
    expect(block).toMatchObject({ transmission: 1, ior: expect.closeTo(1.3326, 4) });
    expect([sheet.ior, sheet.transmission, scene.warnings]).toEqual([undefined, expect.closeTo(0.98), []]);
  });

  test('one warning lists all that was approximated', async () => {
    const bsdfs = ['plastic', 'plastic', 'roughdielectric'].map((type) => shape('cube', `<bsdf type="${type}"/>`));
    expect(
      (await read(bsdfs.join('') + shape('cube', '<medium type="homogeneous" name="interior"/>'))).warnings,
    ).toEqual([
      expect.stringMatching(/approximated: plastic is diffuse; roughdielectric is smooth; the medium .* ignored\.$/),
    ]);
  });
});

describe('emitters and sensors', () => {
  const lightOf = async (type, inside = '', options) =>
    (await read(`${RECTANGLE}<emitter type="${type}">${inside}</emitter>`, options)).lights[0];

  test.each([
    ['point', '<point name="position" value="1 2 3"/>', { kind: 'point', position: [1, 2, 3], intensity: [1, 1, 1] }],
    ['directional', '', { kind: 'sun', direction: [0, 0, 1], irradiance: [1, 1, 1] }],
    ['directional', '<vector name="direction" y="-2"/>', { direction: [0, -1, 0] }],
    ['constant', '<rgb name="radiance" value="3"/>', { kind: 'sky', radiance: [3, 3, 3] }],
  ])('%s %s', async (type, inside, expected) => {
    expect(await lightOf(type, inside)).toMatchObject(expected);
  });

  test.each([
    ['', { 0: 1, 14: 1, 17: 0.6, 19: 0.2, 21: 0 }],
    ['<float name="beam_width" value="0"/>', { 0: 1, 5: 0.75, 15: 0.25, 21: 0 }],
    ['<float name="beam_width" value="20"/>', { 0: 1, 19: 1, 21: 0 }],
  ])('a spot fades in a straight line with the angle: %s', async (inside, shares) => {
    const file = writeFiles({
      's.xml': `<scene version="3.0.0">${RECTANGLE}<emitter type="spot">${inside}
        ${toWorld('<lookat origin="0 0 2" target="0 0 0" up="0 1 0"/>')}</emitter></scene>`,
    });
    const angles = Object.keys(shares).map((degrees) => (degrees * Math.PI) / 180);
    const sensors = angles.map((angle, i) => {
      const normal = [-0.6 * Math.sin(angle), 0.8 * Math.sin(angle), Math.cos(angle)];
      return { id: `s${i}`, position: [-normal[0], -normal[1], 2 - normal[2]], normal };
    });
    const result = await bake({ ...(await readScene(file)), sensors }, { texelSize: 0.2, threads: 1, indirect: false });
    expect(readings(result)).toEqual(near(Object.values(shares), 2));
  });

  test('an envmap has +X a quarter of the way across, and +Z half way', async () => {
    const sky = await lightOf('envmap', `${filename('e.png')}<float name="scale" value="2"/>`, {
      files: { 'e.png': png([9, 9, 9, 255]) },
    });
    const u = (direction) => 0.5 + Math.atan2(dot(direction, sky.axes[2]), dot(direction, sky.axes[0])) / (2 * Math.PI);
    expect([u([1, 0, 0]), u([0, 0, 1]), ...sky.radiance]).toEqual(near([0.25, 0.5, 2, 2, 2]));
  });

  const film = '<film type="hdrfilm"><integer name="width" value="200"/><integer name="height" value="100"/></film>';
  test.each([
    ['', { width: 768, height: 576, fov: expect.closeTo(29.107, 2) }],
    [`<float name="fov" value="90"/>${film}`, { width: 200, height: 100, fov: expect.closeTo(53.13, 2) }],
    [`<float name="fov" value="40"/><string name="fov_axis" value="smaller"/>${film}`, { fov: expect.closeTo(40) }],
    [
      toWorld('<lookAt origin="1 2 3" target="1 2 0" up="1 0 0"/>'),
      { position: [1, 2, 3], lookAt: near([1, 2, 2]), up: near([1, 0, 0]) },
    ],
  ])('a perspective sensor with %s', async (inside, expected) => {
    expect((await read(`${RECTANGLE}<sensor type="perspective">${inside}</sensor>`)).cameras).toMatchObject([expected]);
  });
});

describe('files', () => {
  test('a define wins over a default, in included files too', async () => {
    const files = {
      'parts/big.xml': `<scene version="3.0.0">${shape('obj', filename('meshes/m.obj') + toWorld('<scale x="$s" y="$size"/>'))}</scene>`,
      'meshes/m.obj': TRIANGLE_OBJ,
    };
    const body = '<default name="s" value="2"/><default name="size" value="3"/><include filename="parts/$which.xml"/>';
    const scene = await read(body, { files, defines: { which: 'big', size: '5', sise: '1' } });
    expect(box(scene.surfaces[0].mesh)).toEqual([0, 0, 0, 2, 5, 0]);
    expect(scene.warnings).toEqual([expect.stringMatching(/-D sise has no effect.*\$size/)]);
  });

  test('the two versions give the same scene', async () => {
    const body = (name) =>
      `<bsdf type="diffuse" id="m"/><alias id="m" as="n"/>${shape('cube', `<ref id="n"/><transform name="${name}"><scale value="2"/></transform>`)}`;
    expect(contentOf(await read(body('toWorld'), { version: '0.6.0' }))).toEqual(
      contentOf(await read(body('to_world'))),
    );
  });

  test.each([
    [shape('hair'), /^s.xml:2:8: Kiln does not read "hair" shapes; convert it/],
    [shape('spehre'), /did you mean "sphere"/],
    ['<emitter type="projector"/>', /does not read "projector" emitters/],
    ['<emitter type="area"/>', /belongs inside a <shape>/],
    [shape('cube', '<emitter type="directionalarea"/>'), /does not read "directionalarea"/],
    [`<emitter type="spot"><texture type="checkerboard" name="texture"/></emitter>`, /cannot project a texture/],
    [shape('sphere', '<float name="raduis" value="2"/>'), /did you mean "radius"/],
    [shape('sphere', '<float name="radius" value="0,5"/>'), /decimal comma/],
    [shape('sphere', '<float name="radius" value="$r"/>'), /\$r has no value; pass -D r=/],
    [`<bsdf type="diffuse" id="wall"/>${shape('cube', '<ref id="wal"/>')}`, /did you mean "wall"/],
    [`<bsdf type="twosided" id="a"><ref id="a"/></bsdf>${shape('cube', '<ref id="a"/>')}`, /refers to itself/],
    [`<shape type="instance" id="a"><ref id="a"/></shape>`, /instance of itself/],
    ['<bsdf type="diffuse" id="a"/><bsdf type="diffuse" id="a"/>', /already has the id "a"/],
    [shape('cube', toWorld('<matrix value="1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1"/>')), /row by row/],
    [shape('cube', toWorld('<translate X="1"/>')), /no attribute "X"; did you mean "x"/],
    [shape('obj', filename('gone.obj')), /there is no file "gone.obj"/],
    ['<shap type="cube"/>', /did you mean "shape"/],
  ])('%s is an error', async (body, message) => {
    expect(await problemsOf(read(body + RECTANGLE))).toEqual([expect.stringMatching(message)]);
  });
});
