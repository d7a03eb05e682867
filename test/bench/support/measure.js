// Times commands, and prints what was measured.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { runKiln } from '../../support/run-kiln.js';

const root = mkdtempSync(join(tmpdir(), 'kiln-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(128 + constants.signals.SIGINT));

export const MACHINE = `${availableParallelism()} cores, ${process.platform} ${process.arch}, Node ${process.version}`;

/** A path in a folder that is removed when the process ends. */
export function scratch(name) {
  return join(root, name);
}

/** The arguments before the first flag, and the rest. */
export function splitArguments() {
  const all = process.argv.slice(2);
  const firstFlag = all.findIndex((argument) => argument.startsWith('-'));
  return firstFlag < 0 ? [all, []] : [all.slice(0, firstFlag), all.slice(firstFlag)];
}

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}

/** Runs `kiln` in its own process. It throws if the command fails, but not if a solve merely did not converge. */
export async function timeKiln(parameters, options) {
  const { result, seconds } = await timed(() => runKiln(parameters, options));
  if (result.status !== 0 && result.status !== 3) throw new Error(`kiln ${parameters.join(' ')}\n${result.stderr}`);
  return { ...result, seconds };
}

let bakes = 0;

/**
 * Bakes into a new folder, and gives the whole process's time and peak memory.
 * On Linux a child's peak starts from its parent's memory, so measure every bake before loading any.
 */
export async function measureBake(scene, flags = []) {
  const folder = scratch(`bake-${bakes++}`);
  const probe = `--import=${new URL('peak-memory.js', import.meta.url)}`;
  const env = { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} ${probe}` };
  const { seconds, stderr } = await timeKiln(['bake', scene, '--out', folder, ...flags], { env });
  return { folder, seconds, bytes: 1024 * stderr.match(/peak kilobytes: (\d+)/)[1] };
}

export const format = {
  seconds: (seconds) => `${seconds.toFixed(2)} s`,
  bytes: (bytes) => `${Math.round(bytes / 1e6)} MB`,
  count: (count) => Math.round(count).toLocaleString('en'),
  percent: (share) => `${(100 * share).toFixed(2)}%`,
  ratio: (ratio) => `${ratio.toFixed(2)}×`,
};

/** What a measured bake held and cost, as `[label, value, format]`. */
export function figuresOf({ seconds, bytes }, { diagnostics, tiles }) {
  return [
    ['triangles', diagnostics.triangles, format.count],
    ['lit texels', diagnostics.texels, format.count],
    ['tiles', tiles.count, format.count],
    ...diagnostics.stages.map((stage) => [stage.name, stage.seconds, format.seconds]),
    ['whole process', seconds, format.seconds],
    ['peak memory', bytes, format.bytes],
  ];
}

/** Prints rows of text as a Markdown table. The first row is its heading. */
export function printTable(rows) {
  const widths = rows[0].map((_, i) => Math.max(3, ...rows.map((row) => row[i].length)));
  const rule = widths.map((width, i) => (i === 0 ? '-' : ':').padStart(width, '-'));
  for (const row of [rows[0], rule, ...rows.slice(1)]) {
    console.log(
      `| ${row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join(' | ')} |`,
    );
  }
}
