// Time by stage and peak memory, with checks of each result. Usage: npm run bench [-- SCENE... BAKE FLAGS]
// With a SCENE.ref.json beside a scene, its error is printed too, and at default settings held to the file's `limit`.
import { readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { analyzeBake, readBake, summarize } from '../../dist/index.js';
import { isSound } from '../support/lightmaps.js';
import { figuresOf, format, MACHINE, measureBake, printTable, splitArguments } from './support/measure.js';
import { readReference, scorer } from './support/reference.js';

const MAX_IMBALANCE = 0.005;
/** For references, when flags have changed the settings: the error past which a bake is wrong, and not just coarse. */
const MAX_ERROR = 0.15;
const EXAMPLES = fileURLToPath(new URL('../../scenes/', import.meta.url));

const [scenes, flags] = splitArguments();
if (scenes.length === 0) {
  scenes.push(...readdirSync(EXAMPLES).flatMap((name) => (name.endsWith('.xml') ? [join(EXAMPLES, name)] : [])));
}

/** A column of the table, as an object from label to text, and what is wrong with the bake. */
async function examine(scene, run) {
  const bake = await readBake(run.folder);
  const { imbalance, conservative } = analyzeBake(summarize(bake)).energy;
  const reference = readReference(scene);
  const score = reference && scorer(bake, reference.points)(bake.lighting.atlases);
  const limit = (flags.length === 0 && reference?.limit) || MAX_ERROR;
  const checks = [
    [bake.solve.converged, 'the solve did not converge'],
    [isSound(bake), 'some light is negative or not finite'],
    [
      !conservative || Math.abs(imbalance) <= MAX_IMBALANCE,
      `the energy balance is off by ${format.percent(imbalance)}`,
    ],
    [!score || score.error <= limit, `the mean error is over ${format.percent(limit)}`],
  ];
  const column = {
    ...Object.fromEntries(figuresOf(run, bake).map(([label, value, show]) => [label, show(value)])),
    iterations: format.count(bake.solve.iterations),
    ...(conservative && { 'energy imbalance': format.percent(imbalance) }),
    ...(score && { 'mean error': format.percent(score.error), bias: format.percent(score.bias) }),
  };
  return { column, faults: checks.filter(([passed]) => !passed).map(([, fault]) => `${scene}: ${fault}`) };
}

console.log(`${MACHINE}\n`);
const runs = [];
for (const scene of scenes) runs.push(await measureBake(scene, flags));
const results = [];
for (const [i, scene] of scenes.entries()) results.push(await examine(scene, runs[i]));

const labels = [...new Set(results.flatMap(({ column }) => Object.keys(column)))];
printTable([
  ['', ...scenes.map((scene) => parse(scene).name)],
  ...labels.map((label) => [label, ...results.map(({ column }) => column[label] ?? '')]),
]);
const faults = results.flatMap((result) => result.faults);
console.log(`\n${faults.join('\n') || 'Every check passed.'}`);
if (faults.length > 0) process.exitCode = 1;
