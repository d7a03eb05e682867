import { join } from 'node:path';
import type { Command } from 'commander';
import type { Rgb } from '../model/color.js';
import { vectorAt } from '../model/geometry/vector.js';
import { FILES } from '../store/file-names.js';
import { outFlag, pairsFlag, parseNumbers } from './arguments.js';
import { defineCommand, type Values } from './command.js';
import { EXIT, interruptSignal, print, printWarnings } from './console.js';
import { FOLDER_ARGUMENT, RUN_FLAGS, SAVE_FLAGS } from './flags.js';

const FLAGS = {
  out: { ...outFlag('<folder>', 'The folder for the new bake'), required: true },
  set: {
    ...pairsFlag('GROUP=FACTOR', 'One number, or R,G,B; repeat it for each group to change', parseFactor, 'name'),
    required: true,
  },
  ...SAVE_FLAGS,
  ...RUN_FLAGS,
} as const;

export const relightCommand: Command = defineCommand({
  name: 'relight',
  describe: "Mix a bake's light groups into a new bake, without tracing",
  subject: FOLDER_ARGUMENT,
  flags: FLAGS,
  run: runRelight,
});

function parseFactor(text: string, group: string): number | Rgb {
  const numbers = parseNumbers(text, `the factor for "${group}"`, [1, 3]);
  return numbers.length === 1 ? numbers[0] : vectorAt(numbers, 0);
}

async function runRelight(
  folder: string,
  { out, set, threads, quiet, ...options }: Values<typeof FLAGS>,
): Promise<void> {
  const { withWorkers } = await import('../compute/node/thread-pool.js');
  const relit = await withWorkers({ threads, signal: interruptSignal() }, async (workers) => {
    const [{ checkWritable }, { loadBake }, { relight }, { saveBake }] = await Promise.all([
      import('../store/folder.js'),
      import('../store/load-bake.js'),
      import('../bake/relight.js'),
      import('../store/save-bake.js'),
    ]);
    const inputs = [join(folder, FILES.lightmap)];
    await checkWritable(out, inputs);
    const bake = relight(await loadBake(folder, workers), set);
    await saveBake(bake, out, { ...options, inputs }, workers);
    return bake;
  });
  if (!quiet) print(`Relit ${relit.name} into ${out}`);
  if (relit.solve.converged) return;
  printWarnings([`The solve behind ${folder} did not converge, and the relit bake has the same error.`]);
  process.exitCode = EXIT.notConverged;
}
