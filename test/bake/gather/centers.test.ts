import { beforeAll, expect, test } from 'vitest';
import { collect, shoot } from '../../../dist/bake/matrix/hemisphere.js';
import { BLACK, level } from '../../support/baking.ts';
import { withCells } from '../../support/cells.ts';
import { viewWithin } from '../../support/form-factors.ts';

const SETTING = `<bake texel-size="0.02"/>${BLACK}<sky radiance="1"/>`;
const [HALF, HEIGHT] = [0.8, 0.7];

/** The share of the sky that the square roof leaves to a point of the floor. */
function openShare(x, z) {
  return 1 - viewWithin([-HALF - x, HALF - x], [-HALF - z, HALF - z], HEIGHT);
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const rms = (values) => Math.sqrt(mean(values.map((value) => value * value)));

/** For each cell of the floor, with rays from its centre and from all over it: its error, and its sample of noise. */
let centered;
let spread;

beforeAll(async () => {
  const floor = level([-2, 2], 0, [-2, 2], 'material="black"');
  const roof = level([-HALF, HALF], HEIGHT, [-HALF, HALF], 'material="black"', true);
  [centered, spread] = await withCells(SETTING + floor + roof, async (kernel, sampled, { hits, aim }) => {
    const { patches, targets } = hits;
    const cells = [...Array(patches.firstOfSurface[1]).keys()].filter((cell) => aim.shooting.centered[cell]);
    const sky = kernel.arena.vectors(targets);
    for (let bin = patches.count + 1; bin < targets; bin++) sky[4 * bin] = 1;
    const measure = async () => {
      await shoot(kernel, sampled, hits, aim, 7);
      const light = await collect(kernel, hits, sky);
      const truthOf = (cell) => openShare(patches.centers[4 * cell], patches.centers[4 * cell + 2]);
      return {
        errors: cells.map((cell) => light[4 * cell] - truthOf(cell)),
        noises: cells.map((cell) => light[4 * cell + 3]),
      };
    };
    const first = await measure();
    aim.shooting.centered.fill(0);
    return [first, await measure()];
  });
});

test("rays from a cell's centre give the light there, with less noise than rays from all over it", () => {
  expect(centered.errors.length).toBeGreaterThan(100);
  expect(Math.abs(mean(centered.errors))).toBeLessThan(0.2 * rms(centered.errors));
  expect(rms(centered.errors)).toBeLessThan(0.85 * rms(spread.errors));
});

test("the difference of alternate rays is one to two times a cell's true noise", () => {
  expect(rms(centered.noises) / rms(centered.errors)).toBeGreaterThan(1);
  expect(rms(centered.noises) / rms(centered.errors)).toBeLessThan(2);
});

test('no cell shoots from within a post, or a ball', async () => {
  const posts = Array.from({ length: 24 }, (_, i) => [
    0.317 * (i % 6) - 0.8,
    0.293 * Math.floor(i / 6),
    0.004 * (i + 1),
  ]);
  const boxes = posts.map(([x, z, side]) => `<box min="${x} -0.5 ${z}" max="${x + side} 0 ${z + side}"/>`);
  // Cells lie in a frame about the middle of the scene.
  const body = `${level([-2, 2], -0.5, [-2, 2])}${boxes.join('')}<sphere center="0 0.1 -1" radius="0.4"/>`;
  const centers = await withCells(SETTING + body, (_, __, { hits: { patches }, aim }) =>
    [...aim.shooting.centered.keys()]
      .filter((cell) => aim.shooting.centered[cell])
      .map((cell) => [...patches.centers.subarray(4 * cell, 4 * cell + 3)]),
  );
  const isWithin = ([x, y, z]) =>
    Math.hypot(x, y - 0.1, z + 1) < 0.39 ||
    posts.some(([left, back, side]) => y < 0 && x > left && x < left + side && z > back && z < back + side);
  expect(centers.length).toBeGreaterThan(500);
  expect(centers.filter(isWithin)).toEqual([]);
});
