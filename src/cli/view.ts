import { once } from 'node:events';
import type { ArgumentsCamelCase, CommandModule, InferredOptionTypes } from 'yargs';
import { flag, numberFor } from './arguments.js';
import { interruptSignal, print, printError } from './console.js';
import { FOLDER_ARGUMENT } from './flags.js';

const FLAGS = { port: flag('The port on 127.0.0.1 (default: any that is free)', numberFor('port')) } as const;

type ViewArguments = InferredOptionTypes<typeof FLAGS> & { folder: string };

export const viewCommand: CommandModule<object, ViewArguments> = {
  command: 'view <folder>',
  describe: 'Walk through a bake in a browser',
  builder: (yargs) => yargs.positional('folder', FOLDER_ARGUMENT).options(FLAGS),
  handler: runView,
};

async function runView({ folder, port }: ArgumentsCamelCase<ViewArguments>): Promise<void> {
  const { startViewer } = await import('../viewer/server.js');
  const viewer = await startViewer(folder, { port });
  const interrupted = once(interruptSignal(), 'abort');
  print(viewer.url);
  printError(`Open that address in a browser. It follows new bakes in ${folder}; Ctrl-C stops.`);
  await interrupted;
  await viewer.close();
}
