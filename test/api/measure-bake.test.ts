import sharp from 'sharp';
import { expect, test } from 'vitest';
import { bake, estimateBake, LimitError, measureBake } from '../../dist/index.js';
import { readBody } from '../support/scene-files.ts';

const ONE_THREAD = { threads: 1 };
const GROUND = '<sky radiance="1"/><quad points="0 0 0, 0 0 8, 8 0 8, 8 0 0"/>';
const CRATES = Array.from(
  { length: 400 },
  (_, i) => `<box min="0 -0.05 0" max="0.15 0.2 0.15" translate="${0.4 * (i % 20)} 0 ${0.4 * Math.floor(i / 20)}"/>`,
).join('');

test('counts the texels and tiles of small charts, which the area does not tell', async () => {
  const scene = await readBody(GROUND + CRATES, {}, { texelSize: 0.2, tileSize: 1, quality: 'draft' });
  const { diagnostics, tiles } = await bake(scene, ONE_THREAD);
  expect(await measureBake(scene, ONE_THREAD)).toMatchObject({ texels: diagnostics.texels, tiles: tiles.count });
  expect(tiles.count).toBeGreaterThan(5 * estimateBake(scene).tiles);
});

test('refuses what only its charts put past a limit', async () => {
  const scene = await readBody(GROUND + CRATES, {}, { texelSize: 0.2, tileSize: 1, solver: 'direct' });
  expect(() => estimateBake(scene)).not.toThrow();
  await expect(measureBake(scene, ONE_THREAD)).rejects.toThrow(LimitError);
});

test('counts each image once, at the size that a bake holds it', async () => {
  const create = (side) => ({ width: side, height: side, channels: 3, background: 'white' });
  const bytesWith = async (side, uses) => {
    const files = {
      'a.png': await sharp({ create: create(side) })
        .png()
        .toBuffer(),
    };
    const materials = Array.from({ length: uses }, (_, i) => `<material id="m${i}" texture="a.png"/>`);
    const boxes = [0, 1].map((i) => `<box material="m${i % uses}" min="${2 * i} 0 0" max="${2 * i + 1} 1 1"/>`);
    return estimateBake(await readBody(GROUND + materials.join('') + boxes.join(''), files)).bytes;
  };
  const large = await bytesWith(1024, 1);
  expect(large - (await bytesWith(8, 1))).toBeGreaterThan(8 * 1024 ** 2);
  expect(await bytesWith(2048, 2)).toBe(large);
});
