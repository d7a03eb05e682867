// Times everything but a plain bake. Usage: node test/bench/paths.js [SCENE.xml] [--shrink N]
// SCENE is Kiln XML, by default a furnished hall of a million texels. --shrink divides texels by N, for a quick trial.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { bake, loadSummary, readScene, watchBake } from '../../dist/index.js';
import { startKiln } from '../support/run-kiln.js';
import { format, MACHINE, scratch, timed, timeKiln } from './support/measure.js';
import { compare } from './support/reference.js';
import { hall, hallTexelSize, writeScene } from './support/scenes.js';

/** When to stop a bake, as shares of its whole time. */
const MOMENTS = [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95];
const QUAD = '<quad points="0 0 0, 0 0 1, 1 0 1, 1 0 0"/>';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { shrink: { type: 'string', default: '1' } },
});
const shrink = Number(values.shrink);
const writeHall = (groups, texels = 1e6) =>
  writeScene(`hall-${groups}-${texels}`, hall({ texelSize: hallTexelSize(texels / shrink), groups }));
const scene = positionals[0] ?? writeHall(0);
const texelSize = (await readScene(scene)).settings.texelSize * (positionals[0] ? Math.sqrt(shrink) : 1);
const out = scratch('out');
const bakeScene = ['bake', scene, '--texel-size', String(texelSize), '--out', out];

function report(label, text) {
  console.log(`${label.padEnd(30)} ${text}`);
}

function against(seconds, base, name) {
  return `${format.seconds(seconds)}, ${format.ratio(seconds / base)} ${name} (${format.seconds(base)})`;
}

async function secondsOf(...parameters) {
  return (await timeKiln(parameters)).seconds;
}

async function reportMedian(label, ...parameters) {
  const times = [];
  for (let run = 0; run < 5; run++) times.push(await secondsOf(...parameters));
  report(label, `${format.seconds(times.sort((a, b) => a - b)[2])}, the median of 5`);
}

async function timeStartUp() {
  await reportMedian('kiln --help', '--help');
  const lights = { sky: '<sky radiance="1000"/>', point: '<point-light position="0.5 1 0.5" intensity="100"/>' };
  for (const [name, light] of Object.entries(lights)) {
    await reportMedian(`one quad, ${name} light`, 'bake', writeScene(name, QUAD + light), '--out', out);
  }
}

async function timeCommands() {
  const plain = await secondsOf(...bakeScene);
  report('kiln preview', format.seconds(await secondsOf('preview', out, '--out', scratch('view.png'))));
  report('kiln inspect', format.seconds(await secondsOf('inspect', out)));
  for (const flag of ['--quality=draft', '--unlit', '--json-texels']) {
    report(`bake ${flag}`, against(await secondsOf(...bakeScene, flag), plain, 'the default'));
  }
}

async function timeGroups() {
  const none = await secondsOf('bake', writeHall(0), '--out', out);
  report('hall, four light groups', against(await secondsOf('bake', writeHall(4), '--out', out), none, 'none'));
  const seconds = await secondsOf('relight', out, '--out', scratch('relit'), '--set', 'group-0=0.2');
  const { texels } = (await loadSummary(out)).diagnostics;
  report('kiln relight of that', `${format.seconds(seconds)} for ${format.count(texels)} texels`);
}

async function measureMemory() {
  const small = writeHall(0, 20_000);
  const readings = [];
  for (let count = 1; count <= 60; count++) {
    await bake(small, { out, quality: 'draft' });
    if ([5, 20, 60].includes(count)) readings.push(`${format.bytes(process.memoryUsage.rss())} after ${count}`);
  }
  report('memory over small bakes', readings.join(', '));
}

/** The mean relative difference over the texels in use, between bakes of one layout. */
function difference(...bakes) {
  const used = ({ lighting, atlases }) =>
    atlases.flatMap(({ tileMap }, i) => [...lighting.atlases[i].filter((_, at) => tileMap[Math.floor(at / 3)] >= 0)]);
  return format.percent(compare(...bakes.map(used)).error);
}

/** Watches a copy of the scene, and moves its first point light by half a metre. The time runs from the save. */
async function timeWatch() {
  const before = readFileSync(scene, 'utf8').replace(/(?<=\ssrc=")[^"]+/g, (path) => resolve(dirname(scene), path));
  const after = before.replace(/(?<=<point-light[^>]*\sposition=")[^\s,"]+/, (x) => Number(x) + 0.5);
  if (after === before) return report('watch, one light moved', 'skipped: the scene has no point light');
  const copy = scratch('watched.xml');
  writeFileSync(copy, before);
  const controller = new AbortController();
  let waiting;
  const nextBake = () =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
    });
  const watching = watchBake(copy, {
    out,
    texelSize,
    signal: controller.signal,
    onBake: (result) => waiting.resolve(result),
    onError: (error) => waiting.reject(error),
  });
  await nextBake();
  // A person saves while the watcher is idle, not in the instant that a bake ends.
  await sleep(200);
  writeFileSync(copy, after);
  const warm = await timed(nextBake);
  controller.abort();
  await watching;
  const cold = await timed(() => bake(copy, { out, texelSize }));
  const reseeded = await bake(copy, { texelSize, seed: 1 });
  report('watch, one light moved', against(warm.seconds, cold.seconds, 'a cold bake'));
  const [reuse, noise] = [warm.result, reseeded].map((result) => difference(result, cold.result));
  report('  difference from a cold bake', `${reuse}, where another seed differs by ${noise}`);
}

/** `start` begins a bake and returns `{ stop, ended }`. A delay runs from when the stop was due, so blocking counts. */
async function timeStop(label, start) {
  const wholeSeconds = (await timed(() => start().ended)).seconds;
  const delays = [];
  for (const moment of MOMENTS) {
    const { seconds } = await timed(async () => {
      const { stop, ended } = start();
      const timer = setTimeout(stop, 1000 * moment * wholeSeconds);
      await ended;
      clearTimeout(timer);
    });
    delays.push(seconds - moment * wholeSeconds);
  }
  const worst = Math.max(...delays);
  const [tries, when] = [delays.filter((delay) => delay > 0).length, MOMENTS[delays.indexOf(worst)] * wholeSeconds];
  report(label, `${format.seconds(worst)} at worst of ${tries} moments, ${format.seconds(when)} into the bake`);
}

console.log(`${MACHINE}\n`);
await timeStartUp();
await timeCommands();
await timeGroups();
// This comes before any larger bake in this process.
await measureMemory();
await timeWatch();
await timeStop('stop by AbortSignal', () => {
  const controller = new AbortController();
  const ended = bake(scene, { out, texelSize, signal: controller.signal }).catch((error) => {
    if (error !== controller.signal.reason) throw error;
  });
  return { stop: () => controller.abort(), ended };
});
await timeStop('stop by Ctrl-C', () => {
  const { child, ended } = startKiln(bakeScene);
  return { stop: () => child.kill('SIGINT'), ended };
});
