// Kiln against Blender Cycles, on the same scene.glb, UVs and cores, scored against the same SCENE.ref.json.
// Usage: node test/bench/cycles.js SCENE.xml [SAMPLES...] [BAKE FLAGS]
// It needs Debian's packages blender (3.4) and python3-numpy.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { readBake } from '../../dist/index.js';
import { fitError, fitLine, interpolateSamples } from './support/equal-error.js';
import { format, MACHINE, measureBake, printTable, scratch, splitArguments, timed } from './support/measure.js';
import { readReference, scorer } from './support/reference.js';

const SCRIPT = fileURLToPath(new URL('cycles.py', import.meta.url));

/** Throws if the bake holds something that cycles.py does not recreate. */
function checkSupported({ atlases, materials, surfaces, lights }) {
  const found = Object.entries({
    'several atlases': atlases.length > 1,
    'textures or glass': materials.some((one) => one.texture || one.emissionTexture || one.transmission > 0),
    'two-sided faces or vertex colours': surfaces.some(({ meshes }) => meshes.some((one) => one.back || one.colors)),
    'an uneven sky': lights.some((light) => light.image || light.model === 'overcast'),
    'unphysical lights': lights.some((light) => !light.shadows || !light.direct || light.falloff === 'linear'),
  }).flatMap(([name, present]) => (present ? [name] : []));
  if (found.length > 0) throw new Error(`this comparison does not cover ${found.join(', ')}`);
}

async function bakeWithCycles(folder, samples) {
  const file = scratch('cycles.bin');
  const blender = ['--background', '--factory-startup', '--python-exit-code', '1', '--python', SCRIPT];
  const { result, seconds } = await timed(() =>
    promisify(execFile)('blender', [...blender, '--', folder, String(samples), file], { maxBuffer: Infinity }),
  );
  const atlas = new Float32Array(new Uint8Array(readFileSync(file)).buffer);
  return { atlas, seconds, bakeSeconds: Number(result.stdout.match(/bake seconds: (\S+)/)[1]) };
}

/** What this many samples cost, on the line through the times of a pair of runs. */
function describeCost(samples, pair, kiln) {
  if (samples === Infinity) return 'never';
  const [call, whole] = ['bakeSeconds', 'seconds'].map((key) =>
    fitLine(pair.map((run) => [run.samples, run[key]])).at(samples),
  );
  const times = `${format.seconds(call)} in the bake call (${format.seconds(whole)} in all)`;
  return `${format.count(samples)} samples, ${times}, ${format.ratio(call / kiln.seconds)} Kiln's whole process`;
}

function describeEqualError(runs, kiln) {
  const reached = runs.findIndex(({ error }) => error <= kiln.error);
  if (reached === 0) return 'measured: with its fewest samples here, or fewer.';
  if (reached > 0) {
    const pair = runs.slice(reached - 1, reached + 1);
    return `interpolated: ${describeCost(interpolateSamples(pair, kiln.error), pair, kiln)}.`;
  }
  if (runs.length < 3) return 'unknown: it takes three sample counts to extrapolate.';
  const { floor, power, samplesFor } = fitError(runs.slice(-3));
  const last = runs.at(-1);
  const cost = (samples) => describeCost(samples, runs.slice(-2), kiln);
  return [
    `extrapolated: ${cost(samplesFor(kiln.error))}.`,
    `The last three runs fit a floor of ${format.percent(floor)}, and noise that goes as samples^${power.toFixed(2)}.`,
    `With no floor, and samples^-0.5 from the last run: ${cost(last.samples * (last.error / kiln.error) ** 2)}.`,
  ].join('\n');
}

const [[scene, ...given], flags] = splitArguments();
const reference = scene && readReference(scene);
if (!reference) throw new Error('name a scene that has a SCENE.ref.json beside it');
const counts = given.length > 0 ? given.map(Number).sort((a, b) => a - b) : [4, 16, 64];

const { folder, seconds } = await measureBake(scene, flags);
const bake = await readBake(folder);
checkSupported(bake);
const score = scorer(bake, reference.points);
const kiln = { seconds, ...score(bake.lighting.atlases) };
console.log(`${MACHINE}\n${bake.name}: ${format.count(bake.diagnostics.texels)} texels\n`);

const runs = [];
for (const samples of counts) {
  const { atlas, ...times } = await bakeWithCycles(folder, samples);
  runs.push({ samples, ...times, ...score([atlas]) });
}
printTable([
  ['', 'bake call', 'whole process', 'mean error', 'bias'],
  ...[kiln, ...runs].map((run) => [
    run === kiln ? 'Kiln' : `Cycles, ${run.samples} samples`,
    run === kiln ? '' : format.seconds(run.bakeSeconds),
    format.seconds(run.seconds),
    format.percent(run.error),
    format.percent(run.bias),
  ]),
]);
console.log(`\nCycles reaches Kiln's error, ${describeEqualError(runs, kiln)}`);
