import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { ThreadPool } from '../../dist/compute/node/thread-pool.js';
import { bake, readBake, readScene, relight, watchBake, writeBake } from '../../dist/index.js';
import {
  bakeBody,
  level,
  meanLux,
  readings,
  relativeGap,
  sensors,
  tileDifference,
  tilesOf,
} from '../support/baking.ts';
import { EXAMPLES, writeFiles } from '../support/scene-files.ts';

const DAYLIGHT = new Map(EXAMPLES).get('daylight.xml');
const newFolder = () => join(dirname(writeFiles({ empty: '' })), 'out');

test('lightmap.json and the atlas have the same bytes for any number of threads, and others for another seed', async () => {
  const bytes = async (options) => {
    const out = newFolder();
    await bake(DAYLIGHT, { texelSize: 0.06, quality: 'draft', out, ...options });
    return ['lightmap.json', 'lightmap-0.exr'].map((name) => readFileSync(join(out, name)).toString('base64')).join();
  };
  const one = await bytes({ threads: 1 });
  expect(one === (await bytes({ threads: 3 }))).toBe(true);
  expect(one === (await bytes({ threads: 1, seed: 1 }))).toBe(false);
});

test('the scene.glb that is made during a bake is that of the finished one', async () => {
  const [during, after] = [newFolder(), newFolder()];
  await writeBake(await bake(DAYLIGHT, { texelSize: 0.1, quality: 'draft', out: during }), after);
  expect(readFileSync(join(during, 'scene.glb')).equals(readFileSync(join(after, 'scene.glb')))).toBe(true);
});

test('progress runs from 0 to 1 through the stages, and never back', async () => {
  const reports = [];
  await bake(await readScene(DAYLIGHT), {
    texelSize: 0.1,
    quality: 'draft',
    onProgress: (progress) => reports.push(progress),
  });
  const fractions = reports.map(({ fraction }) => fraction);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect([fractions[0], fractions.at(-1)]).toEqual([0, 1]);
  expect(reports.map(({ stage }) => stage)).toContain('solve');
});

test.each(['load', 'texels', 'solve', 'gather rays', 'export'])(
  'an abort during "%s" rejects, and writes nothing',
  async (at) => {
    const [controller, out] = [new AbortController(), newFolder()];
    const onProgress = ({ stage }) => stage === at && controller.abort(new Error('enough'));
    await expect(
      bake(DAYLIGHT, { texelSize: 0.1, quality: 'draft', out, onProgress, signal: controller.signal }),
    ).rejects.toThrow('enough');
    expect(existsSync(join(out, 'lightmap.json'))).toBe(false);
  },
);

test('a worker that dies gives an error, not a hang', async () => {
  const url = writeFiles({ 'task.mjs': 'export function die() { process.exit(1); }' });
  const workers = new ThreadPool({ threads: 1 });
  await expect(workers.run({ url: pathToFileURL(url).href, run: { name: 'die' } })).rejects.toMatchObject({
    name: 'WorkerError',
  });
  await workers.close();
});

test('a program that uses the library prints nothing, and ends by itself, after a failure too', async () => {
  const script = writeFiles({
    'use.mjs': `import { bake, InputError } from '${new URL('../../dist/index.js', import.meta.url)}';
      await bake(${JSON.stringify(DAYLIGHT)}, { texelSize: 0.2, quality: 'draft' });
      await bake('missing.xml').catch((error) => { process.exitCode = error instanceof InputError ? 0 : 1; });`,
  });
  expect(await promisify(execFile)(process.execPath, [script])).toEqual({ stdout: '', stderr: '' });
});

test('a relit bake, read back from its folder, matches a fresh one with those intensities', async () => {
  const body = (
    lamp,
    sky,
  ) => `<bake texel-size="0.03"/>${level([0, 3], 0, [0, 3], 'id="floor"')}<quad points="0 0 0, 3 0 0, 3 2 0, 0 2 0"/>
    <box min="1 0 1" max="1.6 0.7 1.5"/><point-light position="2.3 1 1" intensity="${lamp}" light-group="lamp"/>
    <sky radiance="${sky}" light-group="sky"/><sun direction="0.2 -1 -0.5" irradiance="5"/>${sensors([['0.5 0 0.5', '0 1 0']])}`;
  const out = newFolder();
  await writeBake(await bakeBody(body('1', '900')), out);
  const relit = relight(await readBake(out), { lamp: [40, 20, 10], sky: 0.001 });
  const fresh = await bakeBody(body('40 20 10', '0.9').replace(/light-group="\w+"/g, ''));
  expect([relit.groups.map(({ name }) => name), fresh.groups]).toEqual([['lamp', 'sky', 'default'], []]);
  expect(tileDifference(relit, fresh)).toBeLessThan(0.005);
  expect(relativeGap(readings(relit)[0], readings(fresh)[0])).toBeLessThan(0.005);
});

describe('watching', () => {
  const body = ({ lamp = '1 1.5 1', color = '0.6', box = '0.5' }) =>
    `<scene><bake texel-size="0.05" tile-size="0.2"/><material id="m" color="${color}"/><room id="room" material="m" min="0 0 0" max="3 2 3"/>
     <box id="box" min="2 0 2" max="2.6 ${box} 2.6"/><point-light position="${lamp}" intensity="50"/></scene>`;

  /** Saves each text in turn, once the one before has been answered, and returns the answers. */
  async function watchThrough(texts) {
    const file = writeFiles({ 'scene.xml': texts[0] });
    const [controller, answers] = [new AbortController(), []];
    const next = (answer) =>
      answers.push(answer) < texts.length ? writeFileSync(file, texts[answers.length]) : controller.abort();
    const out = join(dirname(file), 'out');
    await watchBake(file, {
      out,
      signal: controller.signal,
      onBake: (result, reused) => next({ result, reused }),
      onError: (error) => next({ error }),
    });
    return { answers, out };
  }

  test('reuses the matrix for lights and colours only, and is as accurate as a cold bake', async () => {
    const texts = [
      {},
      { lamp: '1.2 1.4 1' },
      { lamp: '0.1 0.1 2.9', color: '0.9 0.3 0.2' },
      { box: '0.9' },
      { box: '0.9', lamp: '2.3 0.3 2.3' },
    ].map(body);
    const { answers } = await watchThrough(texts);
    expect(answers.map(({ reused }) => reused)).toEqual([false, true, true, false, false]);
    for (const index of [1, 2]) {
      const file = writeFiles({ 'scene.xml': texts[index] });
      const [cold, truth] = [await bake(file), await bake(file, { quality: 'high', seed: 1 })];
      expect(tileDifference(answers[index].result, truth)).toBeLessThan(1.2 * tileDifference(cold, truth));
      expect(answers[index].result.exposure).toBe(answers[0].result.exposure);
    }
  });

  test('lights the probes anew, and follows their own settings, on the rays that it has', async () => {
    const withProbes = (lamp, spacing) =>
      body({ lamp })
        .replace('texel-size="0.05" tile-size="0.2"', 'texel-size="0.25" quality="draft"')
        .replace('<box', `<probes spacing="${spacing}"/><reflection-probe position="1 1 1" size="8"/><box`);
    const texts = [withProbes('1 1.5 1', 2), withProbes('1.3 1.2 1', 1)];
    const [, { result, reused }] = (await watchThrough(texts)).answers;
    const cold = await bake(writeFiles({ 'scene.xml': texts[1] }), { threads: 1 });
    expect([reused, result.probes]).toEqual([true, cold.probes]);
    const sum = (values) => values.reduce((total, value) => total + Math.abs(value), 0);
    for (const kind of ['probes', 'reflections'])
      expect(
        sum(result.lighting[kind].map((value, i) => value - cold.lighting[kind][i])) / sum(cold.lighting[kind]),
      ).toBeLessThan(0.03);
  });

  test('follows a lamp in a mirror, and traces anew once the mirror changes', async () => {
    const withMirror = (mirror, lamp) =>
      body({ lamp })
        .replace('texel-size="0.05" tile-size="0.2"', 'texel-size="0.15" quality="draft"')
        .replace('<box', `<material id="glass" color="0.1" mirror="${mirror}"/><box material="glass"`);
    const texts = [
      withMirror('0.8 0.5 0.2', '1 1.5 1'),
      withMirror('0.8 0.5 0.2', '2.2 0.8 2.2'),
      withMirror('0.4', '2.2 0.8 2.2'),
    ];
    const { answers } = await watchThrough(texts);
    expect(answers.map(({ reused }) => reused)).toEqual([false, true, false]);
    const cold = await bake(writeFiles({ 'scene.xml': texts[1] }));
    expect(relativeGap(meanLux(tilesOf(answers[1].result, 'room')), meanLux(tilesOf(cold, 'room')))).toBeLessThan(0.01);
  });

  test('keeps the further maps in step with a lamp that moves, and then goes live', async () => {
    const withMaps = (lamp) =>
      body({ lamp }).replace(
        'texel-size="0.05" tile-size="0.2"',
        'texel-size="0.15" quality="draft" directional="true" occlusion="1" shadow-mask="true"',
      );
    const texts = ['1 1.5 1', '2.2 1 1.2', '2.2 1 1.2" direct="false'].map(withMaps);
    const { answers } = await watchThrough(texts);
    expect(answers.map(({ reused }) => reused)).toEqual([false, true, true]);
    for (const index of [1, 2]) {
      const { maps } = answers[index].result.lighting;
      const { direction, ...others } = (await bake(writeFiles({ 'scene.xml': texts[index] }))).lighting.maps;
      expect(maps).toEqual({ ...others, direction: maps.direction });
      const gaps = Array.from(direction[0], (level, i) => Math.abs(level - maps.direction[0][i]));
      expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(3);
    }
  });

  test('a broken save shows its error, and keeps the last good bake', async () => {
    const { answers, out } = await watchThrough([body({}), body({}).replace('<box', '<bx')]);
    expect(answers[1].error.message).toMatch(/scene\.xml:2:\d+: .*bx/);
    expect(meanLux(tilesOf(await readBake(out), 'room'))).toBeCloseTo(meanLux(tilesOf(answers[0].result, 'room')), 1);
  });
});
