import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Gpu } from '../../../dist/compute/gpu/gpu.js';
import { cutParts, Pace } from '../../../dist/compute/gpu/parts.js';
import { loadKernel } from '../../../dist/compute/node/load-kernel.js';
import { openGpu, requestDevice } from '../../../dist/compute/node/open-gpu.js';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { buildWorld } from '../../../dist/compute/rays/bvh.js';
import { MATERIAL_DEFAULTS } from '../../../dist/model/material.js';
import { bruteForceHit } from '../../support/brute-force.js';
import { randomDirection, seededRandom } from '../../support/random.js';
import { listRays, randomTriangles, raysAtEdges } from '../../support/rays.ts';
import { readBody } from '../../support/scene-files.ts';
import { describeOnGpu } from '../../support/swiftshader.ts';

test("parts cover every item, within a device's limits", () => {
  const random = seededRandom(1);
  const starts = new Int32Array(5001);
  for (let item = 0; item < 5000; item++) starts[item + 1] = starts[item] + (item === 70 ? 9000 : random() ** 9 * 400);
  const limits = {
    maxBufferSize: 160_000,
    maxStorageBufferBindingSize: 2 ** 30,
    maxComputeWorkgroupsPerDimension: 150,
  };
  const parts = cutParts({ limits }, starts, [{ eachItem: 4 }]);
  expect([0, ...parts.map(({ end }) => end)]).toEqual([...parts.map(({ item }) => item), 5000]);
  expect(Math.max(...parts.map(({ item, end }) => end - item))).toBe(150);
  expect(parts.filter(({ item, end }) => starts[end] - starts[item] > 5000)).toEqual([{ item: 70, end: 71 }]);
});

test('dispatches grow on a fast device, and shrink on a slow one', () => {
  const pace = new Pace();
  const settle = (raysAMillisecond) => {
    for (let i = 0; i < 5; i++) pace.learn(pace.rays, pace.rays / raysAMillisecond);
    return pace.rays;
  };
  expect([1e6, 1000, 1].map(settle)).toEqual([2 ** 22, 60_000, 2048]);
});

describeOnGpu('rays on the GPU', () => {
  const stop = new AbortController();
  let [workers, kernel, gpu] = [];
  beforeAll(async () => {
    workers = new ThreadPool({ threads: 1 });
    [kernel, gpu] = [await loadKernel(workers), await openGpu(stop.signal)];
  });
  afterAll(() => Promise.all([gpu?.close(), workers.close()]));

  async function trace(device, world, list, onProgress) {
    const rays = listRays(
      kernel,
      list.map(([origin, direction]) => [origin, direction, 1e9]),
    );
    const starts = Int32Array.from({ length: list.length + 1 }, (_, i) => i);
    await (await device.trace('queries', { ...world, rays, random: { seed: 0 } }, { starts, onProgress })).read();
    return rays;
  }

  async function soup(seed, count, width) {
    const random = seededRandom(seed);
    const mesh = randomTriangles(random, count, width);
    const world = await buildWorld(kernel, [{ mesh, material: 0 }], [MATERIAL_DEFAULTS]);
    const list = Array.from({ length: 500 }, (_, i) => [
      randomDirection(random).map((x) => x * random() * world.triangles.radius),
      i < 6 ? [0, 1, 2].map((axis) => (axis === i >> 1 ? (-1) ** i : 0)) : randomDirection(random),
    ]);
    return [world, list];
  }

  async function expectBruteForce(device, world, list) {
    const expected = list.map(([origin, direction]) => bruteForceHit(world, origin, direction));
    const { faces, results } = await trace(device, world, list);
    expect([...faces]).toEqual(expected.map(({ face }) => face));
    for (const [i, { face, distance }] of expected.entries())
      if (face >= 0) expect(results[i]).toBeCloseTo(distance, 3);
  }

  /** A device that says it has these limits. */
  async function limited(limits) {
    const device = await requestDevice();
    const value = { maxBufferSize: 2 ** 28, maxStorageBuffersPerShaderStage: 8, maxComputeWorkgroupsPerDimension: 50 };
    return new Gpu(Object.defineProperty(device, 'limits', { value: { ...value, ...limits } }));
  }

  test.each([
    [1, 1, 1],
    [3, 60, 1],
    [4, 900, 1],
    [5, 900, 0.03],
  ])('seed %i: through %i random triangles of width %d, they agree with brute force', async (seed, count, width) => {
    await expectBruteForce(gpu, ...(await soup(seed, count, width)));
  });

  test('none that is aimed at an edge or a corner slips out of a closed mesh', async () => {
    const sphere = '<sphere center="0 0 0" radius="1" scale="1 0.6 1.7" rotate="13 57 29"/>';
    const scene = await readBody(sphere, {}, { texelSize: 0.05 });
    const world = await buildWorld(kernel, scene.surfaces, scene.materials);
    const { faces } = await trace(gpu, world, raysAtEdges(world, 60_000));
    expect(faces.filter((face) => face % 2 !== 1).length).toBe(0);
  });

  test('a scene is spread over the buffers of a small device, and refused if they cannot hold it', async () => {
    const [world, list] = await soup(6, 300, 1);
    const [small, tiny] = await Promise.all(
      [40_000, 4000].map((size) => limited({ maxStorageBufferBindingSize: size })),
    );
    await expectBruteForce(small, world, list);
    await expect(trace(tiny, world, list)).rejects.toMatchObject({
      name: 'DeviceError',
      message: expect.stringMatching(/the scene needs \d+ MB on the GPU.*--device cpu/),
    });
    for (const device of [small, tiny]) device.close();
  });

  test('a device that is lost at work gives a clear error', async () => {
    const [world, list] = await soup(7, 60, 1);
    const device = await requestDevice();
    const many = Array(20).fill(list).flat();
    await expect(trace(new Gpu(device), world, many, () => device.destroy())).rejects.toMatchObject({
      name: 'DeviceError',
      message: expect.stringMatching(/the GPU "swiftshader.*" was lost.*--device cpu/),
    });
  });

  test('a signal stops it after the dispatches in hand', async () => {
    const [world, list] = await soup(7, 60, 1);
    const onProgress = vi.fn(() => stop.abort('enough'));
    await expect(trace(gpu, world, Array(100).fill(list).flat(), onProgress)).rejects.toBe('enough');
    expect(onProgress.mock.calls.length).toBeLessThanOrEqual(2);
  });
});
