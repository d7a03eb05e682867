import { join } from 'node:path';
import type { ArgumentsCamelCase, CommandModule, InferredOptionTypes } from 'yargs';
import type { Rgb } from '../model/color.js';
import { vectorAt } from '../model/geometry/vector.js';
import { FILES } from '../store/file-names.js';
import { flag, pairsFlag, parseNumbers, pathFor } from './arguments.js';
import { EXIT, interruptSignal, print, printWarnings } from './console.js';
import { FOLDER_ARGUMENT, RUN_FLAGS, SAVE_FLAGS } from './flags.js';

const FLAGS = {
  out: { ...flag('The folder for the new bake', pathFor('out')), alias: 'o', demandOption: true },
  set: {
    ...pairsFlag(
      'GROUP=FACTOR or GROUP=R,G,B; repeat it for each group to change',
      'GROUP=FACTOR',
      parseFactor,
      'name',
    ),
    demandOption: true,
  },
  ...SAVE_FLAGS,
  ...RUN_FLAGS,
} as const;

type RelightArguments = InferredOptionTypes<typeof FLAGS> & { folder: string };

export const relightCommand: CommandModule<object, RelightArguments> = {
  command: 'relight <folder>',
  describe: "Mix a bake's light groups into a new bake, without tracing",
  builder: (yargs) => yargs.positional('folder', FOLDER_ARGUMENT).options(FLAGS),
  handler: runRelight,
};

function parseFactor(text: string, group: string): number | Rgb {
  const numbers = parseNumbers(text, `the factor for "${group}"`, [1, 3]);
  return numbers.length === 1 ? numbers[0] : vectorAt(numbers, 0);
}

async function runRelight({
  folder,
  out,
  set,
  threads,
  quiet,
  ...options
}: ArgumentsCamelCase<RelightArguments>): Promise<void> {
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
