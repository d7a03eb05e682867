import { join } from 'node:path';
import type { ArgumentsCamelCase, CommandModule, InferredOptionTypes } from 'yargs';
import { DEVICES } from '../compute/device.js';
import type { Bake } from '../model/bake.js';
import { KilnError } from '../model/errors.js';
import { safeName } from '../store/file-names.js';
import { choiceFor, flag, pathFor } from './arguments.js';
import { EXIT, endIfInterrupted, interruptSignal, print, printError, printWarnings } from './console.js';
import { RUN_FLAGS, SAVE_FLAGS, SCENE_ARGUMENT, SCENE_FLAGS } from './flags.js';
import { ProgressBar } from './progress-bar.js';

const FLAGS = {
  out: { ...flag('The folder to write (default: bake-output/<scene name>)', pathFor('out')), alias: 'o' },
  ...SCENE_FLAGS,
  ...SAVE_FLAGS,
  snapshots: { type: 'boolean', describe: 'Also write a preview for each iteration' },
  'export-matrix': { type: 'boolean', describe: 'Also write A and b in Matrix Market form' },
  watch: { type: 'boolean', describe: 'Bake again whenever a file of the scene is saved' },
  device: flag('cpu, or gpu to trace rays through WebGPU (default: cpu)', choiceFor('device', DEVICES)),
  ...RUN_FLAGS,
} as const;

type BakeArguments = InferredOptionTypes<typeof FLAGS> & { scene: string };

export const bakeCommand: CommandModule<object, BakeArguments> = {
  command: 'bake <scene>',
  describe: 'Bake a scene into lightmaps',
  builder: (yargs) => yargs.positional('scene', SCENE_ARGUMENT).options(FLAGS),
  // A GPU's driver cannot be stopped while it compiles, and keeps the process alive.
  handler: (given) => runBake(given).finally(given.device === 'gpu' ? endIfInterrupted : undefined),
};

async function runBake({
  scene,
  out,
  define,
  watch,
  quiet,
  ...flags
}: ArgumentsCamelCase<BakeArguments>): Promise<void> {
  const { describeOutcome, listWarnings } = await import('./bake-summary.js');
  const bar = new ProgressBar(process.stderr);
  const folderFor = (name: string): string => out ?? join('bake-output', safeName(name));
  // The first bake is timed from the start of the process, and each later one from its first progress.
  let started: number | undefined = 0;
  const options = {
    ...flags,
    out: out ?? folderFor,
    defines: define,
    signal: interruptSignal(),
    onProgress: (progress: { stage: string; fraction: number }): void => {
      started ??= performance.now();
      if (!quiet) bar.update(progress);
    },
  };
  const announce = (bake: Bake): void => {
    bar.clear();
    printWarnings(listWarnings(bake));
    if (!quiet) print(describeOutcome(bake, folderFor(bake.name), (performance.now() - (started ?? 0)) / 1000));
  };

  if (!watch) {
    const { bake } = await import('../api/bake.js');
    const result = await bake(scene, options).finally(() => bar.clear());
    announce(result);
    if (!result.solve.converged) process.exitCode = EXIT.notConverged;
    return;
  }

  const wait = (note: string): void => {
    started = undefined;
    if (!quiet) printError(`${note}Watching ${scene} for changes; Ctrl-C stops.`);
  };
  const { watchBake } = await import('../api/watch.js');
  await watchBake(scene, {
    ...options,
    onBake: (bake: Bake, reused: boolean): void => {
      announce(bake);
      wait(reused ? 'Reused the charts and the matrix. ' : '');
    },
    onError: (error: Error): void => {
      bar.clear();
      printError(error instanceof KilnError ? error.message : String(error.stack));
      wait('Nothing was written. ');
    },
  }).finally(() => bar.clear());
}
