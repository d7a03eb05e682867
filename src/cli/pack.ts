import { extname } from 'node:path';
import type { ArgumentsCamelCase, CommandModule, InferredOptionTypes } from 'yargs';
import { PACK_TEXTURES } from '../formats/pack-format.js';
import { OptionError } from '../model/errors.js';
import { choiceFor, flag, pathFor } from './arguments.js';
import { interruptSignal, print } from './console.js';
import { FOLDER_ARGUMENT, RUN_FLAGS } from './flags.js';

const FLAGS = {
  out: { ...flag('The .glb file to write', pathFor('out')), alias: 'o', demandOption: true },
  textures: flag('webp, or ktx2 for lightmaps that stay compressed on the GPU', choiceFor('textures', PACK_TEXTURES)),
  groups: { type: 'boolean', describe: "Also keep each light group's own light, for loadGroup" },
  ...RUN_FLAGS,
} as const;

type PackArguments = InferredOptionTypes<typeof FLAGS> & { folder: string };

export const packCommand: CommandModule<object, PackArguments> = {
  command: 'pack <folder>',
  describe: 'Make one small GLB of a bake, for the web',
  builder: (yargs) => yargs.positional('folder', FOLDER_ARGUMENT).options(FLAGS),
  handler: runPack,
};

async function runPack({ folder, out, threads, quiet, ...options }: ArgumentsCamelCase<PackArguments>): Promise<void> {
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
