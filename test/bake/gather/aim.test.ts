import { expect, test } from 'vitest';
import { BLACK, level } from '../../support/baking.ts';
import { withCells } from '../../support/cells.ts';

const SIDE = 0.4 / Math.hypot(0.4, 2);
/** From a point to a square 0.8 m across, 2 m straight above it. */
const FORM_FACTOR = (4 / Math.PI) * SIDE * Math.atan(SIDE);

/** For each cell of a small table under a skylight: its rays, and their weight in all and toward the sky. */
async function cellsUnder(light) {
  const roof = (xs, zs) => level(xs, 2, zs, 'material="black"', true);
  const wall = (turn) => `<quad material="black" points="-3 0 -3, 3 0 -3, 3 2 -3, -3 2 -3" rotate="0 ${turn} 0"/>`;
  const body = `<bake texel-size="0.1"/>${BLACK}${light}${level([-0.05, 0.05], 0, [-0.05, 0.05], 'material="black" texel-scale="160"')}
     ${roof([-3, -0.4], [-3, 3]) + roof([0.4, 3], [-3, 3]) + roof([-0.4, 0.4], [-3, -0.4]) + roof([-0.4, 0.4], [0.4, 3])}
     ${[0, 90, 180, 270].map(wall).join('')}`;
  const { patches, rows } = await withCells(body, (_, __, { hits }) => hits);
  return Array.from({ length: patches.firstOfSurface[1] }, (_, cell) => {
    const counts = { rays: rows.starts[cell + 1] - rows.starts[cell], all: 0, sky: 0 };
    for (let at = rows.starts[cell]; at < rows.ends[cell]; at++) {
      counts.all += Math.abs(rows.values[at]);
      if (rows.columns[at] > patches.count) counts.sky += Math.abs(rows.values[at]);
    }
    return counts;
  });
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;

test('rays crowd toward a bright opening, and their weights undo that', async () => {
  const cells = await cellsUnder('<sky radiance="100"/>');
  for (const { rays, all } of cells) expect(all / rays).toBeCloseTo(1, 4);
  expect(mean(cells.map(({ rays, sky }) => sky / rays / FORM_FACTOR))).toBeCloseTo(1, 2);
  // Even rays would each weigh 1.
  expect(cells.filter(({ sky }) => !Number.isInteger(sky)).length).toBeGreaterThan(0.9 * cells.length);
});

test('with nothing bright to aim at, every ray counts alike', async () => {
  const cells = await cellsUnder('<sun direction="0 -1 0" irradiance="1"/>');
  expect(cells.every(({ rays, all, sky }) => all === rays && Number.isInteger(sky))).toBe(true);
});
