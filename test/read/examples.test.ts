import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readScene } from '../../dist/read/read-scene.js';
import { contentOf, EXAMPLES, readFiles } from '../support/scene-files.ts';

const declare = (text, encoding) => text.replace('encoding="UTF-8"', `encoding="${encoding}"`);
const utf16 = (text) => Buffer.from(`\ufeff${declare(text, 'UTF-16')}`, 'utf16le');

const SAVES = {
  'with a BOM': (text) => `\ufeff${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'as UTF-16': utf16,
  'as big-endian UTF-16': (text) => utf16(text).swap16(),
  'as UTF-16 that still declares UTF-8': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'as declared Latin-1': (text) => Buffer.from(declare(text, 'ISO-8859-1'), 'latin1'),
  'with character references': (text) => text.replaceAll('é', '&#233;'),
  'with accents as two code points': (text) => text.normalize('NFD'),
  'with no declaration': (text) => text.replace(/<\?xml.*\n/, ''),
  'with a blank line first': (text) => `\n  ${text}`,
  'with tabs and single quotes': (text) => text.replaceAll('  ', '\t').replaceAll('"', "'"),
  'with a DOCTYPE': (text) => text.replace('<scene', '<!DOCTYPE scene SYSTEM "no-such-file.dtd">\n<scene'),
  'with a default namespace': (text) => text.replace('<scene', '<scene xmlns="urn:example:kiln"'),
  'with comments and CDATA': (text) =>
    text.replace('<camera', '<!-- <qaud/> --><![CDATA[ <qaud/> ]]><?note x?><camera'),
};

describe.each(EXAMPLES)('%s', (name, file) => {
  const accented = readFileSync(file, 'utf8').replace(/(<scene name|id|material)="/g, '$&café ');
  const beside = readdirSync(dirname(file))
    .filter((other) => !other.endsWith('.xml'))
    .map((other) => [`mes scènes/${other}`, readFileSync(file.replace(name, other))]);
  const read = async (bytes) =>
    contentOf(
      await readFiles({ [`mes scènes/été 1 ${name}`]: bytes, ...Object.fromEntries(beside) }, { texelSize: 10 }),
    );

  test('is lit, has a camera, and gives no warning', async () => {
    const scene = await readScene(file);
    expect(scene.name).toBe(name.replace('.xml', ''));
    expect(scene.cameras).toHaveLength(1);
    expect(scene.lights.length > 0 || scene.materials.some(({ emission }) => emission[0] > 0)).toBe(true);
    expect(scene.warnings).toEqual([]);
  });

  test.each(Object.keys(SAVES))('is the same when saved %s', async (how) => {
    const [clean, saved] = await Promise.all([read(accented), read(SAVES[how](accented))]);
    expect(clean.name).toMatch(/^café /);
    expect(JSON.stringify(saved)).toBe(JSON.stringify(clean));
  });
});
