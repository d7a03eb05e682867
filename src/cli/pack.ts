import { extname } from 'node:path';
import type { Command } from 'commander';
import { PACK_TEXTURES } from '../formats/pack-format.js';
import { OptionError } from '../model/errors.js';
import { choiceFlag, outFlag, switchFlag } from './arguments.js';
import { defineCommand, type Values } from './command.js';
import { interruptSignal, print } from './console.js';
import { FOLDER_ARGUMENT, RUN_FLAGS } from './flags.js';

const FLAGS = {
  out: { ...outFlag('<file>', 'The .glb file to write'), required: true },
  textures: choiceFlag(PACK_TEXTURES, 'webp, or ktx2 for lightmaps that stay compressed on the GPU'),
  groups: switchFlag("Also keep each light group's own light, for loadGroup"),
  ...RUN_FLAGS,
} as const;

export const packCommand: Command = defineCommand({
  name: 'pack',
  describe: 'Make one small GLB of a bake, for the web',
  subject: FOLDER_ARGUMENT,
  flags: FLAGS,
  run: runPack,
});

async function runPack(folder: string, { out, threads, quiet, ...options }: Values<typeof FLAGS>): Promise<void> {
  if (extname(out).toLowerCase() !== '.glb') throw new OptionError(`--out must name a .glb file, not "${out}"`);
  const { withWorkers } = await import('../compute/node/thread-pool.js');
  const size = await withWorkers({ threads, signal: interruptSignal() }, async (workers) => {
    const [{ loadBake }, { encodePack }, { checkNoModel, saveBeside }] = await Promise.all([
      import('../store/load-bake.js'),
      import('../api/pack-bake.js'),
      import('../store/save-beside.js'),
    ]);
    await checkNoModel(out);
    const bytes = await encodePack(await loadBake(folder, workers), options, workers);
    await saveBeside(bytes, folder, out);
    return bytes.length;
  });
  if (!quiet)
    print(`Wrote ${out}: ${(size / 1e6).toFixed(2)} MB. Serve it with gzip, which shrinks its geometry further`);
}
