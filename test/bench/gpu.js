// One bake on all the cores and one on the GPU: how much sooner the rays are done, and whether the results agree.
// Usage: npm run bench:gpu [-- SCENE [QUALITY]]
import { fileURLToPath } from 'node:url';
import { runBake } from '../../dist/api/run-bake.js';
import { computeBake } from '../../dist/bake/pipeline.js';
import { loadKernel } from '../../dist/compute/node/load-kernel.js';
import { withWorkers } from '../../dist/compute/node/thread-pool.js';
import { format, MACHINE, printTable, timed } from './support/measure.js';
import { readReference, scorer } from './support/reference.js';

/** The GPU's error may be this many times the CPU's, and its total light may differ by this share. */
const LIMITS = { error: 1.1, light: 0.01 };

const [file = fileURLToPath(new URL('../../scenes/cornell.xml', import.meta.url)), quality = 'high'] =
  process.argv.slice(2);
const reference = readReference(file);

/** Notes when each call of a method began and ended, if `raysOf` finds hemisphere rays in its arguments. */
function watch(owner, method, raysOf, calls) {
  const call = owner[method].bind(owner);
  owner[method] = async (...parameters) => {
    const start = performance.now() / 1000;
    const result = await call(...parameters);
    const rays = raysOf(...parameters);
    if (rays) calls.push({ rays, start, end: performance.now() / 1000 });
    return result;
  };
}

async function measure(device) {
  const [calls, begun] = [[], {}];
  const onProgress = ({ stage }) => {
    begun[stage] ??= performance.now() / 1000;
  };
  const options = { device, quality, onProgress };
  const { result: bake, seconds } = await timed(() =>
    withWorkers(options, (workers) =>
      runBake(file, options, workers, async (scene, stages, gpu) => {
        const kernel = Object.assign(await loadKernel(workers), { device: gpu });
        watch(kernel, 'run', ({ name }, _, { rows }) => name === 'shootPatch' && rows.starts.at(-1), calls);
        if (gpu) watch(gpu, 'trace', (name, _, { starts }) => name === 'hemisphere' && starts.at(-1), calls);
        return computeBake(kernel, scene, options, stages);
      }),
    ),
  );
  return {
    name: bake.diagnostics.device,
    rays: calls.reduce((sum, { rays }) => sum + rays, 0),
    tracing: calls.reduce((sum, { start, end }) => sum + end - start, 0),
    // A GPU's last rays come back after the next stage has begun.
    stages: begun.solve - begun['form factors'] + Math.max(begun.gather, calls.at(-1).end) - begun['gather rays'],
    seconds,
    light: bake.lighting.tiles.reduce((sum, lux, i) => sum + lux * bake.tiles.area[Math.floor(i / 3)], 0),
    error: reference && scorer(bake, reference.points)(bake.lighting.atlases).error,
  };
}

// The GPU goes first: it fails at once if there is none, and it is not the one that finds the code warm.
const gpu = await measure('gpu');
const cpu = await measure('cpu');
const row = (label, key, show) => [label, show(cpu[key]), show(gpu[key]), format.ratio(cpu[key] / gpu[key])];
console.log(`${MACHINE}; GPU ${gpu.name}; quality ${quality}\n`);
printTable([
  ['', 'CPU', 'GPU', 'CPU / GPU'],
  row('hemisphere rays', 'rays', format.count),
  row('tracing them', 'tracing', format.seconds),
  row('ray stages', 'stages', format.seconds),
  row('whole bake', 'seconds', format.seconds),
  ...(reference ? [row('mean error', 'error', format.percent)] : []),
]);
const gap = Math.abs(gpu.light - cpu.light);
const faults = [
  !(gap <= LIMITS.light * cpu.light) && `The total light differs by ${format.percent(gap / cpu.light)}.`,
  reference && !(gpu.error <= LIMITS.error * cpu.error) && "The GPU's error is more than a tenth over the CPU's.",
].filter(Boolean);
console.log(`\n${faults.join('\n') || 'Every check passed.'}`);
if (faults.length > 0) process.exitCode = 1;
