import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { fixtureBake } from '../support/bake-fixture.ts';
import { startKiln } from '../support/run-kiln.js';
import { useStore } from '../support/stored-bakes.ts';

const { save } = useStore();

test('prints its address, serves there, and ends on Ctrl-C with a page open', async () => {
  const { child, output, ended } = startKiln(['view', await save(fixtureBake())]);
  onTestFinished(() => child.kill());
  await once(child.stdout, 'data');
  const url = output.stdout.trim();
  expect(await (await fetch(url)).text()).toContain('Kiln viewer');
  await fetch(`${url}versions`);
  child.kill('SIGINT');
  expect((await ended).status).toBe(0);
});
