import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { normalizeArguments } from '../../dist/cli/arguments.js';
import { fixtureBake, fixtureIrradiance } from '../support/bake-fixture.ts';
import { runKiln } from '../support/run-kiln.js';
import { contentsOf, readLightmap, useStore } from '../support/stored-bakes.ts';

const { newFolder, save } = useStore();

describe('usage', () => {
  test("help lists every command, and the version is the package's", async () => {
    const [help, version] = await Promise.all([runKiln(['--help']), runKiln(['--version'])]);
    expect(help.stdout.match(/(?<=^ {2})\w+(?= \[options)/gm)).toEqual([
      'bake',
      'check',
      'inspect',
      'pack',
      'preview',
      'relight',
      'view',
    ]);
    expect(version.stdout.trim()).toBe(
      JSON.parse(readFileSync(new URL('../../package.json', import.meta.url))).version,
    );
  });

  test.concurrent.each([
    ['', /name a command/],
    ['bak a.xml', /Did you mean bake/],
    ['bake a.xml --texelsize 1', /unknown option '--texelsize'.*--texel-size/s],
    ['bake a.xml b.xml', /too many arguments/],
    ['bake a.xml --out --quiet', /--out needs a value/],
    ['pack a', /--out <file>' not specified/],
    ['bake a.xml --texel-size 0,5', /with a point, not a comma/],
    ['bake a.xml --threads 0', /threads must be a whole number/],
    ['bake a.xml --quality best', /one of draft, medium, high/],
    ['preview a --out b.jpg', /a .png or an .exr/],
    ['relight a --out b --set lamps', /GROUP=FACTOR/],
  ])('"kiln %s" is bad usage', async (line, message) => {
    expect(await runKiln(line.split(' ').filter(Boolean))).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test('a list after --set, and a scene after --probes, are read as meant', () => {
    expect(normalizeArguments('--set a=1 b=2 out --probes a.xml --probes 0.5'.split(' ')).join(' ')).toBe(
      '--set a=1 --set b=2 out a.xml --probes --probes 0.5',
    );
  });
});

describe('on a stored bake', () => {
  let folder;
  beforeAll(async () => {
    folder = await save(fixtureBake({ groups: { lamps: fixtureIrradiance, sun: () => [10, 10, 10] } }));
  });

  test('preview adds a new picture, and changes no file of the bake', async () => {
    const before = contentsOf(folder);
    const flags = ['--position', '-0.5 1 2', '--width', '40', '--exposure', '-1', '--mode', 'Tiles'];
    expect(await runKiln(['preview', folder, ...flags])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('view-1.png'),
    });
    expect(PNG.sync.read(readFileSync(join(folder, 'view-1.png')))).toMatchObject({ width: 40, height: 30 });
    const refused = await runKiln(['preview', folder, '--out', join(folder, 'lightmap-0.exr')]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('part of a bake') });
    expect(contentsOf(folder)).toEqual({ ...before, 'view-1.png': expect.any(String) });
  });

  test('relight writes a whole bake at the same exposure, which can be relit', async () => {
    const [dim, again] = [newFolder(), newFolder()];
    expect(
      await runKiln(['relight', folder, '--out', dim, '--set', 'lamps=0.5', '--set', 'sun=1,0.5,0', '-q']),
    ).toEqual({ status: 0, stdout: '', stderr: '' });
    await runKiln(['relight', dim, '--out', again, '--set', 'lamps=0']);
    expect([dim, again].map((out) => readLightmap(out).sensors[0].irradiance)).toEqual([
      [110, 90, 75],
      [10, 5, 0],
    ]);
    expect(readLightmap(again).exposure).toBe(readLightmap(folder).exposure);
  });

  test('relight does not write over its input', async () => {
    const result = await runKiln(['relight', folder, '--out', `${folder}/.`, '--set', 'lamps=0']);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('choose another output folder') });
  });
});
