import { describe, expect, test } from 'vitest';
import { chartScene } from '../../../dist/bake/atlas/chart-scene.js';
import { loadKernel } from '../../../dist/compute/node/load-kernel.js';
import { withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { bake } from '../../../dist/index.js';
import { triangleFile } from '../../read/gltf/files.ts';
import {
  bakeBody,
  inTexels,
  level,
  lookUp,
  meanLux,
  relativeGap,
  sampler,
  steps,
  texelSizeOf,
  tilesOf,
  trianglesOf,
} from '../../support/baking.ts';
import { readBody, writeFiles } from '../../support/scene-files.ts';

const SKY = '<sky radiance="1"/>';

/** The texels whose centres lie strictly inside a triangle. */
function* texelsWithin([x0, y0, x1, y1, x2, y2], width) {
  const span = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0);
  for (let y = Math.floor(Math.min(y0, y1, y2)) + 0.5; y < Math.max(y0, y1, y2); y++) {
    for (let x = Math.floor(Math.min(x0, x1, x2)) + 0.5; x < Math.max(x0, x1, x2); x++) {
      const u = ((x - x0) * (y2 - y0) - (y - y0) * (x2 - x0)) / span;
      const v = ((y - y0) * (x1 - x0) - (x - x0) * (y1 - y0)) / span;
      if (Math.min(u, v, 1 - u - v) > 1e-4) yield Math.floor(y) * width + Math.floor(x);
    }
  }
}

function expectNoOverlap(result) {
  const users = result.atlases.map(({ width, height }) => new Uint8Array(width * height));
  for (const triangle of trianglesOf(result)) {
    expect(triangle.uvs.flat().every((value) => value > 0 && value < 1)).toBe(true);
    for (const texel of texelsWithin(inTexels(result, triangle), result.atlases[triangle.atlas].width))
      users[triangle.atlas][texel]++;
  }
  expect(users.every((page) => page.every((count) => count <= 1))).toBe(true);
}

test('charts have an even density, follow texel-scale, and never overlap, even on a spiral ramp', async () => {
  const turns = steps(0, 5 * Math.PI, 61);
  const vertices = turns.flatMap((turn) =>
    [0.5, 1.5].map((r) => `v ${r * Math.cos(turn)} ${turn / 10} ${r * Math.sin(turn)}`),
  );
  const faces = turns.slice(1).map((_, i) => `f ${2 * i + 1} ${2 * i + 3} ${2 * i + 4} ${2 * i + 2}`);
  const result = await bakeBody(
    `${SKY}<mesh id="ramp" src="ramp.obj"/><sphere id="ball" center="4 0 0" radius="1"/><box id="fine" min="6 0 0" max="7 1 1" texel-scale="2"/>`,
    { texelSize: 0.05, quality: 'draft' },
    { 'ramp.obj': [...vertices, ...faces].join('\n') },
  );
  expectNoOverlap(result);
  for (const [id, size] of [
    ['ramp', 0.05],
    ['ball', 0.05],
    ['fine', 0.025],
  ]) {
    const sizes = [...trianglesOf(result, id)].map((triangle) => texelSizeOf(result, triangle)).sort((a, b) => a - b);
    expect(relativeGap(sizes[sizes.length >> 1], size)).toBeLessThan(0.1);
    expect(sizes.at(-1)).toBeLessThan(1.25 * size);
  }
});

test('a surface larger than an atlas is spread over several, with the same light', async () => {
  const body = `${level([-2, 2], 0, [-1, 1], 'id="floor"')}<point-light position="0 1 0" intensity="1"/>`;
  const result = await bakeBody(body, { texelSize: 0.02, atlasSize: 64 });
  expect(result.atlases.length).toBeGreaterThan(4);
  expect(result.atlases.every(({ width, height }) => width <= 64 && height <= 64)).toBe(true);
  expectNoOverlap(result);
  const at = sampler(result);
  for (const x of steps(-1.95, 1.95, 40))
    expect(relativeGap(at([x, 0, 0.3]), Math.hypot(x, 1, 0.3) ** -3)).toBeLessThan(0.01);
});

test('tiles cover each surface exactly, and their cells lie on it', async () => {
  const result = await bakeBody(`${SKY}<polygon id="wedge" points="0 0 0, 0 0 2, 3 0 0"/>`, {
    texelSize: 0.03,
    tileSize: 0.2,
  });
  expect(result.settings.tileSize).toBe(0.21);
  const tiles = tilesOf(result, 'wedge');
  expect(tiles.reduce((sum, { area }) => sum + area, 0)).toBeCloseTo(3, 3);
  expect(tiles.every(({ center }) => Math.abs(center[1]) < 1e-5)).toBe(true);
  expect(meanLux(tiles)).toBeCloseTo(Math.PI, 4);
});

test('a surface with lightmap="false" shades and bounces, but is in no exported atlas', async () => {
  const body = (flag) =>
    `${SKY}${level([0, 2], 0, [0, 2], 'id="floor"')}<box id="prop" min="0.5 0.1 0.5" max="1.5 1 1.5" lightmap="${flag}"/>`;
  const [mapped, left] = [
    await bakeBody(body(true), { texelSize: 0.03 }),
    await bakeBody(body(false), { texelSize: 0.03 }),
  ];
  expect([...trianglesOf(left, 'prop')].every(({ atlas }) => left.atlases[atlas].previewOnly)).toBe(true);
  expect(left.atlases[0].width * left.atlases[0].height).toBeLessThan(
    0.6 * mapped.atlases[0].width * mapped.atlases[0].height,
  );
  expect(meanLux(tilesOf(left, 'floor'))).toBeCloseTo(meanLux(tilesOf(mapped, 'floor')), 3);
});

test('a two-sided face gets a copy for each side that can be seen', async () => {
  const result = await bakeBody(
    `<material id="m" two-sided="true"/><sun direction="0 -1 0" irradiance="1"/>
     ${level([0, 1], 0, [0, 1], 'id="sheet" material="m"', true)}<sphere id="closed" material="m" center="3 0 0" radius="0.5"/>`,
  );
  expect(result.surfaces.map(({ meshes }) => meshes.map(({ back }) => back))).toEqual([[false, true], [false]]);
  expect(sampler(result)([0.5, 0, 0.5], [0, 1, 0])).toBeGreaterThan(0.99);
  expect(sampler(result)([0.5, 0, 0.5], [0, -1, 0])).toBeLessThan(0.05);
});

describe('supplied lightmap UVs', () => {
  /** A floor and a wall, as two triangles, placed twice at different sizes. */
  function bakeWith(uvs) {
    const { json, set } = triangleFile({ nodes: [{ mesh: 0 }, { mesh: 0, translation: [5, 0, 0], scale: [2, 2, 2] }] });
    set('POSITION', 'VEC3', [0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0]);
    set('TEXCOORD_0', 'VEC2', Array(12).fill(0));
    set('TEXCOORD_1', 'VEC2', uvs);
    return bake(writeFiles({ 'model.gltf': JSON.stringify(json) }), { texelSize: 0.02 });
  }
  const APART = [0.1, 0.1, 0.1, 0.5, 0.5, 0.1, 0.9, 0.9, 0.9, 0.5, 0.5, 0.9];

  test('keep their layout, scaled and placed for each instance', async () => {
    const result = await bakeWith(APART);
    expectNoOverlap(result);
    expect(result.warnings.join()).not.toMatch(/unwrapped/);
    for (const { id } of result.surfaces) {
      const triangles = [...trianglesOf(result, id)];
      const placed = triangles.flatMap((triangle) => [...inTexels(result, triangle)]);
      const factor = (placed[6] - placed[0]) / 0.8;
      expect(placed).toEqual(APART.map((value, i) => expect.closeTo(placed[i % 2] + (value - 0.1) * factor, 2)));
      expect(relativeGap(texelSizeOf(result, triangles[0]), 0.02)).toBeLessThan(0.05);
      expect(lookUp(result, triangles[0], [0.3, 0.4, 0.3])).toBeGreaterThan(1000);
    }
  });

  test.each([
    ['overlap', [...APART.slice(0, 6), ...APART.slice(0, 6)]],
    ['have no area', [...APART.slice(0, 6), 0.7, 0.7, 0.7, 0.7, 0.7, 0.7]],
  ])('that %s are unwrapped anew, with a note', async (reason, uvs) => {
    const result = await bakeWith(uvs);
    expectNoOverlap(result);
    expect(result.warnings.join()).toContain(`${reason}, so they were unwrapped anew`);
  });
});

test('a field of tiny facets has few charts, and a patch of them keeps one for each', async () => {
  const chartsFor = async (side) => {
    const points = Array.from({ length: (side + 1) ** 2 }, (_, i) => [i % (side + 1), Math.floor(i / (side + 1))]);
    const corners = points.map(([x, z]) => `v ${x} ${0.25 * (x % 2) + 0.25 * (z % 2)} ${z}\n`);
    const faces = points.map(([x, z], i) =>
      x < side && z < side ? `f ${i + 1} ${i + side + 2} ${i + side + 3} ${i + 2}\n` : '',
    );
    const files = { 'field.obj': corners.join('') + faces.join('') };
    const scene = await readBody('<mesh src="field.obj"/>', files, { texelSize: 1 });
    const { unwrapping } = await withWorkers({ threads: 1 }, async (workers) =>
      chartScene(await loadKernel(workers), scene),
    );
    return unwrapping.back.filter((back) => !back).length;
  };
  expect(await chartsFor(10)).toBe(100);
  expect(await chartsFor(370)).toBeLessThan(100);
});

test('twenty-five thousand specks get less work each, and still the light of the open sky', async () => {
  const specks = Array.from({ length: 25_000 }, (_, i) => {
    const [x, z] = [i % 160, Math.floor(i / 160)];
    return `v ${x} 0 ${z}\nv ${x} 0 ${z + 0.5}\nv ${x + 0.5} 0 ${z}\nf -3 -2 -1\n`;
  });
  const body = '<mesh id="specks" src="specks.obj"/><sky radiance="1"/><sun direction="0 -1 0" irradiance="2"/>';
  const result = await bakeBody(body, { texelSize: 0.5, quality: 'draft' }, { 'specks.obj': specks.join('') });
  expect(tilesOf(result, 'specks').filter(({ lux }) => Math.abs(lux - 2 - Math.PI) > 0.02)).toEqual([]);
});
