import { expect, test } from 'vitest';
import { areaOf, near, png, problemsOf, readFiles } from '../../support/scene-files.ts';
import { createPly, SCAN_PLY } from './ply-files.ts';

const cases = ['ascii', 'binary_little_endian', 'binary_big_endian'].flatMap((format) =>
  ['\n', '\r\n', '\r'].map((end) => [format, end]),
);

test.each(cases)('%s with %j gives faces, normals, UVs and colours', async (format, lineEnd) => {
  const scene = await readFiles({ 'm.ply': createPly(format, lineEnd) });
  const { normals, uvSets, colors } = scene.surfaces[0].mesh;
  expect(areaOf(scene)).toBeCloseTo(3);
  expect([...normals.slice(0, 3), ...uvSets[0].slice(0, 2), ...colors.slice(0, 4)]).toEqual(
    near([0, 0, 1, 0.5, 0.75, 1, 0.21586, 0, 1]),
  );
  expect(scene.materials[0].color).toEqual([1, 1, 1]);
});

const text = createPly('ascii');

test('faces have their own textures, UVs and colours', async () => {
  const { surfaces, materials } = await readFiles({ 'm.ply': SCAN_PLY, 't.png': png([255, 0, 0, 255]) });
  expect(surfaces.map(({ material }) => materials[material].texture?.image.name)).toEqual(['t.png', undefined]);
  const [textured, painted] = surfaces.map(({ mesh }) => mesh);
  expect([[...textured.uvSets[0]], textured.colors]).toEqual([[0, 1, 0.5, 1, 0.5, 0.75], undefined]);
  expect([...painted.colors]).toEqual(near(Array(3).fill([0, 0.216, 1, 1]).flat(), 3));
});

test('a BOM and blank lines make no difference', async () => {
  expect(areaOf(await readFiles({ 'm.ply': `\ufeff${text.replaceAll('\n', '\n\n')}` }))).toBeCloseTo(3);
});

test.each([
  ['another kind of file', 'solid x', /not a PLY file/],
  ['a cut header', text.slice(0, text.indexOf('element face')), /no end_header/],
  ['cut text', text.slice(0, -4), /^m.ply:29:\d+: the file holds less than its header says/],
  ['cut binary data', createPly('binary_little_endian').subarray(0, -1), /^m.ply: the file holds less/],
  ['a false count', text.replace('vertex 6', 'vertex 2000000000'), /holds less/],
  ['an index out of range', text.replace(/5$/, '6'), /^m.ply:29:\d+: face 0 names vertex 6, but there are 6/],
  ['a short row', text.replace(' 128 0\n', ' 128\n'), /^m.ply:22:\d+: .*fewer numbers/],
  ['a long row', text.replace(' 128 0\n', ' 128 0 0\n'), /more numbers/],
  ['NaN', text.replace('\n2 1 0', '\n2 nan 0'), /vertex 0 .*not a finite number/],
  ['an unknown type', text.replace('float x', 'flaot x'), /did you mean "float"/],
  ['a point cloud', text.replace('face 1', 'face 0'), /no faces; points and lines cannot be lit/],
])('%s is an error', async (_, contents, message) => {
  expect(await problemsOf(readFiles({ 'm.ply': contents }))).toEqual([expect.stringMatching(message)]);
});
