import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { readScene } from '../../../dist/read/read-scene.js';
import {
  contentOf,
  problemsOf,
  QUAD,
  readBody,
  readFiles,
  TRIANGLE_OBJ,
  writeFiles,
} from '../../support/scene-files.ts';

test('numbers and words are read as meant, however they are spelt', async () => {
  const scene = (numbers, truth, word) =>
    readBody(`<quad points="${numbers}" lightmap="${truth}"/><point-light intensity="1" falloff="${word}"/>`).then(
      contentOf,
    );
  const clean = await scene('0 0 0, 2 0 0, 2 0.5 0.001, 0 0.5 0', 'true', 'linear');
  expect(await scene('\n 0,0,0  +2,0.,0\n\t2.0 .5 1e-3 ,0 5E-1 0, ', ' TRUE ', 'Linear')).toEqual(clean);
  expect(await scene('0 0 0,2 0 0,2 0.5 0.001,0 0.5 0', '1', 'LINEAR')).toEqual(clean);
});

test('names and ids stay the text that they are', async () => {
  const scene = await readFiles({
    's.xml': `<scene name="../../x"><material id="=1+1"/><material id="__proto__"/>
      <box id="&lt;script&gt; &amp;lt; &quot;" material="=1+1" min="0" max="1"/><box id="007" material="__proto__" min="0" max="1"/></scene>`,
  });
  expect(scene).toMatchObject({
    name: '../../x',
    surfaces: [{ id: '<script> &lt; "' }, { id: '007' }],
    materials: [{ id: '=1+1' }, { id: '__proto__' }],
  });
});

test.each([
  ['<material id="a" color="0,5"/>', /^2:18: color="0,5" .*decimal comma/],
  ['<material id="a" color="0,5 0,25 0,1"/>', /decimal comma/],
  ['<sphere radius="1,5"/>', /decimal comma/],
  ['<polygon points="0,5 0 0, 1,5 0 0, 1,5 1 0"/>', /decimal comma/],
  ['<sky radiance="1,000,000"/>', /decimal comma; .* 1000 for 1,000/],
  ['<material id="a" color="200 30 30"/>', /^2:18: .*from 0 to 1, or sRGB as #rrggbb/],
  ['<material id="a" color="#fff"/>', /six hex digits/],
  ['<material id="a" color="red"/>', /#rrggbb/],
  ['<material id="a" emission="-1"/>', /must not be negative/],
  ['<material id="a" mirror="0.6" transmission="0.5"/>', /^2:1: .*add up to more than 1/],
  ['<material id="a" ior="1.5"/>', /^2:18: .*add transmission/],
  ['<material id="a" translucency="0.5" two-sided="false"/>', /has two sides/],
  ['<point-light/>', /needs intensity/],
  ['<point-light intensity="1" direction="0 1 0"/>', /only a lamp with ies/],
  ['<qaud/>', /^2:1: unknown element "qaud"; did you mean "quad"\?/],
  ['<Sphere radius="1"/>', /did you mean "sphere"\?/],
  ['<material id="a" colour="1"/>', /^2:18: <material> has no attribute "colour"; did you mean "color"\?/],
  ['<sphere radus="1"/>', /did you mean "radius"\?/],
  ['<sphere/>', /^2:1: <sphere> needs radius/],
  [
    '<material id="plaster"/><sphere radius="1" material="plastr"/>',
    /^2:44: unknown material "plastr"; did you mean "plaster"\?/,
  ],
  ['<sphere id="a" radius="1"/>\n<disk id="a" radius="1"/>', /^3:7: the shape at scene.xml:2 already has the id "a"/],
  ['<material id="a"/><material id="a"/>', /already has the id "a"/],
  ['<bake seed="1"/>\n<bake seed="2"/>', /^3:1: .*second <bake>/],
  ['<sphere radius="NaN"/>', /^2:9: radius="NaN" .*not a finite number/],
  ['<sphere radius="Infinity"/>', /^2:9: .*not a finite number/],
  ['<sphere radius="1e999"/>', /too large/],
  ['<sphere radius="2m"/>', /"2m", which is not/],
  ['<sphere radius="-1"/>', /^2:9: radius="-1" must be above 0/],
  ['<sphere radius="1" scale="1 0 1"/>', /must not be 0/],
  ['<sphere radius="1" rotate="90"/>', /needs 3 numbers/],
  ['<sphere radius="1e9" scale="1e9"/>', /^2:1: .*too large or too small/],
  ['<box min="0 2 0" max="1 1 1"/>', /^2:6: min is above max in y/],
  ['<box min="0 0 0" max="1 0 0"/>', /no area/],
  ['<quad points="0 0 0, 1 0 0, 0 1 0, 1 1 0"/>', /^2:7: the quad's edges cross/],
  ['<quad points="0 0 0, 3 0 0, 0 1 0, 1 1 0"/>', /edges cross/],
  ['<polygon points="0 0 0, 3 0 0, 0 2 0, 1 3 0, 2 2 0"/>', /edges cross/],
  ['<quad points="0 0 0, 1 0 0, 1 1 0"/>', /needs 12 numbers, and has 9/],
  ['<sun direction="0 0 0" irradiance="1"/>', /^2:6: direction="0 0 0" is zero/],
  ['<spot-light intensity="1" inner-angle="50" outer-angle="40"/>', /above outer-angle/],
  ['<point-light intensity="1" falloff="linaer"/>', /did you mean "linear"/],
  ['<sky/>', /needs radiance/],
  ['<camera position="1 1 1" look-at="1 1 1"/>', /its own position/],
  ['<camera position="0 0 1" up="0 0 1"/>', /along the line of sight/],
  ['<part name="a"/>', /cannot be inside <scene>; put it directly in a <mesh>/],
  ['sphere radius="1"/>', /^1:1: <scene> holds the text "sphere/],
  ['<mesh src="tri.ob"/>', /^2:7: there is no file "tri.ob"; did you mean "tri.obj"\?/],
  ['<mesh src="scene.xml"/>', /does not read ".xml" meshes/],
  ['<mesh src="tri.obj"><part name="lef" skip="true"/></mesh>', /^2:27: .*"lef"; did you mean "leaf"\?/],
  ['<material id="a" texture="gone.png"/>', /^2:18: 1 texture is missing: "gone.png"/],
  ['<material id="a" texture="tri.obj"/>', /^2:18: cannot decode the image tri.obj/],
  ['<include src="file://elsewhere/x.xml"/>', /fetches nothing/],
  ['<sphere radius="1">', /not well-formed XML .*sphere/],
  ['<sphere radius="1" radius="2"/>', /^2:\d+: this is not well-formed XML/],
  ['<sphere radius=“1”/>', /^2:\d+: this is not well-formed XML/],
])('%s is an error', async (body, message) => {
  const problems = await problemsOf(readBody(`${body}\n${QUAD}`, { 'tri.obj': `o leaf\n${TRIANGLE_OBJ}` }));
  expect(problems.map((line) => line.replace(/^scene\.xml:/, ''))).toEqual([expect.stringMatching(message)]);
});

test('every problem comes at once, file by file and in order, with CRLF too', async () => {
  const body = [
    '<mesh src="bad.obj"/>',
    '<sphere radius="0" material="x" center="1 2"/>',
    '<qaud/>',
    '<include src="b.xml"/>',
  ];
  const files = { 'bad.obj': 'v 0 0 0\nf 1 2 3', 'b.xml': '<scene>\r\n\r\n <box\r\n  min="1" max="0"/></scene>' };
  const problems = await problemsOf(readBody(body.join('\r\n'), files));
  expect(problems.map((line) => line.split(': ')[0])).toEqual([
    ...['scene.xml:3:9', 'scene.xml:3:20', 'scene.xml:3:33', 'scene.xml:4:1'],
    ...['bad.obj:2:5', 'b.xml:4:3'],
  ]);
});

test('a flood of problems is cut short', async () => {
  const problems = await problemsOf(readBody('<qaud/>\n'.repeat(5000)));
  expect([problems.length, problems.at(-1)]).toEqual([201, expect.stringContaining('stopped after 200')]);
});

test.each([
  ['', /empty/],
  ['<!-- nothing -->', /XML|no element/],
  ['<scene>\n<box min="0" max="1"/>\n<box min="0 0', /^s.xml:3:\d+: .*check that the file is whole/],
  ['<scene>\n<box min="0" max="1"/>\n', /check that the file is whole/],
  [`<scene>${QUAD}</scene><sensor/>`, /outside the root/],
  ['<html/>', /root element is "html"/],
  ['<scene/>', /no surface to light/],
  [`<scene version="1">${QUAD}</scene>`, /remove the version/],
  [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2]), /not UTF-8 text/],
  [Buffer.from(`<scene name="caf\xe9">${QUAD}</scene>`, 'latin1'), /^s.xml:1:17: .*save the file as UTF-8/],
])('the file %j is an error', async (text, message) => {
  expect(await problemsOf(readFiles({ 's.xml': text }))).toEqual([expect.stringMatching(message)]);
});

test('a missing scene, a folder and a model of another format are errors that say so', async () => {
  const file = writeFiles({ 'house.fbx': 'Kaydara FBX Binary' });
  expect(await problemsOf(readScene(`${file}.xml`))).toEqual([expect.stringContaining('does not exist')]);
  expect(await problemsOf(readScene(dirname(file)))).toEqual([expect.stringContaining('not a file')]);
  expect(await problemsOf(readScene(file))).toEqual([expect.stringContaining('export the model as GLB')]);
});
