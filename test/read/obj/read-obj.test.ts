import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LineScanner } from '../../../dist/read/input/line-scanner.js';
import {
  areaOf,
  contentOf,
  faceNormal,
  near,
  png,
  problemsOf,
  readFiles,
  TRIANGLE_OBJ,
} from '../../support/scene-files.ts';

const readObj = (text, files) => readFiles({ 'm.obj': text, ...files });
const SQUARE = 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n';

describe('geometry', () => {
  const clean = `o café table\n${SQUARE}vt 0.25 0.25\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1 4/1/1\n`;

  test('UVs are turned to count from the top, and normals scaled to 1', async () => {
    const [{ id, mesh }] = (await readObj(clean)).surfaces;
    expect([id, ...mesh.indices]).toEqual(['café table', 0, 1, 2, 0, 2, 3]);
    expect([...mesh.uvSets[0].slice(0, 2), ...mesh.normals.slice(0, 3)]).toEqual([0.25, 0.75, 0, 0, 1]);
  });

  test.each(
    Object.entries({
      'a BOM': `\ufeff${clean}`,
      CRLF: clean.replaceAll('\n', '\r\n'),
      CR: clean.replaceAll('\n', '\r'),
      'UTF-16': Buffer.from(`\ufeff${clean}`, 'utf16le'),
      'tabs and indents': clean.replaceAll(' ', '\t').replaceAll('\n', ' \n\n  '),
      'no last line break': clean.trim(),
      comments: `# C:\\models\\\n${clean.replaceAll('\n', ' # note\n')}`,
      continuations: clean.replace(' 3/1/1', '\\\n3/1/1 \\ \r\n').replace('v 1 1', 'v 1 \\\n 1'),
      'negative indices': clean.replace(/f .*/, 'f -4/-1/-1 -3/-1/-1 -2/-1/-1 -1/-1/-1'),
      'other spellings of numbers': clean
        .replace('v 1 1 0', 'v +1. 10E-001 .0 1.0')
        .replace('0.25 0.25', '.25 2.5e-1 0'),
      'points, lines and smoothing groups': `${clean}s off\np 1\nl 1 2 \\\n 3\nvp 0.5\n`,
    }),
  )('%s make no difference', async (_, text) => {
    expect(contentOf(await readObj(text))).toEqual(contentOf(await readObj(clean)));
  });

  test('numbers are the doubles nearest to their text', () => {
    const text = fc
      .tuple(fc.double({ min: -1e9, max: 1e9, noNaN: true }), fc.nat(20))
      .map(([value, digits]) => value.toFixed(digits));
    const property = fc.property(text, (written) => {
      const scanner = new LineScanner('m.obj');
      scanner.load(Buffer.from(written));
      expect(scanner.number()).toBe(Number(written));
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });

  test('concave faces keep their area and their front', async () => {
    const scene = await readObj('v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 6 5 4 3 2 1\nf 6 2 4 5');
    expect(areaOf(scene)).toBeCloseTo(3 + 2);
    for (const triangle of [0, 1, 2, 3]) expect(faceNormal(scene.surfaces[0].mesh, triangle)).toEqual(near([0, 0, -1]));
  });

  test("a corner with no usable normal gets its face's", async () => {
    const { mesh } = (await readObj(`${SQUARE}vn 1 0 0\nvn nan nan nan\nvn 0 0 0\nf 1//1 2//2 3//3\nf 1 4 3`))
      .surfaces[0];
    expect([...mesh.normals]).toEqual(near([1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, -1, 0, 0, -1]));
  });

  test.each([
    ['one smoothing group', 0.5, ['1', '1'], [0, 1, 0]],
    ['one that is only on', 0.5, ['on', 'on'], [0, 1, 0]],
    ['two groups', 0.5, ['1', '2'], [1 / Math.sqrt(5), 2 / Math.sqrt(5), 0]],
    ['a group and none', 0.5, ['1', 'off'], [1 / Math.sqrt(5), 2 / Math.sqrt(5), 0]],
    ['one group around a right angle', 1, ['1', '1'], [Math.SQRT1_2, Math.SQRT1_2, 0]],
    ['group 0', 0.5, ['0', '0'], undefined],
  ])('the ridge of a roof with %s', async (_, height, [right, left], normal) => {
    const text = `v 0 ${height} 0\nv 0 ${height} 1\nv 1 0 0\nv -1 0 0\ns ${right}\nf 1 2 3\ns ${left}\nf 2 1 4`;
    const { normals } = (await readObj(text)).surfaces[0].mesh;
    expect(normals && [...normals.slice(0, 3)]).toEqual(normal && near(normal));
  });

  test.each(['1 0.50196 0', '255 128 0'])('the vertex colour %s is sRGB, and shows as it is', async (rgb) => {
    const scene = await readObj(`v 0 0 0\nv 1 0 0 ${rgb}\nv 0 1 0\nf 1 2 3`);
    expect([...scene.surfaces[0].mesh.colors]).toEqual(near([1, 1, 1, 1, 1, 0.21586, 0, 1, 1, 1, 1, 1], 4));
    expect(scene.materials[0].color).toEqual([1, 1, 1]);
  });

  test('a file of many pieces keeps its lines whole and counted', async () => {
    const text = SQUARE + `f 1 \\\r\n2 3${' '.repeat(60)}\r\n`.repeat(250_000);
    expect((await readObj(text)).surfaces[0].mesh.indices).toHaveLength(750_000);
    expect((await problemsOf(readObj(`${text}f 1 2 9`)))[0]).toMatch(/^m.obj:500005:7: /);
  });

  test.each([
    [`${SQUARE}f 1 2 5`, /^m.obj:5:7: there is no vertex 5/],
    [`${SQUARE}f 0 1 2`, /^m.obj:5:3: there is no vertex 0/],
    [`${SQUARE}f 1 2 -5`, /no vertex -5/],
    [`${SQUARE}vn 0 0 1\nf 1//1 2//2 3//1`, /no normal 2/],
    [`${SQUARE}f 1 2 3.5`, /"3.5" is not a corner/],
    [`${SQUARE}f 1 2`, /^m.obj:5:6: .*cut short/],
    [`${TRIANGLE_OBJ}v 1 2`, /^m.obj:5:6: .*cut short/],
    ['v 0,5 0 0', /^m.obj:1:3: "0,5" .*decimal comma/],
    ['v 0 nan 0', /^m.obj:1:5: "nan" is not a finite number/],
    ['v 0 1e999 0', /not a finite number/],
    ['v 0 0x10 0', /not a finite number/],
    ['<html>', /"<html>" is not an OBJ statement/],
    ['version https://git-lfs.github.com/spec/v1', /git lfs pull/],
    [`${SQUARE}surf 0 1 0 1 1 2 3 4`, /free-form/],
    [`${SQUARE}l 1 2\np 3`, /no faces; points and lines cannot be lit/],
    ['', /no faces/],
  ])('%j is an error', async (text, message) => {
    expect(await problemsOf(readObj(text))).toEqual([expect.stringMatching(message)]);
  });
});

describe('materials', () => {
  const readMtl = (statements, files) =>
    readObj(`mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}`, { 'm.mtl': `newmtl a\n${statements}`, ...files });
  const materialOf = async (...args) => (await readMtl(...args)).materials[0];
  const RED = png([255, 0, 0, 255], [255, 0, 0, 255]);

  test.each([
    [
      'Kd 0.1 0.2 0.3 # blue\nKe 5\nKs 0.5 0.5 0.5\nNs 250\nillum 2',
      { color: [0.1, 0.2, 0.3], emission: [5, 5, 5], specular: [0, 0, 0] },
    ],
    ['kd 1.1 1 1', { color: [1, 1, 1] }],
    ['d 0.25', { transmission: 0.75 }],
    ['Tr 0.25', { transmission: 0.25 }],
    ['d 1\nTr 1', { transmission: 0 }],
    ['Tr 1', { transmission: 0 }],
    ['Kd 0.5\nTf 1 1 1\nillum 4', { transmission: 0 }],
    ['Kd 0\nKs 0.9\nillum 5', { color: [0, 0, 0], mirror: { color: [0.9, 0.9, 0.9] } }],
    ['Kd 1 0.5 0\nPm 1\nPr 0.1', { color: [0, 0, 0], mirror: { color: [1, 0.5, 0] } }],
    ['Kd 0\nTf 1 0.5 0.2\nNi 1.5\nillum 7', { transmission: 0.96, tint: { color: [1, 0.5, 0.2] } }],
    ['Tf spectral glass.rfl\nNi\nNs nan', { transmission: 0 }],
    ['Kd 0\nKs 0.3\nillum 7', { transmission: 0.96 }],
  ])('%j', async (statements, expected) => {
    expect(await materialOf(statements)).toMatchObject(expected);
  });

  test('names may have spaces and a #, and a library may come after its use', async () => {
    const text = `usemtl Material #25\n${TRIANGLE_OBJ}usemtl Material #26\nf 1 2 3\nmtllib my things.mtl\nmtllib b.mtl c.mtl`;
    const files = {
      'my things.mtl': 'newmtl Material #25\nKd 0.1',
      'b.mtl': '',
      'c.mtl': 'newmtl Material #26\nKd 0.2',
    };
    expect((await readObj(text, files)).materials).toMatchObject([
      { id: 'Material #25', color: [0.1, 0.1, 0.1] },
      { id: 'Material #26', color: [0.2, 0.2, 0.2] },
    ]);
  });

  test('with no MTL file the model is grey, with a warning', async () => {
    const scene = await readObj(`mtllib gone.mtl\nusemtl a\n${TRIANGLE_OBJ}`);
    expect(scene.materials).toMatchObject([{ id: 'a', color: [0.8, 0.8, 0.8] }]);
    expect(scene.warnings[0]).toMatch(/grey, because its MTL file "gone.mtl" is missing/);
  });

  test('a renamed model finds the MTL file of its own name', async () => {
    const scene = await readObj(`mtllib old.mtl\nusemtl a\n${TRIANGLE_OBJ}`, { 'm.mtl': 'newmtl a\nKd 0.1' });
    expect(scene.materials[0].color).toEqual([0.1, 0.1, 0.1]);
  });

  test.each([
    'tex\\Wall é.PNG',
    '.\\tex\\\\wall e\u0301.png',
    'C:\\Users\\me\\tex\\wall é.png',
    '"tex/wall é.png"',
    '-bm 1 -blendu off tex/wall é.png',
  ])('map_Kd %s finds tex/wall é.png', async (name) => {
    const material = await materialOf(`Kd 0 0 0\nmap_Kd ${name}`, { 'tex/wall é.png': RED });
    expect(material).toMatchObject({ color: [1, 1, 1], texture: { image: { width: 2 } } });
  });

  test("a map's options scale, move and clamp it", async () => {
    const material = await materialOf('Ke 3\nmap_Ke -s 2 4 1 -o 0.5 0.25 -clamp on 1.png', { '1.png': RED });
    expect(material).toMatchObject({
      emission: [3, 3, 3],
      emissionTexture: { transform: [2, 0, 0, 4, 0.5, -3.25], wrapU: 'clamp' },
    });
  });

  test.each([
    ['grey', png([0, 0, 0, 255], [255, 255, 255, 255])],
    ['alpha', png([255, 255, 255, 0], [0, 0, 0, 255])],
  ])('map_d cuts out by its %s', async (_, mask) => {
    const { texture, alphaCutoff } = await materialOf('map_Kd red.png\nmap_d mask.png', {
      'red.png': RED,
      'mask.png': mask,
    });
    expect([alphaCutoff, ...texture.image.pixels]).toEqual([0.5, 255, 0, 0, 0, 255, 0, 0, 255]);
  });

  test.each([
    ['an opaque colour map, as Blender names it', 'map_Kd a.png\nmap_d a.png', [60, 60, 60, 255], {}],
    ['another opaque picture', 'map_d a.png', [150, 40, 30, 255], {}],
    ['a black mask', 'map_d a.png', [0, 0, 0, 255], { alphaCutoff: 0.5, alpha: 0 }],
    ['a veil', 'map_Kd a.png\nmap_d a.png', [150, 40, 30, 77], { alphaBlend: true, alpha: 77 }],
    ['a chosen channel', 'map_d -imfchan r a.png', [150, 40, 30, 255], { alphaBlend: true, alpha: 150 }],
  ])('map_d may be %s', async (_, lines, pixel, expected) => {
    const files = {
      'm.obj': `mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}`,
      'm.mtl': `newmtl a\n${lines}`,
      'a.png': png(pixel),
    };
    const [{ alphaCutoff, alphaBlend, texture }] = (await readFiles(files)).materials;
    expect({ alphaCutoff, alphaBlend, alpha: texture?.image.pixels[3] ?? 255 }).toEqual({
      alphaBlend: false,
      alpha: 255,
      ...expected,
    });
  });

  test('its problems come together, each with its place', async () => {
    expect(await problemsOf(readMtl('Kd 200 30 30\nKe 0,5\nmap_Kd gone.png'))).toEqual([
      expect.stringMatching(/^m.mtl:2:1: Kd is far above 1/),
      expect.stringMatching(/^m.mtl:3:4: .*decimal comma/),
      expect.stringMatching(/^m.mtl:4:1: 1 texture is missing: "gone.png"/),
    ]);
  });
});

test("normals and UVs may be Microsoft's NaN", async () => {
  const { surfaces } = await readFiles({
    'm.obj': 'v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 1.#QNAN nan\nvn -1.#IND -1.#IND00 1.#INF\nf 1/1/1 2/1/1 3/1/1',
  });
  expect([...surfaces[0].mesh.normals.subarray(0, 3), ...surfaces[0].mesh.uvSets[0].subarray(0, 2)]).toEqual([
    0, 0, 1, 0, 1,
  ]);
});
