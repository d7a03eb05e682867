// Compiles every *.kernel.ts to dist/kernel.wasm, and generates the host's side of the job boundary
// and the GPU's shaders.
// With --checked it makes dist/kernel-checked.wasm instead, which traps on any index out of bounds.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import asc from 'assemblyscript/asc';
import { formatBoundary } from './boundary.js';
import { hoistGlobals } from './hoist.js';
import { describeKernel } from './jobs.js';
import { addRestart } from './restart.js';
import { formatShaders } from './shaders.js';
import { adaptSyntax } from './transform.js';

const ENTRY = 'jobs.ts';
const checked = process.argv.includes('--checked');
const OUTPUT = checked ? 'dist/kernel-checked.wasm' : 'dist/kernel.wasm';

const JOBS = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.kernel.ts'))
  .sort()
  .flatMap((file) => {
    const jobs = readFileSync(join('src', file), 'utf8').matchAll(/@job\b.*?\*\/\s*export function (\w+)/gs);
    return [...jobs].map(([, name]) => ({ name, path: `./src/${file.replaceAll('\\', '/').slice(0, -3)}` }));
  });

/** One export runs every job. It calls through a table, so no job is inlined. */
function formatEntry() {
  return `${JOBS.map(({ name, path }) => `import { ${name} } from '${path}';`).join('\n')}
function jobAt(index: i32): (item: i32) => void {
${JOBS.map(({ name }, index) => `  if (index === ${index}) return ${name};`).join('\n')}
  return unreachable();
}
export function runRange(index: i32, start: i32, end: i32): void {
  const job = jobAt(index);
  for (let item = start; item < end; item++) job(item);
}`;
}

function readFile(name) {
  if (name === ENTRY) return formatEntry();
  return name.endsWith('.kernel.ts') ? readFileSync(name, 'utf8') : null;
}

function afterParse({ sources }) {
  const own = sources.filter(({ internalPath }) => internalPath.endsWith('.kernel'));
  const described = describeKernel(own);
  writeFileSync('src/compute/boundary.ts', formatBoundary(described, JOBS));
  writeFileSync('src/compute/shaders.ts', formatShaders(own, described));
  adaptSyntax(own, described.fields);
}

const flags = `${ENTRY} --runtime stub --exportStart start --disableWarning 112 --disableWarning 201 --enable simd,threads --use abort=
  --importMemory --sharedMemory --noExportMemory --initialMemory 1 --maximumMemory 65536 --optimizeLevel 3 --shrinkLevel 0
  ${checked ? '--debug' : '--noAssert'} --outFile ${OUTPUT}`;
const { error } = await asc.main(flags.split(/\s+/), {
  stderr: process.stderr,
  readFile,
  transforms: [{ afterParse, afterCompile: addRestart }],
});
if (error) throw error;
if (!checked) writeFileSync(OUTPUT, hoistGlobals(readFileSync(OUTPUT)));
