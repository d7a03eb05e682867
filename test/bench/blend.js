// Compares Kiln's picture of a .blend with Cycles', over blocks of pixels, with no exposure fitted.
// Usage: node test/bench/blend.js FILE.blend [SAMPLES]     The file should have diffuse materials, and a 16:9 camera.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bake } from '../../dist/index.js';
import { compareWithCycles } from '../support/blender.js';

const [file, samples = 256] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'kiln-bench-'));
const { cycles, kiln } = await compareWithCycles(file, await bake(file), folder, {
  width: 128,
  height: 72,
  block: 8,
  samples,
});
rmSync(folder, { recursive: true });

const sum = (values) => values.reduce((a, b) => a + b);
const errors = kiln.map((value, i) => Math.abs(value / cycles[i] - 1)).sort();
const percent = (share) => `${(100 * share).toFixed(1)}%`;
console.log(`all light: ${percent(sum(kiln) / sum(cycles))} of Cycles'`);
console.log(
  `a block's error: mean ${percent(sum(errors) / errors.length)}, 95th percentile ${percent(errors[Math.floor(0.95 * errors.length)])}, worst ${percent(errors.at(-1))}`,
);
