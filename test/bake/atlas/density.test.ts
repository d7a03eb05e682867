// Where no texel size is given, it varies over the scene.
import { describe, expect, test } from 'vitest';
import { adaptLayout } from '../../../dist/api/reuse.js';
import { layOut } from '../../../dist/bake/layout.js';
import { Stages } from '../../../dist/bake/stages.js';
import { loadKernel } from '../../../dist/compute/node/load-kernel.js';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { bake, readScene } from '../../../dist/index.js';
import { add, scale } from '../../../dist/model/geometry/vector.js';
import {
  BLACK,
  bakeBody,
  level,
  relativeGap,
  sampler,
  steps,
  texelSizeOf,
  tilesOf,
  trianglesOf,
} from '../../support/baking.ts';
import { writeFiles } from '../../support/scene-files.ts';

const DRAFT = { quality: 'draft' };
const DAYLIGHT = '<sun direction="0.2 -0.7 0.7" irradiance="80000"/><sky radiance="4000"/>';
/** A room of 4 by 2.6 by 4 m, with a window toward -Z. */
const WALLS = [
  [-0.2, -0.2, -0.2, 4.2, 0, 4.2],
  [-0.2, 2.6, -0.2, 4.2, 2.8, 4.2],
  [-0.2, 0, 0, 0, 2.6, 4],
  [4, 0, 0, 4.2, 2.6, 4],
  [-0.2, 0, 4, 4.2, 2.6, 4.2],
  [-0.2, 0, -0.2, 1.2, 2.6, 0],
  [2.8, 0, -0.2, 4.2, 2.6, 0],
  [1.2, 0, -0.2, 2.8, 0.9, 0],
  [1.2, 2.1, -0.2, 2.8, 2.6, 0],
];
const HOUSE = WALLS.map((box) => `<box min="${box.slice(0, 3).join(' ')}" max="${box.slice(3).join(' ')}"/>`).join('');

/** The house and 2 km of hills around it, as one mesh. */
function estate() {
  const quads = WALLS.flatMap((box) =>
    ['0462', '1375', '0154', '2673', '0231', '4576'].map((face) =>
      [...face].map((corner) => [0, 1, 2].map((axis) => box[axis + 3 * ((corner >> axis) & 1)])),
    ),
  );
  const ground = (i, j) => {
    const [x, z] = [50 * i - 725, 50 * j - 1225];
    return [
      x,
      -0.1 + Math.min(1, Math.max(0, Math.hypot(x, z) - 60) / 200) * 30 * Math.sin(x / 90) * Math.cos(z / 130),
      z,
    ];
  };
  for (let i = 0; i < 40; i++) {
    for (let j = 0; j < 40; j++) quads.push([ground(i, j), ground(i, j + 1), ground(i + 1, j + 1), ground(i + 1, j)]);
  }
  return quads
    .map((corners) => `${corners.map((corner) => `v ${corner.join(' ')}\n`).join('')}f -4 -3 -2 -1`)
    .join('\n');
}

/** The texel sizes of the triangles whose middles lie in a box, from the finest. */
function sizesWithin(result, low, high) {
  const within = ({ corners }) => scale(corners.reduce(add), 1 / 3).every((x, axis) => x > low[axis] && x < high[axis]);
  const triangles = [...trianglesOf(result)].filter(within);
  return triangles.map((triangle) => texelSizeOf(result, triangle)).sort((a, b) => a - b);
}

const floorTexel = (result) => sizesWithin(result, [0.3, -0.01, 0.3], [3.7, 0.01, 3.7]).at(-1);

describe('a house', async () => {
  const alone = await bakeBody(HOUSE + level([-60, 60], -0.1, [-60, 60], 'texel-scale="0.03"') + DAYLIGHT, DRAFT);

  test('keeps its tiles when a texel-scale makes the ground coarse', () => {
    const tiles = alone.surfaces.flatMap(({ id }) => tilesOf(alone, id));
    const onWall = tiles.filter(
      ({ center: [x, y, z] }) => Math.abs(z - 4) < 0.01 && x > 0 && x < 4 && y > 0 && y < 2.6,
    );
    expect(onWall.length).toBeGreaterThan(20);
  });

  test.each([
    ['on a plain', HOUSE + level([-500, 500], -0.1, [-500, 500])],
    ['in one mesh with 2 km of hills', '<mesh src="estate.obj"/>'],
  ])('%s is as fine and as bright indoors as by itself', async (_, body) => {
    const result = await bakeBody(body + DAYLIGHT, DRAFT, { 'estate.obj': estate() });
    expect(result.settings.texelSize).toBeGreaterThan(2);
    expect(floorTexel(result)).toBeLessThan(1.15 * floorTexel(alone));
    expect(result.diagnostics.texels).toBeLessThan(1.5e6);
    const [here, there] = [sampler(result), sampler(alone)];
    const mean = (at) => steps(0.5, 3.5, 12).reduce((sum, x) => sum + at([x, 1.3, 4], [0, 0, -1]), 0);
    expect(relativeGap(mean(here), mean(there))).toBeLessThan(0.1);
    // The sun's patch on the floor ends at z = 1.9.
    expect(here([2.5, 0, 1.84])).toBeGreaterThan(55_000);
    expect(relativeGap(here([2.5, 0, 1.96]), there([2.5, 0, 2.1]))).toBeLessThan(0.2);
  });
});

test('the pool under a lamp on a wide plain is right, across every step in density', async () => {
  const body = `${BLACK}${level([-300, 300], 0, [-300, 300], 'material="black"')}<point-light position="10 3 -20" intensity="100"/>`;
  const at = sampler(await bakeBody(body, DRAFT));
  for (const distance of steps(0, 9, 200).map((step) => step * step)) {
    const lux = at([10 + 0.8 * distance, 0, -20 + 0.6 * distance]);
    expect(relativeGap(lux, 300 / Math.hypot(3, distance) ** 3)).toBeLessThan(0.02);
  }
});

describe('faces with no detail to show', () => {
  const outside = (result) => sizesWithin(result, [4.19, 0.1, 0.1], [4.21, 2.5, 3.9])[0];
  const buried = (result) => sizesWithin(result, [4.01, 2.59, 0.1], [4.19, 2.61, 3.9])[0];

  test('get few texels, and keep their light', async () => {
    const result = await bakeBody(HOUSE + DAYLIGHT, DRAFT);
    expect(relativeGap(floorTexel(result), result.settings.texelSize)).toBeLessThan(0.05);
    expect(outside(result)).toBeGreaterThan(5 * floorTexel(result));
    // The top of a wall is narrow, and keeps three steps across.
    expect(buried(result)).toBeGreaterThan(3 * floorTexel(result));
    const open = (80_000 * 0.7) / Math.hypot(0.2, 0.7, 0.7) + 4000 * Math.PI;
    expect(relativeGap(sampler(result)([1, 2.8, 3]), open)).toBeLessThan(0.002);
  });

  test('keep all of theirs before a lamp, or at a size that is given', async () => {
    const lit = await bakeBody(`${HOUSE}<point-light position="5 1 2" intensity="1"/>`, DRAFT);
    expect(relativeGap(outside(lit), floorTexel(lit))).toBeLessThan(0.05);
    const scene = await readScene(writeFiles({ 'scene.xml': `<scene>${HOUSE}${DAYLIGHT}</scene>` }));
    const given = await bake(scene, { ...DRAFT, texelSize: 0.1 });
    for (const size of [outside(given), buried(given)]) expect(relativeGap(size, 0.1)).toBeLessThan(0.05);
  });
});

test('a layout is not kept for a lamp that has moved to coarse texels', async () => {
  const sceneWith = async (ground, place, intensity = 1) => {
    const xml = `<scene>${HOUSE}${ground}<point-light position="${place}" intensity="${intensity}"/></scene>`;
    const scene = await readScene(writeFiles({ 'scene.xml': xml }));
    return { ...scene, fittedTiles: true, settings: { ...scene.settings, tileSize: 10 * scene.settings.texelSize } };
  };
  const workers = new ThreadPool({ threads: 1 });
  try {
    const kernel = await loadKernel(workers);
    for (const [ground, kept, moved] of [
      ['', ['1 2 1'], '5 1 2'],
      [level([-500, 500], -0.1, [-500, 500]), ['2 2 2', 5], '200 2 2'],
    ]) {
      const before = await sceneWith(ground, '2 2 2');
      const layout = await layOut(kernel, before, new Stages());
      expect(await adaptLayout(kernel, layout, before, await sceneWith(ground, ...kept))).toBe(true);
      expect(await adaptLayout(kernel, layout, before, await sceneWith(ground, moved))).toBe(false);
    }
  } finally {
    await workers.close();
  }
});
