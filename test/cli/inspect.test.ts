import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { fixtureBake } from '../support/bake-fixture.ts';
import { runKiln } from '../support/run-kiln.js';
import { useStore } from '../support/stored-bakes.ts';

const { save } = useStore();
let folder;
beforeAll(async () => {
  folder = await save(fixtureBake());
});

test('plots a bake, without colour in a pipe', async () => {
  const { status, stdout } = await runKiln(['inspect', folder]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/red +green +blue/);
  expect(stdout).toMatch(/Iterations +7\n/);
  expect(stdout).not.toContain('\u001b');
});

test('--json gives an object for one folder, and a list for several', async () => {
  const [one, two] = await Promise.all([
    runKiln(['inspect', '--json', folder]),
    runKiln(['inspect', folder, folder, '--json']),
  ]);
  const analysis = JSON.parse(one.stdout);
  expect(analysis).toMatchObject({ folder, solve: { iterations: 7 }, matrix: { size: 24 }, advice: [] });
  expect(JSON.parse(two.stdout)).toEqual([analysis, analysis]);
});

test('a missing folder is named, and nothing is printed', async () => {
  const missing = join(folder, 'missing');
  const result = await runKiln(['inspect', folder, missing]);
  expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(`${missing}: `) });
});
