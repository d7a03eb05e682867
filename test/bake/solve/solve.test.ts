import { expect, test } from 'vitest';
import { bake } from '../../../dist/index.js';
import { bakeBody, level, tileDifference, tilesOf } from '../../support/baking.ts';
import { EXAMPLES, problemsOf } from '../../support/scene-files.ts';

const CORNELL = new Map(EXAMPLES).get('cornell.xml');
const SMALL = { texelSize: 0.02, tileSize: 0.08, tolerance: 1e-9, snapshots: true };

test('every solver reaches the solution of the direct one, and conjugate gradient soonest', async () => {
  const direct = await bake(CORNELL, { ...SMALL, solver: 'direct' });
  expect(direct.solve).toMatchObject({ converged: true, iterations: 1 });
  const iterations = [];
  for (const solver of ['cg', 'gauss-seidel', 'jacobi']) {
    const result = await bake(CORNELL, { ...SMALL, solver });
    expect(result.solve.converged).toBe(true);
    expect([...result.snapshots.at(-1)]).toEqual([...direct.snapshots.at(-1)].map((lux) => expect.closeTo(lux, 5)));
    expect(tileDifference(result, direct)).toBeLessThan(1e-4);
    iterations.push(result.solve.iterations);
  }
  expect(iterations).toEqual(iterations.toSorted((a, b) => a - b));
});

test('a solve that runs out of iterations says so', async () => {
  const { solve } = await bake(CORNELL, { ...SMALL, maxIterations: 2 });
  expect(solve).toMatchObject({ converged: false, iterations: 2 });
  expect(solve.residual).toBe(Math.max(...solve.history[2].residual));
});

test('the first estimate is uniform radiosity, which solves a furnace but for rounding', async () => {
  const { solve } = await bakeBody(
    '<material id="m" color="0.9 0.5 0" emission="1"/><room material="m" min="0 0 0" max="1 2 3"/>',
  );
  expect(Math.max(...solve.history[0].residual)).toBeLessThan(1e-5);
  expect(solve.history[0].residual[2]).toBe(0);
});

test('a sealed room stays exactly black beside sunlit ground', async () => {
  const result = await bakeBody(
    `<sun direction="0 -1 0.2" irradiance="1e5"/>${level([-4, 4], -1, [-4, 4])}<box min="2 -1 0" max="3 1 1"/><room id="vault" min="0 0 0" max="1 1 1"/>`,
  );
  expect(result.solve.iterations).toBeGreaterThan(0);
  expect(tilesOf(result, 'vault').every(({ lux }) => lux === 0)).toBe(true);
});

test('the direct solver refuses a large scene, and says what to change', async () => {
  const [message] = await problemsOf(bake(CORNELL, { solver: 'direct', tileSize: 0.01 }), 'LimitError');
  expect(message).toMatch(/direct solver takes 2000; use a tile size of/);
});
