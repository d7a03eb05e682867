import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { createXsd } from '../../support/kiln-xsd.ts';
import { EXAMPLES, QUAD, writeFiles } from '../../support/scene-files.ts';

const XSD = fileURLToPath(new URL('../../../schema/kiln.xsd', import.meta.url));
const skip = !process.env.CI && spawnSync('xmllint', ['--version']).error !== undefined;
if (skip) console.warn('Skipping the XSD tests: xmllint is not installed (on Debian, it is in libxml2-utils).');

const lint = (file) => spawnSync('xmllint', ['--noout', '--nonet', '--schema', XSD, file], { encoding: 'utf8' });
const lintBody = (body) => lint(writeFiles({ 'scene.xml': `<scene>${body}</scene>` }));

test("the XSD is what the reader's table gives", async () => {
  await expect(createXsd()).toMatchFileSnapshot(XSD);
});

describe.skipIf(skip)('xmllint', () => {
  test.each(EXAMPLES)('accepts %s', (_, file) => {
    expect(lint(file).stderr).toBe(`${file} validates\n`);
  });

  test('accepts the spellings that the reader does', () => {
    const body = `
      <bake quality="High" indirect="FALSE" seed="7" tolerance="1e-3"/>
      <material id="a b" color=" #FFaa00 " emission=".5,+2, 1e3" two-sided="1">
      </material>
      <group scale="-1"><include src="x.xml"/><mesh src="m.obj"><part name="*" skip="true"/></mesh></group>
      <polygon points="0,0,0 1,0,0
        1,1,0"/>`;
    expect(lintBody(body).stderr).toMatch(/validates\n$/);
  });

  test.each([
    '<qaud/>',
    '<material id="a" colour="1"/>',
    '<material id="a" color="0,5"/>',
    '<material color="1"/>',
    '<sphere radius="-1"/>',
    '<sphere radius="NaN"/>',
    '<quad points="0 0 0, 1 0 0, 1 1 0"/>',
    '<bake quality="best"/>',
    `<mesh src="m.obj">${QUAD}</mesh>`,
    '<sky radiance="1">text</sky>',
  ])('rejects %s', (body) => {
    expect(lintBody(body).stderr).toMatch(/fails to validate/);
  });
});
