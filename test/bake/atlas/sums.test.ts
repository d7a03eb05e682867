// The sorts, sums and unions that threads share, against plain loops.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { groupBy } from '../../../dist/bake/atlas/groups.js';
import { sumVectors } from '../../../dist/bake/atlas/sums.js';
import { findComponents } from '../../../dist/bake/atlas/topology.js';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { checkedKernel } from '../../support/checked-kernel.ts';
import { seededRandom } from '../../support/random.js';

const workers = new ThreadPool({ threads: 3 });
const kernel = checkedKernel(workers);
const { arena } = kernel;
afterAll(() => workers.close());

test('groups hold their own items, in order', async () => {
  const property = fc.asyncProperty(fc.array(fc.integer({ min: -1, max: 4 }), { maxLength: 40 }), async (groupOf) => {
    const { first, members } = await groupBy(kernel, arena.copy(Int32Array, groupOf), 5);
    for (let group = 0; group < 5; group++) {
      const items = [...groupOf.keys()].filter((item) => groupOf[item] === group);
      expect([...members.subarray(first[group], first[group + 1])]).toEqual(items);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  [0, 0],
  [7, 8],
  [100, 10_000],
])('vectors %i up to %i add up, with and without weights', async (start, end) => {
  const random = seededRandom(1);
  const [vectors, weights] = [40_000, 10_000].map((length) => arena.copy(Float32Array, Array.from({ length }, random)));
  for (const given of [weights, undefined]) {
    const expected = [0, 0, 0];
    for (let i = start; i < end; i++) for (const k of [0, 1, 2]) expected[k] += (given?.[i] ?? 1) * vectors[4 * i + k];
    expect(await sumVectors(kernel, vectors, [start, end], given)).toEqual(
      expected.map((sum) => expect.closeTo(sum, 8)),
    );
  }
});

test('threads that join shuffled strips at once find each strip whole, numbered by its first triangle', async () => {
  const random = seededRandom(2);
  const [strips, length] = [7, 5000];
  const faces = Array.from({ length: strips * (length - 2) }, (_, i) => ({
    strip: i % strips,
    first: i,
    key: random(),
  }));
  faces.sort((a, b) => a.key - b.key);
  const positions = Array.from({ length: strips * length }, (_, i) => [i, i % 2, 0, 0]).flat();
  const corners = faces.flatMap(({ first }) => [first, first + strips, first + 2 * strips]);
  const { count, ofTriangle } = await findComponents(kernel, {
    vertices: { positions: arena.copy(Float32Array, positions) },
    triangles: {
      count: faces.length,
      radius: strips * length,
      indices: arena.copy(Int32Array, corners),
      surface: arena.array(Int32Array, faces.length),
    },
    units: { ofSurface: arena.array(Int32Array, 1) },
  });
  const order = [...new Set(faces.map(({ strip }) => strip))];
  expect(count).toBe(strips);
  expect([...ofTriangle]).toEqual(faces.map(({ strip }) => order.indexOf(strip)));
});
