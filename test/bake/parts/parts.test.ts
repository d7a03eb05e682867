import { beforeAll, expect, test } from 'vitest';
import { estimateBake } from '../../../dist/bake/estimate.js';
import { layOut } from '../../../dist/bake/layout.js';
import { computeBake } from '../../../dist/bake/pipeline.js';
import { Stages } from '../../../dist/bake/stages.js';
import { withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { checkedKernel } from '../../support/checked-kernel.ts';
import { readBody } from '../../support/scene-files.ts';

/** A lit room whose floor is two quads, with a table whose shadow crosses their joint, and a sealed closet behind a thin wall. */
const BODY = `<bake texel-size="0.025"/>
  <quad points="0 0 0, 0 0 2, 1.5 0 2, 1.5 0 0"/>
  <quad points="1.5 0 0, 1.5 0 2.013, 4 0 2.013, 4 0 0"/>
  <room min="0 -0.1 0" max="4 2 2"/>
  <box min="3 -0.1 0" max="3.12 2 2"/>
  <box min="-0.4 0.5 -0.3" max="0.4 0.55 0.3" rotate="0 25 0" translate="1.5 0 1"/>
  <point-light position="1 1.7 0.8" intensity="100" light-group="lamp"/>
  <point-light position="2 1.7 1.2" intensity="10 20 40"/>
  <sensor id="desk" position="0.5 0.8 0.5" normal="0 1 0"/>
  <probes spacing="1"/><reflection-probe position="1 1 1" size="8"/>`;

async function bakeWithin(room, threads = 2) {
  const scene = await readBody(BODY);
  const sized = { ...scene, settings: { ...scene.settings, tileSize: estimateBake(scene).tileSize } };
  return withWorkers({ threads }, async (workers) => {
    const kernel = checkedKernel(workers);
    const layout = await layOut(kernel, sized, new Stages(), room);
    return { layout, ...(await computeBake(kernel, sized, {}, new Stages(), { layout })) };
  });
}

let whole;
let parted;
beforeAll(async () => {
  whole = await bakeWithin(Infinity);
  parted = await bakeWithin(9000);
});

/** The green of a floor quad's lightmap, filtered as an engine would. */
function floorAt({ origin, surfaces, atlases, lighting }, surface, x, z) {
  const [{ positions: p, lightmapUvs: uvs, indices, atlas }] = surfaces[surface].meshes;
  const places = Array.from({ length: indices.length / 3 }, (_, triangle) => {
    const [a, b, c] = indices.subarray(3 * triangle);
    const [dx, dz] = [x - origin[0] - p[3 * a], z - origin[2] - p[3 * a + 2]];
    const [bx, bz, cx, cz] = [b, c].flatMap((corner) => [p[3 * corner] - p[3 * a], p[3 * corner + 2] - p[3 * a + 2]]);
    return { a, b, c, s: (dx * cz - dz * cx) / (bx * cz - bz * cx), t: (bx * dz - bz * dx) / (bx * cz - bz * cx) };
  });
  const { a, b, c, s, t } = places.find(({ s, t }) => Math.min(s, t, 1 - s - t) > -1e-5);
  const { width, height } = atlases[atlas];
  const [u, v] = [width, height].map(
    (side, k) => side * (uvs[2 * a + k] * (1 - s - t) + uvs[2 * b + k] * s + uvs[2 * c + k] * t) - 0.5,
  );
  const taps = [0, 1, 2, 3].map((corner) => [Math.floor(u) + (corner & 1), Math.floor(v) + (corner >> 1)]);
  return taps.reduce(
    (sum, [i, j]) =>
      sum + (1 - Math.abs(u - i)) * (1 - Math.abs(v - j)) * lighting.atlases[atlas][3 * (j * width + i) + 1],
    0,
  );
}

const along = (count, make) => Array.from({ length: count }, (_, i) => make((i + 0.5) / count));

test('a bake in parts has the atlases and meshes of a whole one', () => {
  expect(parted.layout.parts.list.length).toBeGreaterThan(5);
  expect(parted.layout.sampled.texels.count).toBeLessThan(4500);
  expect(parted.surfaces.map(({ meshes }) => meshes)).toEqual(whole.surfaces.map(({ meshes }) => meshes));
  expect(parted.diagnostics.texels).toBe(whole.diagnostics.texels);
  expect(parted.lighting.sensors[1] / whole.lighting.sensors[1]).toBeCloseTo(1, 1);
});

test('its light agrees with the whole one, along sharp shadows too', () => {
  const errors = along(40, (s) => along(60, (t) => [0.1 + 1.35 * s, 0.1 + 1.8 * t]))
    .flat()
    .map(([x, z]) => Math.abs(floorAt(parted, 0, x, z) / floorAt(whole, 0, x, z) - 1));
  expect(errors.reduce((a, b) => a + b) / errors.length).toBeLessThan(0.02);
  expect(Math.max(...errors)).toBeLessThan(0.15);
});

test('its probes agree with those of a whole bake, group by group', () => {
  expect([parted.probes, parted.reflections]).toEqual([whole.probes, whole.reflections]);
  const sum = (values) => values.reduce((total, value) => total + Math.abs(value), 0);
  for (const [i, { lighting }] of whole.groups.entries())
    for (const kind of ['probes', 'reflections']) {
      const gaps = parted.groups[i].lighting[kind].map((value, at) => value - lighting[kind][at]);
      expect(sum(gaps) / sum(lighting[kind])).toBeLessThan(0.05);
    }
});

test('no light passes a wall of about one coarse texel', () => {
  expect(Math.max(...along(50, (t) => floorAt(parted, 1, 3.13, 0.05 + 1.9 * t)))).toBe(0);
  expect(Math.min(...along(50, (t) => floorAt(parted, 1, 2.98, 0.05 + 1.9 * t)))).toBeGreaterThan(5);
});

test('a seam between two parts shows no more than in a whole bake', () => {
  const { charts, list } = parted.layout.parts;
  const [left, right] = [0, 4].map((face) => list.findIndex(({ end }) => charts.ofFace[face] < end));
  expect(left).not.toBe(right);
  const [inParts, inWhole] = [parted, whole].map((bake) =>
    Math.max(
      ...along(400, (t) => Math.abs(floorAt(bake, 0, 1.5, 0.1 + 1.8 * t) - floorAt(bake, 1, 1.5, 0.1 + 1.8 * t))),
    ),
  );
  expect(inParts).toBeLessThan(1.2 * inWhole);
});

test('each lit texel names a tile near it', () => {
  const [map, wholeMap] = [parted, whole].map(({ atlases }) => atlases[0].tileMap);
  const centerOf = ({ tiles }, tile) => tiles.center.subarray(3 * tile, 3 * tile + 3);
  const gaps = [...map.keys()]
    .filter((i) => wholeMap[i] >= 0 && whole.lighting.atlases[0][3 * i] > 0 && i % 7 === 0)
    .map((i) => Math.hypot(...centerOf(parted, map[i]).map((x, k) => x - centerOf(whole, wholeMap[i])[k])));
  expect(gaps.filter((gap) => !(gap < 2 * whole.settings.tileSize)).length).toBeLessThan(0.01 * gaps.length);
});

test('its bytes do not depend on the threads', async () => {
  expect(
    Buffer.compare(
      ...[parted, await bakeWithin(9000, 1)].map(({ lighting }) => new Uint8Array(lighting.atlases[0].buffer)),
    ),
  ).toBe(0);
});
