// Each way in which a job could be given the wrong data.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { FIELDS, jobs } from '../../dist/compute/boundary.js';
import { Kernel } from '../../dist/compute/kernel.js';
import { ThreadPool } from '../../dist/compute/node/thread-pool.js';
import { checkedKernel } from '../support/checked-kernel.ts';
import { writeFiles } from '../support/scene-files.ts';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());
const kernel = checkedKernel(workers);
const { arena } = kernel;

/** A matrix of one entry, `factor`, times the vector 1 2 3 4. */
function productData(factor = 2, { arena } = kernel) {
  const [starts, ends, columns] = [[0, 1], [1], [0]].map((values) => arena.copy(Int32Array, values));
  return {
    rows: {
      starts,
      ends,
      columns,
      values: arena.copy(Float32Array, [factor]),
      tinted: 0,
      tints: columns,
    },
    collection: { radiosity: arena.copy(Float32Array, [1, 2, 3, 4]), irradiance: arena.vectors(1) },
  };
}

function multiplyWith(rows) {
  const data = productData();
  return jobs.collectRow(kernel, 1, { ...data, rows: { ...data.rows, ...rows } });
}

test('a job names what it reads and writes, through calls and parameters too', () => {
  const named = (places) =>
    places.map((place) => FIELDS[place]).map(([table, name, type]) => `${table}.${name}: ${type.name}`);
  expect(named(jobs.collectRow.writes)).toEqual(['collection.irradiance: Float32Array']);
  expect(named(jobs.collectRow.reads)).toEqual(
    expect.arrayContaining(['collection.radiosity: Float32Array', 'rows.tinted: Number']),
  );
  expect(named(jobs.collectRow.reads)).not.toContain('sky.rows: Number');
  expect(named(jobs.labelTiles.writes)).toEqual(['texels.links: Uint8Array', 'patches.ofTexel: Int32Array']);
  expect(named(jobs.castRays.reads)).toContain('vertices.uvs: Float32Array');
});

test('a missing or mistyped field fails the type check', async () => {
  const local = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
  const file = writeFiles({
    'use.mts': `import { type Data, jobs } from ${JSON.stringify(local('dist/compute/boundary.js'))};
      declare const runner: never, rows: Data['rows'], x: Float32Array, y: Float64Array;
      jobs.collectRow(runner, 1, { rows, collection: { radiosity: x, irradiance: x } });
      jobs.collectRow(runner, 1, { rows, collection: { radiosity: x } });
      jobs.collectRow(runner, 1, { rows, collection: { radiosity: x, irradiance: y } });
      jobs.collectRows(runner, 1, { rows, collection: { radiosity: x, irradiance: x } });`,
  });
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --lib es2024'.split(' ');
  const output = await new Promise((resolve) =>
    execFile(process.execPath, [local('node_modules/typescript/bin/tsc'), ...flags, file], (_, text) => resolve(text)),
  );
  expect([...output.matchAll(/use\.mts\((\d+),/g)].map(([, line]) => Number(line))).toEqual([4, 5, 6]);
});

test.each([
  ['a missing array', () => ({ values: undefined }), /collectRow: rows.values must be a Float32Array/],
  ['a missing number', () => ({ tinted: undefined }), /rows.tinted must be a Number/],
  ['an array of another type', () => ({ values: arena.array(Int32Array, 1) }), /must be a Float32Array/],
  ['an array outside the arena', () => ({ values: new Float32Array(1) }), /rows.values is not a live array/],
  ['an array of another arena', () => ({ values: checkedKernel(workers).arena.vectors(1) }), /not a live array/],
  ['a part of an array', () => ({ values: arena.vectors(1).subarray(1) }), /not a live array/],
  ['a freed array', async () => ({ values: await arena.scope(async () => arena.vectors(1)) }), /not a live array/],
  ['an index out of bounds', () => ({ columns: arena.copy(Int32Array, [1]) }), /collectRow: unreachable/],
  ['a negative index', () => ({ columns: arena.copy(Int32Array, [-1]) }), /collectRow: unreachable/],
])('%s is an error', async (_, makeRows, message) => {
  await expect(multiplyWith(await makeRows())).rejects.toThrow(message);
});

test('more jobs than threads may overlap, and each is run', async () => {
  const list = [1, 2, 3, 4, 5, 6, 7].map((factor) => productData(factor));
  await Promise.all(list.map((data) => jobs.collectRow(kernel, 1, data)));
  expect(list.map(({ collection }) => collection.irradiance[1])).toEqual([2, 4, 6, 8, 10, 12, 14]);
});

test('a job that fails gives back what it held, and leaves its thread fit for the next', async () => {
  const [good, bad] = [productData(), productData()];
  bad.rows.columns[0] = -1;
  for (let i = 0; i < 1100; i++) await expect(jobs.collectRow(kernel, 1, bad)).rejects.toThrow(/unreachable/);
  await jobs.collectRow(kernel, 1, good);
  expect(good.collection.irradiance[1]).toBe(4);
});

test('kernels that take turns on the same threads each work in their own arena', async () => {
  const other = checkedKernel(workers);
  const list = [kernel, other, kernel, other].map((runner, i) => [runner, productData(i + 1, runner)]);
  await Promise.all(list.map(([runner, data]) => jobs.collectRow(runner, 1, data)));
  expect(list.map(([, { collection }]) => collection.irradiance[1])).toEqual([2, 4, 6, 8]);
});

test('a thread that finds no scratch memory fails its job', async () => {
  const overbooked = { limit: 0, threads: 1, run: (...task) => workers.run(...task) };
  const other = new Kernel(overbooked, {});
  await expect(other.run({ name: 'job', reads: [], writes: [] }, 1, {})).rejects.toThrow(/job: more threads/);
});
