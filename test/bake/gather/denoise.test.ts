import { afterAll, expect, test } from 'vitest';
import { denoise } from '../../../dist/bake/gather/denoise.js';
import { jobs, NEIGHBOURS } from '../../../dist/compute/boundary.js';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { checkedKernel } from '../../support/checked-kernel.ts';
import { seededRandom } from '../../support/random.js';

const workers = new ThreadPool({ threads: 1 });
afterAll(() => workers.close());

const SIDE = 40;
const CELLS = Array.from({ length: SIDE * SIDE }, (_, cell) => [cell % SIDE, Math.floor(cell / SIDE)]);

/** A flat grid of unit cells, each a neighbour of the eight around it. */
async function gridOf(kernel) {
  const { arena } = kernel;
  const [centers, across, down] = [([x, y]) => [x, y, 0, 0], () => [1, 0, 0, 1], () => [0, 1, 0, 1]].map((vectorOf) =>
    arena.copy(Float32Array, CELLS.flatMap(vectorOf)),
  );
  const [counts, cells] = [1, NEIGHBOURS].map((size) => arena.array(Int32Array, size * CELLS.length));
  const [weights, fits] = [0, 1].map(() => arena.array(Float32Array, cells.length));
  CELLS.forEach(([x, y], cell) => {
    counts[cell] = 1;
    CELLS.forEach(([u, v], other) => {
      if (Math.hypot(u - x, v - y) > 1.5) return;
      const at = NEIGHBOURS * cell + (other === cell ? 0 : counts[cell]++);
      weights[at] = 0.5 ** ((u - x) ** 2 + (v - y) ** 2);
      cells[at] = other;
    });
  });
  const patches = { count: CELLS.length, centers };
  const neighbours = { counts, cells, weights, fits };
  const grid = { patches, shapes: { across, down }, neighbours };
  await jobs.weighNeighbours(kernel, CELLS.length, grid);
  return grid;
}

/** Each cell's relative error, after denoising a light whose relative noise is spread evenly within `noise`. */
async function errorsOf(light, noise) {
  const [kernel, random] = [checkedKernel(workers), seededRandom(1)];
  const draw = () => noise * (2 * random() - 1);
  const means = kernel.arena.copy(
    Float32Array,
    CELLS.flatMap(([x, y]) => [...Array(3).fill(light(x, y) * (1 + draw())), 3 * light(x, y) * draw()]),
  );
  await denoise(kernel, await gridOf(kernel), means);
  return CELLS.map(([x, y], cell) => Math.abs(means[4 * cell] / light(x, y) - 1));
}

test('noise on a slope falls by a third or more, and by a fifth at a border', async () => {
  const errors = await errorsOf((x, y) => 10 + x + y / 2, 0.1);
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  expect(mean(errors)).toBeLessThan(0.033);
  expect(mean(errors.slice(0, SIDE))).toBeLessThan(0.04);
});

test('a thin shadow that stands out from the noise is kept', async () => {
  const errors = await errorsOf((x) => (x === 20 ? 5 : 10), 0.02);
  expect(Math.max(...errors.filter((_, cell) => cell % SIDE === 20))).toBeLessThan(0.03);
});

test('light without noise is left as it is', async () => {
  expect(Math.max(...(await errorsOf((x, y) => 2 + Math.sin(x * y), 0)))).toBeLessThan(2 ** -23);
});

test('a dim wall beside far brighter, noisy light gets no dark ring', async () => {
  const [kernel, random] = [checkedKernel(workers), seededRandom(1)];
  const means = kernel.arena.copy(
    Float32Array,
    CELLS.flatMap(([x]) => (x < 5 ? [1000, 1000, 1000, 6000 * (random() - 0.5)] : [1, 1, 1, 0])),
  );
  await denoise(kernel, await gridOf(kernel), means);
  expect(Math.min(...CELLS.map((_, cell) => means[4 * cell]))).toBeGreaterThan(0.85);
});

test.each([
  ['dims a cell that one ray has dazzled', 299, 4],
  ['keeps one that many rays agree on', 20, 100],
])('a pass %s', async (_, noise, expected) => {
  const [kernel, middle] = [checkedKernel(workers), 20 * SIDE + 20];
  const [collected, virtual, gathered] = [0, 1, 2].map(() => kernel.arena.vectors(CELLS.length));
  collected.fill(1).set([100, 100, 100, noise], 4 * middle);
  const unsettled = kernel.arena.array(Float32Array, CELLS.length);
  const passing = { collected, virtual, gathered, radiosity: virtual, unsettled, tolerance: 0, faint: 1 };
  const patches = { colors: collected, gradedWeights: unsettled };
  await jobs.totalCell(kernel, CELLS.length, { ...(await gridOf(kernel)), patches, passing });
  expect(CELLS.map((_, cell) => gathered[4 * cell])).toEqual(
    CELLS.map((_, cell) => expect.closeTo(cell === middle ? expected : 1, 4)),
  );
});
