import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { releaseKernels } from '../../dist/compute/node/garbage.js';
import { withWorkers } from '../../dist/compute/node/thread-pool.js';
import { writeFiles } from '../support/scene-files.ts';

const file = writeFiles({
  'task.mjs': `import { threadId } from 'node:worker_threads';
    export const id = () => threadId;
    let last;
    export function compare(_, context) {
      const kept = context !== undefined && last?.deref() === context;
      last = context && new WeakRef(context);
      return [context?.name, kept];
    }
    export const remembers = () => last.deref() !== undefined;`,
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

test('a thread is sent a context only when it differs from that of its last task', async () => {
  await withWorkers({ threads: 1 }, async (workers) => {
    const [a, b] = [{ name: 'a' }, { name: 'b' }];
    const compare = (context) => workers.run({ ...plain, run: { name: 'compare' } }, 0, context);
    expect(await Promise.all([a, a, b, undefined, b, b].map(compare))).toEqual([
      ['a', false],
      ['a', true],
      ['b', false],
      [undefined, false],
      ['b', false],
      ['b', true],
    ]);
  });
});

test('releasing kernels frees the context that each thread kept', async () => {
  await withWorkers({ threads: 2 }, async (workers) => {
    const context = {};
    const onBoth = (name) => Promise.all([0, 1].map(() => workers.run({ ...plain, run: { name } }, 0, context)));
    await onBoth('compare');
    expect(await onBoth('remembers')).toEqual([true, true]);
    await releaseKernels(workers);
    expect(await onBoth('remembers')).toEqual([false, false]);
  });
});
