// Which triangles of a cut-out or a blend have holes.
import { afterAll, expect, test } from 'vitest';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { buildWorld } from '../../../dist/compute/rays/bvh.js';
import { MATERIAL_DEFAULTS } from '../../../dist/model/material.js';
import { checkedKernel } from '../../support/checked-kernel.ts';
import { seededRandom } from '../../support/random.js';
import { randomTriangles } from '../../support/rays.ts';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());

/** The kernel's `holes`, for triangles with these texture coordinates and vertex alphas. */
async function holesOf(uvs, alphas, { wrap = 'repeat', vertexAlphas = undefined, ...material }) {
  const [width, height] = [alphas[0].length, alphas.length];
  const image = { width, height, pixels: Uint8Array.from(alphas.flat().flatMap((alpha) => [9, 9, 9, alpha])) };
  const texture = { image, uvSet: 0, transform: [1, 0, 0, 1, 0, 0], wrapU: wrap, wrapV: wrap };
  const mesh = {
    ...randomTriangles(seededRandom(1), uvs.length, 1),
    uvSets: [Float32Array.from(uvs.flat(2))],
    colors: vertexAlphas && Float32Array.from(vertexAlphas.flatMap((alpha) => [1, 1, 1, alpha])),
  };
  const materials = [{ ...MATERIAL_DEFAULTS, texture, ...material }];
  return [...(await buildWorld(checkedKernel(workers), [{ mesh, material: 0 }], materials)).triangles.holes];
}

const WRAPS = {
  repeat: (pixel, size) => ((pixel % size) + size) % size,
  clamp: (pixel, size) => Math.max(0, Math.min(size - 1, pixel)),
  mirror: (pixel, size) => size - 0.5 - Math.abs(WRAPS.repeat(pixel, 2 * size) - size + 0.5),
};

/** How far a point lies within a triangle, or less than 0. */
function depthIn(corners, [x, y]) {
  const sides = corners.map(([ax, ay], i) => {
    const [bx, by] = corners[(i + 1) % 3];
    return ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / Math.hypot(bx - ax, by - ay);
  });
  return Math.max(Math.min(...sides), -Math.max(...sides));
}

test.each([
  [1, 'repeat', 32, 32],
  [2, 'mirror', 37, 21],
  [3, 'clamp', 20, 45],
])('seed %i: holes in a %s image of %i x %i are those that brute force finds', async (seed, wrap, width, height) => {
  const random = seededRandom(seed);
  const alphas = Array.from({ length: height }, () =>
    Array.from({ length: width }, () => (random() < 0.004 ? 90 : 160)),
  );
  const uvs = Array.from({ length: 200 }, () => {
    const center = [0, 1].map(() => 2 * random() - 0.5);
    return [0, 1, 2].map(() => center.map((x) => x + 1.5 * (random() - 0.5)));
  });
  const holes = await holesOf(uvs, alphas, { wrap, alphaCutoff: 0.5 });
  const depths = uvs.map((corners) => {
    const inPixels = corners.map(([u, v]) => [u * width, v * height]);
    const middle = [0, 1].map((axis) => inPixels.map((corner) => corner[axis]));
    let deepest = -Infinity;
    for (let y = Math.floor(Math.min(...middle[1])); y <= Math.max(...middle[1]); y++) {
      for (let x = Math.floor(Math.min(...middle[0])); x <= Math.max(...middle[0]); x++) {
        if (alphas[WRAPS[wrap](y, height)][WRAPS[wrap](x, width)] < 128)
          deepest = Math.max(deepest, depthIn(inPixels, [x + 0.5, y + 0.5]));
      }
    }
    return deepest;
  });
  const [holed, whole] = [holes.filter((_, i) => depths[i] > 0.71), holes.filter((_, i) => depths[i] < -0.71)];
  expect(Math.min(holed.length, whole.length)).toBeGreaterThan(10);
  expect(Math.min(...holed)).toBeGreaterThan(0);
  expect(Math.max(...whole)).toBe(0);
});

const LEFT = [0, 0, 0.5, 0, 0.5, 1];
const RIGHT = [0.5, 0, 1, 0, 1, 1];

test('a sprite whose edge touches a clear one is whole, and so is one point of a palette', async () => {
  const point = [0.2, 0.5, 0.2, 0.5, 0.2, 0.5];
  expect(await holesOf([LEFT, RIGHT, point], [[255, 0]], { alphaCutoff: 0.5 })).toEqual([0, 255, 0]);
});

test('a blend is whole where it is all but opaque, in its image and at its vertices', async () => {
  const vertexAlphas = [1, 1, 1, 1, 1, 1, 1, 1, 0.4];
  const holes = await holesOf([LEFT, RIGHT, LEFT], [[253, 155]], { alphaBlend: true, vertexAlphas });
  expect(holes[0]).toBe(0);
  expect(holes[1]).toBeCloseTo(100, -0.5);
  expect(holes[2] / 255).toBeCloseTo(0.2, 1);
});
