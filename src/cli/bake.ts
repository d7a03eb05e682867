import { join } from 'node:path';
import type { Command } from 'commander';
import { DEVICES } from '../compute/device.js';
import type { Bake } from '../model/bake.js';
import { KilnError } from '../model/errors.js';
import { safeName } from '../store/file-names.js';
import { choiceFlag, outFlag, switchFlag } from './arguments.js';
import { defineCommand, type Values } from './command.js';
import { EXIT, endIfInterrupted, interruptSignal, print, printError, printWarnings } from './console.js';
import { RUN_FLAGS, SAVE_FLAGS, SCENE_ARGUMENT, SCENE_FLAGS } from './flags.js';
import { ProgressBar } from './progress-bar.js';

const FLAGS = {
  out: outFlag('<folder>', 'The folder to write (default: bake-output/<scene name>)'),
  ...SCENE_FLAGS,
  ...SAVE_FLAGS,
  snapshots: switchFlag('Also write a preview for each iteration'),
  exportMatrix: switchFlag('Also write A and b in Matrix Market form'),
  watch: switchFlag('Bake again whenever a file of the scene is saved'),
  device: choiceFlag(DEVICES, 'cpu, or gpu to trace rays through WebGPU (default: cpu)'),
  ...RUN_FLAGS,
};

export const bakeCommand: Command = defineCommand({
  name: 'bake',
  describe: 'Bake a scene into lightmaps',
  subject: SCENE_ARGUMENT,
  flags: FLAGS,
  // A GPU's driver cannot be stopped while it compiles, and keeps the process alive.
  run: (scene: string, given) => runBake(scene, given).finally(given.device === 'gpu' ? endIfInterrupted : undefined),
});

async function runBake(scene: string, { out, define, watch, quiet, ...flags }: Values<typeof FLAGS>): Promise<void> {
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
  const announce = (bake: Bake, { describeOutcome, listWarnings }: typeof import('./bake-summary.js')): void => {
    bar.clear();
    printWarnings(listWarnings(bake));
    if (!quiet) print(describeOutcome(bake, folderFor(bake.name), (performance.now() - (started ?? 0)) / 1000));
  };

  if (!watch) {
    const { bake } = await import('../api/bake.js');
    const result = await bake(scene, options).finally(() => bar.clear());
    announce(result, await import('./bake-summary.js'));
    if (!result.solve.converged) process.exitCode = EXIT.notConverged;
    return;
  }

  const wait = (note: string): void => {
    started = undefined;
    if (!quiet) printError(`${note}Watching ${scene} for changes; Ctrl-C stops.`);
  };
  const [{ watchBake }, summary] = await Promise.all([import('../api/watch.js'), import('./bake-summary.js')]);
  await watchBake(scene, {
    ...options,
    onBake: (bake: Bake, reused: boolean): void => {
      announce(bake, summary);
      wait(reused ? 'Reused the charts and the matrix. ' : '');
    },
    onError: (error: Error): void => {
      bar.clear();
      printError(error instanceof KilnError ? error.message : String(error.stack));
      wait('Nothing was written. ');
    },
  }).finally(() => bar.clear());
}
