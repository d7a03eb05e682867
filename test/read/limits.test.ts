import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../dist/model/limits.js';
import { readScene } from '../../dist/read/read-scene.js';
import { problemsOf, QUAD, readBody, readFiles, TRIANGLE_OBJ, writeFiles } from '../support/scene-files.ts';

const refusal = async (reading) => (await problemsOf(reading, 'LimitError')).join('\n');

/** Files 0.xml, 1.xml and on, each of which includes the next `copies` times. The last holds `leaf`. */
function includeChain(length, copies, leaf, mitsuba = false) {
  const scene = (body) => `<scene${mitsuba ? ' version="3.0.0"' : ''}>${body}</scene>`;
  const include = (i) => `<include ${mitsuba ? 'filename' : 'src'}="${i}.xml"/>`.repeat(copies);
  return Object.fromEntries(
    Array.from({ length: length + 1 }, (_, i) => [`${i}.xml`, scene(i < length ? include(i + 1) : leaf)]),
  );
}

test.each([false, true])('an include cycle is refused (Mitsuba: %s)', async (mitsuba) => {
  const files = includeChain(2, 1, `<include ${mitsuba ? 'filename' : 'src'}="./1.xml"/>`, mitsuba);
  expect(await problemsOf(readFiles(files))).toEqual([
    expect.stringMatching(/^2.xml:1:\d+: .*cycle \(1.xml -> 2.xml -> 1.xml\)/),
  ]);
});

test.each([false, true])('includes that multiply, or run too deep, are refused (Mitsuba: %s)', async (mitsuba) => {
  expect(await refusal(readFiles(includeChain(9, 10, '', mitsuba)))).toMatch(/more than 10,000 includes/);
  expect(await refusal(readFiles(includeChain(120, 1, '', mitsuba)))).toMatch(/more than 100 levels/);
});

test('entities are not expanded, nor fetched', async () => {
  const laughs = Array.from({ length: 9 }, (_, i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`).join('');
  for (const entities of [`<!ENTITY e0 "ha">${laughs}`, '<!ENTITY e9 SYSTEM "name.txt">']) {
    const files = { 's.xml': `<!DOCTYPE scene [${entities}]><scene name="&e9;">${QUAD}</scene>`, 'name.txt': 'x' };
    expect(await problemsOf(readFiles(files))).toEqual([expect.stringContaining('declares entities')]);
  }
});

test('nesting is read up to the limit, and refused past it', async () => {
  const nested = (groups) => readBody('<group>'.repeat(groups) + QUAD + '</group>'.repeat(groups));
  expect((await nested(LIMITS.nesting - 2)).surfaces).toHaveLength(1);
  expect(await refusal(nested(LIMITS.nesting - 1))).toMatch(/100 levels of nesting; flatten/);
  expect(await refusal(nested(100_000))).toMatch(/100 levels of nesting; flatten/);
});

test.each([
  ['s.xml', LIMITS.xmlBytes],
  ['s.obj', LIMITS.fileBytes],
  ['s.ply', LIMITS.fileBytes],
])('%s is refused by its size', async (name, limit) => {
  const file = writeFiles({ [name]: '' });
  truncateSync(file, limit + 1);
  expect(await refusal(readScene(file))).toMatch(/is over \d+ MB; split or shrink it/);
});

test('a photometric file is refused by its size', async () => {
  const file = writeFiles({ 's.xml': `<scene>${QUAD}<point-light ies="a.ies"/></scene>`, 'a.ies': '' });
  truncateSync(file.replace(/s.xml$/, 'a.ies'), LIMITS.iesBytes + 1);
  expect(await refusal(readScene(file))).toMatch(/is over 8 MB/);
});

test.each([
  ['triangles', '<mesh src="m.obj"/>'],
  ['lights', '<sky radiance="1"/>'.repeat(200)],
  ['sensors', '<sensor/>'.repeat(200)],
  ['elements', '<group/>'.repeat(1000)],
])('%s are counted before repeats are written out', async (what, leaf) => {
  const files = { ...includeChain(3, 10, leaf), 'm.obj': TRIANGLE_OBJ + 'f 1 2 3\n'.repeat(10_000) };
  expect(await refusal(readFiles(files))).toMatch(new RegExp(`^\\d.xml:1:\\d+: there are more than [\\d,]+ ${what}`));
});

test('triangles are counted before curves are cut', async () => {
  const spheres = readBody('<sphere radius="1"/>'.repeat(200), {}, { texelSize: 0.001 });
  expect(await refusal(spheres)).toMatch(/10,000,000 triangles; use a larger texel size/);
});

test('Mitsuba instances are counted before they are written out', async () => {
  const instances = (i) => `<shape type="instance"><ref id="g${i}"/></shape>`.repeat(10);
  const groups = Array.from({ length: 9 }, (_, i) => `<shape type="shapegroup" id="g${i + 1}">${instances(i)}</shape>`);
  const text = `<scene version="3.0.0"><shape type="shapegroup" id="g0"><shape type="sphere"/></shape>${groups.join('')}${instances(9)}</scene>`;
  expect(await refusal(readFiles({ 's.xml': text }))).toMatch(/more than 10,000,000 triangles/);
});

test('a face with too many corners is refused', async () => {
  const text = `${TRIANGLE_OBJ}f${' 1 2'.repeat(LIMITS.corners)}`;
  expect(await refusal(readFiles({ 'm.obj': text }))).toMatch(/^m.obj:5:1: .*corners in one face/);
});

test('a long XML file is read, and checked, as a short one is', async () => {
  const padding = `<!-- ${'x'.repeat(2 ** 21)} -->\n`;
  expect((await readBody(padding + QUAD)).surfaces[0].place.line).toBe(3);
  expect(await problemsOf(readBody(`${padding}<box a></box>`))).toEqual([
    expect.stringMatching(/^scene.xml:3:.*well-formed/),
  ]);
});

test('a PLY file is refused by its header', async () => {
  const text = 'ply\nformat ascii 1.0\nelement face 20000000\nproperty list uchar int vertex_indices\nend_header\n';
  expect(await refusal(readFiles({ 'm.ply': text }))).toMatch(/10,000,000 triangles; simplify/);
});

test('light groups and the size of a preview are limited', async () => {
  const skies = Array.from({ length: LIMITS.lightGroups + 1 }, (_, i) => `<sky radiance="1" light-group="${i}"/>`);
  expect(await refusal(readBody(QUAD + skies.join('')))).toMatch(/more than 32 light groups/);
  expect(await refusal(readBody(`${QUAD}<camera position="1" width="20000" height="20000"/>`))).toMatch(
    /smaller width and height/,
  );
});
