// Bakes on the GPU, against closed forms and against the CPU. They share one device, so that each shader compiles once.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runBake } from '../../dist/api/run-bake.js';
import { allocateHits, allocateViews, readHits, shoot } from '../../dist/bake/matrix/hemisphere.js';
import { computeBake } from '../../dist/bake/pipeline.js';
import { VIEWS } from '../../dist/compute/boundary.js';
import { Gpu } from '../../dist/compute/gpu/gpu.js';
import { openGpu, requestDevice } from '../../dist/compute/node/open-gpu.js';
import { ThreadPool } from '../../dist/compute/node/thread-pool.js';
import { sampleProbes } from '../../dist/index.js';
import { level, relativeGap, sampler, steps, tileDifference } from '../support/baking.ts';
import { checkedKernel } from '../support/checked-kernel.ts';
import { pngOf } from '../support/png.ts';
import { randomDirection, seededRandom } from '../support/random.js';
import { writeFiles } from '../support/scene-files.ts';
import { contentsOf, useStore } from '../support/stored-bakes.ts';
import { describeOnGpu } from '../support/swiftshader.ts';

const { newFolder } = useStore();
const [SOLID, HOLE] = [255, 0].map((alpha) => [255, 255, 255, alpha]);
const FILES = {
  'holes.png': pngOf([0, 1].map((y) => Array.from({ length: 32 }, (_, x) => ((x + y) % 2 ? SOLID : HOLE)))),
};

const MATERIALS = `<material id="black" color="0"/><material id="holes" color="0" texture="holes.png" alpha-cutoff="0.5"/>
  <material id="glass" color="0" transmission="0.8 0.4 0.1"/><material id="mirror" color="0" mirror="0.9 0.6 0.3"/>
  <material id="lens" transmission="1" ior="1.4"/>`;
/** A sample of each, far below, so that every scene with optics takes the same shader. */
const SAMPLES = ['holes', 'glass', 'mirror']
  .map((id, i) => level([i, i + 0.1], -3, [0, 0.1], `material="${id}"`))
  .join('')
  .concat('<box material="lens" min="4 -3 0" max="4.1 -2.9 0.1"/>');

/** Open to the sky, with a wall that stands on the floor and a curved surface. */
const YARD = `${level([-1.5, 1.5], 0, [-1, 1])}<box min="-0.33 0 -1" max="-0.3 1 0.6"/><sphere center="-0.9 0.4 0" radius="0.4"/>
  <quad points="-1.5 0 -1, 1.5 0 -1, 1.5 1.5 -1, -1.5 1.5 -1"/><sky radiance="10"/><sun direction="0.3 -1 -0.4" irradiance="100"/>`;
const OPTICS = `${MATERIALS}${YARD}<quad material="mirror" points="1.5 0 -1, 1.5 0 1, 1.5 1.5 1, 1.5 1.5 -1"/>
  ${level([-0.2, 1], 0.9, [-0.8, 0.5], 'material="glass"')}${level([-1.4, 0.4], 1.1, [-0.8, 0.9], 'material="holes"')}
  <box material="lens" min="0.5 0.1 0" max="1 0.6 0.7"/>`;

/** Between two squares of side 1 that face each other 1 apart. */
const FACING = 0.199825;
/** Enough rays for the noise in a floor's mean to be about 0.2%. */
const FINE = { quality: 'high', texelSize: 0.03 };

describeOnGpu('bakes on the GPU', () => {
  let [workers, gpu] = [];
  beforeAll(async () => {
    [workers, gpu] = [new ThreadPool({ threads: 2 }), await openGpu()];
  });
  afterAll(() => Promise.all([gpu?.close(), workers.close()]));

  async function bakeOn(device, body, options = {}, kernel = checkedKernel(workers), cache = {}) {
    const file = writeFiles({ 'scene.xml': `<scene>${body}</scene>`, ...FILES });
    kernel.device = device;
    const all = { quality: 'draft', texelSize: 0.1, ...options };
    const result = await runBake(file, all, workers, (scene, stages) => computeBake(kernel, scene, all, stages, cache));
    return { ...result, kernel, cache };
  }

  function meanOver(result, id, channel) {
    const places = steps(0.05, 0.95, 10);
    const at = sampler(result, id);
    return places.flatMap((x) => places.map((z) => at([x, 0, z], [0, 1, 0], channel))).reduce((a, b) => a + b) / 100;
  }

  test('a glowing room has the sum of all its bounces, in its lightmap and its probes', async () => {
    const room = '<material id="m" color="0.5" emission="10"/><room id="room" material="m" min="0 0 0" max="1 1 1"/>';
    const result = await bakeOn(gpu, room, { probes: 0.5 });
    expect(relativeGap(meanOver(result, 'room', 1), 20 * Math.PI)).toBeLessThan(0.01);
    expect(relativeGap(sampleProbes(result, [0.4, 0.5, 0.6], [0, 0.6, 0.8])[1], 20 * Math.PI)).toBeLessThan(0.01);
    expect(result.diagnostics.device).toMatch(/swiftshader/);
  });

  test.each([
    ['black', [0, 0, 0]],
    ['holes', [0.5, 0.5, 0.5]],
    ['glass', [0.8, 0.4, 0.1]],
  ])('a roof of %s takes its share of the sky', async (material, passed) => {
    const roof = level([0, 1], 1, [0, 1], `material="${material}"`, true);
    const floor = level([0, 1], 0, [0, 1], 'id="floor" material="black"');
    const result = await bakeOn(gpu, `${MATERIALS}${SAMPLES}${floor}${roof}<sky radiance="1"/>`, FINE);
    for (const [c, share] of passed.entries())
      expect(relativeGap(meanOver(result, 'floor', c), Math.PI * (1 - FACING * (1 - share)))).toBeLessThan(0.01);
  });

  test('a mirror that stands beside a floor shows it the sky, in its colour', async () => {
    const wall = '<quad material="mirror" points="0 0 0, 1 0 0, 1 1 0, 0 1 0"/>';
    const floor = level([0, 1], 0, [0, 1], 'id="floor" material="black"');
    const result = await bakeOn(gpu, `${MATERIALS}${SAMPLES}${floor}${wall}<sky radiance="1"/>`, FINE);
    // The form factor of two squares at a right angle.
    for (const [c, share] of [0.9, 0.6, 0.3].entries())
      expect(relativeGap(meanOver(result, 'floor', c), Math.PI * (1 - 0.200044 * (1 - share)))).toBeLessThan(0.01);
  });

  test("its rows are the CPU's, ray for ray, among cut-outs, glass, mirrors and lenses", async () => {
    const { kernel, cache } = await bakeOn(undefined, OPTICS);
    const { sampled } = cache.layout;
    const { patches, targets } = cache.cells.hits;
    const random = seededRandom(1);
    const shooting = {
      signed: 1,
      centered: cache.cells.aim.shooting.centered,
      leans: kernel.arena.copy(
        Float32Array,
        Array.from({ length: patches.count }, () => [...randomDirection(random).map((x) => 0.2 * x), 0]).flat(),
      ),
      radii: kernel.arena.copy(
        Float32Array,
        Array.from({ length: targets }, (_, i) => (i < patches.count && i % 3 === 0 ? 1 : 0)),
      ),
    };
    // Every other patch aims at a box over the yard, too.
    const boxes = kernel.arena.copy(Float32Array, [0, 2, 0, 1, 2, 0, 0, 0.5, 0, 10, 0, 0.1, 0, 0, 4, 0.25]);
    const views = allocateViews(kernel.arena, patches.count);
    for (let at = 0; at < views.shares.length; at += 2 * VIEWS) views.shares[at] = 0.25;
    const aim = { shooting, openings: { count: 1, boxes }, views };
    const isEven = (patch) => {
      const weights = [...patches.members.subarray(patches.first[patch], patches.first[patch + 1])].map(
        (texel) => sampled.texels.weights[texel],
      );
      return Math.min(...weights) > 0.999 * Math.max(...weights) && patches.normals[4 * patch + 3] < 1e-4;
    };
    const rowsOn = async (device) => {
      const hits = allocateHits(
        kernel.arena,
        sampled,
        cache.cells.hits,
        Array.from({ length: patches.count }, (_, patch) => Number(isEven(patch)) * (patch % 9 ? 900 : 2500)),
      );
      await shoot(Object.assign(kernel, { device }), sampled, hits, aim, 5);
      return (await readHits(hits)).rows;
    };
    const [ours, theirs, again] = [await rowsOn(gpu), await rowsOn(undefined), await rowsOn(gpu)];
    const gaps = new Map();
    for (const [sign, { starts, ends, columns, values, tints }] of [ours, theirs].entries()) {
      for (let patch = 0; patch < patches.count; patch++) {
        for (let at = starts[patch]; at < ends[patch]; at++) {
          const key = `${patch} ${columns[at]} ${Math.sign(values[at])} ${tints[at]}`;
          gaps.set(key, (gaps.get(key) ?? 0) + (-1) ** sign * values[at]);
        }
      }
    }
    const rays = ours.starts[patches.count];
    expect(rays).toBeGreaterThan(20_000);
    expect([...gaps.values()].reduce((sum, gap) => sum + Math.abs(gap), 0) / rays).toBeLessThan(0.002);
    const entries = ({ starts, ends, values }) =>
      [...ends].map((end, patch) => values.slice(starts[patch], end).join());
    expect(entries(again)).toEqual(entries(ours));
  });

  test('a device that is lost gives a clear error, and leaves the last bake whole', async () => {
    const [out, device] = [newFolder(), await requestDevice()];
    await bakeOn(undefined, YARD, { out });
    const good = contentsOf(out);
    const onProgress = ({ stage }) => stage === 'texels' && device.destroy();
    await expect(bakeOn(new Gpu(device), YARD, { out, seed: 1, onProgress })).rejects.toMatchObject({
      name: 'DeviceError',
      message: expect.stringMatching(/was lost.*--device cpu/),
    });
    expect(contentsOf(out)).toEqual(good);
  });

  test.each([
    ['probes', YARD, { probes: 1 }, ({ lighting }) => lighting.probes],
    ['tints and directions', OPTICS, { directional: true }, ({ lighting }) => lighting.maps.direction[0]],
  ])("a whole bake with %s is nearer to the CPU's than another seed is", async (_, body, options, extra) => {
    const [ours, theirs] = [await bakeOn(gpu, body, options), await bakeOn(undefined, body, options)];
    const other = await bakeOn(undefined, body, { ...options, seed: 1 });
    const gapTo = (result, of) => of(result).reduce((sum, value, i) => sum + Math.abs(value - of(theirs)[i]), 0);
    expect(tileDifference(ours, theirs)).toBeLessThan(tileDifference(other, theirs));
    for (const of of [({ lighting }) => lighting.atlases[0], extra])
      expect(gapTo(ours, of)).toBeLessThan(gapTo(other, of));
  });

  test('cells that an earlier bake cut are traced again, and give the same light', async () => {
    const first = await bakeOn(gpu, YARD);
    const { kernel, cache } = first;
    const { cells } = cache;
    cells.hits.traced = undefined;
    const again = await bakeOn(gpu, YARD, {}, kernel, cache);
    expect(cache.cells).toBe(cells);
    expect(again.lighting.tiles).toEqual(first.lighting.tiles);
  });
});
