import { expect, test } from 'vitest';
import { estimateBake } from '../../../dist/bake/estimate.js';
import { computeBake } from '../../../dist/bake/pipeline.js';
import { Stages } from '../../../dist/bake/stages.js';
import { withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { BLACK, level } from '../../support/baking.ts';
import { checkedKernel } from '../../support/checked-kernel.ts';
import { readBody } from '../../support/scene-files.ts';

/** The form factor from a point to a square of half side `half`, 2 m straight above it. */
function factorTo(half) {
  const side = half / Math.hypot(half, 2);
  return (4 / Math.PI) * side * Math.atan(side);
}

/** Over the cells of a small table under a skylight: their rays, the weight of all and of those to the sky, and how densely those lie at most. */
async function raysUnder(light) {
  const roof = [
    [
      [-3, -0.4],
      [-3, 3],
    ],
    [
      [0.4, 3],
      [-3, 3],
    ],
    [
      [-0.4, 0.4],
      [-3, -0.4],
    ],
    [
      [-0.4, 0.4],
      [0.4, 3],
    ],
  ];
  const walls = [
    '-3 0 -3, 3 0 -3, 3 2 -3, -3 2 -3',
    '3 0 3, -3 0 3, -3 2 3, 3 2 3',
    '-3 0 3, -3 0 -3, -3 2 -3, -3 2 3',
    '3 0 -3, 3 0 3, 3 2 3, 3 2 -3',
  ];
  const scene = await readBody(
    `<bake texel-size="0.1"/>${BLACK}${light}${level([-0.1, 0.1], 0, [-0.1, 0.1], 'material="black" texel-scale="40"')}
     ${roof.map(([xs, zs]) => level(xs, 2, zs, 'material="black"', true)).join('')}
     ${walls.map((points) => `<quad material="black" points="${points}"/>`).join('')}`,
  );
  const cache = {};
  const sized = { ...scene, settings: { ...scene.settings, tileSize: estimateBake(scene).tileSize } };
  await withWorkers({}, (workers) => computeBake(checkedKernel(workers), sized, {}, new Stages(), cache));
  const { patches, rows } = cache.cells.hits;
  const totals = { rays: 0, weight: 0, skyWeight: 0, density: 0 };
  for (let cell = 0; cell < patches.firstOfSurface[1]; cell++) {
    totals.rays += rows.starts[cell + 1] - rows.starts[cell];
    const entries = Array.from({ length: rows.ends[cell] - rows.starts[cell] }, (_, i) => rows.starts[cell] + i);
    const weights = entries.map((at) => Math.abs(rows.values[at]));
    totals.weight += weights.reduce((a, b) => a + b);
    const sky = weights.filter((_, i) => rows.columns[entries[i]] > patches.count);
    totals.skyWeight += sky.reduce((a, b) => a + b, 0);
    totals.density = Math.max(totals.density, 1 / Math.min(...sky));
  }
  return totals;
}

test('rays crowd toward a bright opening, and their weights undo that', async () => {
  const { rays, weight, skyWeight, density } = await raysUnder('<sky radiance="100"/>');
  expect(weight / rays).toBeCloseTo(1, 4);
  expect(skyWeight / rays / factorTo(0.4)).toBeCloseTo(1, 1);
  expect(density).toBeGreaterThan(3);
});

test('with nothing bright to aim at, every ray counts alike', async () => {
  const { rays, weight, density } = await raysUnder('<sun direction="0 -1 0" irradiance="1"/>');
  expect([weight, density]).toEqual([rays, 1]);
});
