import { afterAll, expect, test } from 'vitest';
import { loadKernel } from '../../../dist/compute/node/load-kernel.js';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { buildWorld } from '../../../dist/compute/rays/bvh.js';
import { cast } from '../../../dist/compute/rays/rays.js';
import { normalize, subtract } from '../../../dist/model/geometry/vector.js';
import { MATERIAL_DEFAULTS } from '../../../dist/model/material.js';
import { level } from '../../support/baking.ts';
import { bruteForceHit } from '../../support/brute-force.js';
import { randomDirection, seededRandom } from '../../support/random.js';
import { listRays, randomTriangles, raysAtEdges } from '../../support/rays.ts';
import { readBody } from '../../support/scene-files.ts';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());

async function trace(kernel, world, job, list) {
  const rays = listRays(kernel, list);
  await cast(kernel, world, job, rays);
  return rays;
}

test.each([
  [1, 1, 1],
  [2, 5, 1],
  [3, 60, 1],
  [4, 900, 1],
  [5, 900, 0.03],
])('seed %i: rays through %i random triangles of width %d agree with brute force', async (seed, count, width) => {
  const random = seededRandom(seed);
  const mesh = randomTriangles(random, count, width);
  const kernel = await loadKernel(workers);
  const world = await buildWorld(kernel, [{ mesh, material: 0 }], [MATERIAL_DEFAULTS]);
  const along = [
    [1, 0, 0],
    [0, -1, 0],
    [0, 0, 1],
  ];
  const list = Array.from({ length: 600 }, (_, i) => [
    randomDirection(random).map((x) => x * random() * world.triangles.radius),
    along[i] ?? randomDirection(random),
    0.6,
  ]);
  const expected = list.map(([origin, direction]) => bruteForceHit(world, origin, direction));
  const endless = list.map(([origin, direction]) => [origin, direction]);
  // A ray that meets a pane leaves its wave, and is traced alone.
  const panes = await buildWorld(kernel, [{ mesh, material: 0 }], [{ ...MATERIAL_DEFAULTS, transmission: 1e-6 }]);
  for (const each of [world, panes]) {
    const nearest = await trace(kernel, each, 'castRays', endless);
    expect([...nearest.faces]).toEqual(expected.map(({ face }) => face));
    expect([...nearest.results]).toEqual(
      expected.map(({ distance }) => (distance < Infinity ? expect.closeTo(distance, 3) : distance)),
    );
  }
  const shadows = await trace(kernel, world, 'castShadowRays', list);
  expect([...shadows.results]).toEqual(expected.map(({ distance }) => Number(distance > 0.6)));
});

test('rays find the right sliver of a tilted fan, whose wedges have slabs along their sides', async () => {
  const [count, random] = [3000, seededRandom(6)];
  const at = (angle, radius) => [
    radius * Math.cos(angle),
    0.6 * radius * Math.sin(angle),
    0.8 * radius * Math.sin(angle),
  ];
  const rim = Array.from({ length: count }, (_, i) => at((2 * Math.PI * i) / count, 1));
  const indices = rim.flatMap((_, i) => [count, i, (i + 1) % count]);
  const mesh = {
    positions: Float64Array.from([...rim.flat(), 0, 0, 0]),
    indices: Uint32Array.from(indices),
    uvSets: [],
  };
  const kernel = await loadKernel(workers);
  const world = await buildWorld(kernel, [{ mesh, material: 0 }], [MATERIAL_DEFAULTS]);
  const list = rim.map((_, i) => {
    const origin = [random() - 0.5, 1, -1];
    return [origin, normalize(subtract(at((2 * Math.PI * (i + 0.5)) / count, 0.02 + 0.97 * random()), origin))];
  });
  const { faces } = await trace(kernel, world, 'castRays', list);
  expect([...faces].map((face) => face >> 1)).toEqual([...rim.keys()]);
});

test('no ray aimed at an edge or a corner slips out of a closed mesh', async () => {
  const scene = await readBody(
    '<sphere center="0 0 0" radius="1" scale="1 0.6 1.7" rotate="13 57 29"/>',
    {},
    { texelSize: 0.05 },
  );
  const kernel = await loadKernel(workers);
  const world = await buildWorld(kernel, scene.surfaces, scene.materials);
  const list = raysAtEdges(world, 60_000);
  expect((await trace(kernel, world, 'castRays', list)).faces.every((face) => face % 2 === 1)).toBe(true);
  expect((await trace(kernel, world, 'castShadowRays', list)).results.every((share) => share === 0)).toBe(true);
});

test.each([
  ['coincide pass what the more opaque one does', 0, 0.4],
  ['are a millimetre apart multiply', 0.001, 0.4 * 0.7],
])('panes of glass that %s', async (_, gap, share) => {
  const squares = [-1, -0.5, 0, 0.5].flatMap((x) =>
    [-1, -0.5, 0, 0.5].map((z) => level([x, x + 0.5], 0, [z, z + 0.5], 'material="dark"')),
  );
  const scene = await readBody(
    `<material id="dark" transmission="0.4"/><material id="pale" transmission="0.7"/>
     <group rotate="20 30 10">${squares.join('')}${level([-1, 1], gap, [-1, 1], 'material="pale"', true)}</group>`,
  );
  const kernel = await loadKernel(workers);
  const world = await buildWorld(kernel, scene.surfaces, scene.materials);
  const random = seededRandom(6);
  const list = Array.from({ length: 20_000 }, () => {
    const origin = randomDirection(random).map((x, axis) => 0.4 * x + (axis === 1 ? 2 : 0));
    const target = randomDirection(random).map((x) => 0.4 * x);
    return [origin, normalize(subtract(target, origin))];
  });
  const { results } = await trace(kernel, world, 'castShadowRays', list);
  expect(results.filter((passed) => Math.abs(passed - share) > 1e-6).length).toBe(0);
  const { faces } = await trace(kernel, world, 'castRays', list);
  expect(Math.abs(faces.filter((face) => face < 0).length / list.length - share)).toBeLessThan(0.01);
});
