// Compares Kiln's picture of a .blend with Cycles', over blocks of pixels, with no exposure fitted.
// Usage: node test/bench/blend.js FILE.blend [SAMPLES]     The file should have diffuse materials, and a 16:9 camera.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bake } from '../../dist/index.js';
import { compareWithCycles } from '../support/blender.js';

const [file, samples = 768] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'kiln-bench-'));
const errorsOver = await compareWithCycles(file, await bake(file), folder, { width: 128, height: 72, samples });
rmSync(folder, { recursive: true });

const percent = (share) => `${(100 * share).toFixed(1)}%`;
for (const grid of [
  [1, 1],
  [8, 6],
  [16, 9],
]) {
  const errors = errorsOver(...grid).map(Math.abs);
  const mean = errors.reduce((a, b) => a + b) / errors.length;
  console.log(`${grid.join(' × ')} blocks: mean error ${percent(mean)}, worst ${percent(Math.max(...errors))}`);
}
