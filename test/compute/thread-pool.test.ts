import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { withWorkers } from '../../dist/compute/node/thread-pool.js';
import { writeFiles } from '../support/scene-files.ts';

const file = writeFiles({
  'task.mjs': "import { threadId } from 'node:worker_threads'; export const id = () => threadId;",
});
const plain = { url: pathToFileURL(file).href, run: { name: 'id' } };
const warm = { ...plain, staysWarm: true };

test('a task that stays warm waits for its thread, but several at once spread over all', async () => {
  await withWorkers({ threads: 3 }, async (workers) => {
    const first = await workers.run(warm);
    const [other, again] = await Promise.all([workers.run(plain), workers.run(warm)]);
    expect([other, again]).toEqual([first, first]);
    expect(new Set(await Promise.all([1, 2, 3].map(() => workers.run(warm)))).size).toBe(3);
  });
});

test('a task that fills in gives way to later ones, and each kind keeps its order', async () => {
  await withWorkers({ threads: 1 }, async (workers) => {
    const done = [];
    const filler = { ...plain, fillsIn: true };
    await Promise.all(
      [filler, filler, plain, filler, plain].map((task, i) => workers.run(task).then(() => done.push(i))),
    );
    expect(done).toEqual([0, 2, 4, 1, 3]);
  });
});
