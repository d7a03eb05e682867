import { PNG } from 'pngjs';
import { afterAll, describe, expect, it } from 'vitest';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { encodePreview, withViewpoint } from '../../../dist/show/preview/render-preview.js';
import { bakeBody, level } from '../../support/baking.ts';

const workers = new ThreadPool({ threads: 1 });
afterAll(() => workers.close());

const box = (min, max, more = '') => `<box min="${min}" max="${max}" ${more}/>`;
/** Solid walls around 6 by 4 m, with a window toward -X, and a red cupboard in the far corner. */
const WALLS = [
  box('-0.2 -0.2 -0.2', '6.2 0 4.2') + box('0 0 -0.2', '6 3 0') + box('0 0 4', '6 3 4.2') + box('6 0 0', '6.2 3 4'),
  box('-0.2 0 0', '0 1 4') + box('-0.2 2.4 0', '0 3 4') + box('4.8 0 0.2', '5.8 1.2 1.2', 'material="red"'),
  '<material id="red" color="0.8 0 0"/><sky radiance="1000"/>',
].join('');
const ROOF = box('-0.2 3 -0.2', '6.2 3.2 4.2');

async function viewOf(body) {
  const bake = await withViewpoint(await bakeBody(body, { quality: 'draft', texelSize: 0.25 }), workers);
  const { data } = PNG.sync.read(Buffer.from(await encodePreview(bake, { width: 80 }, workers)));
  const pixels = Array.from({ length: data.length / 4 }, (_, i) => data.subarray(4 * i, 4 * i + 3));
  const redShare = pixels.filter(([red, green]) => red > 60 && red > 3 * green).length / pixels.length;
  return {
    ...bake.cameras[0],
    redShare,
    median: pixels.map(([, green]) => green).sort((a, b) => a - b)[pixels.length >> 1],
  };
}

describe('with no camera, the preview', () => {
  it('is from inside a house on a plain, at eye level, of its furniture, and metered there', async () => {
    const {
      position: [x, y, z],
      redShare,
      median,
    } = await viewOf(WALLS + ROOF + level([-12, 18], -0.2, [-12, 16]));
    expect([x > 0 && x < 6, y, z > 0 && z < 4]).toEqual([true, expect.closeTo(1.6, 0.5), true]);
    expect(redShare).toBeGreaterThan(0.005);
    expect(Math.abs(median - 160)).toBeLessThan(50);
  });

  it('looks down into a house with no roof, and leaves out a stray', async () => {
    const {
      position: [x, y, z],
      redShare,
    } = await viewOf(WALLS + box('90 0 0', '90.2 0.2 0.2'));
    expect(y).toBeGreaterThan(Math.hypot(x - 3, z - 2));
    expect(y).toBeLessThan(12);
    expect(redShare).toBeGreaterThan(0.005);
  });

  it('is not from under a table', async () => {
    const { position } = await viewOf(
      `${level([-2, 2], 0, [-2, 2])}${box('-1 0.7 -1', '1 0.75 1')}<sky radiance="1"/>`,
    );
    expect(position[1]).toBeGreaterThan(1);
  });

  it('shows a dynamic object, in about the light that it would have if baked', async () => {
    const scene = (dynamic) => `<material id="red" color="0.8 0 0"/><sky radiance="1"/>${level([-2, 2], 0, [-2, 2])}
      ${box('-1 0 -1', '1 2 1', `material="red" dynamic="${dynamic}"`)}`;
    const [baked, moving] = [await viewOf(scene(false)), await viewOf(scene(true))];
    expect(moving.redShare / baked.redShare).toBeCloseTo(1, 0.5);
  });
});
